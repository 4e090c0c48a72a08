from tests.support.orchestrator import orchestrator  # noqa: F401 - a fixture
