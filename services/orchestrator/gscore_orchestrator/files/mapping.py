"""Decides where in a row each field is: by what the user said, the tool that wrote it, or its heading."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gscore_orchestrator.files.columns import (
    JOINING,
    OF_ANSWERS,
    OF_QUESTIONS,
    Column,
    column_named,
    column_usually_headed,
    folded,
    is_two_faced,
    reference_number,
)
from gscore_orchestrator.files.layout import Layout
from gscore_orchestrator.files.paths import ASSISTANT, follow, steps_of, text_of
from gscore_orchestrator.files.tools import Tool, first_value
from gscore_orchestrator.problems import FaultError, quoted

Row = Mapping[Any, Any]


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    heading: Any
    steps: Sequence[str] = ()
    tool_paths: Sequence[str] = ()

    def value(self, row: Row) -> Any:
        if self.tool_paths:
            return first_value(row, self.tool_paths)
        return follow(row[self.heading], self.steps) if self.steps else row[self.heading]


Plan = dict[Column, list[Source]]


@dataclass(frozen=True)
class Purpose:
    """What a file is read for now, and whether it is also read for the other."""

    answers: bool
    holds_both: bool

    @property
    def own_columns(self) -> frozenset[Column]:
        return OF_ANSWERS if self.answers else OF_QUESTIONS


def is_known(heading: str, layout: Layout) -> bool:
    """Whether a cell suggests that its row is the header."""
    meanings = (column_named, column_usually_headed, reference_number, is_two_faced, layout.names)
    return any(meaning(heading) for meaning in meanings)


def make_plan(row: Row, layout: Layout, tool: Tool | None, purpose: Purpose) -> Plan:
    """The sources of the fields that `purpose` needs, for rows with these headings."""
    wanted = purpose.own_columns | JOINING
    given = _given(row, layout, purpose)
    found = candidates(row, tool, given)
    if purpose.answers and not purpose.holds_both and Column.ANSWER not in (*given, *found):
        # What is said of the questions' file, as in reference=answer, need not hold for this one.
        found = candidates(row, tool, {column: given[column] for column in given.keys() & wanted})
    plan = {column: sources for column, sources in (found | given).items() if sources and column in wanted}
    for column in plan.keys() - given.keys():
        plan[column] = _chosen(column, plan[column], layout, Column.REFERENCE in (*found, *given))
    needed = {Column.ANSWER} if purpose.answers else {Column.REFERENCE, Column.FINAL_ANSWER}
    if needed.isdisjoint((*plan, *given)):
        _refuse_two_faced(row, layout, purpose, given, found)
    if len(plan.get(Column.ANSWER, [])) > 1 and Column.MODEL in plan:
        raise FaultError("models_twice", option=layout.option((Column.MODEL, "")))
    return plan


def _refuse_two_faced(row: Row, layout: Layout, purpose: Purpose, given: Plan, found: Plan) -> None:
    """A needed field has no source, and a heading such as 答案 may or may not be it."""
    taken = [each.heading for sources in given.values() for each in sources]
    if purpose.holds_both and not purpose.answers and Column.ANSWER not in given:
        # Reading the answers will claim it, or refuse it.
        taken += [each.heading for each in found.get(Column.ANSWER, [])] or list(row)
    for heading in (each for each in row if is_two_faced(each) and each not in taken):
        code, column = (
            ("output_or_gold", Column.ANSWER) if purpose.answers else ("gold_or_output", Column.REFERENCE)
        )
        raise FaultError(code, heading=quoted(heading), option=layout.option((column, heading)))


def _given(row: Row, layout: Layout, purpose: Purpose) -> Plan:
    """A field that joins two files may be mapped for only one of them; the other keeps its usual heading."""
    given: Plan = {}
    for column, names in layout.columns.items():
        sources = [source for name in names if (source := source_in(row, name))]
        if not names and column is Column.QUESTION and not purpose.answers:
            continue  # Only answers can do without.
        if sources or not names or column in purpose.own_columns:
            given[column] = sources
    return given


def source_in(row: Row, name: str) -> Source | None:
    first, *steps = steps_of(name)
    for start, rest in ((name, []), (first, steps)):
        alike = (heading for heading in row if folded(heading) == folded(start))
        if (heading := start if start in row else next(alike, None)) is not None:
            return Source(name, heading, rest)
    return None


def candidates(row: Row, tool: Tool | None, given: Plan) -> Plan:
    """Every source that could be each field, those with the field's own name first."""
    taken = {each.heading for sources in given.values() for each in sources if not each.steps}
    free = [Source(str(heading), heading) for heading in row if heading not in taken]
    found: Plan = defaultdict(list)
    for meaning in (column_named, *([column_usually_headed] if not tool or tool.fills_in else [])):
        for source in free:
            if column := meaning(source.name):
                found[column].append(source)
    numbered = (source for source in free if reference_number(source.name) is not None)
    for source in sorted(numbered, key=lambda source: reference_number(source.name) or 0):
        found[Column.REFERENCE].append(source)
    for name, paths in tool.columns.items() if tool else ():
        column = Column(name)
        source = Source(paths[0], steps_of(paths[0])[0], tool_paths=paths)
        if not (tool and tool.fills_in):
            found[column] = [source]
        elif column not in found or (
            column is Column.ANSWER and _adds_a_reply(row, source, found[column][0])
        ):
            found[column].append(source)
    if Column.QUESTION not in found and Column.PROMPT in found:
        found[Column.QUESTION] = found[Column.PROMPT]
    return dict(found)


def _adds_a_reply(row: Row, conversation: Source, other: Source) -> bool:
    reply = text_of(conversation.value(row), ASSISTANT)
    return reply is not None and reply != other.value(row)


def _chosen(column: Column, sources: list[Source], layout: Layout, has_reference: bool) -> list[Source]:
    further = [each for each in sources if reference_number(each.name) is not None]
    rivals = [each for each in sources if each not in further]
    named = [each for each in rivals if column_named(each.name)]
    if len(named) > 1:
        raise FaultError("doubled_column", column=column.label)
    # The field's own name settles it, except for `answer`, which data sets use for the right answer.
    if named and column is not Column.ANSWER:
        rivals = named
    if len(rivals) > 1:
        first, second = rivals[0].name, rivals[1].name
        if column is Column.ANSWER and is_two_faced(first) and not has_reference:
            option = layout.option((Column.REFERENCE, first), (Column.ANSWER, second))
            raise FaultError("gold_beside_output", first=quoted(first), second=quoted(second), option=option)
        raise FaultError(
            "rival_columns",
            headings=", ".join(quoted(each.name) for each in rivals),
            field=column.value,
            option=layout.option((column, second if is_two_faced(first) else first)),
        )
    return rivals + further
