"""The work of `gscore run`, from reading the questions to publishing the result."""

import asyncio
import gc
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gscore.errors import GscoreError
from gscore_orchestrator.cli.inputs import checked_input
from gscore_orchestrator.cli.publish import prepare_output, publish
from gscore_orchestrator.cli.run_display import RunDisplay, print_usage, say_what_was_not_asked
from gscore_orchestrator.cli.run_selection import select_questions
from gscore_orchestrator.cli.scorers import load_scorer, open_scorer
from gscore_orchestrator.cli.terminal import messages, say
from gscore_orchestrator.files.submission import submission_files, write_submissions
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.progress import ModelProgress
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.records import Question
from gscore_orchestrator.runs.folder import locked, open_folder_store
from gscore_orchestrator.runs.run import RunOutcome, execute_run
from gscore_orchestrator.scores.scorer import Scorer
from gscore_orchestrator.settings import Language, ScoringSettings
from gscore_orchestrator.sheet import AnswerSheet
from gscore_orchestrator.store.settings import StoreSettings


@dataclass(kw_only=True)
class RunJob:
    question_file: Path
    subjects: Sequence[str]
    limit: int | None
    models: Sequence[ModelConfig]
    fresh: bool
    moved: bool
    out: Path
    lang: Language | None
    skip_unusable_references: bool = False
    store: StoreSettings
    scoring: ScoringSettings

    _has_begun: bool = False

    @property
    def command_to_go_on(self) -> str:
        """Once the new round is in the store, --fresh would pay for its answers a second time."""
        return "the same command " + ("without --fresh" if self.fresh and self._has_begun else "again")

    async def perform(self) -> None:
        """SIGTERM cancels it, for the same orderly end as Ctrl-C."""
        if task := asyncio.current_task():
            task.get_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with (
            open_scorer(self.scoring) as scorer,
            checked_input(
                scorer, InputFile.at(self.question_file), skip_unusable=self.skip_unusable_references
            ) as (all_questions, _),
        ):
            questions = select_questions(all_questions, self.subjects, self.limit)
            submissions = submission_files([model.name for model in self.models])
            prepare_output(self.out, [self.question_file], [*lines.FILES, *submissions])
            with locked(self.out):
                outcome = await self._ask_and_score(scorer, questions)
                with outcome.result.answers:
                    self._publish(outcome)

    async def _ask_and_score(self, scorer: Scorer, questions: Sequence[Question]) -> RunOutcome:
        written: list[Path] = []

        def submit(asked: Sequence[Question], answers: AnswerSheet) -> None:
            written.extend(write_submissions(self.out, asked, answers))

        def show(progress: ModelProgress) -> None:
            self._has_begun = True
            display.show(progress)

        async with open_folder_store(self.out, self.store.store_url) as (store, run_id):
            with messages.status("Loading the scorers"):
                await load_scorer(scorer, self.scoring, questions)
            # A full collection would walk every module and question, and hold up all calls meanwhile.
            gc.freeze()
            try:
                with RunDisplay(is_scoring=any(question.has_reference for question in questions)) as display:
                    return await execute_run(
                        store,
                        run_id,
                        questions,
                        self.models,
                        scorer,
                        show,
                        submit,
                        fresh=self.fresh,
                        moved=self.moved,
                    )
            except GscoreError as error:
                if not written:
                    raise
                raise GscoreError(
                    f"scoring failed: {error}\n"
                    f"The answers are stored; run {self.command_to_go_on} to score them."
                ) from error
            finally:
                for path in written:
                    say(f"Wrote {path}")

    def _publish(self, outcome: RunOutcome) -> None:
        print_usage(outcome.usage)
        try:
            publish(outcome.result, self.out, self.lang, outcome.usage)
        finally:
            say_what_was_not_asked(outcome.usage, outcome.problems)
            if outcome.problems:
                say(
                    f"Run {self.command_to_go_on}, once the cause is fixed, to ask what is left.",
                    style="yellow",
                )
