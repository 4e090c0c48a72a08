"""Where a sentence ends, and what kind of thing it says."""

import re

# The full stop of `is 5. Then`, but not those of `B. 5`, `1. First` or `p.m. today`.
_FULL_STOP = re.compile(
    r"。|．(?!\d)|(?<!\b[A-H])(?<!^\d)(?<!\n\d)(?<![.\\])(?<!\.[a-z])(?<!right)"
    r"\.[*$]{0,2}(?=\s+\**[A-Z][a-z ]|\s*\n\n)"
)
VALUE = re.compile(
    r"[\dα-ω∞∅①-⑨½⅓¼]|\\(?!text)[a-z]|(?<![A-Za-z'])(?![aI] [a-z])[A-Za-z](?![A-Za-z])"
    r"|[A-Za-z][=+^(]|\b[A-H]{2,}\b"
    r"|does not exist|no (?:real )?solution|\b(?:di|con)verge(?:s|nt)\b"
    r"|第[一二三四]象限|分之[一二三四五六七八九十]"
    r"|无[解穷数]|实数?[根解]|不存在|空集|实数|^[负零一二两三四五六七八九十百千万点分之]+.{0,2}$"
)
"""A sign that a text holds a value, and is not just words."""
CORRECTION = re.compile(
    r"(?i)不对(?![称应])|错了|算错|有误|更正|纠正|等等[，,]|重新(?:计算|算|检查)"
    r"|\b(?:wait|oops|mistake|correction|actually|incorrect|wrong|recalculat\w+|an error)\b"
)
DOUBT = re.compile(
    r"(?i)例如|假设|不确定|无法|不可能|矛盾|不成立|不符合"
    r"|\b(?:not sure|for example|cannot|impossible|contradict)"
)
_RETRACTION = re.compile(
    r"(?:不对|错了|有误|更正|纠正)[^\n]{0,60}?(?:应该?[是为]|正确的?(?:答案|结果)|改[为成])|更正[:：]"
    r"|\A[\s$\\)\],，。.]*(?:但是?|不过)?(?:这|[该此]|这个)?(?:答案|结果)?是?(?:不对|错误|错的|不正确)"
    r"|(?i:\b(?:wait|oops|mistake|actually|sorry)\b[^\n]{0,80}?\b(?:should be|is wrong|is incorrect"
    r"|it is \W{0,3}\d|it's \W{0,3}\d)"
    r"|\bcorrection:|\A[^\n\d]{0,30}\b(?:is|was|that's) (?:wrong|incorrect|not (?:right|correct|the answer)))"
)


def first_sentence(text: str) -> tuple[str, str]:
    """The sentence, and what follows it."""
    end = _FULL_STOP.search(text)
    return (text[: end.start()], text[end.end() :]) if end else (text, "")


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _FULL_STOP.split(text) if sentence.strip()]


def retracts(rest: str) -> bool:
    """Whether the text after an answer says that it was wrong."""
    return bool(_RETRACTION.search(rest))
