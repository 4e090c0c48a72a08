from tests.orchestrator.library.conftest import addresses  # noqa: F401
