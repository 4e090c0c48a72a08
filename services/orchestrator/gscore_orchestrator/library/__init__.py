"""The one assembly of gscore's parts, for the command, the server and Python."""

from gscore_orchestrator.library.comparing import Comparison, compare
from gscore_orchestrator.library.panels import LocalClient as Scorer
from gscore_orchestrator.library.result import Result
from gscore_orchestrator.library.running import run
from gscore_orchestrator.library.scoring import score

__all__ = ["Comparison", "Result", "Scorer", "compare", "run", "score"]
