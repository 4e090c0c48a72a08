import pytest

from benchmarks.plain_ngrams import PlainNgrams


@pytest.fixture(scope="session")
def plain():
    return PlainNgrams()
