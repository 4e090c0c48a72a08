"""Finds a second, different answer in the remarks beside a first."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

from gscore_mathparse.compare.entries import compare_entries
from gscore_mathparse.compare.formulas import approximates
from gscore_mathparse.compare.labels import subject
from gscore_mathparse.compare.matching import match_entries
from gscore_mathparse.compare.names import Kind, kind_of
from gscore_mathparse.compare.quantities import may_measure, scales
from gscore_mathparse.compare.sampling import identical
from gscore_mathparse.judgement import Reason
from gscore_mathparse.parse.answers import Entry, Formula, Link, Reading, Text
from gscore_mathparse.parse.reading import Reader
from gscore_mathparse.parse.tree import apply, variables

_OFFERS = re.compile(
    r"或|可能|也许|也可|亦可|若|如果|假[如设]|否则|应该|应为|确定|取决|答案|其实|实际上|更正|另[一外解]"
    r"|备选|按|还有|以及"
)
_RESTATES = re.compile(r"即|也就是|^折?合|相当于|换算|化[为成]|写[作成]")
_EXPLAINS = re.compile(
    r"其中|因为|由于|检验|验证|验算|代入|此时|这时|[时处]取|当.*时|保留|精确到|取 ?\d|π ?[取≈=]|包[括含]"
    r"|ａｔｔａｉｎｅｄ|ａｃｈｉｅｖｅｄ|ｏｃｃｕｒｓ"
)
_SAME_VALUE = (Reason.EQUAL, Reason.UNEVALUATED, Reason.NOT_FACTORED)
_DISOWNS = re.compile(
    r"^或|^取不到$|无法(?:确定|判断|计算|求|得)|不能确定|不知道|[弄搞算写][错反]了$"
    r"|(?:但|这|该|此).{0,6}(?:不对|错误|错的|不正确|有误)"
)


def hedges(reference: Reading, answer: Reading, reader: Reader) -> bool:
    if any(_DISOWNS.search(clause) and clause not in reference.prose for clause in answer.prose):
        return True
    if any("无法确定" in entry.words or _is_called_extraneous(entry) for entry in answer.entries):
        return True
    theirs = {remark for entry in reference.entries for remark in entry.remarks}
    return any(
        _offers_another(entry, remark, reference, reader)
        for entry in answer.entries
        for remark in entry.remarks
        if remark not in theirs
    )


def _is_called_extraneous(entry: Entry) -> bool:
    return any(
        re.search(rf"(?<![-\d./]){re.escape(entry.source)} ?[是为]增根", remark)
        for remark in entry.remarks
        if "增根" in remark
    )


def _offers_another(entry: Entry, remark: str, reference: Reading, reader: Reader) -> bool:
    is_offer = bool(_OFFERS.search(remark))
    if _EXPLAINS.search(remark) and not re.search("或|可能|也许|则|[为是]", remark * is_offer):
        return False
    readings = [reading.entries for reading in reader.readings(remark) if reading.entries]
    question = reader.question
    if not readings or any(
        match_entries(reference.entries, offers, question) in _SAME_VALUE for offers in readings
    ):
        return False
    if not is_offer and _adds_up_to(entry, readings[0]):
        return False
    is_alternative = is_offer or bool(_RESTATES.search(remark))
    return any(
        _competes(entry, offer, reader, is_offer=is_offer, is_alternative=is_alternative)
        and not _restates(entry, offer, reader)
        for offer in readings[0]
    )


def _adds_up_to(entry: Entry, parts: Sequence[Entry]) -> bool:
    """True of `42人（男生20人，女生22人）`, which breaks the answer down."""
    trees = [
        part.value.tree
        for part in parts
        if isinstance(part.value, Formula) and part.before and part.unit == entry.unit
    ]
    if not (isinstance(entry.value, Formula) and len(trees) == len(parts) > 1):
        return False
    return identical(entry.value.tree, reduce(partial(apply, "+"), trees))


def _competes(entry: Entry, offer: Entry, reader: Reader, *, is_offer: bool, is_alternative: bool) -> bool:
    """Whether a value in a remark is put forward as the same thing as the answer."""
    ours, theirs = entry.value, offer.value
    wanted = [entry.unit] if entry.unit else reader.question.asked_units
    if offer.unit and not (may_measure(offer.unit, wanted) if wanted else is_alternative or not offer.words):
        return False
    if not (isinstance(ours, Formula) and isinstance(theirs, Formula)):
        return not isinstance(theirs, Text) and (is_offer or (is_alternative and type(ours) is type(theirs)))
    is_same_name = theirs.name == ours.name or (
        not ours.name and (is_offer or (not entry.words and theirs.name in reader.question.ask))
    )
    if kind_of(theirs) != Kind.NONE and not is_same_name:
        return bool(is_offer and theirs.name[:1] == ours.name[:1])
    if is_alternative:
        return not (offer.words and offer.link != Link.OR and not is_offer and reader.question.gives(offer))
    if theirs.sides and kind_of(theirs) == Kind.NONE:
        return False  # a calculation, as in a check
    if variables(theirs.tree) and not variables(ours.tree):
        return False
    # `桶重1千克` describes something else that the question speaks of.
    label = subject(offer).replace(" ", "")
    return not any(label[n : n + 2] in reader.question.text for n in range(len(label) - 1)) and not (
        offer.words and (reader.question.gives(offer) or (entry.unit and not offer.unit))
    )


def _restates(entry: Entry, offer: Entry, reader: Reader) -> bool:
    ours, theirs = entry.value, offer.value
    if not (isinstance(ours, Formula) and isinstance(theirs, Formula)):
        return compare_entries(entry, replace(offer, before="", after=""), reader.question).accepted
    for scale in scales(offer.unit, entry.unit or offer.unit, reader.question) if offer.unit else [None]:
        exact = apply("*", ours.tree, scale) if scale else ours.tree
        is_rounded = re.search(r"约|近似|舍五|≈|\.", offer.before + offer.source) and approximates(
            theirs.tree, exact
        )
        if (
            is_rounded
            or ("精确" in offer.before and approximates(exact, theirs.tree))
            or identical(exact, theirs.tree)
        ):
            return True
    return compare_entries(entry, replace(offer, before="", after=""), reader.question).accepted
