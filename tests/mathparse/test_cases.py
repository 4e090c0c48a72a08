"""What a teacher accepts, on the model-written cases."""

import pytest

from gscore_mathparse.judge import judge
from gscore_mathparse.judgement import SolutionPair
from tests.mathparse.case_files import FOLDER, read_cases


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_every_case_gets_the_teachers_verdict(path):
    verdicts = [(line, judge(pair), correct) for line, pair, correct in read_cases(path)]
    assert verdicts
    assert [
        f"{path.name}:{line} {verdict.reason}"
        for line, verdict, correct in verdicts
        if verdict.equivalent != correct
    ] == []


@pytest.mark.parametrize(
    ("reference", "answer", "reason"),
    [
        (r"\dfrac{1}{2}", r"$\frac{1}{2}$", "same_text"),
        ("等腰三角形", "是等腰三角形", "same_text"),
        ("0.5", "1/2", "equal"),
        ("5", "", "no_answer"),
        ("5", "6", "different_value"),
        ("1/3", "0.333", "approximation"),
        ("5", "2+3", "unevaluated"),
        ("(x+1)(x-1)", "x^2-1", "not_factored"),
        ("x^2+C", "x^2", "wrong_constants"),
        ("5米", "5厘米", "wrong_unit"),
        ("x=1,y=2", "x=2,y=1", "wrong_label"),
        ("极大值为3", "极小值为3", "wrong_label"),
        ("1元,2元", "2元,1元", "wrong_order"),
        ("x=1或x=2", "x=1", "missing_value"),
        ("x=1", "x=1或x=2", "extra_value"),
        ("5", "5或6", "hedged"),
        ("5", "5（或6）", "hedged"),
        ("5", r"\int_0^5 dx", "unreadable"),
        (r"\sqrt{x-5}", r"\sqrt{2-x}", "undecided"),
        ("x^2+y^2=1(y>0)", "x^2+y^2=1(y<0)", "wrong_label"),
        ("5", "9^{9^{9}}", "too_complex"),
    ],
)
def test_the_reason_says_why(reference, answer, reason):
    assert judge(SolutionPair(f"最终答案：{answer}", reference)).reason == reason
