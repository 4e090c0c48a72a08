from contextlib import ExitStack

import pytest

from gscore.errors import OverloadedError
from gscore_orchestrator.server.api import scoring_queue as admission
from gscore_orchestrator.server.api.scoring_queue import MAX_LATE_CALLS, ScoringQueue


def test_calls_are_refused_while_too_many_are_late_however_small_they_are(monkeypatch):
    limits = ScoringQueue(max_chars=10**9)
    with ExitStack() as calls:
        for _ in range(MAX_LATE_CALLS - 1):
            calls.enter_context(limits.holding([]))
        with limits.holding([]):
            monkeypatch.setattr(admission, "LATE_SECONDS", 3600)
            limits.refuse_if_full()
            monkeypatch.setattr(admission, "LATE_SECONDS", -1)
            with pytest.raises(OverloadedError):
                limits.refuse_if_full()
            calls.enter_context(limits.holding([], has_waited=True))
        limits.refuse_if_full()
