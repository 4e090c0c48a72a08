"""Reads and checks a command's input files, so that every problem is reported before any work starts."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from gscore_orchestrator.files.answer_file import read_answers
from gscore_orchestrator.files.question_file import read_questions
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.problems import Problems
from gscore_orchestrator.records import Question
from gscore_orchestrator.scores.marking import check_references
from gscore_orchestrator.scores.scorer import Scorer
from gscore_orchestrator.sheet import AnswerSheet


@asynccontextmanager
async def checked_input(
    scorer: Scorer,
    question_file: InputFile | None,
    answer_files: Sequence[InputFile] = (),
    *,
    skip_unusable: bool = False,
) -> AsyncIterator[tuple[list[Question], AnswerSheet]]:
    """Without a question file, the questions come from the answer files."""
    problems = Problems()
    sources = [question_file] if question_file else answer_files
    questions = read_questions(sources, problems)
    questions = await check_references(scorer, questions, problems, skip_unusable=skip_unusable)
    with AnswerSheet() as answers:
        for file in answer_files:
            read_answers(file, questions, answers, problems)
        problems.raise_if_any()
        yield questions, answers
