"""`gscore check`."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gscore_orchestrator.cli import options
from gscore_orchestrator.cli.terminal import output, printable
from gscore_orchestrator.extras import require_extra
from gscore_orchestrator.files.columns import Column, column_named
from gscore_orchestrator.problems import Problems
from gscore_orchestrator.records import Question, Status
from gscore_orchestrator.settings import ScoringSettings
from gscore_orchestrator.sheet import AnswerSheet

if TYPE_CHECKING:
    from gscore_orchestrator.files.tables import InputFile

# Without these, a question's text beside an answer only says which question it is.
_ONLY_OF_QUESTIONS = {Column.TYPE, Column.REFERENCE, Column.FINAL_ANSWER}


def check(
    file: Annotated[Path, Argument(help="A file of questions, of answers, or of both.")],
    questions: Annotated[
        Path | None, Option(help="The questions that the answers in FILE belong to.", metavar="FILE")
    ] = None,
    column: options.Columns = None,
    question_type: options.Type = None,
    skip_unusable_references: options.SkipUnusableReferences = False,
    lang: options.Lang = None,
    server: options.Server = None,
) -> None:
    """Check a file as `score` and `run` would, and show what it holds."""
    require_extra("orchestrator")
    from gscore_orchestrator.files.layout import Layout
    from gscore_orchestrator.files.tables import InputFile

    layout = Layout.parse(column, question_type)
    question_file = InputFile.at(questions, layout) if questions else None
    settings = ScoringSettings.load(server=server)
    asyncio.run(_check(InputFile.at(file, layout), question_file, settings, skip_unusable_references))


async def _check(
    file: "InputFile", question_file: "InputFile | None", settings: ScoringSettings, skip_unusable: bool
) -> None:
    from gscore_orchestrator.files.answer_file import count_answers
    from gscore_orchestrator.files.reading import columns_of
    from gscore_orchestrator.library.inputs import Inputs
    from gscore_orchestrator.library.panels import open_panel

    columns = columns_of(file)
    has_answers = Column.ANSWER in columns
    has_questions = Column.QUESTION in columns and bool(file.layout.type or columns & _ONLY_OF_QUESTIONS)
    if has_answers and not has_questions and not question_file:
        problems = Problems()
        counts = count_answers(file, problems)
        problems.raise_if_any()
        _show(_describe_columns(file))
        _show([f"{model}: {_counted(count, 'answer')}" for model, count in counts.items()])
        _show(["No problems found. Add --questions to check that each answer has its question."])
        return
    answer_files = [file] if has_answers or question_file else []
    inputs = Inputs(
        question_file or (None if answer_files else file),
        answer_files,
        skip_unusable_references=skip_unusable,
    )
    async with open_panel(settings) as panel:
        questions, answers, _ = await inputs.checked(panel)
    for each in filter(None, (question_file, file)):
        _show(_describe_columns(each))
    _show([*_describe_questions(questions), *_describe_answers(questions, answers), "No problems found."])


def _describe_columns(file: "InputFile") -> list[str]:
    found = file.found
    used = [
        source.name if column_named(source.name) is column else f"{source.name} as {column}"
        for column, sources in found.sources.items()
        for source in sources
    ]
    return [
        f"{file.name} ({found.tool.name})" if found.tool else file.name,
        f"  Columns used: {', '.join(used)}",
        f"  Columns ignored: {', '.join(found.ignored) or 'none'}",
    ]


def _describe_questions(questions: Sequence[Question]) -> list[str]:
    categories = Counter(question.category for question in questions)
    types = Counter(question.type for question in questions)
    subjects = {question.subject for question in questions}
    extras = {
        "With several references": sum(bool(question.other_references) for question in questions),
        "With key points": sum(bool(question.key_points) for question in questions),
        "With tags": sum(bool(question.tags) for question in questions),
    }
    return [
        f"{_counted(len(questions), 'question')}, {_counted(len(subjects), 'subject')}, "
        + _counted(len(categories), "category", "categories"),
        f"Categories: {', '.join(f'{name} {count:,}' for name, count in categories.items())}",
        f"Types: {', '.join(f'{name} {count:,}' for name, count in types.items())}",
        f"With a reference: {sum(question.has_reference for question in questions):,}",
        *(f"{label}: {count:,}" for label, count in extras.items() if count),
    ]


def _describe_answers(questions: Sequence[Question], answers: AnswerSheet) -> list[str]:
    lines = []
    for model in answers.models:
        given = (answer for question in questions for answer in answers.all(model, question.key))
        kinds = Counter(
            "empty" if each.status is Status.SCORED and not each.text.strip() else each.status
            for each in given
        )
        missing = kinds.pop(Status.MISSING, 0)
        others = "".join(f", {count:,} {kind}" for kind, count in kinds.items() if kind != Status.SCORED)
        missing += sum(not answers.samples(model, question.key) for question in questions)
        lines.append(f"{model}: {_counted(kinds.total(), 'answer')}, {missing:,} missing{others}")
    return lines


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _show(lines: list[str]) -> None:
    output.print(printable("\n".join(lines)), soft_wrap=True)
