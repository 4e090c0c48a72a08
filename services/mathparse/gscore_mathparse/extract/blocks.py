"""Cuts out the line, display block or list that holds a final answer."""

import re

_CONTENT = re.compile(r"[^\s*#_`>:：=\-—】\]。.]|(?<=\\)\]")
_FENCE = re.compile(r"```(?:latex|tex|math|text|plaintext|markdown)?")
_BULLET = re.compile(
    r"(?:[-*+•·]\s|\**[A-H][.．、：] ?\S|\d{1,2}(?:[.)]\s|[、）])|[(（]\d[)）]|[①-⑨]\s*[^\s①-⑨])"
)
_ASSIGNMENT = re.compile(r"[\s$*\\(]{0,6}[A-Za-z](?:_\{?\w\}?|[₀-₉\d])?\s{0,3}=")
_LABELLED = re.compile(r"\*{0,2}[一-鿿]{1,12}\*{0,2}[：:]")
_SHORT_VALUE = re.compile(r"[一-鿿]{0,8} ?\$?-?[\d./]{1,20}\$? ?[一-鿿%]{0,4}$")
_TABLE_ROW = re.compile(r"\|.*\|.*\|$|[|\[][-\d./ ]+[|\]]$")
_DISPLAY = re.compile(r"\$\$|\\\[")
_NOTE = re.compile(
    r"[-*+•#\s\d.(（]{0,8}(?:经?检验|验证|验算|注|备注|说明|解析|解释|理由|提示|思路|步骤|过程|代入|希望"
    r"|(?i:note|check|verif|explanation|to (?:check|verify)|let(?:'s| me| us) (?:check|verify|double)))"
)
_NO_ROOT_AFTER_ALL = re.compile(r"方程(?:无|没有)(?:实数)?[解根]|(?<!不)是增根\W*\Z|has no solution")
_LEADS_ON = re.compile(r"(?:[:：,，、;；=]|或者?|[为是和且]|如下|\b(?:is|are|or|and))[\s*]{0,4}$")
_FOLLOWS_ON = re.compile(r"[\s*$(（]{0,4}(?:或|也可能|也许|=|or\b)|[和且与]\s*$")
_DELIMITER = re.compile(r"\\\\|\\[\[(]|\\[\])]|\\begin\b|\\end\b|\\[{}]|[{}]|\$\$")
_OPENERS = frozenset({r"\[", r"\(", r"\begin", "{"})
_CLOSERS = frozenset({r"\]", r"\)", r"\end", "}"})
_MAX_LINES = 60


def first_block(text: str, *, in_display: bool = False) -> tuple[str, str]:
    """The first block of the text, and what follows it. `in_display` says that a `$$` is already open."""
    text = _FENCE.sub("", text)
    content = _CONTENT.search(text)
    if not content:
        return "", ""
    *lines, rest = (text[text.rfind("\n", 0, content.start()) + 1 :] + "\n").split("\n", _MAX_LINES)
    block: list[str] = []
    depth, head, gap = 0, "", False
    for index, line in enumerate(map(str.strip, lines)):
        if not line:
            gap = True
            continue
        is_open = depth > 0 or in_display
        if block and not is_open and not _continues(head, block[-1], line, gap=gap):
            return "\n".join(block), "\n".join([*lines[index:], rest])
        if not is_open:
            head = line
        block.append(line)
        gap = False
        for delimiter in _DELIMITER.findall(line):
            depth += (delimiter in _OPENERS) - (delimiter in _CLOSERS)
            in_display ^= delimiter == "$$"
        depth = max(depth, 0)
    return "\n".join(block), rest


def is_note(text: str) -> bool:
    """Whether the text opens a check or an explanation."""
    return bool(_NOTE.match(text))


def is_harmless_note(text: str) -> bool:
    """A note, other than a check which finds that the root before it is none."""
    return is_note(text) and not _NO_ROOT_AFTER_ALL.search(text)


def _continues(head: str, previous: str, line: str, *, gap: bool) -> bool:
    """Whether `line` belongs with the item that began at `head` and ended at `previous`."""
    if is_note(line):
        return False
    if _LEADS_ON.search(previous[-8:]) or _FOLLOWS_ON.match(line):
        return True
    shapes = (_BULLET,) if gap else (_BULLET, _ASSIGNMENT, _LABELLED, _DISPLAY, _SHORT_VALUE, _TABLE_ROW)
    return any(shape.match(head) and shape.match(line) for shape in shapes)
