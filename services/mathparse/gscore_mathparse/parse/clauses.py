"""Splits a final answer into clauses, and takes the remarks in brackets out of them."""

import re
from dataclasses import dataclass, replace

from gscore_mathparse.parse.answers import Link
from gscore_mathparse.parse.rewriting import PROSE
from gscore_mathparse.parse.statements import top_level
from gscore_mathparse.parse.units import UNIT_NAMES, unit_at

_SEPARATORS = {
    Link.OR: r"或者是?|或许?|(?:也|还|又)有?可能|也许|还是|也可以|亦可|要么",
    Link.AND: r"[并而]?且(?!仅)|但是?",
    Link.PART: r"[;。]",
    Link.LIST: r"[,\n]|而是|(?<=\d) (?=当 )| (?=经?检验|验[证算])",
}
_SEPARATOR = re.compile("|".join(f"(?P<{link.name}>{pattern})" for link, pattern in _SEPARATORS.items()))
_STRENGTH = [Link.LIST, Link.PART, Link.AND, Link.OR]
_OPEN_CONDITION = re.compile(r"[=<>≤≥∈].*[时处] ?$|^ ?(?:若|如果).*[=<>≤≥∈]")
_OPENS_REMARK = re.compile(
    r" ?(?:其中|因为|由于|经?检验|验证|验算|代入|注[:意]|[此这]时|也就是|折?合|相当于|换算|化[为成]|写[作成]"
    r"|当?且仅当|等号|(?:当|在)[^,;。]*[时处] ?(?:取[得到等]?|等号|成立)[^,;。\d]*$|当 (?!.*[时则])"
    r"|ｗｈｉｃｈ|ａｔｔａｉｎｅｄ|ａｃｈｉｅｖｅｄ)"
)
_APPROXIMATELY = re.compile(r" ?(?:大?约|近似)")
_CONCLUDES = re.compile(r" ?(?:所以|因此|故(?!事)|综上|解之?得|可得|从而|于是)")
_PROSE = re.compile(rf"[{PROSE}](?![^{{]*\}})")
_ENDS_IN_UNIT = re.compile(rf"(?:\d ?(?:{UNIT_NAMES})|(?<!\^)∞) ?$")
_AWAITS_VALUE = re.compile(rf"[{PROSE} ]*[为是得有:][: ]*")
_PROBABILITY = re.compile(r"P\([^()]*[=<>≤≥][^()]*\) ?=")
_DECIMAL, _FRACTION = r"-?\d+\.\d+", r"-?(?:\d+/\d+|\\frac[\d{} ]+)"
# `0.5(1/2)` is one number spelt twice, and no product.
_RESPELT = re.compile(rf"(?:[a-z] ?= ?)?(?:{_DECIMAL} *\|{_FRACTION}|{_FRACTION} *\|{_DECIMAL})")


@dataclass(frozen=True)
class Clause:
    text: str
    link: Link
    remarks: tuple[str, ...] = ()

    @property
    def concludes(self) -> bool:
        return bool(_CONCLUDES.match(self.text))


def split_clauses(text: str) -> list[Clause]:
    clauses: list[Clause] = []
    in_remark = False
    for link, piece in _pieces(text):
        body, remarks = _without_remarks(piece)
        clause = Clause(body, link, remarks)
        in_remark = bool(_OPENS_REMARK.match(body)) or (
            in_remark and link == Link.LIST and not clause.concludes
        )
        last = clauses[-1] if clauses else None
        if last is None:
            in_remark = False
            clauses.append(clause)
        elif link != Link.OR and (
            in_remark
            or not body
            or (_APPROXIMATELY.match(body) and link == Link.LIST and "约" not in last.text)
        ):
            clauses[-1] = replace(last, remarks=(*last.remarks, body, *remarks))
        elif (
            link == Link.LIST
            and _OPEN_CONDITION.search(last.text)
            and not re.search(r"[时处则].*\d", last.text)
        ):
            joint = "" if last.text[-1] in "时处" else "时"
            clauses[-1] = Clause(last.text + joint + body, last.link, last.remarks + remarks)
        else:
            clauses.append(clause)
    return clauses


def _pieces(text: str) -> list[tuple[Link, str]]:
    """Each stretch between separators, with the strongest of the separators before it."""
    outside = {position for position, _ in top_level(text)}
    pieces, link, start = [], Link.LIST, 0
    for match in _SEPARATOR.finditer(text + ","):
        if match.start() in outside or match.start() == len(text):
            if piece := text[start : match.start()].strip():
                pieces.append((link, piece))
                link = Link.LIST
            link, start = max(link, Link[str(match.lastgroup)], key=_STRENGTH.index), match.end()
    return pieces


def _without_remarks(text: str) -> tuple[str, tuple[str, ...]]:
    kept, remarks, resume, opened = "", [], 0, None
    for position, char in top_level(text):
        if char in "([":
            opened = position
        elif char in ")]" and opened is not None:
            before, inside = kept + text[resume:opened], text[opened + 1 : position].strip()
            unit = unit_at(inside)
            is_unit = unit is not None and unit[1] == len(inside)
            if is_unit and re.search(r"[\dπ}] ?$", before) and not re.fullmatch(r"[a-z]\^\d", inside):
                kept, resume = before + inside, position + 1
            elif not _PROBABILITY.match(text, max(opened - 1, 0)) and (
                _PROSE.search(inside)
                or re.search("[=≈<>≤≥≠∈]", inside)
                or _ENDS_IN_UNIT.search(before)
                or _RESPELT.fullmatch(f"{before}|{inside}")
            ):
                kept, resume = before, position + 1
                remarks.append(inside)
            opened = None
    body = (kept + text[resume:]).strip()
    if remarks and _AWAITS_VALUE.fullmatch(body) and re.search(r"\d", remarks[-1]) and text[-1] in ")]":
        return body + remarks.pop(), tuple(remarks)
    return body, tuple(remarks)
