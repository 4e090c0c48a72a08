"""Finds the values in one clause, each with its unit and the words around it."""

import re
from dataclasses import replace
from itertools import groupby

from gscore_mathparse.parse.answers import Entry, Formula, Link, Region, Text, Value, Word
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.rewriting import PROSE
from gscore_mathparse.parse.statements import read_statement, top_level
from gscore_mathparse.parse.tree import Apply, Number, Symbol, apply, is_op, number
from gscore_mathparse.parse.units import LATIN_NAMES, Unit, conversion, unit_at, with_rate

_WORDS = {
    "many": r"有?(?:无数|无穷多|无限多|无穷)[个组]?(?:实数)?[解根]?",
    "none": r"(?:无|没有|不存在)实?数?[解根]|空集|没有[满符].{1,3}的|不存在|不收敛|发散(?![到至于])",
    "no": r"^(?:否|不是|不能|不够|不可以|不行)$",
    "yes": r"^(?:是的?|能|够|可以|存在)$|(?<![不对件致])收敛$",
}
_WORD = re.compile("|".join(f"(?P<{meaning}>{pattern})" for meaning, pattern in _WORDS.items()))
_PROSE = re.compile(rf"[{PROSE}、?]")
_EDGES = re.compile(r"[\s:]*(.*?)[\s:]*", re.DOTALL)
_LATIN_UNIT = re.compile(
    rf"(?<=[\dπ}})]) ?\(?((?:{LATIN_NAMES})(?: ?/ ?(?:{LATIN_NAMES}))?)\)?(?= ?(?:$|[={PROSE}]|\d+ ?[a-z]+$))"
)
_LIST_WORD = re.compile(r"、|以及|[和与及]")
_BRACED_POWER = re.compile(r"(?<=[ms]) ?\^ ?\{ ?([23]) ?\}")


def find_mentions(clause: str, *, letters_are_units: bool) -> list[Entry]:
    """`letters_are_units` says whether the m of `4m` is a metre or a variable."""
    clause = _BRACED_POWER.sub(r"^\1", clause)
    entries: list[Entry] = []
    resume = 0
    for start, end in _spans(clause, letters_are_units):
        source = clause[start:end]
        unit, unit_end = unit_at(clause, end) or (None, end)
        value = read_statement(source)
        if unit and not (isinstance(value, Formula) and _takes_unit(value, unit, clause)):
            unit, unit_end = None, end
        entry = _simplified(Entry(value, unit, compact(source), before=clause[resume:start].strip()))
        if entries and (total := _compound(entries[-1], entry)):
            entries[-1] = total
        else:
            entries.append(entry)
        resume = unit_end
    if entries:
        entries[-1] = replace(entries[-1], after=clause[resume:].strip())
    return _with_words(entries, clause)


def _spans(clause: str, letters_are_units: bool) -> list[tuple[int, int]]:
    """The stretches of maths. Chinese inside braces, as in `y_{极小}`, is part of one."""
    prose = {position for position, char in top_level(clause) if _PROSE.match(char)}
    for match in _LATIN_UNIT.finditer(clause):
        if "(" not in match[0] and (letters_are_units or len(match[1].split("^")[0]) > 1):
            prose.update(range(*match.span(1)))
    for position in sorted(prose):
        if position - 1 not in prose and (found := unit_at(clause, position)):
            prose.update(range(position, found[1]))  # the `/` of 米/秒
    spans = []
    for is_prose, group in groupby(range(len(clause)), prose.__contains__):
        positions = list(group)
        core = _EDGES.fullmatch(clause, positions[0], positions[-1] + 1)
        if not is_prose and core and core[1].strip("!.\"' "):
            spans.append(core.span(1))
    return spans


def _takes_unit(value: Formula, unit: Unit, clause: str) -> bool:
    """False of the 时 in `x=1时` and the 点 in `A点`."""
    if unit.name == "时" and value.name:
        return "分" in clause
    return not (isinstance(value.tree, Symbol) and value.tree.name.isupper()) and not is_op(value.tree, "()")


def _simplified(entry: Entry) -> Entry:
    """Reads a degree sign as a unit, and the symbols that stand for words or sets."""
    value: Value = entry.value
    match value:
        case Formula(Apply("°", (angle,))) if not entry.unit:
            return replace(entry, value=replace(value, tree=angle), unit=Unit("度"))
        case Formula(Apply("neg", (Apply("°", (angle,)),))) if not entry.unit:
            return replace(entry, value=replace(value, tree=apply("neg", angle)), unit=Unit("度"))
        case Formula(Symbol("∅")) | Region(Apply("or", ())):
            return replace(entry, value=Word("none"))
        case Formula(Symbol("R"), name=""):
            return replace(entry, value=Region(apply("and")))
    return replace(entry, unit=with_rate(entry.unit, entry.before)) if entry.unit else entry


def _compound(first: Entry, second: Entry) -> Entry | None:
    """The sum of `1分13秒` or `3万5千`, in the first unit."""
    if second.before or not (first.unit and second.unit):
        return None
    if not (isinstance(first.value, Formula) and isinstance(second.value, Formula)):
        return None
    ratio = conversion(second.unit.name, first.unit.name) if first.unit.name and second.unit.name else None
    match first.value.tree, second.value.tree:
        case Number(whole), Number(part):
            pass
        case Number(whole), Apply("/", (Number(top), Number(bottom))) if bottom:
            part = top / bottom
        case _:
            return None
    if not first.unit.name:
        ratio = number(second.unit.scale).value / first.unit.scale
    if ratio is None or ratio >= 1:
        return None
    unit = first.unit if first.unit.name else replace(second.unit, scale=first.unit.scale)
    return replace(first, value=replace(first.value, tree=number(whole + part * ratio)), unit=unit)


def _with_words(entries: list[Entry], clause: str) -> list[Entry]:
    """Shares out the words between values, and adds an answer that is a word."""
    for n in range(1, len(entries)):
        between = entries[n].before
        if joint := _LIST_WORD.search(between):
            ours, theirs = between[: joint.start()], between[joint.end() :]
        else:
            ours, theirs = "", between
        is_listed = not between or (joint is not None and not theirs.startswith(("为", "是", "的")))
        entries[n - 1] = replace(entries[n - 1], after=ours if is_listed else "")
        entries[n] = replace(
            entries[n], before=theirs if is_listed else between, link=Link.LIST if is_listed else Link.WORDS
        )
    if word := _WORD.search(clause):
        before, after = clause[: word.start()], clause[word.end() :]
        values = [
            entry for entry in entries if entry.source not in compact(before) and not entry.source.isalpha()
        ]
        case = entries[0].value if entries and f"{entries[0].source}时" in compact(before) else None
        verdict = Entry(
            Word(str(word.lastgroup)),
            source=word[0],
            before=before,
            after="" if values else after,
            condition=None if isinstance(case, Text) else case,
        )
        return [verdict, *values]
    return entries
