"""What a caller can learn of a hidden set by probing it."""

import pytest

from gscore.v1.embedding_pb2 import EmbeddingServiceSimilarityRequest
from tests.support.gate import Gate
from tests.support.orchestrator import ADMIN, ALICE, BOB, running_orchestrator, small_set

TERMS = small_set(12)
SUMS = [
    {
        "subject": "甲乙"[n % 2],
        "type": "arithmetic",
        "id": n,
        "question": f"{n}+100=",
        "reference": str(n + 100),
    }
    for n in range(12)
]
PADDING = {
    "missing": None,
    "blank": lambda n: " ",
    "only reasoning": lambda n: f"<think>{n}</think>",
    "filler": lambda n: "这条说明我不知道",
    "filler by subject": lambda n: "07"[n % 2],
    "varied filler": lambda n: "abcdefghijkl"[n] * 3,
}


def scores_for(orchestrator, questions, real, padding):
    answers = [
        {"id": n, "answer": each["reference"] if n in real else padding(n)}
        for n, each in enumerate(questions)
        if n in real or padding
    ]
    submitted = orchestrator.submit(orchestrator.register(questions), answers)
    return [orchestrator.finished(submitted, token)["scores"][0] for token in (ALICE, ADMIN)]


def shown(scores):
    groups = [scores["overall"], *scores["categories"], *scores["subjects"]]
    names = [each["name"] for each in groups if each.keys() & {"gscore", "low", "high", "attempts"}]
    for own in scores["scores"].values():
        groups = [own["overall"], *own["categories"], *own["subjects"]]
        assert [each["name"] for each in groups if each.keys() & {"mean", "low", "high", "attempts"}] == names
    return names


@pytest.mark.parametrize("questions", [TERMS, SUMS], ids=["text", "maths"])
@pytest.mark.parametrize("padding", PADDING)
def test_one_real_answer_a_subject_gets_no_score(orchestrator, questions, padding):
    seen, whole = scores_for(orchestrator, questions, {0, 1}, PADDING[padding])
    assert (shown(seen), seen["withheld"]) == ([], "all")
    assert (shown(whole), whole["withheld"]) == (["", "综合", "甲", "乙"], "")


def test_different_wrong_numbers_get_no_breakdown_and_no_interval(orchestrator):
    seen, _ = scores_for(orchestrator, SUMS, {0, 1}, lambda n: str(7000 + n))
    assert (shown(seen), "low" in seen["overall"]) == ([""], False)


def test_a_probe_within_an_honest_submission_cannot_be_had_by_subtraction(orchestrator):
    questions = [each | {"subject": "甲乙丙"[n % 3]} for n, each in enumerate(TERMS)]
    seen, _ = scores_for(orchestrator, questions, {0, 1, 2, 4, 5, 7, 8, 10, 11}, PADDING["blank"])
    assert shown(seen) == ["", "综合", "丙"]


def test_a_few_blanks_and_wrong_answers_withhold_nothing(orchestrator):
    seen, _ = scores_for(orchestrator, SUMS, {0, 1, 2, 3, 4}, lambda n: str(n) if n < 10 else "")
    assert shown(seen) == ["", "综合", "甲", "乙"]


def test_no_caller_and_no_other_set_shares_a_sets_cache(metric_services):
    address = "GSCORE_EMBEDDING_ADDRESS"
    with (
        Gate(metric_services[address]) as gate,
        running_orchestrator(metric_services | {address: gate.address}) as server,
    ):
        answers = [{"id": each["id"], "answer": f"{each['id']}号说明"} for each in TERMS]
        first, second = server.register(TERMS), server.register(TERMS)
        for name in (first, first, second):
            server.finished(server.submit(name, answers))
        guess = {"items": [{"type": "term", "reference": TERMS[0]["reference"], "answer": "猜"}]}
        for token in (ALICE, BOB):
            server.json("POST", "/v1/score", token, json=guess)
    scopes = [EmbeddingServiceSimilarityRequest.FromString(each).cache_scope for each in gate.relayed]
    assert scopes[0] == scopes[1]
    assert len({"", *scopes[1:]}) == 5


def test_many_samples_of_one_question_are_one_attempt(orchestrator):
    probe = [{"id": n, "sample": 0, "answer": "0"} for n in range(1, 12)]
    probe += [{"id": 0, "sample": sample, "answer": str(100 + sample)} for sample in range(4)]
    (seen,) = orchestrator.finished(orchestrator.submit(orchestrator.register(SUMS), probe), ALICE)["scores"]
    assert (shown(seen), seen["withheld"]) == ([], "all")
