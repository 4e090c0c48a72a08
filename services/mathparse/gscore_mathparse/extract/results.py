"""Finds the last result of a reply that neither marks an answer nor draws a conclusion."""

import re
from difflib import SequenceMatcher

from gscore_mathparse.extract.afterwords import is_aside
from gscore_mathparse.extract.conclusions import BOLD, CLOSING, with_bold_as_box
from gscore_mathparse.extract.sentences import DOUBT, VALUE, sentences
from gscore_mathparse.limits import MAX_CHARS, MAX_VALUES
from gscore_mathparse.parse.units import UNIT_NAMES

_SUPPOSES = re.compile(
    r"(?i)[?？]|多少|假?设|[令若试]|如果|是否|例如|可能|已知|需要(?:求|计算)|[先再来](?:看|考虑|分析)"
    r"|\b(?:let|if|suppose|assume|try|maybe|might)\b"
)
# `解得x=5`, `the sum is 59` or `共有8个`
_STATES_A_RESULT = re.compile(
    r"(?:[=＝≈是为得有共需选即值∈]|\\in\b|等于|位于|无解|只能取|\\approx"
    r"|\b(?:is|are|equals|gets?|gives|leaves|tends to|ha(?:s|ve)|(?:[Tt]hat|[Ii]t)['’]s)\b)(?![\s:：]*$)"
    r"|\A[A-Z][a-z]+ [a-z]{2,} "
    r"|\A\s*(?:\$\$?[^$]+\$\$?|\\\[.+\\\]|\\\(.+\\\))\s*\Z",  # a line that is all maths
    re.DOTALL,
)
_NEXT_STEP = re.compile(r"[先再把将]|然后|接[着下]|下面|[乘除]以|[加减][上去]|同[时乘除]")
_ASKED_UNIT = re.compile(rf"(?:多少|几)({UNIT_NAMES})")
_CUT_OFF = re.compile(r"(?:[-+=＝×÷/^,，:：({\\]|\\(?:times|cdot|div|frac))[\s$]*$")
# Outside brackets
_CLAUSE_BREAK = re.compile(r"[，；](?![^（）()]*[）)])|, (?=[a-z]{2})")
# `符合题意`, `当且仅当x=1时取等号` or `which is 8 less than before`
_REMARK = re.compile(
    r"\s*(?:经检验|(?:经检验)?(?:符合|满足)(?:题意|条件|要求)|当.*(?:取等号?|等号成立|时取[得到])"
    r"|(?:差不多|相当于).*|which is .* than .*)$"
)
# These say more of a value that the clause before has set in bold, or called what is asked for.
_DETAIL = re.compile(r"\s*其")
_RESTATES = re.compile(r"\s*(?:大?约|即约)")
_LISTS_ON = re.compile(r"\s*(?:或|以及|也[可是]|还有|or |and )")
_ANOTHER = re.compile(r"另一个?[根解]|还有一个[根解]|(?:Another|The other) (?:root|solution)|ｏｔｈｅｒ")
_CARRIES_ON = re.compile(r"[\s$&]*(?:[=≈或]|\\approx|\\end|其中[^=＝]*$)")
# The last rows of a table, or lines such as `- 最大值：16`
_CLOSING_LIST = re.compile(
    r"(?m)(?:(?:^\|.*\|[ \t]*(?:\n|\Z)){2,}"
    r"|(?:^[-*+] .*(?:\n|\Z)){2,}"
    r"|(?:^(?![-*+] )[^\d\n:：，,。]{1,30}[:：].*(?:\n|\Z)){2,})\Z"
)
_WORDS = re.compile("[一-鿿]+")
_LETTER = re.compile(r"[^\W\d]")


def last_result(text: str, ask: str = "") -> str:
    """The last thing that the text says, if that gives a value. `ask` is the asking part of the question."""
    before, _, last = text.rpartition("\n\n")
    if (table := closing_list(before if is_aside(last) else text)).startswith("|"):
        return table
    said = [sentence for paragraph in text[-MAX_CHARS:].split("\n\n") for sentence in sentences(paragraph)]
    while said and (CLOSING.match(said[-1]) or is_aside(said[-1])):
        said.pop()
    if not said or _CUT_OFF.search(said[-1]) or not _LETTER.search(text):  # bare sums may be any sums
        return ""
    statement = _last_statement(said[-1])
    if len(said) > 1 and _ANOTHER.match(statement) and not _ANOTHER.search(ask):
        return f"{_last_statement(said[-2])}，{statement}"
    clause = _answering_clause(_CLAUSE_BREAK.split(statement)[-MAX_VALUES:], ask)
    is_announced = len(said) > 1 and said[-2].rstrip("* ").endswith((":", "：", "是", "为"))
    is_result = is_announced or _STATES_A_RESULT.search(clause) or BOLD.search(clause) or _echoes(clause, ask)
    if not (is_result and VALUE.search(clause)) or _SUPPOSES.search(clause) or DOUBT.search(statement):
        return ""
    if statement.count("若") > 1:  # only the last of several cases
        return ""
    # What an equation is solved for may be several values: `解得x=1，y=2`.
    _, solved, values = statement.rpartition("解得")
    return with_bold_as_box(values if solved and not re.search("[一-鿿]{2}", values) else clause)


def closing_list(text: str) -> str:
    match = _CLOSING_LIST.search(text, max(0, len(text) - MAX_CHARS))
    return match[0] if match else ""


def _last_statement(sentence: str) -> str:
    """The last line, and those before it that it carries on from."""
    lines = [
        line for line in sentence.splitlines() if not re.fullmatch(r"\s*(?:\$+|\\[\[\]]|`+\w*)?\s*", line)
    ]
    start = len(lines) - 1
    while start > 0 and _CARRIES_ON.match(lines[start]):
        start -= 1
    return "\n".join(lines[start:])


def _answering_clause(clauses: list[str], ask: str) -> str:
    """The last, unless it only remarks on the one before, or says the same of something else."""
    while len(clauses) > 1:
        *earlier, before, last = clauses
        is_detail = _DETAIL.match(last) and (BOLD.search(before) or "所求" in before)
        if _REMARK.match(last) or is_detail:
            clauses = [*earlier, before]
        elif _RESTATES.match(last) or _LISTS_ON.match(last) or _is_next_in_a_list(before, last):
            clauses = [*earlier, f"{before}，{last}"]
        else:
            break
    *earlier, last = clauses
    return next((each for each in reversed(earlier) if _is_asked_instead(each, last, ask)), last)


def _is_next_in_a_list(before: str, last: str) -> bool:
    """True of the `x=2` of `根是x=1，x=2`, and of the 2 of `根是1，2`."""
    if _WORDS.search(last) or re.search(r"\n|(?<![\\a-z])[a-z]{3,} ", last):
        return False
    names = [
        re.findall(r"(?<![A-Za-z\\\d+*/^-])([a-zα-ω])(?:_\{?\d\}?|[₁-₉\d])? ?[=＝]", each)
        for each in (before, last)
    ]
    return bool(names[1] and names[0][-1:] == names[1][:1]) or not re.search("[=＝<>≤≥]", before[-12:] + last)


def _is_asked_instead(clause: str, last: str, ask: str) -> bool:
    """True of `乙厂占40%` beside `甲厂占60%`, where the question asks about 乙厂."""
    if not (ask and VALUE.search(clause)):
        return False
    ours, theirs = ("".join(_WORDS.findall(each))[-40:] for each in (clause, last))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    if matcher.ratio() < 0.5:
        return False

    def is_asked(words: str, start: int, end: int) -> bool:
        return any(
            len(near) > end - start and near in ask
            for near in (words[max(0, start - 1) : end], words[start : end + 1])
        )

    return any(
        change == "replace" and is_asked(ours, *span[:2]) and not is_asked(theirs, *span[2:])
        for change, *span in matcher.get_opcodes()
    )


def _echoes(clause: str, ask: str) -> bool:
    """Whether the clause is in the question's words or unit, and is no step still to be taken."""
    if _NEXT_STEP.search(clause):
        return False
    pairs = (words[n : n + 2] for words in _WORDS.findall(clause) for n in range(len(words) - 1))
    return any(pair in ask for pair in pairs) or clause.rstrip("！!").endswith(
        tuple(_ASKED_UNIT.findall(ask))
    )
