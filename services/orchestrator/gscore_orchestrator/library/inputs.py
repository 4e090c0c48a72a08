"""Reads and checks what is to be scored, so that every problem is reported before any work starts."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.answer_file import read_answers
from gscore_orchestrator.files.question_file import read_questions
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.library.result import Result
from gscore_orchestrator.outputs import lines
from gscore_orchestrator.problems import Problems, quoted
from gscore_orchestrator.records import Question, questions_hash
from gscore_orchestrator.scores.marking import check_references
from gscore_orchestrator.scores.panel import Panel
from gscore_orchestrator.sheet import AnswerSheet


class Checked(NamedTuple):
    questions: list[Question]
    answers: AnswerSheet
    run: Mapping[str, Mapping[str, Any]]
    """How the answers of earlier results were obtained."""


@dataclass(frozen=True)
class Inputs:
    questions: InputFile | None
    """Without it, the questions come with the answers."""
    answers: Sequence[InputFile] = ()
    earlier: Sequence[Result] = field(default=(), kw_only=True)
    """Results whose stored answers are to be scored again."""
    skip_unusable_references: bool = field(default=False, kw_only=True)

    async def checked(self, panel: Panel) -> Checked:
        problems = Problems()
        questions = await asyncio.to_thread(self._read_questions, problems)
        questions = await check_references(
            panel, questions, problems, skip_unusable=self.skip_unusable_references
        )
        answers = AnswerSheet()
        for result in self.earlier:
            await asyncio.to_thread(_copy_answers, result, questions, answers)
        are_numbered = any(each.found.is_numbered for each in self._question_files)
        for file in self.answers:
            await asyncio.to_thread(
                read_answers, file, questions, answers, problems, are_numbered=are_numbered
            )
        problems.raise_if_any()
        run = {model: facts for result in self.earlier for model, facts in result.sheet.run.items()}
        return Checked(questions, answers, run)

    @property
    def _question_files(self) -> Sequence[InputFile]:
        return [self.questions] if self.questions else self.answers

    def _read_questions(self, problems: Problems) -> list[Question]:
        for result in self.earlier:
            if not result.sheet.has_texts:
                raise InvalidInputError(f"{result.folder} has no {lines.TEXTS}, so it cannot be scored again")
        if self.questions or not self.earlier:
            return read_questions(self._question_files, problems, with_answers=self.questions is None)
        if len({questions_hash(result.sheet.questions) for result in self.earlier}) > 1:
            raise InvalidInputError(
                "the results are on different questions; give the set to use as --questions"
            )
        return list(self.earlier[0].sheet.questions)


def _copy_answers(result: Result, questions: Sequence[Question], into: AnswerSheet) -> None:
    """Only those to questions that are still asked in the same words."""
    asked = {(each.key, each.text.strip()) for each in result.sheet.questions}
    for model in result.sheet.rows:
        if model in into.models:
            raise InvalidInputError(f"two of the results have a model {quoted(model)}; score them one by one")
        into.add_model(model)
        for question in (each for each in questions if (each.key, each.text.strip()) in asked):
            for answer in result.sheet.answers.all(model, question.key):
                into.put(model, question.key, answer)
