"""Answers given as a sentence: `钱不够` for 否, or `f(x)是奇函数` for 奇函数."""

import re

from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.rewriting import PROSE

_YES_OR_NO = re.compile("(不|没|否$)?(?:是的?|能|够|可以|行|会|对|有|在|存在)?")
# What a yes would affirm: the 够 of `钱够吗`, the 相似 of `是否相似` or the `prime number` of `Is 91 a …?`
_PREDICATE = re.compile(
    r"^.*(够|能(?=.*吗)|能(?=否))|(?:是否|能否|是不是|能不能|会不会).*?([一-鿿]{2})(?=[?。,.]|$)|([一-鿿]{2})吗"
    r"|((?:[ａ-ｚ]+ )?[ａ-ｚ]+) ?\?"
)
_COPULA = re.compile("(?:[是为]|位于|ｏｎ)(?:一个|ａｎ?)?$|是[^是]{1,8}的$")
_NEGATION = re.compile("[不没未无非]|ｎｏｔ|ｎｔ |ｎｏ |ｎｅｖｅｒ")
# The A of `不是A，而是B` and of `是B，并非A`
_DENIED = re.compile(f"不是[{PROSE}]+,而(?=是)|,(?:并非|而非|而不是)[{PROSE}]+$")
_NO_VERDICT = re.compile(
    r"[或也又还既但若当吗?,;。]|如果|假设|可能|是否|能否|一定|确定|判断|知道|需要|ｗｈｅｔｈｅｒ|ｍａｙ"
)


def says_in_a_sentence(reference: str, answer: str, question: QuestionCues) -> bool:
    """Takes normalised texts. Only one plain clause counts."""
    expected, answer = compact(reference), _DENIED.sub("", answer.strip(" .。,:"))
    if not re.fullmatch(f"[{PROSE}]+", expected) or _NO_VERDICT.search(answer.replace(expected, "")):
        return False
    if not (polar := _YES_OR_NO.fullmatch(expected)):
        subject, found, rest = compact(answer).rpartition(expected)
        subject = subject.lstrip("该此这个原")
        is_given = set(subject) <= set(question.text) - set("是为") and expected not in question.text
        # `级数是收敛还是发散` holds the answer, but only after its subject.
        is_given = is_given or ("还是" in question.text and subject in question.text.partition("是")[0])
        is_stated = found and rest in ("", "的") and (is_given or _COPULA.search(subject))
        return bool(is_stated) and not _NEGATION.search(subject)
    asked = _PREDICATE.search(question.ask)
    if not asked or asked[asked.lastindex or 0] not in answer:
        return False
    is_put_negatively = _NEGATION.search(re.sub(r"(.)不\1", "", question.ask.rpartition(",")[2]))
    return not is_put_negatively and len(_NEGATION.findall(answer)) == bool(polar[1])
