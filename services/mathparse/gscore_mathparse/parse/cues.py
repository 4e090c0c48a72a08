"""What a question says about the answer it wants."""

import re
from functools import cached_property

from gscore_mathparse.limits import MAX_CHARS, TooComplexError
from gscore_mathparse.parse.answers import Entry, Formula
from gscore_mathparse.parse.choices import options_of
from gscore_mathparse.parse.commands import FUNCTIONS
from gscore_mathparse.parse.latex import compact, normalise
from gscore_mathparse.parse.rewriting import PROSE
from gscore_mathparse.parse.statements import read_statement
from gscore_mathparse.parse.tree import Apply, Node
from gscore_mathparse.parse.units import Unit, unit_at, with_rate

_ASKS = re.compile(r"求|问|多少|几|ｗｈａｔ|ｈｏｗ|ｆｉｎｄ|多[大长远高重久]|[?]")
_BEFORE_ASKED_UNIT = re.compile(
    r"多少|(?<![ａ-ｚ])ｉｎ|(?<!分之)几(?!分之|何)|单位 ?[:是为]|\( *\)|_+"
    r"|(?<=[有为是共需]) (?=[一-鿿]{1,4}[.。]? ?(?:$|\())"
)
_MATHS = re.compile(rf"[^{PROSE}。、;?]+")
_CALCULUS = re.compile(r"导|微分|积分|极限|求和|的和|通项|\\int|\\lim|\\sum|'|\.\.\.")
_CONVERSION = re.compile(r"互化|[为成](?:对数|指数)形?式")
_SPELT_WORDS = re.compile("|".join([r"\\[A-Za-z]+", *FUNCTIONS]))
_PERCENTAGE = re.compile(r"ｐｅｒｃｅｎｔ|ｗｈａｔ%|多少 ?%|[_)] ?%")
_FACTORS = re.compile("分解|因式|乘积|积的形式|ｆａｃｔｏｒ")
_OTHER_TASK = re.compile("行列式|[面体]积|周长|概率|数列|期望|方差|表示")
_POSITIVE = re.compile("正[实整]?数|[均都][为是]正|ｐｏｓｉｔｉｖｅ")
_MAGNITUDES = re.compile(
    "[边棱周]长|[半直]径|[高速长宽]度|高为|质量|[面体]积|时间|ｒａｄｉｕｓ|ｌｅｎｇｔｈ|ｈｅｉｇｈｔ"
)
_THE_FALSE = re.compile(
    r"(?:错误|不正确|不成立|不符合?|假命题)[^,。]{0,6}[是为有]|为 ?(?:ｆａｌｓｅ|错误)|是错误的"
)
_EVERY_SOLUTION = re.compile(
    "所有|全部|特征值|零点|ａｌｌ |ｓｏｌｕｔｉｏｎｓ|ｒｏｏｔｓ|ｚｅｒｏｓ|ｅｉｇｅｎｖａｌｕｅｓ"
    "|ｓｏｌｖｅ(?!.*(?:ｓｙｓｔｅｍ|和))"
)
_SEQUENCE = re.compile(r"数列|通项|级数|极限|_\{?n|ｓｅｑｕｅｎｃｅ|ｓｅｒｉｅｓ")
# The end of `求公差 d。` or `则它的周长是多少厘米？`
_ASKED = re.compile(
    r"(?:(?:[求则么]|(?<![与和、,于对])(?<=[一-鿿])|ｆｉｎｄ|ｏｆ|ｆｏｒ) ?(?P<name>[A-Za-zα-ω])"
    r" ?(?:的值|的取值范围)?|(?P<noun>(?![的是为])[一-鿿](?![是为])[一-鿿]))"
    r" ?(?:(?:[是为=]|等于)(?:(?:多少|几)[一-鿿]{0,4})?)?(?:[ ?。._()~]|\\uline ?\{ *\})*$"
)
_ASKED_CASE = re.compile(r"(?<![,、和与] )(?<![A-Za-z,、和与])(?P<name>[a-zα-ω]) ?[为取](?:何|什么)值时")
_CURVE = re.compile(r"[直切法准曲]线|渐近线|对称轴|轨迹|平面")


class QuestionCues:
    """Each property is worked out when first needed; most verdicts need none."""

    def __init__(self, text: str) -> None:
        self.raw = text.strip()[-MAX_CHARS:]

    def __bool__(self) -> bool:
        return bool(self.raw)

    @cached_property
    def text(self) -> str:
        return normalise(self.raw.replace("__", "_ "))

    @cached_property
    def options(self) -> dict[str, str]:
        return options_of(self.text) if "C" in self.raw or "Ｃ" in self.raw else {}

    @cached_property
    def is_english(self) -> bool:
        return bool(self.raw) and not re.search("[一-鿿]", self.raw) and bool(re.search("[ａ-ｚ]", self.text))

    @cached_property
    def ask(self) -> str:
        """The text from the first clause that asks something."""
        clauses = [clause for clause in re.split(r"[,。;]|\.(?!\d)", self.text) if clause.strip()]
        first = next((n for n, clause in enumerate(clauses) if _ASKS.search(clause)), -1)
        return ",".join(clauses[first:])

    @cached_property
    def asked_name(self) -> str:
        """The letter whose value the question asks for."""
        match = _ASKED_CASE.search(self.ask) or _ASKED.search(self.ask[-60:])
        return (match and match["name"]) or ""

    @cached_property
    def asked_noun(self) -> str:
        """The last two characters of the thing that the question ends by asking for."""
        match = _ASKED.search(self.ask[-60:])
        return (match and match["noun"]) or ""

    @cached_property
    def asked_units(self) -> list[Unit]:
        units = []
        for match in _BEFORE_ASKED_UNIT.finditer(self.text):
            if found := unit_at(self.text, match.end()):
                units.append(with_rate(found[0], re.split(r"[,。;?]", self.text[: match.start()])[-1]))
            elif self.text.startswith("多少钱", match.start()):
                units.append(Unit("美元" if "美元" in self.text else "元"))
        return units

    @cached_property
    def given_units(self) -> list[Unit]:
        return self._units_after(r"\d+|每")

    @property
    def rates(self) -> list[str]:
        """The units that follow 每."""
        return [unit.name for unit in self._units_after("每")]

    @cached_property
    def expressions(self) -> list[Node]:
        """Those that stand alone or before an open `=`: what the question may be asking to work out."""
        trees: list[Node] = []
        for span in _MATHS.findall(self.text):
            for piece in re.split(r",(?![^(]*\))", re.sub(r"\([^()]*[<>≥≤][^()]*\)", "", span)):
                try:
                    value = read_statement(
                        re.sub(r"^[\s:]*(?:\(\d\) )?|[\s=_.:(]*(?:\(\s*\))?[\s.]*$", "", piece)
                    )
                except TooComplexError:
                    continue
                if isinstance(value, Formula) and not value.name and isinstance(value.tree, Apply):
                    trees.append(value.tree)
        return trees

    @cached_property
    def letters(self) -> set[str]:
        """Those that stand for something, unlike the c of `cos`."""
        return set(re.findall("[A-Za-z]", _SPELT_WORDS.sub("", self.text)))

    @property
    def wants_an_identity(self) -> bool:
        return bool(_CONVERSION.search(self.text))

    @property
    def wants_a_percentage(self) -> bool:
        return bool(_PERCENTAGE.search(self.text) or (self.is_english and "百分之几" in self.text))

    @property
    def wants_a_general_solution(self) -> bool:
        return bool(
            re.search("通解|微分方程|ｇｅｎｅｒａｌ ｓｏｌｕｔｉｏｎ|ｄｉｆｆｅｒｅｎｔｉａｌ", self.text)
        )

    @property
    def may_want_factors(self) -> bool:
        """False only where the question plainly asks for something else."""
        return bool(_FACTORS.search(self.text)) or not (self.is_english or _OTHER_TASK.search(self.text))

    def has_variable(self, letter: str) -> bool:
        """True of the t of `时间t的范围`, which is then no tonne."""
        return bool(re.search(rf"(?<=[一-鿿])(?<![少几用以是为]) ?{letter} ?(?=[一-鿿(])", self.text))

    def sign_of(self, letter: str) -> int:
        """1 or -1 if the question fixes the letter's sign, else 0."""
        text, name = compact(self.text), re.escape(letter)
        alone = r"(?<![\w)}|^+*/-])"
        for sign, above, below in ((1, "[>≥]", "[<≤]"), (-1, "[<≤]", "[>≥]")):
            zero = r"\d" if sign > 0 else r"(?:0(?![.\d])|-\d)"
            # a>0, a,b>0, a>b>0 or 0<a
            pattern = (
                rf"{alone}{name}(?:(?:[,、]|{above})[a-z])*{above}{zero}"
                rf"|{alone}{zero}(?:{below}[a-z])*{below}{name}(?![\w+^(-])"
            )
            if re.search(pattern, text, re.ASCII):
                return sign
        return 0

    def suggests_positive(self, letter: str) -> bool:
        """Whether the letter is likely a length, an index or the like."""
        if letter == "g" or (letter == "n" and _SEQUENCE.search(self.text)) or _POSITIVE.search(self.text):
            return True
        return letter not in "xyk" and bool(_MAGNITUDES.search(self.text))

    @property
    def asks_for_the_false(self) -> bool:
        return bool(_THE_FALSE.search(self.text))

    @property
    def wants_every_solution(self) -> bool:
        """Then a bare list is in no particular order."""
        return bool(_EVERY_SOLUTION.search(self.text))

    @property
    def is_calculus(self) -> bool:
        return bool(_CALCULUS.search(self.text))

    @property
    def mentions_vectors(self) -> bool:
        """The arrow of `\\vec{AB}` is only in the raw text."""
        return bool(re.search("向量|ｖｅｃｔｏｒ|vec|arrow", self.raw + self.text))

    @property
    def is_about_a_distribution(self) -> bool:
        return bool(re.search("分布|服从|ｄｉｓｔｒｉｂｕｔ", self.ask))

    @property
    def is_about_curves(self) -> bool:
        return bool(_CURVE.search(self.ask))

    def gives(self, entry: Entry) -> bool:
        """Whether the question holds this very value."""
        written = re.escape(entry.source + (entry.unit.name if entry.unit else ""))
        return bool(re.search(rf"(?<![\d.]){written}(?!\.?\d)", compact(self.text)))

    def _units_after(self, pattern: str) -> list[Unit]:
        found = (unit_at(self.text, match.end()) for match in re.finditer(pattern, self.text))
        return [unit for unit, _ in filter(None, found) if unit.name]
