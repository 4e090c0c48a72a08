import pytest

from benchmarks.maths.cases import SETS
from gscore_mathparse.judge import judge
from tests.support.data import public_data


@pytest.mark.parametrize("name", SETS)
def test_the_judge_agrees_with_every_label(name):
    *_, folder = (
        public_data(each) for each in ("answer-cases", "real-maths", "gaokao-math", "tal-math", "cmath")
    )
    cases = list(SETS[name](folder.parent))
    assert cases
    assert [case.id for case in cases if judge(case.pair).equivalent != case.correct] == []
