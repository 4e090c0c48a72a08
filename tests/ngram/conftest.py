import pytest

from benchmarks.plain_ngrams import PlainNgrams
from gscore_ngram.scorer import PairScorer


@pytest.fixture(scope="session")
def plain():
    return PlainNgrams()


@pytest.fixture(scope="session")
def scorer():
    return PairScorer()
