import pytest

from gscore_orchestrator.models import throttle
from gscore_orchestrator.store.database import open_store
from tests.support.fake_api import FakeApi
from tests.support.postgres import postgres  # noqa: F401 - a fixture


@pytest.fixture
def api():
    with FakeApi() as started:
        yield started


@pytest.fixture
async def store(tmp_path):
    async with open_store(tmp_path / "store.sqlite") as opened:
        yield opened


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    """For runs in this process. The `gscore` command keeps its real pauses."""
    monkeypatch.setattr(throttle, "PAUSES", (0.005, 0.05))
