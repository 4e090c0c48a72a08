"""Finds the sentence that concludes a solution which does not mark its final answer."""

import re
from collections import deque

from gscore_mathparse.extract.blocks import first_block, is_harmless_note
from gscore_mathparse.extract.sentences import DOUBT, first_sentence, retracts, sentences
from gscore_mathparse.limits import MAX_CHARS
from gscore_mathparse.parse.choices import VERDICT

CONCLUDES = re.compile(
    r"所以|因此|因而|故(?![事障意乡宫])|综上(?:所述|可知|可得)?|由此可[知得见]|∴|\\therefore|结果[是为:：]"
    r"|于是|从而|本题应?(?=选)|(?<![^\n。*])(?=选 ?[A-H]+\**。)|总之|(?:结论|总结)\**(?:[是为:：]|(?=\s*\n))"
    r"|(?i:\b(?:therefore|thus|hence|consequently|in (?:conclusion|summary))\b,?"
    r"|\b(?:conclusion|(?<![a-z] )result)\**(?::|(?=\s*\n)))"
    r"|\bSo\b,?|, so\b"
)
# These speak of an answer that was given before them.
CLOSING = re.compile(
    r"[\s*(（,，]*(?:这(?:就|便|也就)?是(?!选项)|此即|以上|其中|这里|希望|如果?(?:你|您|还?有|需|要)|若[需取]"
    r"|注意?[:：]"
    r"|我们就?(?:已经)?(?:得到|求出|求得|找到|完成|算出)了[^\d=]*$"
    r"|(?i:this is|that is (?:the|our)|where|here|I hope|let me know|we are done"
    r"|we have found (?:the|our)[^\d=]*$))"
)
_VERDICT = re.compile(VERDICT)
BOLD = re.compile(r"\*\*([^*\n]{1,40})\*\*")
_DIGIT = re.compile(r"\d")


def conclusion(text: str) -> str:
    """The closing sentence, if it concludes. Only words, a check or a remark on it may follow."""
    for match in reversed(deque(CONCLUDES.finditer(text, max(0, len(text) - 2 * MAX_CHARS)), maxlen=3)):
        block, rest = first_block(text[match.end() :], in_display=text.count("$$", 0, match.start()) % 2 == 1)
        sentence, more = first_sentence(block)
        if _VERDICT.match(more.lstrip()):
            sentence, more = block, ""
        rest = f"{more}\n{rest}".strip()
        if retracts(rest) or not _adds_nothing(rest):
            break
        if sentence and not CLOSING.match(sentence):
            return with_bold_as_box(sentence)
    return ""


def last_paragraph(text: str) -> str:
    paragraph = text[-MAX_CHARS:].rpartition("\n\n")[2]
    return CONCLUDES.split(paragraph)[-1]


def _adds_nothing(rest: str) -> bool:
    if is_harmless_note(rest):
        return True
    said = [sentence for line in rest.splitlines() for sentence in sentences(line)]
    return all(
        CLOSING.match(CONCLUDES.sub("", each)) or not (_DIGIT.search(each) or DOUBT.search(each))
        for each in said
    )


def with_bold_as_box(sentence: str) -> str:
    """A sentence that sets one of its numbers in bold gives that one."""
    bold = [match for match in BOLD.finditer(sentence) if _DIGIT.search(match[1])]
    if len(bold) != 1 or not _DIGIT.search(BOLD.sub("", sentence)):
        return sentence
    return f"{sentence[: bold[0].start()]}\\boxed{{{bold[0][1]}}}{sentence[bold[0].end() :]}"
