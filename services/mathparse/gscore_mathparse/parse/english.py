"""Lets the Chinese reader read English.

Words that bear on a value become their Chinese equivalents. The others are set in full-width letters, which
count as words and never as variables.
"""

import re

from gscore_mathparse.parse.commands import FUNCTIONS
from gscore_mathparse.parse.english_words import DENOMINATORS, NUMBERS, PHRASES, SCALES, SHORT_WORDS, UNITS


def _any_of(table: dict[str, str]) -> str:
    return "|".join(f"({pattern})" for pattern in table.values())


_PHRASE = re.compile(rf"(?i)(?<![A-Za-z\\_])(?:{_any_of(PHRASES)})(?![A-Za-z])")
# `3 square feet`, `how many miles` or `in cm`
_UNIT = re.compile(
    rf"(?i)(?:(?<=[\dπ}})/每少百千万亿])|(?<=\bin)(?= ))[ -]*(?P<power>square |sq\.? |cubic )?"
    rf"(?:{_any_of(UNITS)})(?![A-Za-z])"
    r"(?P<raised> ?\^ ?\{? ?[23] ?\}?)?"
)
_SCALE = re.compile(rf"(?:(?<=[\d少])|(?<=\bin)) ({'|'.join(SCALES)})s?\b(?: of)?")
_NUMBER_WORDS = rf"({'|'.join(NUMBERS)})(?:[- ]({'|'.join(list(NUMBERS)[1:10])}))?"
_NUMBER = re.compile(rf"(?i)\b{_NUMBER_WORDS}\b")
_FRACTION = re.compile(
    rf"(?:(?<=\d) and (?:an? |(\d+)[- ])|(\d+)[- ])"
    rf"({'|'.join(DENOMINATORS)})(?<![2-9] quarter)s?\b(?![- ]grade)"
)
_LETTERS = re.compile(r"(?<![A-Za-z\\_])(?<!_\{)[A-Za-z]+(?:(?<=[a-z]{2})'[st]\b)?")
_MAY_HOLD_WORDS = re.compile(r"(?<![A-Za-z\\])[A-Za-z]{2}|[ap]\.m|i\.e")
_NOTATION = re.compile(
    rf"[a-z]{{0,2}}?(?:(?:{'|'.join(FUNCTIONS)}|sqrt|lim|max|min|det|mod|rad|inf|pi)[a-z]??)+"
)
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("a"), ord("z") + 1)} | {ord("'"): None}
# `2 hours and 30 minutes` is one quantity.
_COMPOUND = re.compile(r"(小时|分钟|英尺|美元|磅) ?和 ?(?=\d+(?:分钟|秒|英寸|美分|盎司))")
# `a 25% increase`
_ARTICLE = re.compile(r"(?:^|(?<=[a-z] ))[Aa]n? +(?=\d[\d.]*(?: ?%|[ -][a-z]{3}))")
_HYPHEN = re.compile(r"(?<=[ａ-ｚ])-(?=[A-Za-zａ-ｚ])|(?<=\d)-(?=[ａ-ｚ])")
_USUAL_VARIABLES = frozenset("abcdhkmnpqrstuvxyz")
_OPERATOR = re.compile(r"[-+*/^_=<>≤≥(]")


def as_chinese(text: str) -> str:
    """Takes text without LaTeX commands, other than those of the grammar."""
    if not _MAY_HOLD_WORDS.search(text):
        return text
    if not re.search(r"\d", text):  # beside digits, `the two numbers` gives no value
        text = _NUMBER.sub(
            lambda match: str(sum(NUMBERS[word.lower()] for word in match.groups() if word)), text
        )
    text = _FRACTION.sub(
        lambda match: rf"\frac{{{match[1] or match[2] or 1}}}{{{DENOMINATORS[match[3]]}}}", text
    )
    text = _ARTICLE.sub("", text)
    text = re.sub(r"\b(\d+)(?:st|nd|rd|th)\b", r"第\1个", text)
    text = _PHRASE.sub(lambda match: list(PHRASES)[(match.lastindex or 0) - 1], text)
    text = _SCALE.sub(lambda match: SCALES[match[1]], text)
    text = re.sub(r" ?每 ?", "每", _UNIT.sub(_unit, text))
    return _with_words_marked(_COMPOUND.sub(r"\1", text))


def _unit(match: re.Match[str]) -> str:
    name = next(name for name, found in zip(UNITS, match.groups()[1:], strict=False) if found)
    power = (match["power"] or match["raised"] or "").lower()
    return ("立方" if "3" in power or "cubic" in power else "平方" if power else "") + name


def _with_words_marked(text: str) -> str:
    """A short word such as `by` is one only beside words or numbers, and not in `ax + by`."""

    def marked(match: re.Match[str]) -> str:
        letters = match[0]
        before, after = text[: match.start()][-8:], text[match.end() :][:8]
        is_operand = _OPERATOR.match(before.rstrip()[-1:].strip("(")) or _OPERATOR.match(
            after.lstrip()[:1].strip("-(")
        )
        if letters.lower() not in SHORT_WORDS:
            is_word = _is_word(letters) and not (len(letters) < 4 and (is_operand or before[-1:].isdigit()))
        elif len(letters) == 1:
            is_word = bool(re.match(r" (?:[a-z]{3}|[盈亏增减最])", after)) and _is_word(
                text[match.end() :].split()[0]
            )
            is_word = is_word and not is_operand
        else:
            is_beside_words = re.search(r"[a-z]{2} $|\d $|[一-鿿] ?$", before) or re.match(
                r" [A-Za-z\d\\一-鿿]", after
            )
            is_word = len(letters) > 2 or (bool(is_beside_words) and not is_operand and not letters.isupper())
        return letters.lower().translate(_FULL_WIDTH) if is_word else letters

    return _HYPHEN.sub(" ", _LETTERS.sub(marked, text))


def _is_word(letters: str) -> bool:
    """False of `abc`, `mgh`, `ABC` and `xsinx`."""
    if len(letters) < 3 or not letters[1:].islower() or _NOTATION.fullmatch(letters):
        return False
    lower = letters.lower()
    is_product = set(lower) <= _USUAL_VARIABLES and list(lower) == sorted(set(lower))
    return bool(re.search("[aeiou]|..y$", lower)) and not is_product
