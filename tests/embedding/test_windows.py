import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gscore_embedding.windows import TOKEN, Aggregation, Embedding, similarity, split


def spans(length, width):
    windows = [np.frombuffer(window, TOKEN) for window in split(list(range(length)), width)]
    return [(window[0], window[-1] + 1) for window in windows]


def embedding(vectors, token_counts):
    return Embedding(np.array(vectors, np.float32), np.array(token_counts, np.int32))


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        (0, []),
        (510, [(0, 510)]),
        (511, [(0, 510), (383, 511)]),
        (893, [(0, 510), (383, 893)]),
        (894, [(0, 510), (383, 893), (766, 894)]),
    ],
)
def test_the_default_models_windows(length, expected):
    assert spans(length, 510) == expected


@given(st.integers(1, 300), st.integers(1, 40))
def test_windows_cover_the_text_and_only_the_last_reaches_its_end(length, width):
    found = spans(length, width)
    assert {index for span in found for index in range(*span)} == set(range(length))
    assert all(end - start == width and end < length for start, end in found[:-1])


def test_mean_weighs_windows_by_their_tokens():
    text = embedding([[1, 0], [0, 1]], [4, 3])
    assert similarity(text, embedding([[1, 0]], [9]), Aggregation.MEAN) == pytest.approx(0.8)


def test_concat_pads_the_shorter_text_with_zeros():
    text = embedding([[3, 0], [0, 4]], [4, 1])
    assert similarity(text, embedding([[1, 0]], [9]), Aggregation.CONCAT) == pytest.approx(0.6)


@pytest.mark.parametrize("aggregation", Aggregation)
def test_opposite_zero_and_absent_vectors_score_0(aggregation):
    others = embedding([[-1, 0]], [1]), embedding([[0, 0]], [1]), embedding(np.empty((0, 0)), [])
    assert [similarity(embedding([[1, 0]], [1]), other, aggregation) for other in others] == [0, 0, 0]
