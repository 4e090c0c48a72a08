"""Finds the final answer of a solution that does not mark one."""

import re
from collections import deque

from gscore_mathparse.extract.blocks import first_block, is_note
from gscore_mathparse.extract.sentences import CORRECTION, VALUE, first_sentence, retracts, sentences
from gscore_mathparse.limits import MAX_CHARS
from gscore_mathparse.parse.choices import VERDICT

_CONCLUDES = re.compile(
    r"所以|因此|因而|故(?![事障意乡宫])|综上(?:所述|可知|可得)?|由此可[知得见]|∴|\\therefore|结果[是为:：]"
    r"|于是|从而|总之|(?:结论|总结)\**(?:[是为:：]|(?=\s*\n))"
    r"|(?i:\b(?:therefore|thus|hence|consequently|in (?:conclusion|summary))\b,?"
    r"|\bconclusion\**(?::|(?=\s*\n)))"
    r"|\bSo\b,?|, so\b"
)
# These speak of an answer that was given before them.
_CLOSING = re.compile(
    r"[\s*(（,，]*(?:这(?:就|便|也就)?是(?!选项)|此即|以上|其中|这里|希望|如果?(?:你|您|还?有|需|要)|若[需取]"
    r"|注意?[:：]"
    r"|我们就?(?:已经)?(?:得到|求出|求得|找到|完成|算出)了[^\d=]*$"
    r"|(?i:this is|that is (?:the|our)|where|here|I hope|let me know|we are done"
    r"|we have found (?:the|our)[^\d=]*$))"
)
# `这就是离心率。` and a few words on it
_AFTERWORD = re.compile(r"(?<=[\n。])这就是(?!选项)[^\d=:：。\n]{1,30}(?:。[^=]{0,120})?\Z")
_VERDICT = re.compile(VERDICT)
_DOUBT = re.compile(
    r"(?i)例如|假设|不确定|无法|不可能|矛盾|不成立|不符合"
    r"|\b(?:not sure|for example|cannot|impossible|contradict)"
)
_SUPPOSES = re.compile(
    r"(?i)[?？]|多少|假?设|[令若试]|如果|是否|例如|可能|已知|需要(?:求|计算)|[先再来](?:看|考虑|分析)"
    r"|\b(?:let|if|suppose|assume|try|maybe|might)\b"
)
# `解得x=5`, `the sum is 59` or `共有8个`
_STATES_A_RESULT = re.compile(
    r"(?:[=＝≈是为得有共需选即值∈]|\\in\b|等于|\\approx|\b(?:is|are|equals|gets?|ha(?:s|ve))\b)(?![\s:：]*$)"
)
_ENGLISH_SENTENCE = re.compile(r"[A-Z][a-z]+ [a-z]{2,} ")
_CUT_OFF = re.compile(r"(?:[-+=＝×÷/^,，:：({\\]|\\(?:times|cdot|div|frac))[\s$]*$")
_CLAUSE_BREAK = re.compile(r"[，；]|, (?=[a-z]{2})")
_FITS = re.compile(r"[，,](?:经检验[，,]?)?(?:符合|满足)(?:题意|条件|要求)$")
_BOLD = re.compile(r"\*\*([^*\n]{1,40})\*\*")
_LETTER = re.compile(r"[^\W\d]")
_DIGIT = re.compile(r"\d")


def without_afterword(text: str) -> str:
    match = _AFTERWORD.search(text, max(0, len(text) - 160))
    if not match or any(sign.search(match[0]) for sign in (_CONCLUDES, _DOUBT, CORRECTION)):
        return text
    return text[: match.start()].rstrip()


def conclusion(text: str) -> str:
    """The closing sentence, if it concludes. Only words, a check or a remark on it may follow."""
    for match in reversed(deque(_CONCLUDES.finditer(text, max(0, len(text) - 2 * MAX_CHARS)), maxlen=3)):
        block, rest = first_block(text[match.end() :], in_display=text.count("$$", 0, match.start()) % 2 == 1)
        sentence, more = first_sentence(block)
        if _VERDICT.match(more.lstrip()):
            sentence, more = block, ""
        rest = f"{more}\n{rest}".strip()
        if retracts(rest) or not _adds_nothing(rest):
            break
        if sentence and not _CLOSING.match(sentence):
            return _with_bold_as_box(sentence)
    return ""


def last_result(text: str) -> str:
    """The last thing that the text says, if that gives a value."""
    said = [sentence for paragraph in text[-MAX_CHARS:].split("\n\n") for sentence in sentences(paragraph)]
    while said and (_CLOSING.match(said[-1]) or not said[-1].strip("`-*$ \n")):
        said.pop()
    if not said or _CUT_OFF.search(said[-1]) or not _LETTER.search(text):  # bare sums may be any sums
        return ""
    statement = _FITS.sub("", _last_statement(said[-1]))
    clause = _CLAUSE_BREAK.split(statement)[-1]
    is_announced = len(said) > 1 and said[-2].rstrip("* ").endswith((":", "：", "是", "为"))
    is_result = (
        is_announced
        or _ENGLISH_SENTENCE.match(clause)
        or _STATES_A_RESULT.search(clause)
        or _BOLD.search(clause)
    )
    if not (is_result and VALUE.search(clause)) or _SUPPOSES.search(clause) or _DOUBT.search(statement):
        return ""
    # What an equation is solved for may be several values: `解得x=1，y=2`.
    _, solved, values = statement.rpartition("解得")
    return _with_bold_as_box(values if solved and not re.search("[一-鿿]{2}", values) else clause)


def last_paragraph(text: str) -> str:
    paragraph = text[-MAX_CHARS:].rpartition("\n\n")[2]
    return _CONCLUDES.split(paragraph)[-1]


def _last_statement(sentence: str) -> str:
    """The last line, and those before it that it carries on from."""
    lines = [
        line for line in sentence.splitlines() if not re.fullmatch(r"\s*(?:\$+|\\[\[\]]|`+\w*)?\s*", line)
    ]
    start = len(lines) - 1
    while start > 0 and re.match(r"[\s$&]*(?:[=≈或]|\\approx|\\end)", lines[start]):
        start -= 1
    return "\n".join(lines[start:])


def _adds_nothing(rest: str) -> bool:
    if is_note(rest):
        return True
    said = [sentence for line in rest.splitlines() for sentence in sentences(line)]
    return all(
        _CLOSING.match(_CONCLUDES.sub("", each)) or not (_DIGIT.search(each) or _DOUBT.search(each))
        for each in said
    )


def _with_bold_as_box(sentence: str) -> str:
    """A sentence that sets one of its numbers in bold gives that one."""
    bold = [match for match in _BOLD.finditer(sentence) if _DIGIT.search(match[1])]
    if len(bold) != 1 or not _DIGIT.search(_BOLD.sub("", sentence)):
        return sentence
    return f"{sentence[: bold[0].start()]}\\boxed{{{bold[0][1]}}}{sentence[bold[0].end() :]}"
