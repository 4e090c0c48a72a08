"""Shows a run's progress: bars on a terminal, a line now and then in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.progress import BarColumn, Progress, ProgressColumn, Task, TaskID, TextColumn
from rich.text import Text

from gscore_orchestrator.cli.terminal import messages, printable, say
from gscore_orchestrator.models.progress import ModelProgress

_LOG_SECONDS = 30


class _Figures(ProgressColumn):
    def __init__(self, *, is_scoring: bool) -> None:
        super().__init__()
        self._is_scoring = is_scoring

    def render(self, task: Task) -> Text:
        now: ModelProgress = task.fields["now"]
        parts = [f"{now.done - now.failed:,}/{now.total:,}"]
        if task.speed and now.done < now.total:
            parts += [f"{task.speed * 60:,.0f}/min", f"{timedelta(seconds=task.time_remaining or 0)} left"]
        counts = {"failed": now.failed, "refused": now.refused, "retries": now.retries}
        parts += [f"{count:,} {name}" for name, count in counts.items() if count or name == "failed"]
        if self._is_scoring:
            parts.append(f"{max(now.done - now.scored, 0):,} to score")
        return Text(", ".join(parts))


class RunDisplay:
    def __init__(self, *, is_scoring: bool) -> None:
        self._figures = _Figures(is_scoring=is_scoring)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            self._figures,
            console=messages,
            refresh_per_second=2,
            # Long enough to hold several rounds of a reasoning model's calls.
            speed_estimate_period=600,
        )
        self._ids: dict[str, TaskID] = {}
        self._latest: dict[str, ModelProgress] = {}
        self._logged_at = time.monotonic()

    def __enter__(self) -> Self:
        if messages.is_interactive:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if messages.is_interactive:
            self._bars.stop()
        else:
            self._log()

    def show(self, now: ModelProgress) -> None:
        name = now.model
        before = self._latest.get(name)
        self._latest[name] = now
        if before is None:
            self._ids[name] = self._bars.add_task(
                printable(name), total=now.total, completed=now.done, now=now
            )
            if now.stored:
                say(f"{name}: {now.stored:,} of {now.total:,} answers are already stored")
        self._bars.update(self._ids[name], completed=now.done, now=now)
        if now.notice and not (before and before.notice == now.notice):
            say(f"{name}: {now.notice}", style="yellow")
        if now.problem and not (before and before.problem):
            say(f"{name}: {now.problem}", style="red")
        if not messages.is_interactive and time.monotonic() - self._logged_at >= _LOG_SECONDS:
            self._log()

    def _log(self) -> None:
        self._logged_at = time.monotonic()
        for task in self._bars.tasks:
            say(f"{task.description}: {self._figures.render(task)}")
