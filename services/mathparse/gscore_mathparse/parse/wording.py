"""Rewrites maths that is said in Chinese, or laid out as a list, in symbols and separators."""

import re

from gscore_mathparse.parse.latex import compile_rules, rewrite
from gscore_mathparse.parse.units import UNIT_NAMES

HAN = "一-鿿"
_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = "[零一二两三四五六七八九十][零一二两三四五六七八九十百千万]*?(?:点[零一二三四五六七八九]+)?"
# Numerals are also parts of words (一共, 三角形), so they count only where nothing but a unit follows.
_SPELT_OUT = re.compile(rf"(?<![第\d]){_NUMERAL}(?=分之|又|个半|(?:{UNIT_NAMES})?[。.,]?$)")
_NUMBER = r"\d+(?:\.\d+)?"
_ATOM = rf"(?:{_NUMBER})?(?:√ ?\d+|π)|{_NUMBER}|[a-z]"
_LETTER = r"[A-Za-z](?:_?\{?\d\}?)?"
_OPERAND = r"(?<=[A-Za-z\dπ)}])\s*"

_BULLET = re.compile(r"(?m)^ ?(?:[-*+] |\d{1,2}(?:[.)] |、))")
_PARTS = re.compile(r"(?:^|(?<=[\s,;。" + HAN + r"]))(?:第 ?)?\((\d)\)(?: ?问)?[:.]?(?= ?[^\s,;。、和或(]| \()")

_RULES = compile_rules([
    (r"^[\s*]+(?=[^*]*\*$)|\s*\*+$", ""),
    (r"\s*[\n,][\s,]*(?=[=≈])|(?<=[=:为是])[\s,]*[\n,]\s*", " "),
    (r"\.(?=\s*$|\s*\(|\s+[^\d\s]|[一-鿿])(?<!\.\.)", "。"),
    (r"(?<=\d)(?<!\d{4})(?<!\.\d)(?<!\.\d\d)(?<!\.\d{3}) (?=\d{3}(?![\d/]))", ""),
    (r"^\(\d\)(?:[ ,、]*\(\d\))+。?$", r"{\g<0>}"),
    (r"(?<=\(\d\))[ 、]*(?=\(\d\))", ","),
    # Numbers
    (r"倍?根号下?", "√"),
    (rf"百分之 ?({_NUMBER})", r"\1%"),
    (rf"({_ATOM}) ?分之 ?({_ATOM})", r"\\frac{\2}{\1}"),
    (r"(\d) ?又 ?(\d+) ?/ ?(\d+)", r"\1\\frac{\2}{\3}"),
    (r"(?<=\d) ?又 ?(?=\\frac)|(?<=[一-鿿])[零又](?=\d)", ""),
    (r"(\d+) ?个半(小时|月)", r"\1.5个\2"),
    (r"(?<![\d.])(\d+) ?(年|小时|天|点|分钟?|米|斤|岁|倍)半", r"\1.5\2"),
    (r"半(?=个?小时)", "0.5"),
    (r"(?<![\d.])([1-9])([1-9]) ?折", r"\1.\2折"),
    (r"正负", "±"),
    (r"(?:负的?|零下)(?= ?[\d√π\\]|无穷)", "-"),
    (r"正(?=无穷)", "+"),
    (r"(?:无穷大?|无限大)(?![多个小])", "∞"),
    (_OPERAND + r"的(?:平方|二次方)(?![根和差])", "^2"),
    (_OPERAND + r"的(?:立方|三次方)(?![根和差])", "^3"),
    (_OPERAND + r"的 ?(-?\w{1,4}) ?次[方幂]", r"^{\1}"),
    (r"(\d) ?比 ?(?=\d+(?:$|[。,比]))", r"\1:"),
    (r"(?<=\d)\s*加上?(?= ?\d)", "+"),
    (r"(?<=\d)\s*减去?(?= ?\d)", "-"),
    (r"(?<=\d)\s*乘以?(?= ?\d)", "*"),
    (r"(?<=\d)\s*除以(?= ?\d)", "÷"),
    (r"(?<=[\d)一-鿿]) ?(?:(?:\. ?){3,}|R(?= ?\d))(?= ?\d)", ",余"),
    (r"(?<=\d) ?\(?(余数?[为是:]? ?\d+)(?:\)$)?", r",\1"),
    (r"[¥] ?(\d[\d,.]*)(?: ?元)?", r"\1元"),
    (r"° ?C", "摄氏度"),
    (r"(\d+) ?(?:度|°) ?(\d+) ?分(?: ?(\d+) ?秒)", r"\1°\2'\3''"),
    (r"(\d+) ?(?:度|°) ?(\d+) ?分", r"\1°\2'"),
    (rf"(?<=\d) ?(?:{UNIT_NAMES})(?= ?[*÷+] ?\d| ?- ?\d[^,]*=)", ""),
    (rf"([-*÷+] ?{_NUMBER}) ?(?:{UNIT_NAMES})(?= ?=)", r"\1"),
    # Relations
    (_OPERAND + r"(?:大于或?等于|不小于)", "≥"),
    (_OPERAND + r"(?:小于或?等于|不大于)", "≤"),
    (_OPERAND + r"大于", ">"),
    (_OPERAND + r"小于", "<"),
    (_OPERAND + r"不等于", "≠"),
    (_OPERAND + r"约等于", "≈"),
    (_OPERAND + r"属于", "∈"),
    (_OPERAND + r"等于", "="),
    (r"(?:^|(?<=[,;、]))\s*([a-z]) ?(?:的值)?[为是](?= ?[-\d\\√])", r"\1="),
    (rf"(?<=[{HAN}])\s*=", "为"),
    (r"(?:^|(?<=[,;、\n]))\s*([A-Za-z](?:_\{?\d\}?)?) ?:(?=[^,:]*=)", ""),
    (r"(?:^|(?<=[,;、\n]))\s*([A-Z]) ?:(?= ?-?\d)", r"\1="),
    (r"(?<==)([^=,;或且和、]*?[\d})]) (?=[a-z](?:_?\{?\d\}?)? ?=[^=]*(?:$|[ ,;或]))", r"\1,"),
    # What a letter stands for says nothing of the value.
    (rf"(?<=\S)[,;。\s]*[,;。(]\s*(?:其中|这里)?[\s,]*(?:{_LETTER}[ ,、和与]*)+(?:均|都)?[为是][^,;()\d]{{0,6}}(?:常数|常量|整数|实数)\)?", ""),
    (rf"(?<=\S)[,;\s]*[,;(]\s*(?:其中)?(?:[Cc](?:_?\{{?\d\}}?)?[ ,]*)+∈ ?R ?\)?", ""),
    (r"(?<=\S)[,;\s]*(?:[,;]\s*(?:其中)? ?[kn] ?∈ ?Z|\( ?[kn] ?∈ ?Z ?\))", ""),
    # Sets
    (r"(?:全体|一切|任意|所有|任何)实数|实数集 ?R?", "R"),
    (r"\} ?∪ ?(?=\{ ?[a-z] ?\|)", "}或"),
    (r"(?:[A-Z] ?= ?|[a-z] ?∈ ?)?\{ ?[a-z] ?(?:∈ ?R ?)?[|:]((?=[^{}]*(?:\{|[<>≤≥≠=∈]))(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*[<>≤≥≠=∈](?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}", r" \1 "),
    (r"(?<![\^_}\w] )(?<![\^_}A-Za-z\d])\{( ?[a-z](?:_?\d)? ?=[^{}]*)(?:\}|$)", r" \1 "),
    (r"^\(([a-z] ?=[^()]*)\)。?$", r"\1"),
])  # fmt: skip


def in_symbols(text: str) -> str:
    """Takes normalised text."""
    text = _without_numbering(_without_bullets(text))
    text = re.sub("([一-九])([一-九])折", lambda match: _digits(match), text)
    if not re.search(r"\d", text) or "分之" in text:
        text = _SPELT_OUT.sub(lambda match: _arabic(match[0]), text)
    return rewrite(text, _RULES).strip()


def _without_bullets(text: str) -> str:
    # A lone `- 5` is more safely read as a negative number.
    if len(_BULLET.findall(text)) > 1 or re.match(rf"[-*+] (?:[{HAN}]|[a-z] ?=)|\* |1\. ", text):
        return _BULLET.sub("", text)
    return text


def _without_numbering(text: str) -> str:
    """Turns `(1) … (2) …` into `…; …`."""
    numbers = "".join(_PARTS.findall(text))
    return _PARTS.sub(";", text) if len(numbers) > 1 and "123456789".startswith(numbers) else text


def _digits(match: re.Match[str]) -> str:
    return "".join(str(_DIGITS.get(char, char)) for char in match[0])


def _arabic(numeral: str) -> str:
    whole, point, decimals = numeral.partition("点")
    total = section = digit = 0
    for char in whole:
        if char == "万":
            total, section, digit = (total + section + digit) * 10_000, 0, 0
        elif char in _POWERS:
            section, digit = section + (digit or 1) * _POWERS[char], 0
        elif digit:
            return numeral  # 三四 is "three or four"
        else:
            digit = _DIGITS[char]
    if digit and len(whole) > 2 and whole[-2] in "百千万":
        digit *= _POWERS.get(whole[-2], 10_000) // 10  # 一百二 is 120
    return str(total + section + digit) + "." * bool(point) + "".join(str(_DIGITS[char]) for char in decimals)
