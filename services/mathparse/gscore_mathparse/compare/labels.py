"""The words that say what a value is: 极大值, 下降, 甲班."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from gscore_mathparse.parse.answers import Entry, Formula
from gscore_mathparse.parse.question import Question
from gscore_mathparse.parse.wording import HAN


class Need(Enum):
    """When an answer must repeat the reference's label."""

    NEVER = auto()
    IN_LISTS = auto()
    ALWAYS = auto()
    BOTH_WAYS = auto()


@dataclass(frozen=True)
class Facet:
    """Labels that exclude each other. In their patterns, □ stands for the value."""

    need: Need
    pattern: re.Pattern[str]

    def of(self, words: str) -> str:
        """The label nearest before the value, or else the first after it."""
        found = list(self.pattern.finditer(words))
        earlier = [match for match in found if match.start() <= words.find("□")]
        return str((earlier[-1] if earlier else found[0]).lastgroup) if found else ""

    def asked(self, question: Question) -> set[str]:
        words = re.sub("百分之几|几分之几|多少|几", "□", question.ask)
        return {str(match.lastgroup) for match in self.pattern.finditer(words)}


def _facet(need: Need, **labels: str) -> Facet:
    return Facet(need, re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in labels.items())))


CHANGE = _facet(
    Need.ALWAYS,
    up=r"上涨|上升|增加|增长|增大|提高|升高|上调|增产|涨|(?<![至最不])(?:多|快|贵|高出)[了出]?约?□",
    down=r"下降|降低|减少|减小|下跌|下调|减产|降|跌|便宜|节[省约]|(?<![至最多])(?:少|慢|低)了?约?□",
)
TREND = _facet(Need.IN_LISTS, rising="递增|增区间|单调?增|增函数|上升", falling="递减|减区间|单调?减|减函数|下降")
_EXTREME = _facet(Need.IN_LISTS, high="[极最]大|(?i:max)", low="[极最]小|(?i:min)")
_SCOPE = _facet(Need.NEVER, place="极[大小]?值点", local="极[大小](?!值点)", overall="最[大小]")
REMAINDER = _facet(Need.NEVER, quotient="商[为是:]?□", remainder="余数?[为是:]?□")
_FACETS = (
    REMAINDER, CHANGE, TREND, _EXTREME, _SCOPE,
    _facet(Need.ALWAYS, gain="盈利?|赚|获利", loss="亏|赔(?!偿)"),
    _facet(Need.ALWAYS, left="[向往]左|左移", right="[向往]右|右移", up="[向往]上|上移", down="[向往]下|下移"),
    _facet(Need.ALWAYS, east="[向往偏]东", south="[向往偏]南", west="[向往偏]西", north="[向往偏]北"),
    _facet(Need.ALWAYS, early="提前|早了?□", late="推迟|延[迟后]|[晚迟]了?□"),
    _facet(Need.NEVER, morning="上午|早上|凌晨", afternoon="下午|晚上"),
    _facet(Need.NEVER, tangent="切线|切平面", normal="法线|法平面"),
    _facet(Need.NEVER, domain="定义域", image="值域"),
    _facet(Need.IN_LISTS, concave="凹", convex="凸", inflection="拐点"),
    _facet(Need.NEVER, **{f"party{n}": f"^[^甲乙丙丁]*{party}(?![、和与]?[甲乙丙丁])" for n, party in enumerate("甲乙丙丁")}),
    _facet(
        Need.BOTH_WAYS,
        above=r"(?<!不)(?:大于|超过|多于|高于)□|不止□|□(?:以上|多(?![少余])|余$)",
        below=r"(?<!不)(?:小于|少于|低于)□|不[到足满]□|□以[下内]",
        at_least=r"(?:不[小少低]于|大于或?等于)□", at_most=r"(?:不(?:[大多高]于|超过)|小于或?等于)□",
        other=r"除了?□|□[以之]外",
        derived=r"□的(?:倒数|相反数|倍数|整数倍|[平立]方|算术|一半|绝对值|[约因]数|余角|补角)",
        every=r"□或?(?:等等|之一)",
    ),
)  # fmt: skip
_FILLER = re.compile(
    r"所以|因此|[一总]?共有?|分别|原来|现在|今年|需要|可以|大?约|还剩下?|数量|价[钱格]|单价|每.|一[张把个只支本]|[为是有的了各:□]"
)
_NATURAL_ORDERS = ("甲乙丙丁", "ABCD", "一二三四五六", "大二三", "大中小")


def words_of(entry: Entry) -> str:
    name = entry.value.name if isinstance(entry.value, Formula) else ""
    return f"{entry.before}{name * bool(re.search(f'max|min|[{HAN}]', name))}□{entry.after}"


def conflict(first: Entry, second: Entry) -> bool:
    """Whether two values are said to be different things."""
    ours, theirs = words_of(first), words_of(second)
    if "□" in (ours, theirs):
        return False
    return any(len({facet.of(ours), facet.of(theirs)} - {""}) == 2 for facet in _FACETS)


def labels_agree(reference: Entry, answer: Entry, question: Question, *, in_list: bool) -> bool:
    ours, theirs = words_of(reference), words_of(answer)
    if ours == theirs:
        return True
    for facet in _FACETS:
        expected, given = facet.of(ours), facet.of(theirs)
        if expected == given:
            continue
        if (expected and given) or facet.need == Need.BOTH_WAYS:
            return False
        asked = facet.asked(question)
        if given and (facet.need == Need.ALWAYS or facet is _EXTREME) and asked and given not in asked:
            return False
        is_needed = facet.need == Need.ALWAYS or (facet.need == Need.IN_LISTS and in_list)
        if expected and is_needed and asked != {expected} and not (in_list and expected in asked):
            return False
    return not _is_minimal_pair(subject(reference), subject(answer))


def subject(entry: Entry) -> str:
    """The label's own words, with a space for each filler."""
    return _FILLER.sub(" ", f"{entry.before} {entry.after}").strip()


def positions(entries: Sequence[Entry], texts: Sequence[str]) -> list[int] | None:
    """Where each entry's label first occurs, in the first of the texts that tells them all apart."""
    subjects = [subject(entry) for entry in entries]
    marks = []
    for n, own in enumerate(subjects):
        others = " ".join(subjects[:n] + subjects[n + 1 :])
        pieces = {word[start : start + size] for word in own.split() for start in range(len(word)) for size in (1, 2)}
        marks.append([piece for piece in pieces if piece not in others])
    for text in texts:
        found = [min((text.index(mark) for mark in own if mark in text), default=-1) for own in marks]
        if -1 not in found and len(set(found)) == len(found):
            return found
    return None


def asked_order(entries: Sequence[Entry], question: Question) -> list[int] | None:
    """A rank for each labelled entry, by the order in which the question asks for them."""
    return positions(entries, (question.ask, *_NATURAL_ORDERS[:2], question.text, *_NATURAL_ORDERS[2:]))


def _is_minimal_pair(first: str, second: str) -> bool:
    """True of 小明 and 小红, or 桃树 and 杏树."""
    ours, theirs = (re.sub(f"[^{HAN}].*", "", label) for label in (first, second))
    differing = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    if len(ours) != len(theirs) or len(ours) < 2 or len(differing) != 1 or differing[0] > 1:
        return False
    return not any(facet.of(ours + "□") for facet in _FACETS) and ours[:2] not in second
