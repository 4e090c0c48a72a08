"""What it takes to have a stored evaluation performed somewhere."""

from dataclasses import dataclass
from typing import Protocol

from gscore_orchestrator.server.storage.rows import Kind


@dataclass(frozen=True)
class Launch:
    """A launch that exists. It is waiting or working unless it has a `failure`."""

    failure: str | None = None
    """Why it has stopped for good."""


class Launcher(Protocol):
    """Several orchestrators may make the same call at once, so each call must be harmless to repeat.

    An exception is logged, and the call is made again on the next round.
    """

    async def launch(self, evaluation_id: str, kind: Kind) -> None:
        """Has the evaluation performed, unless it has been launched already."""

    async def find(self, evaluation_id: str) -> Launch | None:
        """None if the evaluation was never launched or its launch has vanished."""

    async def cancel(self, evaluation_id: str) -> None:
        """Stops and removes the launch, if there is one."""
