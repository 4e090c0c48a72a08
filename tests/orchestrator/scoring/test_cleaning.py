import pytest
from hypothesis import given
from hypothesis import strategies as st

from gscore_orchestrator.scoring.cleaning import answered_text


@pytest.mark.parametrize(
    ("raw", "answered"),
    [
        (" \n答　案 \n", "答　案"),
        ("<think>想\n想</think>\n\n答", "答"),
        ("前<think>想</think>中<think>再想</think>后", "前中后"),
        ("想了很久</think>答", "答"),
        ("<think>想</think>还在想</think>答", "答"),
        ("答<think>没想完", "答"),
        ("<think>没想完", ""),
        ("<think>标记</s>在思考里</think>答", "答"),
        ("答<|endoftext|>多余<|im_end|>", "答"),
        ("答<|im_end|>多余", "答"),
        ("答<|eot_id|>", "答"),
        ("答 </s>多余", "答"),
        ("答<｜end▁of▁sentence｜>多余", "答"),
        ("**ＡＢ** <b>1</b>", "**ＡＢ** <b>1</b>"),
    ],
)
def test_answered_text(raw, answered):
    assert answered_text(raw) == answered


@given(reasoning=st.text("想 \n1", max_size=20), answer=st.text("答。1", max_size=20), opened=st.booleans())
def test_reasoning_never_shows(reasoning, answer, opened):
    assert answered_text(f"{'<think>' * opened}{reasoning}</think>{answer}") == answer
