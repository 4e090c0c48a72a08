"""Reads a file's rows as entries, and notes whatever stands in the way."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from gscore_orchestrator.files.columns import JOINING, LISTS, Column
from gscore_orchestrator.files.entries import Entry, as_list, items_of
from gscore_orchestrator.files.json_rows import MAX_ROWS
from gscore_orchestrator.files.layout import TYPES
from gscore_orchestrator.files.mapping import Plan, Purpose, Row, Source, candidates, make_plan, source_in
from gscore_orchestrator.files.paths import ASSISTANT, USER, NotTextError, is_conversation, plain, text_of
from gscore_orchestrator.files.tables import InputFile
from gscore_orchestrator.files.tools import tool_of
from gscore_orchestrator.problems import FaultError, Field, Problems, quoted
from gscore_orchestrator.records import Status
from gscore_orchestrator.settings import Language

_MOST_HEADINGS = 1000


def read_entries(file: InputFile, purpose: Purpose, problems: Problems) -> Iterator[Entry]:
    """The rows that are not empty and have sound cells. All else is noted in `problems`."""
    try:
        yield from _Reading(file, purpose, problems).entries()
    except FaultError as fault:
        problems.abandon(file.name, fault)
    except FileNotFoundError:
        problems.abandon(file.name, FaultError("absent"))
    except OSError as error:
        problems.abandon(file.name, FaultError("unreadable", reason=error.strerror))


def columns_of(file: InputFile) -> set[Column]:
    """The fields that the first row may hold; none if the file cannot be read."""
    try:
        row = next((row for _, row in islice(file.table.rows(lambda _: False), MAX_ROWS) if row != {}), None)
        if not isinstance(row, Mapping):
            return set()
        found = candidates(row, tool_of(row), {})
        if (answers := found.get(Column.ANSWER)) and answers[0].name == "messages":
            found = found if text_of(answers[0].value(row), ASSISTANT) else {Column.QUESTION: []}
    except (FaultError, NotTextError, OSError):
        return set()
    return {
        *found,
        *(
            column
            for column, names in file.layout.columns.items()
            if any(source_in(row, each) for each in names)
        ),
    }


class _Reading:
    def __init__(self, file: InputFile, purpose: Purpose, problems: Problems) -> None:
        self._file = file
        self._layout = file.layout
        self._found = file.found
        self._purpose = purpose
        self._problems = problems
        self._plans: dict[tuple[Any, ...], Plan] = {}
        self._required: list[Column] = []
        self._seen_sources: set[str] = set()
        self._own_headings = problems.headings.setdefault(file.name, _usual_headings())

    def entries(self) -> Iterator[Entry]:
        is_csv = self._file.table.is_csv
        count = 0
        for number, row in self._rows():
            where = f"{self._file.name}, row {number}"
            plan = self._plans.get(tuple(row)) or self._new_plan(row, number)
            entry = Entry(where, {})
            try:
                for entry in self._entries_of(row, plan, where):
                    count += 1
                    entry.check(is_csv)
                    yield entry
            except FaultError as fault:
                count += 1
                self._problems.reject(where, fault, *entry.known_by)
            if count > MAX_ROWS:
                raise FaultError("too_many_rows", limit=MAX_ROWS)
        if not count:
            needed = (
                (Column.ID, Column.ANSWER) if self._purpose.answers else (Column.QUESTION, Column.REFERENCE)
            )
            raise FaultError("no_rows", columns=", ".join(column.label for column in needed))
        if not self._file.table.is_grid:
            self._check_sources(self._seen_sources.__contains__)

    def _rows(self) -> Iterator[tuple[int, Row]]:
        first: Row | None = None
        for number, row in self._file.table.rows(self._fits):
            if number > MAX_ROWS:
                raise FaultError("too_many_rows", limit=MAX_ROWS)
            if not isinstance(row, (dict, Mapping)):
                raise FaultError("not_an_object", number)
            if first is None and row:
                first = row
                self._found.tool = tool_of(row)
                if not self._purpose.answers and (state := row.get("log_status")) in ("started", "cancelled"):
                    raise FaultError(
                        "unfinished_log", state=quoted(state), option=self._layout.questions_option
                    )
            varying = self._found.tool and self._found.tool.one_value_of
            if first and row and not (varying and row.get(varying) != first.get(varying)):
                yield number, row

    def _fits(self, headings: Iterable[str]) -> bool:
        try:
            plan = make_plan(dict.fromkeys(headings), self._layout, None, self._purpose)
        except FaultError:
            return False
        return not self._lack(plan)

    def _new_plan(self, row: Row, number: int) -> Plan:
        """The first row shows what the file has. A later one that lacks any of it is wrong."""
        is_first = not self._plans
        if len(self._found.headings) < _MOST_HEADINGS:
            self._found.headings.update(dict.fromkeys(row))
        try:
            plan = make_plan(row, self._layout, self._found.tool, self._purpose)
        except NotTextError:
            raise FaultError("not_an_object", number) from None
        self._found.sources.update(plan)
        for headings in self._own_headings.values():
            headings.update({column: sources[0].name for column, sources in plan.items()})
        if is_first:
            if self._file.table.is_grid or self._lack(plan):
                planned = {
                    source.name
                    for sources in plan.values()
                    for source in sources
                    if not (source.steps and self._file.table.is_grid)
                }
                self._check_sources(planned.__contains__)
            if lack := self._lack(plan):
                raise lack
            essential = (Column.ID, Column.ANSWER if self._purpose.answers else Column.QUESTION)
            self._required = [column for column in essential if column in plan]
        if len(self._plans) > _MOST_HEADINGS:
            self._plans.popitem()
        self._plans[tuple(row)] = plan
        return plan

    def _lack(self, plan: Plan) -> FaultError | None:
        option = self._layout.option
        if not self._purpose.answers:
            if Column.QUESTION not in plan:
                return FaultError(
                    "no_question",
                    option=option((Column.QUESTION, "HEADING")),
                    other=self._layout.questions_option,
                )
            if Column.TYPE not in plan and not self._layout.type:
                return FaultError("no_type", option=option(with_type=True), types=TYPES)
        elif Column.ANSWER not in plan:
            known = candidates(self._found.headings, None, {}).values()
            used = {source.name for sources in known for source in sources}
            if others := [each for each in self._found.ignored if each not in used][:20]:
                return FaultError(
                    "no_answer_but_others", option=option(*((Column.ANSWER, each) for each in others))
                )
            return FaultError("no_answer", option=option((Column.ANSWER, "HEADING")))
        elif plan.keys().isdisjoint({Column.ID, Column.QUESTION}):
            return FaultError("no_key")
        return None

    def _check_sources(self, is_found: Callable[[str], bool]) -> None:
        """A mistyped source must not pass for an empty column."""
        for column, names in self._layout.columns.items():
            used = [source.name for source in self._found.sources.get(column, [])]
            # A joining field may be mapped for the other file, if this one does without.
            is_own = column in self._purpose.own_columns or (
                column in JOINING and not self._purpose.answers and not used
            )
            for name in names:
                if (is_own or (column in JOINING and name in used)) and not is_found(name):
                    headings = ", ".join(map(quoted, list(self._found.headings)[:30]))
                    raise FaultError("no_source", source=quoted(name), field=column.value, headings=headings)

    def _entries_of(self, row: Row, plan: Plan, where: str) -> Iterator[Entry]:
        is_grid = self._file.table.is_grid
        cells: dict[Column, str] = {}
        lists: dict[Column, list[str]] = {}
        column = Column.ANSWER
        try:
            for column, sources in plan.items():
                if column in LISTS:
                    lists[column] = items_of(column, [self._value(each, row) for each in sources], is_grid)
                elif column is Column.ANSWER:
                    continue
                elif is_grid:
                    cells[column] = row[sources[0].heading]
                elif (text := text_of(self._value(sources[0], row), USER)) is not None:
                    cells[column] = text
            column = Column.ANSWER
            answers = [each for source in plan.get(column, ()) for each in self._answers(source, row, plan)]
        except NotTextError:
            example = self._layout.option((column, f"{plan[column][0].name}.0"))
            raise FaultError("not_a_text", column=Field(column), option=example) from None
        texts = chain(cells.values(), *lists.values(), (each.get(Column.ANSWER, "") for each in answers))
        if plan and not self._found.tool and not any(map(str.strip, texts)):
            return
        for column in self._required:
            if column not in plan:
                raise FaultError("no_field", column=Field(column))
        if not self._purpose.answers:
            yield Entry(where, cells, lists)
        for answer in answers:
            yield Entry(where, cells | answer)

    def _value(self, source: Source, row: Row) -> Any:
        value = source.value(row)
        if value is not None or not source.steps:
            self._seen_sources.add(source.name)
        # Elsewhere, ['a', 'b'] may be the very answer to a question on programming.
        if source.name == "references" or (
            source.name == "target" and (tool := self._found.tool) and tool.prints_lists
        ):
            value = as_list(value)
        return "" if value is None and self._file.table.is_grid else value

    def _answers(self, source: Source, row: Row, plan: Plan) -> Iterator[dict[Column, str]]:
        """The cells of each answer at a source: one, or a tool's samples."""
        value = self._value(source, row)
        tool = self._found.tool
        are_samples = False
        if source.tool_paths or "*" in source.steps:
            are_samples = isinstance(value := plain(value), list) and not is_conversation(value)
        for sample, each in enumerate(value if are_samples else [value]):
            text = each if self._file.table.is_grid else text_of(each, ASSISTANT)
            cells = {} if text is None else {Column.ANSWER: text}
            if are_samples and Column.SAMPLE not in plan:
                cells[Column.SAMPLE] = str(sample)
            if len(plan[Column.ANSWER]) > 1:
                cells[Column.MODEL] = source.name
            if tool and Column.ANSWER_STATUS not in (*plan, *self._layout.columns):
                status = tool.status(row, sample, text)
                cells[Column.ANSWER_STATUS] = "ok" if status is Status.SCORED else status.value
            yield cells


def _usual_headings() -> dict[Language, dict[str, str]]:
    return {
        Language.EN: {column: column.value for column in Column},
        Language.ZH: {column: column.chinese for column in Column},
    }
