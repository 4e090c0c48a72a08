import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gscore_orchestrator.scores.judge.replies import UnusableReplyError, key_points_in, mark_from

ANSWER = "水在 **100℃** 沸腾，\n变成水蒸气。它是红色的。"
VERDICTS = ["contradicted", "missing", "partly", "stated"]


def value(verdicts, points=None, is_last_try=False, **more):
    claims = [each if isinstance(each, dict) else {"verdict": each, "quote": "沸腾"} for each in verdicts]
    reply = f"```json\n{json.dumps({'points': claims, **more})}\n```"
    return mark_from(reply, points or ["点"] * len(verdicts), ANSWER, is_last_try=is_last_try).value


def test_points_count_by_their_marks():
    points = key_points_in('{"points": [{"point": "沸点", "marks": 3}, {"point": "汽化", "marks": 1}]}')
    assert points == ["沸点（3分）", "汽化（1分）"]
    assert value(["stated", "missing"], points) == 0.75
    assert value(["stated", "missing"], ["沸点", "汽化"]) == 0.5


def test_errors_cost_and_right_things_beyond_the_reference_earn():
    remark = [{"quote": "它是红色的", "major": True}]
    assert value(["stated"], errors=remark) < value(["stated"]) == value(["stated"], extras=remark) == 1
    assert value(["missing"], extras=remark) > 0
    assert value(["contradicted"], extras=remark) == 0


def test_the_overall_verdict_counts_only_with_quoted_evidence():
    assert value(["stated", "missing"], overall="right") == 1
    assert value(["stated", "missing"], overall="mostly_right") == 0.625
    assert value(["stated", "contradicted"], overall="right") < 0.75
    assert value(["missing", "missing"], overall="right") == value(["stated"], overall="wrong") == 0


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6), st.data())
def test_a_better_verdict_never_lowers_the_mark(ranks, data):
    better = [data.draw(st.integers(rank, 3)) for rank in ranks]
    assert (
        0 <= value([VERDICTS[at] for at in ranks]) <= value([VERDICTS[at] for at in better]) + 1e-12 <= 1.001
    )


@pytest.mark.parametrize("quote", ["水在100℃沸腾,变成", "水在……水蒸气"])
def test_a_quote_may_drop_markdown_and_skip_words(quote):
    assert value([{"verdict": "stated", "quote": quote}]) == 1


@pytest.mark.parametrize("quote", ["", "……", "水在 0℃ 沸腾"])
def test_an_invented_quote_earns_nothing(quote):
    invented = {"verdict": "stated", "quote": quote}
    for verdicts, is_last_try in (([invented], True), ([invented, "stated", "stated"], False)):
        with pytest.raises(UnusableReplyError, match="quote"):
            value(verdicts, is_last_try=is_last_try)
    assert value([invented, "stated", "stated"], is_last_try=True) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "reply", ["", "A", "{", '{"points": []}', '{"points": [{"verdict": "yes"}]}', "[" * 10_000]
)
def test_a_reply_of_another_shape_is_unusable(reply):
    with pytest.raises(UnusableReplyError):
        mark_from(reply, ["点"], ANSWER, is_last_try=True)


@pytest.mark.parametrize(
    "more",
    [
        {"errors": None, "extras": None, "overall": ""},
        {"errors": [{"quote": "", "reason": "", "major": True}], "extras": [{"quote": "", "reason": ""}]},
        {"overall": "Right"},
    ],
)
def test_blanks_and_capitals_do_not_spoil_a_judgement(more):
    assert value([{"verdict": "Stated", "quote": 100, "reason": "半\ud83d"}], **more) == 1


def test_a_quote_may_hold_a_bare_line_break():
    reply = '{"points": [{"verdict": "stated", "quote": "沸腾，\n变成"}]}'
    assert mark_from(reply, ["点"], ANSWER, is_last_try=False).value == 1
