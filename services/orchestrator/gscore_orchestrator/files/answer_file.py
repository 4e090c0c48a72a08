"""Reads answers from a file."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from gscore.limits import MAX_SAMPLES
from gscore_orchestrator.endings import status_of_ending
from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.entries import Entry
from gscore_orchestrator.files.mapping import Purpose
from gscore_orchestrator.files.matching import Matcher
from gscore_orchestrator.files.reading import read_entries
from gscore_orchestrator.files.spreadsheet_cells import check_value
from gscore_orchestrator.files.tables import InputFile, outline
from gscore_orchestrator.problems import FaultError, Field, Problems, quoted
from gscore_orchestrator.records import Answer, Key, Question, Status
from gscore_orchestrator.sheet import AnswerSheet

# Each model has a row for every question, answered or not, so a column of unique names would be ruinous.
MAX_MODELS = 200

_STATUSES = {
    **dict.fromkeys(("", "ok", "scored", "no_reference", "empty", "正常", "空"), Status.SCORED),
    **dict.fromkeys(("truncated", "截断"), Status.TRUNCATED),
    **dict.fromkeys(("refused", "拒答"), Status.REFUSED),
    **dict.fromkeys(("failed", "失败"), Status.FAILED),
    **dict.fromkeys(("missing", "缺失"), Status.MISSING),
}


def read_answers(
    file: InputFile,
    questions: Sequence[Question],
    into: AnswerSheet,
    problems: Problems,
    *,
    are_numbered: bool = False,
) -> None:
    """`are_numbered` says that the questions' ids are only their positions."""
    matcher = Matcher(file, questions, are_numbered)
    samples = _Samples(file)
    rows: Counter[str] = Counter()
    held: dict[str, list[tuple[Key, Answer]]] = defaultdict(list)
    for model, entry in _entries_by_model(file, problems, into.models):
        try:
            question = matcher.question_of(entry)
        except FaultError as fault:
            if fault.code == "needs_text":
                return problems.add(file.name, fault)
            if not problems.may_explain_absence(*entry.known_by):
                problems.add(entry.where, fault)
            continue
        try:
            key = question.key
            sample = samples.claim(model, key, entry)
            if into.status(model, key, sample) is not Status.MISSING:
                raise _second_answer(model, entry)
            if not question.type.is_text:
                cell = entry.cells.get(Column.ANSWER, "")
                check_value(
                    Column.ANSWER,
                    cell,
                    question.text,
                    may_be_rewritten=file.table.is_csv,
                    may_be_garbled=file.table.may_be_garbled,
                )
            answer = Answer(entry.raw(Column.ANSWER), _status(entry), _human_score(entry), sample)
        except FaultError as fault:
            problems.add(entry.where, fault)
            continue
        rows[model] += 1
        is_blank = not answer.text.strip() if file.table.is_grid else Column.ANSWER not in entry.cells
        if answer.status is Status.MISSING or (is_blank and not entry.text(Column.ANSWER_STATUS)):
            into.add_model(model)
            held[model].append((key, answer))
        else:
            into.put(model, key, answer)
    for model, answers in held.items():
        _put_blanks(into, model, answers, rows[model])
    if not problems.has_left_out:
        matcher.explain(problems)
    return None


def _put_blanks(into: AnswerSheet, model: str, blanks: Sequence[tuple[Key, Answer]], rows: int) -> None:
    """A few blank cells are empty answers. A sheet that is mostly blank is unfinished."""
    are_answers = 2 * len(blanks) <= rows
    for key, answer in sorted(blanks, key=lambda blank: blank[1].status is Status.MISSING):
        if are_answers and answer.status is not Status.MISSING:
            into.put(model, key, answer)
        elif into.samples(model, key):
            # Left out, it would pass for a question with fewer samples.
            into.put(model, key, replace(answer, text="", status=Status.MISSING))


def count_answers(file: InputFile, problems: Problems) -> dict[str, int]:
    """Each model's number of answers, after the checks that need no questions."""
    samples = _Samples(file)
    counts: Counter[str] = Counter()
    for model, entry in _entries_by_model(file, problems):
        try:
            samples.claim(model, (entry.subject, entry.text(Column.TYPE), *entry.known_by), entry)
            _human_score(entry)
            _status(entry)
            counts[model] += 1
        except FaultError as fault:
            problems.add(entry.where, fault)
    return dict(counts)


class _Samples:
    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._taken: set[tuple[str, Hashable, int]] = set()

    def claim(self, model: str, key: Hashable, entry: Entry) -> int:
        """The entry's sample, which no earlier answer of the model to the question may have."""
        tool = self._file.found.tool
        sample = 0
        if cell := entry.text(Column.SAMPLE):
            number = re.fullmatch(r"(\d{1,9})(\.0+)?", cell)
            sample = int(number[1]) - (tool.first_sample if tool else 0) if number else -1
        elif tool and tool.repeats_are_samples:
            while (model, key, sample) in self._taken:
                sample += 1
        if not 0 <= sample < MAX_SAMPLES:
            option = self._file.layout.option((Column.SAMPLE, ""))
            raise FaultError("bad_sample", given=quoted(cell or sample), most=MAX_SAMPLES - 1, option=option)
        if (model, key, sample) in self._taken:
            raise _second_answer(model, entry)
        self._taken.add((model, key, sample))
        return sample


def _entries_by_model(
    file: InputFile, problems: Problems, known: Iterable[str] = ()
) -> Iterator[tuple[str, Entry]]:
    spellings = {_model_outline(model): model for model in known}
    filled: Counter[str] = Counter()
    before = len(problems)
    for model, entry in _named(file, problems):
        if model not in filled:
            if len(filled) >= MAX_MODELS:
                problems.add(entry.where, FaultError("too_many_models", limit=MAX_MODELS))
                return
            if (first := spellings.setdefault(_model_outline(model), model)) != model:
                problems.add(
                    entry.where, FaultError("model_spellings", given=quoted(model), other=quoted(first))
                )
        filled[model] += bool(entry.text(Column.ANSWER))
        yield model, entry
    for model in [model for model, count in filled.items() if not count and len(problems) == before]:
        others = "" if file.found.tool else ", ".join(map(quoted, file.found.ignored[:10]))
        fault = FaultError(
            "wrong_column" if others else "nothing_filled", name=quoted(model), headings=others
        )
        problems.add(file.name, fault)


def _named(file: InputFile, problems: Problems) -> Iterator[tuple[str, Entry]]:
    default = file.default_model
    unnamed: list[str] = []
    # A tool's failed call may not name its model, which is that of the rows around it.
    waiting: list[Entry] = []
    model = ""
    for entry in read_entries(file, Purpose(answers=True, holds_both=file.found.holds_questions), problems):
        if own := entry.name(Column.MODEL):
            file.found.names_models = True
            model = own
            yield from ((model, each) for each in (*waiting, entry))
            waiting.clear()
        elif file.found.tool and not file.found.tool.fills_in and not entry.text(Column.ANSWER):
            waiting.append(entry)
        else:
            unnamed.append(entry.where)
            yield default, entry
    yield from ((model or default, each) for each in waiting)
    for where in unnamed if model else ():
        problems.add(where, FaultError("empty_among_filled", column=Field(Column.MODEL)))


def _model_outline(name: str) -> str:
    """The same for GPT-4 and gpt4, but not for v1-1 and v11."""
    return re.sub(r"(?<!\d)[-_]|[-_](?!\d)", "", outline(name)).replace("_", "-")


def _second_answer(model: str, entry: Entry) -> FaultError:
    return FaultError(
        "second_answer", name=quoted(model), given=quoted(entry.id or entry.text(Column.QUESTION))
    )


def _status(entry: Entry) -> Status:
    cell = entry.text(Column.ANSWER_STATUS)
    if (status := _STATUSES.get(cell.lower()) or status_of_ending(cell)) is None:
        raise FaultError("bad_status", given=quoted(cell))
    return status


def _human_score(entry: Entry) -> float | None:
    cell = entry.text(Column.HUMAN_SCORE)
    if cell.lower() in ("", "-", "na", "n/a", "#n/a", "nan", "null", "none"):
        return None
    number = unicodedata.normalize("NFKC", cell).replace(",", ".")
    try:
        score = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise FaultError("bad_human_score", given=quoted(cell))
    return score
