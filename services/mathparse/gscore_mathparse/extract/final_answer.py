"""Splits a solution into its steps and its final answer."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from gscore_mathparse.extract.afterwords import without_afterword
from gscore_mathparse.extract.blocks import first_block, is_harmless_note, is_note
from gscore_mathparse.extract.boxes import asserted, find_boxes, last_group, sentence_around, standing, stated
from gscore_mathparse.extract.conclusions import conclusion, last_paragraph, with_bold_as_box
from gscore_mathparse.extract.results import closing_list, last_result
from gscore_mathparse.extract.sentences import VALUE, first_sentence, retracts, sentences
from gscore_mathparse.limits import MAX_CHARS, MAX_VALUES
from gscore_mathparse.parse.cues import QuestionCues

_DECORATION = r"[ \t*_】\]}\"]{0,6}"
_IS = rf"(?:(?:应该?|就|分别)?[是为]|如下|等于)(?!否|正确|对的|合理|唯一的|什么|多少){_DECORATION}[:：]?"
# Prose that only speaks of the final answer, or quotes the format, is no marker.
_FINAL = re.compile(
    rf"""最 (?<![如以][“"「].) (?<!验证.|检验.|检查.)
    [ ]?[终終]的?[ ]?答[ ]?案 {_DECORATION}
    (?: [(（][^()（）\d\n]{{1,16}}[)）] {_DECORATION} )?
    (?: {_IS} | [:：] | —— | (?<=[】*\]]) | (?=[ \t]{{0,4}} (?:[\r\n\d$\\=|*A-Za-z(（\-－]|$)) )
    (?! [”」] | "?开头 )""",
    re.VERBOSE,
)
_OTHER = re.compile(
    rf"""(?=[【答最正FfAa#<]) (?:
      【答案?】[:：]?
    | (?: (?<!最终)(?<![“"「])答案 | 最[终后]的?结果 | 正确的?选项 ) {_DECORATION}
      (?: {_IS} | [:：] | (?=\r?\n) )
    | (?<![解作问])答 {_DECORATION} [:：]
    | (?i: (?:final[ ])? answers? {_DECORATION}
           (?: (?:is|are)\b(?![ ](?:correct|right|consistent|reasonable|indeed[ ]correct))
               {_DECORATION} [:：]?
             | [:：] | (?<!the[ ]answer)(?=\r?\n) ) )
    | <answer>
    | \#(?<![^\n]\#)\#\#\# (?=[ ]*[-$\\]{{0,3}}\d[\d,./%]*[ ]*(?:\n|$))   # GSM8K's `#### 59`
    )""",
    re.VERBOSE,
)
_WORKING = re.compile(
    r"[?？]|多少|[设先再把将令若]|如果|是否|试|例如|然后|由|根据|因为|已知|需要(?:求|计算)|除以|乘以|加上"
    r"|减去|[，．。]\s*则"
    r"|(?i:\b(?:let|if|first|then|we|need|suppose|since|because|which (?:gives|leaves|tends))\b)"
)
_CALCULATION = re.compile(r"[\d)）}]\s?(?:[-+*/×÷＋－]|\\times|\\div)[^=＝,，]{1,80}[=＝]")
_SUBSTITUTES = re.compile(r"\W*代入(?!.*(?:验|成立|符合|正确))")
_WORDY = re.compile(r"[一-鿿]{3}|\b[A-Za-z]{3,} [a-z]{2,} ")
_ADDS_TO_IT = re.compile(r"^这|[或也还另]|(?i:\b(?:or|also|an?other|second|alternatively)\b)")
# `…是3，相加得5`, or one line after `Solve for x:`
_ARRIVES = re.compile(
    r"\A\D*+.*，[^，\d]*[一-鿿](?:得到?|位于)[^，]+$|\A(?=[^\n]*(?:，|[a-z]{3} ))[^\n]*[:：]\n[^\n]+\Z"
)
_LEADING_SOLVE = re.compile(r"\A\s*[*#\s]{0,6}解[*\s]{0,3}[:：](?:\*\*)?")
_DRESSING = re.compile(r"\A(?:[\s:：,，】]|\*\*|\*(?! ))*")
_CUT_OFF = re.compile(r"(?:\\boxed\{[^}]*|\b(?:the|and|of|to|we|then|by))\Z")
_THINKS_AGAIN = re.compile(
    r"Wait\b|wait,|Oops|Actually,|misread|my mistake|I made an? |[Tt]hat(?:'s| is) (?:not right|wrong)"
    r"|等等[，,]|我[算看]错"
)
# `The answer is an integer, as in part 1` gives no answer.
_DESCRIBES = re.compile(r" ?[a-z]+ [a-z]{3}")
_DIGIT = re.compile(r"\d")
_ENGLISH_SENTENCE = re.compile(
    r"\s+\**(?!Or\b|Maybe|Perhaps|Alternatively|And\b|But\b|The \w+ (?:is|are)\b)[A-Z][a-z ]"
)
# `(2)`, `**（2）**` or `### 第2问` at the start of a line
_PART = re.compile(
    r"(?m)^[ #*]{0,8}(?:解[:：])?(?:第|问题|Part )? ?(?:[(（]([1-6a-f]|I{1,3}|[ⅠⅡⅢ])[)）]"
    r"|(?<=第)([1-6一二三])小?[问题])"
)
_FIRST_PARTS = ("1", "a", "I", "Ⅰ", "一")


@dataclass(frozen=True)
class Solution:
    steps: str
    final_answer: str = ""
    only_a_value: bool = False
    retracted: bool = False
    """The text goes on to say that its final answer is wrong."""


@dataclass(frozen=True)
class _Statement:
    start: int
    final_answer: str
    rest: str


def split_solution(text: str, *, may_be_unmarked: bool = False, question: str = "") -> Solution:
    """`may_be_unmarked` also takes the last result of a text that draws no conclusion."""
    if not (text := text.strip()):
        return Solution("")
    if found := _last_statement(text):
        steps = _without_solve(text[: found.start]).rstrip("*#_【[>$ \t\r\n")
        is_retracted = retracts(found.rest)
        is_empty = not VALUE.search(found.final_answer) and _DIGIT.search(found.rest)
        if is_retracted or is_empty or _THINKS_AGAIN.search(text, found.start):
            later = conclusion(found.rest) or last_result(found.rest) * may_be_unmarked
            if VALUE.search(later):
                return Solution(_without_solve(text), _unboxed(later))
        return Solution(steps, _trimmed(found.final_answer), retracted=is_retracted)
    steps = _without_solve(text)
    if _CUT_OFF.search(text[-200:]):
        return Solution(steps)
    said = without_afterword(steps)
    if concluded := conclusion(said):
        return Solution(steps, _unboxed(concluded))
    block, rest = first_block(steps)
    is_alone = not first_block(rest)[0]
    is_checked = is_harmless_note(rest.strip()) and not retracts(rest) and not _SUBSTITUTES.match(rest)
    if _is_bare(block) and (is_alone or is_checked) and not (may_be_unmarked and _leads_up(block)):
        value = _unboxed(with_bold_as_box(block)) if may_be_unmarked else _trimmed(block)
        return Solution(steps, value, only_a_value=is_alone and not _CALCULATION.search(block))
    if not may_be_unmarked:
        return Solution(steps)
    return Solution(steps, _unboxed(last_result(said, QuestionCues(question).ask)))


def is_marked(text: str) -> bool:
    """Whether the text gives a value after a marker or in a box."""
    return bool((found := _last_statement(text)) and VALUE.search(found.final_answer))


def fuller_answers(text: str) -> Iterator[str]:
    """Wider cuts of the text, for a final answer that turns out to be only a part of one."""
    marked = _after_marker(text, _FINAL) or _after_marker(text, _OTHER)
    parts = _parts(text)
    if boxes := find_boxes(text):
        if marked and boxes[-1].start > marked.start and "\\boxed" in marked.final_answer:
            yield _trimmed(marked.final_answer)
        yield sentence_around(text, last_group(text, boxes))
        if len(parts) < 2 and len(boxes := list(standing(text, boxes))) > 1:
            yield stated(text, boxes)
    elif not marked:
        yield conclusion(text)
        yield last_paragraph(text)
        said = without_afterword(text)
        yield closing_list(said)
        yield said[-MAX_CHARS:].rpartition("\n")[2]
    if len(parts) > 1:
        answers = (split_solution(part, may_be_unmarked=True).final_answer for part in parts)
        yield "；".join(f"({n}) {answer}" for n, answer in enumerate(answers, 1))


def _last_statement(text: str) -> _Statement | None:
    """The last marker or box. `最终答案` yields only to a box, and not to one in a check."""
    boxes = asserted(text, find_boxes(text))
    marked = _after_marker(text, _FINAL)
    if marked and boxes and boxes[-1].start >= len(text) - len(marked.rest) and is_note(marked.rest.strip()):
        return marked
    if marked is None:
        # Of the markers before the last box, only one that leads up to it matters.
        marked = _after_marker(text, _OTHER, max(0, boxes[-1].start - 40) if boxes else 0)
        if (
            marked
            and boxes
            and (_DESCRIBES.match(marked.final_answer) or not VALUE.search(marked.final_answer))
        ):
            marked = None
    if not boxes or (marked and marked.start >= boxes[-1].end):
        return marked
    floor = min(marked.start, boxes[-1].start) if marked else 0
    group = last_group(text, [box for box in boxes if box.start >= floor])
    start = marked.start if marked and group[0].start < len(text) - len(marked.rest) else group[0].start
    return _Statement(start, stated(text, group, floor), text[group[-1].end :])


def _after_marker(text: str, marker: re.Pattern[str], start: int = 0) -> _Statement | None:
    # A text that was cut off just after a marker still has the one before.
    for match in reversed(deque(marker.finditer(text, start), maxlen=2)):
        before, after = text[: match.start()], text[match.end() :]
        block, rest = first_block(after, in_display=before.count("$$") % 2 == 1)
        if block and not marker.fullmatch(block):
            sentence, more = first_sentence(block)
            if _ENGLISH_SENTENCE.match(more) and VALUE.search(sentence):
                block, rest = sentence, f"{more}\n{rest}"
            return _Statement(match.start(), block, rest)
    return None


def _parts(text: str) -> list[str]:
    """The solutions of parts (1), (2) and so on, from the last time that the text starts at (1)."""
    headings = list(deque(_PART.finditer(text), maxlen=MAX_VALUES))
    firsts = [n for n, heading in enumerate(headings) if (heading[1] or heading[2]) in _FIRST_PARTS]
    if not firsts:
        return []
    spans = [heading.span() for heading in headings[firsts[-1] :]] + [(len(text), len(text))]
    return [text[start:end] for (_, start), (end, _) in pairwise(spans)]


def _unboxed(sentence: str) -> str:
    boxes = find_boxes(sentence)
    return _trimmed(stated(sentence, boxes) if boxes else sentence)


def _is_bare(text: str) -> bool:
    """Whether the text is only a value, or one calculation that ends in a value."""
    if not (VALUE.search(text) or re.fullmatch(r"[A-Za-z.]+", text)) or _WORKING.search(text):
        return False
    clauses = [clause for clause in re.split(r"[，。；]|[,.]\s|\n(?!\s*=)", text) if _DIGIT.search(clause)]
    return len(clauses) <= 1 or not any(_CALCULATION.search(clause) for clause in clauses)


def _leads_up(block: str) -> bool:
    """Whether the block works towards a value in words, in a last sentence or clause of its own."""
    *earlier, last = sentences(block[-MAX_CHARS:]) or [""]
    is_new_sentence = any(map(_DIGIT.search, earlier)) and _WORDY.search(last) and VALUE.search(last)
    return bool((is_new_sentence and not _ADDS_TO_IT.search(last)) or _ARRIVES.search(last))


def _without_solve(text: str) -> str:
    return _LEADING_SOLVE.sub("", text).strip()


def _trimmed(final_answer: str) -> str:
    """Without the Markdown and punctuation that belong to the marker or the sentence."""
    return _DRESSING.sub("", final_answer).rstrip("*。 \t\n")
