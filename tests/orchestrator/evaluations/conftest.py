from tests.support.orchestrator import orchestrator  # noqa: F401 - a fixture
from tests.support.postgres import postgres  # noqa: F401
