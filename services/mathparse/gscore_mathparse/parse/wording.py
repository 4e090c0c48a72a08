"""Rewrites lists, Chinese operators and set notation as clauses of plain maths."""

import re

from gscore_mathparse.parse.numerals import in_digits
from gscore_mathparse.parse.rewriting import PROSE, Rules
from gscore_mathparse.parse.units import UNIT_NAMES

_BULLET = re.compile(r"(?m)^ ?(?:[-*+] |\d{1,2}(?:[.)] |、))")
_PARTS = re.compile(
    rf"(?:^|(?<=[\s,;。{PROSE}]))(?:第 ?)?\(([\da-f])\)(?: ?问)?[:.]?(?= ?[^\s,;。、和或(]| \()"
)
_LIST_ITEM = re.compile(r"(?m)^ ?(\d)(?:[.)] |、)")

_INDEX = r"(?:_?\{?\d\}?)?"
_AFTER_OPERAND = r"(?<=[A-Za-z\dπ)}]) ?"
_CLAUSE_START = r"(?:^|(?<=[,;、\n])|(?<= 和)) ?"
_REMARK_START = r"(?<=\S)[,;。\s]{0,4}[,;。(] ?(?:其中|这里)?[\s,]{0,3}"
_LETTERS = rf"(?:[A-Za-z]{_INDEX}[ ,、和与]*){{1,4}}"
_BOUND_LETTER = rf" ?([a-z](?:_?0)? ?[<>≤≥∈][^,{PROSE}]+),? ?(?:使得?|都有|满足|(?<=,)|(?<=, ))"
_IN_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"

_LAYOUT = Rules(
    (rf"^[(\[<|](?=.*[{PROSE}])([^()\[\]<>|]*)[)\]>|]。?$", r"\1"),  # [12天]
    (r"[\s,]+(?=[=≈])", " "),  # a chain that goes on in the next line
    # `解出x：` announces a value, and is no ratio.
    (rf"(?<=[{PROSE}])(?<![为是比])( ?[A-Za-z]) ?:(?! ?[A-Za-z])", r"\1为"),
    (r"(此时[^\n,;]{1,40})\n", r"\1;"),  # where a value is reached ends with its line
    (r"(?<=[=:为是]) ?[\n,][\s,]*", " "),
    (rf"(?<!\.)\.(?=\s*$|\s*\(|\s+[^\d\s]|[{PROSE}])", "。"),
    (r"(?:^|(?<=[是为有:]))\(\d\)(?:[ ,、]*\(\d\))+。?$", r"{\g<0>}"),  # ①③ is a set of choices
    (r"(?<=\(\d\))[ 、]*(?=\(\d\))", ","),
)
_OPERATORS = Rules(
    (_AFTER_OPERAND + "的(?:平方|二次方)(?![根和差])", "^2"),
    (_AFTER_OPERAND + "的(?:立方|三次方)(?![根和差])", "^3"),
    (_AFTER_OPERAND + r"的 ?(-?\w{1,4}) ?次[方幂]", r"^{\1}"),
    (r"(?<=\d) ?加上?(?= ?\d)", "+"),
    (r"(?<=\d) ?减去?(?= ?\d)", "-"),
    (r"(?<=\d) ?乘以?(?= ?\d)", "*"),
    (r"(?<=\d) ?除以(?= ?\d)", "÷"),
    (r"不存在 ?[,(] ?(?:极限)?(?:为|是|趋向?于)? ?([-+]?∞)\)?", r"不存在即\1"),
    (r",? ?或者? ?(?=大?约|近似)", ","),
    (r"\+ ?(?:任意)?常数(?: ?C)?", "+C"),
    # Units inside a calculation: 25千克-18千克=7千克
    (rf"(?<=\d) ?(?:{UNIT_NAMES})(?= ?[*÷+] ?\d| ?- ?\d[^,]*=)", ""),
    (rf"([-*÷+] ?[\d.]+) ?(?:{UNIT_NAMES})(?= ?=)", r"\1"),
    (_AFTER_OPERAND + "(?:必须|应[该当]?|需要?|只能)(?=不?[大小等]于)", ""),
    (_AFTER_OPERAND + "(?:大于或?等于|不小于)", "≥"),
    (_AFTER_OPERAND + "(?:小于或?等于|不大于)", "≤"),
    (_AFTER_OPERAND + "大于", ">"),
    (_AFTER_OPERAND + "小于", "<"),
    (_AFTER_OPERAND + "不等于", "≠"),
    (_AFTER_OPERAND + "约等于", "≈"),
    (_AFTER_OPERAND + "属于", "∈"),
    (_AFTER_OPERAND + "等于", "="),
)
_NAMES = Rules(
    (r"^([a-z](?: ?, ?[a-z])+) ?=([^=()]+)$", r"(\1)=(\2)"),  # a,b=1,2
    (_CLAUSE_START + r"([a-z]) *(?:的值)?[为是](?= *[-\d\\√])", r"\1="),
    (r"[XYZξη][ ~]+(?=[NBU] ?\([^()]*,)", ""),  # X~N(0,1)
    (rf"存在{_BOUND_LETTER}", r"∃\1,"),
    (rf"(?:对于?)?(?:任意|所有)的?{_BOUND_LETTER}", r"∀\1,"),
    (r"(?<![A-Za-z\\])([abST])n(?= ?=)", r"\1_n"),
    (rf"{_REMARK_START}n ?= ?1, ?2,(?: ?3,)? ?\.\.\.?。?\)?", ""),
    (rf"(_\{{?n\b.*?){_REMARK_START}n ?∈ ?N[*+^_{{}} ]*\)?。?$", r"\1"),  # a sequence's index
    ("(充分|必要)[而但]?[不非](?=充分|必要)", r"\1不"),
    (r"([A-Z] ?∩ ?[A-Z]) ?=", r"\1的交集为"),
    (r"([A-Z] ?∪ ?[A-Z]) ?=", r"\1的并集为"),
    (r"(?<=[轴长距])为? ?2 ?[abc] ?=", "为"),  # 长轴长2a=10
    (r"(= ?-?[\d.]+) ?[<>] ?-?[\d.]+(?= ?(?:$|[,;。]))", r"\1"),  # Δ=-23<0
    # `a>1：…` is a case, and `a=1:2` a ratio.
    (rf"((?:^|;)[^:;={PROSE}]*[a-z] ?[<>≤≥=≠∈][^:;{PROSE}]+):(?! ?[\da-z]+ ?(?:$|[:;,。=]))", r"\1时"),
    (rf"(?<=[{PROSE}]) ?=", "为"),  # 面积=6
    (rf"(?:{_CLAUSE_START}|(?<=[线圆]) ?)[A-Za-z]{_INDEX} ?:(?=[^,:]*=)", ""),  # l: y=2x
    (_CLAUSE_START + r"([A-Z]) ?:(?= ?-?\d)", r"\1="),
    (rf"(=[^=,;或且和、]*?[\d}})]) (?=[a-z]{_INDEX} ?=[^=]*(?:$|[ ,;或]))", r"\1,"),  # x=1 y=2
    # What an arbitrary constant ranges over says nothing of the value.
    (
        rf"{_REMARK_START}{_LETTERS}[均都]?[为是][^,;()\d]{{0,6}}[常整实][数量]\)?",
        "",
    ),
    (rf"{_REMARK_START}(?:(?:[ABCck]{_INDEX}[ ,]*){{1,4}}∈ ?R|[knm] ?∈ ?Z)(?: ?\))?", ""),
)
_SETS = Rules(
    (r"(?:所有|一切)?大于或?等于([^一-鿿]+)的(?:所有|一切)?实数", r"[\1,∞)"),
    (r"(?:所有|一切)?小于或?等于([^一-鿿]+)的(?:所有|一切)?实数", r"(-∞,\1]"),
    (r"(?:所有|一切)?大于([^一-鿿]+)的(?:所有|一切)?实数", r"(\1,∞)"),
    (r"(?:所有|一切)?小于([^一-鿿]+)的(?:所有|一切)?实数", r"(-∞,\1)"),
    (r"(?:全体|一切|任意|所有|任何)实数|实数集 ?R?", "R"),
    (r"\} ?∪ ?(?=\{ ?[a-z] ?\|)", "}或"),
    # {x|x>1} becomes its condition.
    (rf"(?:[A-Z] ?= ?|[a-z] ?∈ ?)?\{{ ?[a-z] ?(?:∈ ?R ?)?[|:](?=.*[<>≤≥≠=∈])({_IN_BRACES})\}}", r" \1 "),
    # Brackets around a system's solution: {x=1, y=2} and (x=1, y=2)
    (r"(?<![\^_}\w] )(?<![\^_}A-Za-z\d])\{( ?[a-z](?:_?\d)? ?=[^{}]*)(?:\}|$)", r" \1 "),
    (rf"(?:^|(?<=[或和])) ?\(([a-z] ?=[^(){PROSE}]*)\)(?= ?(?:。?$|[或和]))", r"\1"),
    (r"(?:^|(?<=[为是:])) ?[(\[] ?([a-z](?:_?\d)? ?=(?:[^()\[\]]|\([^()]*\))*)[)\]](?= ?。?$)", r"\1"),
    (r"([<>≤≥][^(),;<>≤≥]*)\(([a-z] ?≠[^()]*)\)", r"\1且\2"),  # x>0(x≠1)
)


def in_symbols(text: str) -> str:
    """Takes normalised text."""
    text = in_digits(_LAYOUT.apply(_without_numbering(_without_bullets(text))))
    return _SETS.apply(_NAMES.apply(_OPERATORS.apply(text))).strip()


def numbered_parts(text: str) -> list[str]:
    """The parts of `(1) … (2) …`, or of a numbered list; none of any other text. Takes normalised text."""
    for pattern in (_PARTS, _LIST_ITEM):
        _, *pieces = pattern.split(text)
        if len(pieces) > 2 and any(row.startswith("".join(pieces[::2])) for row in ("123456789", "abcdef")):
            return [part.lstrip(" \n").rstrip(" \n,;。-*") for part in pieces[1::2]]
    return []


def _without_bullets(text: str) -> str:
    # A lone `- 5` is more safely read as a negative number.
    if len(_BULLET.findall(text)) > 1 or re.match(rf"[-*+] +(?:[{PROSE}]|[a-z] ?=)|\* |1\. ", text):
        return _BULLET.sub("", text)
    return text


def _without_numbering(text: str) -> str:
    """Turns `(1) … (2) …` into `…; …`."""
    return _PARTS.sub(";", text) if _PARTS.search(text) and numbered_parts(text) else text
