import pytest

import gscore


@pytest.fixture(scope="session")
def addresses(metric_services):
    return {name.removeprefix("GSCORE_").lower(): value for name, value in metric_services.items()}


@pytest.fixture(scope="session")
def local(addresses):
    with gscore.Scorer(**addresses) as scorer:
        yield scorer
