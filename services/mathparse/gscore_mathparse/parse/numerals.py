"""Rewrites numbers that are said in Chinese: 十二, 三分之二, 负根号3, 两个半小时."""

import re

from gscore_mathparse.parse.rewriting import PROSE, Rules
from gscore_mathparse.parse.units import UNIT_NAMES

_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_NUMERAL = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]*?(?:点[零一二三四五六七八九]+)?"
# Numerals are also parts of words (一共, 三角形, 唯一), so they count only where nothing but a unit follows.
_SPELT_OUT = re.compile(
    rf"(?<![第\d]){_NUMERAL}(?=分之|又|个半|(?:{UNIT_NAMES})半?[。.,]?$)"
    rf"|(?![三四]边){_NUMERAL}(?=边形)"
    # 十七条船
    rf"|(?<![第\d正])(?=.[十百]|十[一二三四五六七八九]){_NUMERAL}(?=(?:{UNIT_NAMES})[一-鿿]{{1,3}}[。.,]?$)"
    rf"|(?:(?<![{PROSE}\d])|(?<=[为是于负号之或者])){_NUMERAL}(?=[。.,]?$)"
)
_DISCOUNT = re.compile("[一二三四五六七八九]{2}(?=折)")
_NUMBER = r"(?<![\d.])\d+(?:\.\d+)?"
_ATOM = rf"(?:{_NUMBER})?(?:√ ?\d+|π)|{_NUMBER}|[a-z]"

_RULES = Rules(
    (r"(?<=\d)(?<!\d{4})(?<!\.\d)(?<!\.\d\d)(?<!\.\d{3}) (?=\d{3}(?![\d/]))", ""),  # 9 600
    (r"倍?根号下?", "√"),
    (rf"百分之 ?({_NUMBER})", r"\1%"),
    (rf"({_ATOM}) ?分之 ?({_ATOM})", r"\\frac{\2}{\1}"),
    (r"(\d) ?又 ?(\d+) ?/ ?(\d+)", r"\1\\frac{\2}{\3}"),
    (rf"(?<=\d) ?又 ?(?=\\frac)|(?<=[{PROSE}])[零又](?=\d)", ""),  # 1米零5厘米
    (rf"({_NUMBER}) ?个半(小时|月)", r"\1.5个\2"),
    (rf"({_NUMBER}) ?(年|小时|天|点|分钟?|米|斤|吨|岁|倍)半", r"\1.5\2"),
    (r"^一半(?=。?$)|半(?=个?小时|[年天升斤米吨])", "0.5"),
    (r"(?<=\d点)(\d\d)(?=$|[,。])", r"\1分"),  # 9点20
    (r"(?<![\d.])([1-9])([1-9]) ?折", r"\1.\2折"),  # 75折 is 7.5折
    (r"(?<![\d.])\d{5,} ?≈ ?(?=[\d.]+ ?[万亿])", ""),  # the 万 of `3846500≈385万` is not both sides'
    (r"正负", "±"),
    (r"(?:负的?|零下)(?= ?[\d√π\\]|无穷)", "-"),
    (r"正(?=无穷)", "+"),
    (r"(?:无穷大?|无限大)(?![多个小])", "∞"),
    (r"(\d) ?比 ?(?=\d+(?:$|[。,比]))", r"\1:"),
    (rf"(?<=[\d){PROSE}]) ?(?:(?:\. ?){{3,}}|R)(?= ?\d)", ",余"),  # 9……2
    (r"(?<=\d) ?\(?(余数?[为是:]? ?\d+)(?:\)$)?", r",\1"),
    (r"¥ ?(\d[\d,.]*)(?: ?元)?", r"\1元"),
    (r"° ?C", "摄氏度"),
    (r"(?<=\d) ?[度°] ?(\d+) ?分 ?(\d+) ?秒", r"°\1'\2''"),
    (r"(?<=\d) ?[度°] ?(\d+) ?分", r"°\1'"),
)


def in_digits(text: str) -> str:
    text = _DISCOUNT.sub(lambda match: _digits(match[0]), text)
    if not re.search(r"\d", text) or "分之" in text:
        text = _SPELT_OUT.sub(lambda match: _arabic(match[0]), text)
    return _RULES.apply(text)


def _digits(numeral: str) -> str:
    return "".join(str(_DIGITS[char]) for char in numeral)


def _arabic(numeral: str) -> str:
    whole, point, decimals = numeral.partition("点")
    total = section = digit = 0
    for char in whole:
        if char == "万":
            total, section, digit = (total + section + digit) * _POWERS[char], 0, 0
        elif char in _POWERS:
            section, digit = section + (digit or 1) * _POWERS[char], 0
        elif digit:
            return numeral  # 三四 is "three or four"
        else:
            digit = _DIGITS[char]
    if digit and len(whole) > 2 and whole[-2] in _POWERS:
        digit *= _POWERS[whole[-2]] // 10  # 一百二 is 120
    return str(total + section + digit) + "." * bool(point) + _digits(decimals)
