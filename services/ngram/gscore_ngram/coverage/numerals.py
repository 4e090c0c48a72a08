"""Numbers by value, however they are written."""

import re
import unicodedata
from decimal import Decimal

_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_DIGIT, _POWER = f"[{''.join(_DIGITS)}]", f"[{''.join(_POWERS)}]"
_IN_DIGITS = str.maketrans({digit: str(value) for digit, value in _DIGITS.items()} | {"点": ".", ",": ""})
_PLAIN = (
    r"(?:\d{1,20}(?:,\d{3}(?!\d)){0,6}(?:[.．]\d{1,20})?(?: ?[万亿]{1,2})?"  # 1,200.5 万
    rf"|(?:{_DIGIT}|十)(?:{_DIGIT}|(?!千[米克瓦卡焦]){_POWER}){{0,20}}"  # 一百二十, but 五 in 五千克
    rf"(?:(?<![万亿])点{_DIGIT}{{1,20}}[万亿]?)?)"  # 点五
)
_DIGITS_OR_POWER = re.compile(rf"[\d.]+|{_POWER}")
_PARTS = re.compile("([-−负]|零下)?(?:(.+)分之)?([^/%]+)(?:/([^%]+))?(%)?")

FIRST_CHARACTERS = rf"0-9０-９{''.join(_DIGITS)}十百千负−\-"
NUMBER = (
    r"(?:负|零下|(?<![\dA-Za-z)])(?<!\d.)(?<!\d..)[-−](?=\d))?"  # -5, but not in 1-5 or 1小时-5小时
    rf"(?:[百千]分之)?{_PLAIN}(?:分之{_PLAIN}|/\d{{1,20}}| ?[%％])?"  # 百分之五, 三分之二, 2/3, 5%
)


def value_of(number: str) -> Decimal:
    """Of a match of NUMBER. Equal values print alike."""
    parts = _PARTS.fullmatch(unicodedata.normalize("NFKC", number))
    assert parts
    minus, parts_of, plain, over, percent = parts.groups()
    value = _plain_value(plain) / (_plain_value(parts_of or over or "1") or 1) / (100 if percent else 1)
    return (-value if minus else value).normalize()


def _plain_value(number: str) -> Decimal:
    total = section = digits = Decimal(0)
    for part in _DIGITS_OR_POWER.findall(number.translate(_IN_DIGITS)):
        power = _POWERS.get(part)
        if power is None:
            digits = Decimal(part)
        elif power < 10**4:
            section, digits = section + (digits or 1) * power, Decimal(0)
        else:
            group = section + digits
            total = (total + group) * power if total < power else total + group * power
            section = digits = Decimal(0)
    return total + section + digits
