"""Sets of labels that exclude each other: 极大值 and 极小值, 上涨 and 下降."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.units import UNIT_NAMES

_ASKED_VALUE = re.compile(rf"百分之几|几分之几|(?:多少|几)(?:{UNIT_NAMES})?")


class Need(Enum):
    """When an answer must repeat the reference's label."""

    NEVER = auto()
    AS_ASKED = auto()
    """Never, but it may not give another than the question's. That holds of the next two as well."""
    IN_LISTS = auto()
    ALWAYS = auto()
    """Unless the question has it."""
    BOTH_WAYS = auto()
    """Always, and it may not add one: `5以上` is not 5."""


@dataclass(frozen=True)
class Opposites:
    """In the patterns of its labels, □ stands for the value."""

    need: Need
    pattern: re.Pattern[str]

    def of(self, words: str) -> str:
        """The label nearest before the value, or else the first after it."""
        found = list(self.pattern.finditer(words))
        earlier = [match for match in found if match.start() <= words.find("□")]
        return str((earlier[-1] if earlier else found[0]).lastgroup) if found else ""

    def asked(self, question: QuestionCues) -> list[str]:
        """In the question's order."""
        words = _ASKED_VALUE.sub("□", question.ask)
        return list(dict.fromkeys(str(match.lastgroup) for match in self.pattern.finditer(words)))


def _opposites(need: Need, *unnamed: str, **named: str) -> Opposites:
    labels = {f"label{n}": pattern for n, pattern in enumerate(unnamed)} | named
    return Opposites(need, re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in labels.items())))


_FIRST_PARTY = "^[^甲乙丙丁]*{}(?![、和与]?[甲乙丙丁])"
_UP_TO_VALUE = r"(?![车艇递少于])(?:[^□为是到至后]{0,3}|(?:.?[率幅量度]+|(?<=幅))[为是]?约?)□"
# What precedes the noun in `a 5% increase` and `the percent increase`
_PERCENT = "(?:□(?=..[.。]?$)|%|ｐｅｒｃｅｎｔ(?:ａｇｅ)?) ?"
CHANGE = _opposites(
    Need.ALWAYS,
    up=rf"(?:上升|增[加长大产幅]|提[高价]|升高|上调|涨|(?<![至最不])(?:多|快|贵|高出)){_UP_TO_VALUE}"
    r"|比[^□]{1,8}(?<!最)[高大]了?□"
    rf"|{_PERCENT}增加(?! ?□)",
    down=rf"(?:减[少小产]|下调|降|跌|便宜|节[省约]|(?<![至最多])(?:少|慢|低)){_UP_TO_VALUE}"
    r"|比[^□]{1,8}(?<!最)[矮小]了?□"
    rf"|{_PERCENT}减少(?! ?□)",
)
TREND = _opposites(
    Need.IN_LISTS, rising="递增|增区间|单调?增|增函数|上升", falling="递减|减区间|单调?减|减函数|下降"
)
EXTREME = _opposites(
    Need.IN_LISTS,
    high="[极最]大|[至最]多|(?i:max)|ｇｒｅａｔｅｓｔ|ｌａｒｇｅｓｔ",
    low="[极最]小|[至最]少|(?i:min)|ｌｅａｓｔ|ｓｍａｌｌｅｓｔ",
    saddle="鞍点|ｓａｄｄｌｅ",
)
REMAINDER = _opposites(
    Need.NEVER,
    quotient="(?:商|ｑｕｏｔｉｅｎｔ) ?[为是:]?□",
    remainder="(?:余数?|ｒｅｍａｉｎｄｅｒ) ?[为是:]?□",
)
_MONTHS = "ｊａｎ ｆｅｂ ｍａｒｃｈ ａｐｒ ｍａｙ ｊｕｎｅ ｊｕｌｙ ａｕｇ ｓｅｐｔ ｏｃｔｏ ｎｏｖ ｄｅｃｅ"
# The quantities of one topic, which an answer may mix up
_QUANTITIES = (
    "半径 直径 周长 面积 [体容]积",
    "振幅 周期 (?<![角圆])频率 初相位?",
    "首项 公差 公比",
    "离心率 (?<!半)焦距 (?:[长短实虚]半|半[长短实虚])轴长? [长实]轴长? [短虚]轴长?",
    "斜率 截距 倾斜角",
    "(?:横|x轴上?的?)截距 (?:纵|y轴上?的?)截距",
    "半弦长 弦长 弦心距 弧长",
    "实部 虚部 辐角",
    "公[因约]数 公倍数",
    "散度 旋度 梯度",
)
# In a question, `面积` may also end the sentence.
_IS_THE_VALUE = r"(?=[ A-Za-z]*(?:[为是:]约?)?□|[^□\d]*$)"
OPPOSITES = (
    CHANGE,
    TREND,
    REMAINDER,
    EXTREME,
    _opposites(Need.NEVER, *_MONTHS.split()),
    _opposites(Need.NEVER, place="极[大小]?值点", local="极[大小](?!值点)", overall="最[大小]"),
    _opposites(Need.ALWAYS, gain="盈利?|赚|获利", loss="亏|赔(?!偿)"),
    _opposites(
        Need.ALWAYS,
        left="[向往]左|左移|x轴的?负方向",
        right="[向往]右|右移|x轴的?正方向",
        up="[向往]上|上移",
        down="[向往]下|下移",
    ),
    _opposites(Need.ALWAYS, *(f"[向往偏以正]{point}|{point}[边面侧方]" for point in "东南西北")),
    _opposites(Need.ALWAYS, clockwise="顺时针", anticlockwise="逆时针"),
    _opposites(Need.ALWAYS, removable="可去", jump="跳跃", infinite=r"无穷\W?间断", oscillating="[振震]荡"),
    _opposites(Need.ALWAYS, accepted="接受|(?:不能?|无法)拒绝", rejected="拒绝(?!域)"),
    _opposites(Need.ALWAYS, independent="独立", exclusive="互斥|互不相容", complementary="对立"),
    _opposites(Need.NEVER, parallel="平行(?!四|于)|∥|parallel", perpendicular="垂直(?![渐于平])|⊥|perp"),
    _opposites(Need.NEVER, related="有关|相关", unrelated="无关"),
    _opposites(Need.NEVER, stable="(?<!ｕｎ)ｓｔａｂｌｅ", unstable="ｕｎｓｔａｂｌｅ"),
    _opposites(Need.NEVER, inner="内角|ｉｎｔｅｒｉｏｒ", outer="外角|ｅｘｔｅｒｉｏｒ"),
    _opposites(Need.NEVER, same_day="当[天日]", next_day="[次翌]日"),
    _opposites(Need.ALWAYS, early="提前|早了?□", late="推迟|延[迟后]|[晚迟]了?□"),
    _opposites(Need.NEVER, morning="上午|早上|凌晨", afternoon="下午|晚上"),
    _opposites(Need.AS_ASKED, ago="□[以之]?前", later="□[以之]?后"),
    _opposites(
        Need.AS_ASKED, tangent="切线|切平面", normal="法线|法平面", asymptote="渐近线", directrix="准线"
    ),
    _opposites(Need.AS_ASKED, level="水平渐近", upright="[铅垂竖][直垂]渐近", oblique="斜渐近"),
    _opposites(
        Need.AS_ASKED,
        mean=r"期望|均值|平均数|ｍｅａｎ(?!ｓ)|ｅｘｐｅｃｔ|ａｖｅｒａｇｅ|(?<![A-Z])E ?\(?[XYZξη]",
        variance=r"(?<![协平立均])方差|(?<!ｃｏ)ｖａｒｉａｎｃｅ|(?<![A-Z])D ?\(?[XYZξη]",
        deviation="标准差|ｄｅｖｉａｔｉｏｎ",
        median="中位数|ｍｅｄｉａｎ",
        mode="众数|ｍｏｄｅ(?!ｌ)",
        spread="极差",
    ),
    _opposites(Need.NEVER, intersection="交集", union="并集"),
    _opposites(Need.AS_ASKED, domain="定义域", image="值域"),
    *(_opposites(Need.AS_ASKED, *(noun + _IS_THE_VALUE for noun in nouns.split())) for nouns in _QUANTITIES),
    _opposites(
        Need.AS_ASKED,
        left="剩[下余有]?□",
        original="原[来先]?有□",
        used="(?:用[去了掉]|吃[了掉])□",
        lacking="还[差缺]□",
    ),
    _opposites(
        Need.IN_LISTS,
        concave="凹|ｃｏｎｃａｖｅ ?ｕｐ",
        convex="凸|ｃｏｎｃａｖｅ ?ｄｏｗｎ",
        inflection="拐点|ｉｎｆｌｅｃｔ",
    ),
    _opposites(Need.NEVER, *map(_FIRST_PARTY.format, "甲乙丙丁")),
    _opposites(Need.NEVER, *(f"□时[^A-D]{{0,4}}{plan}(?![A-Za-z])" for plan in "ABCD")),
    _opposites(
        Need.BOTH_WAYS,
        above=r"(?<!不)(?:大于|超过|多于|高于)□|不止□|□(?:以上|多(?![少余])|余$)",
        below=r"(?<!不)(?:小于|少于|低于)□|不[到足满]□|□以[下内]",
        at_least=r"(?:不[小少低]于|大于或?等于)□",
        at_most=r"(?:不(?:[大多高]于|超过)|小于或?等于)□",
        other=r"除了?□|□[以之]外",
        derived=r"□的(?:倒数|相反数|倍数|整数倍|[平立]方|算术|一半|绝对值|[约因]数|余角|补角)",
        denied=r"□.{0,3}不[够完能了行]|没有□",
        every=r"□或?(?:等等|之一)",
    ),
)
