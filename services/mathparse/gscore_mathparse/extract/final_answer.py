"""Splits a solution into its steps and its final answer."""

import re
from collections import deque
from dataclasses import dataclass

from gscore_mathparse.extract.blocks import first_block, is_note
from gscore_mathparse.limits import MAX_CHARS

_DECORATION = r"[ \t*_】\]}\"]{0,6}"
_IS = rf"(?:(?:应该?|就|分别)?[是为]|如下|等于)(?!否|正确|对的){_DECORATION}[:：]?"
# Prose that only speaks of the final answer, or quotes the format, is no marker.
_FINAL = re.compile(
    rf"""(?<![如以][“"「]) (?<!验证|检验|检查)
    最[ ]?[终終]的?[ ]?答[ ]?案 {_DECORATION}
    (?: [(（][^()（）\d\n]{{1,16}}[)）] {_DECORATION} )?
    (?: {_IS} | [:：] | —— | (?<=[】*\]]) | (?=[ \t]{{0,4}} (?:[\r\n\d$\\=|*A-Za-z(（\-－]|$)) )
    (?! [”」] | "?开头 )""",
    re.VERBOSE,
)
_OTHER = re.compile(
    rf"""【答案?】[:：]?
    | (?: (?<!最终)(?<![“"「])答案 | 最[终后]的?结果 ) {_DECORATION} (?: {_IS} | [:：] | (?=\r?\n) )
    | (?<![解作问])答 {_DECORATION} [:：]
    | (?i: final[ ]answer | answer(?=[ ]is|[:：]) ) (?:[ ]is)? {_DECORATION} [:：]?""",
    re.VERBOSE,
)
_BOX = re.compile(r"\\(?:boxed|fbox)\s?\{")
_CLAUSE_BREAK = re.compile(r"[，。；：\n]|, |所以|因此")
_BETWEEN_BOXES = re.compile(r"。|不对|错|所以|因此|故|即|\n\s*\n(?![\s$\\\]\[]*[或和\\$])")
_CONCLUSION = re.compile(
    r"所以|因此|因而|故(?![事障意乡宫])|综上(?:所述|可知|可得)?|由此可[知得见]|∴|\\therefore|结果[是为:：]"
)
_RETRACTION = re.compile(
    r"(?:不对|错了|有误|更正|纠正)[^\n]{0,60}?(?:应该?[是为]|正确的?(?:答案|结果)|改[为成])|更正[:：]"
)
_WORKING = re.compile(
    r"[?？]|多少|[设先再把将令若]|如果|是否|试|例如|然后|由|根据|因为|已知|需要(?:求|计算)|除以|乘以|加上|减去"
)
_VALUE = re.compile(
    r"[\dA-Za-zα-ω∞∅①-⑨½⅓¼]|无[解穷数]|实数?[根解]|不存在|空集|实数|^[负零一二两三四五六七八九十百千万点分之]+.{0,2}$"
)
_CALCULATION = re.compile(r"[\d)）}]\s?(?:[-+*/×÷＋－]|\\times|\\div)[^=＝,，]{1,80}[=＝]")
_LEADING_SOLVE = re.compile(r"\A\s*[*#\s]{0,6}解[*\s]{0,3}[:：](?:\*\*)?")
_DRESSING = re.compile(r"\A(?:[\s:：,，】]|\*\*|\*(?! ))*")
_FULL_STOP = re.compile(r"。|．(?!\d)")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Solution:
    steps: str
    final_answer: str = ""
    only_a_value: bool = False
    retracted: bool = False
    """The text goes on to say that its final answer is wrong."""


def split_solution(text: str) -> Solution:
    text = text.strip()
    found = _after_marker(text, _FINAL) or _after_other_marker(text)
    if found:
        start, final_answer, rest = found
        steps = _without_solve(text[:start]).rstrip("*#_【[>$ \t\r\n")
        return Solution(steps, _trimmed(final_answer), retracted=bool(_RETRACTION.search(rest)))
    steps = _without_solve(text)
    if conclusion := _conclusion(steps):
        return Solution(steps, _trimmed(conclusion))
    block, rest = first_block(steps)
    is_alone = not first_block(rest)[0]
    if _is_bare(block) and (is_alone or (is_note(rest.strip()) and not _RETRACTION.search(rest))):
        return Solution(steps, _trimmed(block), only_a_value=is_alone and not _CALCULATION.search(block))
    return Solution(steps)


def _after_marker(text: str, marker: re.Pattern[str]) -> tuple[int, str, str] | None:
    """The last marker's position, the block after it, and the rest."""
    # A text that was cut off just after a marker still has the one before.
    for match in reversed(deque(marker.finditer(text), maxlen=2)):
        before, after = text[: match.start()], text[match.end() :]
        block, rest = first_block(after, in_display=before.count("$$") % 2 == 1)
        if block and not marker.fullmatch(block):
            return match.start(), block, rest
    return None


def _after_other_marker(text: str) -> tuple[int, str, str] | None:
    marked = _after_marker(text, _OTHER)
    boxes = [match.start() for match in deque(_BOX.finditer(text), maxlen=12)]
    if not boxes or (marked and len(text) - len(marked[2]) > boxes[-1]):
        return marked
    last = first = boxes.pop()
    while boxes and first - boxes[-1] < 80 and not _BETWEEN_BOXES.search(text, boxes[-1], first):
        first = boxes.pop()
    # The clause around a box says what it holds: `下降了\boxed{4}克`.
    breaks = deque(_CLAUSE_BREAK.finditer(text, max(0, first - MAX_CHARS // 2), first), maxlen=1)
    start = breaks[0].end() if breaks else first if first > MAX_CHARS // 2 else 0
    block, rest = first_block(text[last:])
    sentence, more = _first_sentence(block)
    return first, _without_solve(text[start:last] + sentence), more + rest


def _conclusion(text: str) -> str:
    """The closing sentence, if it concludes. Only words, such as a farewell, may follow it."""
    for match in deque(_CONCLUSION.finditer(text), maxlen=1):
        block, rest = first_block(text[match.end() :], in_display=text.count("$$", 0, match.start()) % 2 == 1)
        sentence, more = _first_sentence(block)
        if not _DIGIT.search(more + rest) and not _RETRACTION.search(more + rest):
            return sentence
    return ""


def _first_sentence(text: str) -> tuple[str, str]:
    end = _FULL_STOP.search(text)
    return (text[: end.start()], text[end.end() :]) if end else (text, "")


def _is_bare(text: str) -> bool:
    """Whether the text is only a value, or one calculation that ends in a value."""
    if not _VALUE.search(text) or _WORKING.search(text):
        return False
    clauses = [clause for clause in re.split(r"[，。；]|,\s|\n(?!\s*=)", text) if _DIGIT.search(clause)]
    return len(clauses) <= 1 or not any(_CALCULATION.search(clause) for clause in clauses)


def _without_solve(text: str) -> str:
    return _LEADING_SOLVE.sub("", text).strip()


def _trimmed(final_answer: str) -> str:
    """Without the Markdown and punctuation that belong to the marker or the sentence."""
    return _DRESSING.sub("", final_answer).rstrip("*。 \t\n")
