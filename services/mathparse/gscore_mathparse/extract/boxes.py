"""Finds `\\boxed{…}` and cuts it out of its sentence, with as much as can change what it says."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gscore_mathparse.extract.sentences import CORRECTION, first_sentence
from gscore_mathparse.limits import MAX_VALUES
from gscore_mathparse.parse.english_words import SCALES, UNITS
from gscore_mathparse.parse.units import LATIN_NAMES

_REACH = 200
"""How many characters on either side of a box may belong to it."""

_OPENING = re.compile(r"\\(?:boxed|fbox|framebox)\s?\{")
_BRACE = re.compile(r"\\[\\{}]|[{}]")
# \boxed{} and \boxed{\text{答案}} quote the instructions.
_PLACEHOLDER = re.compile(
    r"(?:[\s.…{}<>_?]|\\text|\\[lc]?dots|\\quad|你的|最终|答案|(?i:your|final|answer))*"
)
_OFFER = (
    r"或者?是?|也?可能[是为]|也许是?|还是|\b(?:or|maybe|perhaps|possibly|alternatively)\b(?:,| it is| it's)?"
)
_DRESSING = r"(?:[\s$*]|\\[()\[\]]|\\displaystyle)*"

# These are matched on the reversed text, so that they run back from the box in linear time.
_BACK_OVER_MATHS = re.compile(
    r"(?:(?![(\[]\\|\\\\|[a-z]+[A-Za-z](?![A-Za-z\\]))(?:[A-Za-z]+\\|[^\n$,;:*、。，；：—`一-鿿]))*"
)
_BACK_OVER_WORDS = re.compile(
    r"(?:[\s$*:：]|[(\[]\\)*(?:[一-鿿 *]"
    r"|[A-Za-z']{2,}(?![A-Za-z\\])|(?:\$|\)\\ ?)?\b[a-z]\b(?![\\_^])(?:\$| ?\(\\)?)*"
)

_NEW_STATEMENT = re.compile(
    r"\\(?:Rightarrow|Longrightarrow|implies|therefore|q?quad|begin\{\w+\*?\})|[⇒∴]|\. "
)
# The `x_1 =` of `x_1 = 2 + 3 =`
_NAME = re.compile(r"\s*[A-Za-z](?:_\{?\w{1,3}\}?)?'*(?:\([a-z]\))?\s*&?=")
# What led to the box: `2+3=` or `a+b≥`
_WORKING = re.compile(r"(?:[=≈]|\\approx|\S\S\s*(?:[≤≥]|\\[lg]eq?))[\s&]*$")
_LEAD_IN = re.compile(
    r"(?:所以|因此|综上|故|即|则|最终|正确的?|答案|结果|选项|[应就是为得选解\s$*:：]|\\[(\[])*"
)
# English words that say something of the value. The others only repeat the question.
_TELLING = re.compile(
    r"(?i)[一-鿿]|\b(?:not|never|cannot|than|negative|minus|twice|(?:half|root|square) of|over|under"
    r"|except)\b"
    r"(?: be| equal(?: to)?)?\W*$|\bnot (?!is|are)\w+[\s$\\(]*$|n't\b"
    r"|\b(?:m(?:ax|in)imum|(?:in|de)crease[sd]?|profit|loss)\b"
)
_ENDS_IN_OFFER = re.compile(rf"(?i)(?:{_OFFER}){_DRESSING}$")
_ENDS_IN_LIST = re.compile(rf"(?:are|[是为有]) ?{_DRESSING}-?[\d./]+{_DRESSING}(?:and|[和、]){_DRESSING}$")
_HAS_OFFER = re.compile(rf"(?i){_OFFER}")
_CLAUSE_START = re.compile(r"(?s).*(?:[，。；：\n]|[,.] |所以|因此)")

_MATHS_AFTER = re.compile(
    r"(?:\\text\w*\s*\{[^{}]*\}|\\[A-Za-z]+|\\[^)\]\\]|(?! ?[A-Za-z]{2}|\.\s|,(?!\d))[^\n$\\，。；一-鿿])*"
)
# Chinese words, or English ones that measure: `square feet`, `million`, `p.m.`
_MEASURES = "|".join(
    [*UNITS.values(), *SCALES, LATIN_NAMES, "squared?|cubic|cubed|per|dozen|factorial|[ap]\\.?m\\.?"]
)
_WORDS_AFTER = re.compile(rf"(?:[\s$*]|\\[)\]])*(?:[一-鿿%°℃²³ */]|\b(?i:{_MEASURES})(?![A-Za-z])|\^\d)*")
# What runs on into a further value: `小时30分`, `and 5`, `, or 6`, `（也可能是6）`, `, x>0`
_RUNS_ON = re.compile(
    rf"""(?ix)
    (?:[\s$*]|\\[)\]])*
    (?:[一-鿿]{{1,3}}|(?!(?:for|when|if|in|at|on|of|by|with|from|per|after|as|each)\b)[a-z]+\ ?)??
    (?: (?:[和与、到至余又零]|and|to|)(?=[^\n]) [ $]*(?:\\\()? -?(?:\d|\\[dt]?frac|\\sqrt)
      | [\s,，；;.。]* (?:but\ |但是?|不过)? (?:{_OFFER.replace(" ", "[ ]")})
      | [ ]?[(（]
      | [,，] [^\d\n]{{0,12}} (?:[<>≤≥≠∈]|\\(?:[lg]eq?|neq?|in)\b) )"""
)
_SEPARATES = re.compile(
    r"(?i)。|\.\s|所以|因此|从而|故|即|则|\b(?:so|thus|hence|therefore|then|gives?|giving|which)\b"
    r"|\\(?:Rightarrow|implies)"
    r"|\n\s*\n(?![\s$\\\]\[]*(?:[或和\\$]|and\b))"
)
_DELIMITER = re.compile(r"(?<!\\)(?:\$|\\[()\[\]])|\*\*(?![\d(])")
_SUPPOSES = re.compile(r"(?:假设|若|如果|\b(?i:suppose|assume)\b)[^\d，,则。.\n]{0,20}$")
_CHECK = re.compile(r"\n[ #*]*(?:验证|检验|验算|Check|Verification)\**[:：\n]")
_MOVES_ON = re.compile(rf"{CORRECTION.pattern}|所以|因此|故|答案|舍|\b(?:so|thus|therefore|hence|answer)\b")
_DIGIT = re.compile(r"\d")
_QUALIFIES_WORD = re.compile(r"[不非没或]|\b(?:not|or)\b|n't")
# Words alone, or a statement in words, need none from around the box.
_WORDS = re.compile(r"(?s)(?:\\text\w*|[{}\s一-鿿]|[A-Za-z]{3,})++|[一-鿿]{2,}[，（].*")


@dataclass(frozen=True)
class Box:
    start: int
    end: int
    content: str


def find_boxes(text: str) -> list[Box]:
    """The last of those that are closed and hold something."""
    openings = {match.end() - 1: match.start() for match in deque(_OPENING.finditer(text), maxlen=MAX_VALUES)}
    boxes: list[Box] = []
    braces: list[int] = []
    for brace in _BRACE.finditer(text, min(openings, default=len(text))):
        if brace[0] == "{":
            braces.append(brace.start())
        elif brace[0] == "}" and braces and (opened := braces.pop()) in openings:
            content = text[opened + 1 : brace.start()].strip()
            if not _PLACEHOLDER.fullmatch(content):
                boxes = [box for box in boxes if box.start < opened]
                boxes.append(Box(openings[opened], brace.end(), content))
    return boxes


def asserted(text: str, boxes: Sequence[Box]) -> list[Box]:
    """Less the boxes that are only supposed, and those in a closing check of an earlier one."""
    kept = [box for box in boxes if not _SUPPOSES.search(text[max(0, box.start - 30) : box.start])]
    checks = deque(_CHECK.finditer(text, kept[0].end, kept[-1].start), maxlen=1) if len(kept) > 1 else None
    if checks and not _MOVES_ON.search(text, checks[0].end(), kept[-1].start):
        return [box for box in kept if box.start < checks[0].start()]
    return kept


def last_group(text: str, boxes: Sequence[Box]) -> Sequence[Box]:
    """The boxes that are given together with the last one."""
    first = len(boxes) - 1
    while first and _are_together(text[boxes[first - 1].end : boxes[first].start]):
        first -= 1
    return boxes[first:]


def standing(text: str, boxes: Sequence[Box]) -> Sequence[Box]:
    """The boxes since the text last corrected itself."""
    corrections = deque(CORRECTION.finditer(text, boxes[0].end, boxes[-1].start), maxlen=1)
    return [box for box in boxes if not corrections or box.start > corrections[0].start()]


def stated(text: str, boxes: Sequence[Box], floor: int = 0) -> str:
    """What the boxes say, with names, labels, units and any alternative. Nothing before `floor` counts."""
    while len(boxes) > 1 and _is_repeated(text, boxes[0], boxes[1]):
        floor, boxes = boxes[0].end, boxes[1:]
    first, last = boxes[0], boxes[-1]
    before = _before(text[max(floor, first.start - _REACH) : first.start], in_list=len(boxes) > 1)
    after = _after(text[last.end : last.end + _REACH])
    is_word = _WORDS.fullmatch(first.content)
    if len(boxes) == 1 and not (before or after or is_word):
        return first.content
    if len(boxes) == 1 and is_word:
        clause = _CLAUSE_START.sub("", text[max(floor, first.start - 40) : first.start], count=1)
        if not _QUALIFIES_WORD.search(clause + after):
            return first.content
        before = clause
    pieces = [before, text[first.start : first.end]]
    for earlier, later in pairwise(boxes):
        pieces += [_joint(text[earlier.end : later.start]), text[later.start : later.end]]
    return _DELIMITER.sub("", "".join([*pieces, after])).strip()


def sentence_around(text: str, boxes: Sequence[Box], floor: int = 0) -> str:
    before = text[max(floor, boxes[0].start - _REACH) : boxes[0].start]
    before = re.split(r"。|\. |\n\n(?=[^\s$\\])|所以|因此", before)[-1]
    return before + text[boxes[0].start : boxes[-1].end] + first_sentence(text[boxes[-1].end :][:_REACH])[0]


def _is_repeated(text: str, first: Box, second: Box) -> bool:
    """False of the two boxes of `x=\\boxed{2}, y=\\boxed{2}`."""
    return first.content.split() == second.content.split() and not re.search(
        "[=,，、和]|and", text[first.end : second.start]
    )


def _are_together(between: str) -> bool:
    if len(between) > _REACH // 2 or CORRECTION.search(between):
        return False
    return bool(_ENDS_IN_OFFER.search(between)) or not _SEPARATES.search(between)


def _joint(between: str) -> str:
    if len(between) < _REACH // 2 and not (
        _DIGIT.search(between) or _SEPARATES.search(between) or "boxed" in between
    ):
        return between if re.search(r"[^\s$\\()\[\]]", between) else "，"
    link = "或" if _ENDS_IN_OFFER.search(between[-_REACH:]) else "；"
    return _unit_after(between[:_REACH]) + link + _before(between[-_REACH:], in_list=True, alone=True)


def _before(text: str, *, in_list: bool, alone: bool = False) -> str:
    """The end of the text before a box. `alone` leaves out a value that the box is an alternative to."""
    maths = _NEW_STATEMENT.split(_back_over(_BACK_OVER_MATHS, text))[-1]
    text = text[: len(text) - len(maths)]
    if _WORKING.search(maths):
        name = _NAME.match(maths)
        return (_back_over(_BACK_OVER_WORDS, text) if in_list else "") + (name[0] if name else "")
    if re.fullmatch(r"\s*(?:[-+>#]+ |\d+[.)] |[(（]\d[)）])?\s*", maths) and not text.endswith(("$", "\\(")):
        text, maths = text + maths * maths.isspace(), ""  # a bullet
    words = _back_over(_BACK_OVER_WORDS, text)
    if not alone and (_ENDS_IN_OFFER.search(words) or _ENDS_IN_LIST.search(text)):
        clause = _CLAUSE_START.match(text, 0, max(0, len(text) - len(words) - 2))
        return text[clause.end() if clause else 0 :] + maths
    words = re.split(r"(?<=\w)\s*\n\s*(?=\w)|所以|因此|故|\b(?i:so|thus|hence|therefore)\b", words)[-1]
    if not in_list and (_LEAD_IN.fullmatch(words) or not _TELLING.search(words)):
        words = ""
    return (words + maths).lstrip()


def _after(text: str) -> str:
    maths = _match(_MATHS_AFTER, text)
    if maths.lstrip().startswith("="):  # the working, or the same value again
        return ""
    if _RUNS_ON.match(text, len(maths)) or "(" in maths or "（" in maths:
        sentence, more = first_sentence(text.partition("\n\n")[0])
        return sentence + ("。" + first_sentence(more)[0] if _HAS_OFFER.match(more.lstrip()) else "")
    unit = _unit_after(text)
    return unit if re.search(r"[^\s$*.,!`\\)\]]", unit) else ""


def _unit_after(text: str) -> str:
    maths = _match(_MATHS_AFTER, text)
    words = _match(_WORDS_AFTER, text[len(maths) :])
    is_new_line = "\n" in words and len(re.sub(r"[\s$*\\)\]]", "", words)) > 4
    return maths + ("" if is_new_line else words)


def _back_over(pattern: re.Pattern[str], text: str) -> str:
    return _match(pattern, text[::-1])[::-1]


def _match(pattern: re.Pattern[str], text: str) -> str:
    match = pattern.match(text)
    return match[0] if match else ""
