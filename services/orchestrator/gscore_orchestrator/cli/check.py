"""`gscore check`."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gscore_orchestrator.cli import options
from gscore_orchestrator.cli.extras import require_extra
from gscore_orchestrator.cli.terminal import output, printable
from gscore_orchestrator.questions.columns import Column
from gscore_orchestrator.questions.problems import Problems
from gscore_orchestrator.questions.records import Question, Status
from gscore_orchestrator.questions.sheet import AnswerSheet
from gscore_orchestrator.settings import ScoringSettings


def check(
    file: Annotated[Path, Argument(help="A file of questions, of answers, or of both.")],
    questions: Annotated[
        Path | None, Option(help="The questions that the answers in FILE belong to.", metavar="FILE")
    ] = None,
    server: options.Server = None,
) -> None:
    """Check a file as `score` and `run` would, and show what it holds."""
    require_extra("orchestrator")
    asyncio.run(_check(file, questions, ScoringSettings.load(server=server)))


async def _check(file: Path, question_file: Path | None, settings: ScoringSettings) -> None:
    from gscore_orchestrator.cli.inputs import checked_input
    from gscore_orchestrator.cli.scorers import open_scorer
    from gscore_orchestrator.questions.answer_file import count_answers
    from gscore_orchestrator.questions.tables import InputFile, columns_of

    columns = columns_of(InputFile.at(file))
    has_answers = Column.ANSWER in columns
    if has_answers and Column.QUESTION not in columns and not question_file:
        problems = Problems()
        counts = count_answers(InputFile.at(file), problems)
        problems.raise_if_any()
        _show([f"{model}: {_counted(count, 'answer')}" for model, count in counts.items()])
        _show(["No problems found. Add --questions to check that each answer has its question."])
        return
    answer_files = [file] if has_answers or question_file else []
    async with (
        open_scorer(settings) as scorer,
        checked_input(scorer, question_file or file, answer_files) as (questions, answers),
    ):
        _show([*_describe_questions(questions), *_describe_answers(questions, answers), "No problems found."])


def _describe_questions(questions: Sequence[Question]) -> list[str]:
    categories = Counter(question.category for question in questions)
    types = Counter(question.type for question in questions)
    subjects = {question.subject for question in questions}
    return [
        f"{_counted(len(questions), 'question')}, {_counted(len(subjects), 'subject')}, "
        + _counted(len(categories), "category", "categories"),
        f"Categories: {', '.join(f'{name} {count:,}' for name, count in categories.items())}",
        f"Types: {', '.join(f'{name} {count:,}' for name, count in types.items())}",
        f"With a reference: {sum(question.has_reference for question in questions):,}",
    ]


def _describe_answers(questions: Sequence[Question], answers: AnswerSheet) -> list[str]:
    lines = []
    for model in answers.models:
        missing = sum(answers.status(model, question.key) is Status.MISSING for question in questions)
        lines.append(f"{model}: {_counted(len(questions) - missing, 'answer')}, {missing:,} missing")
    return lines


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _show(lines: list[str]) -> None:
    output.print(printable("\n".join(lines)), soft_wrap=True)
