"""Reads a whole final answer: its clauses, less what they reject or only mention in passing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from gscore_mathparse.limits import MAX_VALUES, require
from gscore_mathparse.parse.answers import Entry, Formula, Inequality, Link, Reading, Region, Text, Word
from gscore_mathparse.parse.clauses import Clause, split_clauses
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.latex import compact
from gscore_mathparse.parse.mentions import find_mentions
from gscore_mathparse.parse.statements import as_region, read_statement, top_level
from gscore_mathparse.parse.tree import variables
from gscore_mathparse.parse.units import unit_at
from gscore_mathparse.parse.wording import in_symbols

_REJECTS = re.compile(
    r"(?:(?<![宿校])舍(?![五入])|(?<!不是)(?<![无非])增根|不符|不合题|不成立|排除|错误|错的|不对|不正确"
    r"|不满足|无意义|使分母|不带|不要写|别写|去掉$"
    r"|(?:不是|不为|不等于|不可能|不能[是为]|不会是|不应该?[是为]|而非|并非)(?!增根))"
    # In `不满足条件的数有5个`, the words describe what is counted.
    r"(?![^\d]{0,12}的(?!答案|结果|[解根值是])[^\d]{0,8}[是为有共] ?\d| ?[ａ-ｚ].*为)"
)
_REJECTS_PREVIOUS = re.compile(
    r"(?=.*[不增舍错])"
    r"(?:[此该这]个?[根解值]?|[是为应故需要须 ,]|不合题意|不符合?\w*|增根|舍[去弃掉]?|错误?|不对|不成立)+"
)
_THOUSANDS = re.compile(r"(?<![\d.(\[])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")
_EXPONENT = re.compile(r"(?<=\d)[eE]([-+]?\d+)")
# A number as programs write it: `1e-05`, `2.5e+21` or `3e8`, but not `2e-1`, which may hold the constant
_FLOAT = re.compile(r"-?(?:\d(?:\.\d+)?e(?:[-+]\d\d+|\d+)|(?:1|\d\.\d+)e[-+]\d)")
_BARE_NAME = re.compile(r"[∠△]?(?:[A-Z]{1,5}|[a-zα-ω])(?:_\w+|_\{\w+\})?'*(?:\([a-z]\))?")
_COPULA = re.compile(r"(?:[为是得:]|等于)[约:]? ?$")
_DESCRIBES = re.compile(r"[的时处号]|(?:不?相等的|不同的)?实?数?[解根]")
_PROVISO = re.compile("[=<>≤≥≠∈]|^[此这]时")
_RANGE_WORDS = re.compile(r"(?:函数|自变量|[a-z其的为是:当时 ]|定义域|取值范围|收敛域|满足|ｆｏｒ|ｗｉｔｈ)*")
# `in 7 days`
_DURING = re.compile("(?<![ａ-ｚ])(?:ｉｎ|ｆｏｒ|ａｆｔｅｒ|ｏｖｅｒ|ｄｕｒｉｎｇ|ｅｖｅｒｙ)$")
_PERIODS = ("分钟", "小时", "天", "周", "个月", "年")
# `-3`, `x=\frac{1}{2}` or `2√{3}+π`
_ONE_STATEMENT = re.compile(
    r"(?:[A-Za-zα-ω](?:_\{?\w\}?)? ?= ?)?(?:\d(?! \d)|\.(?=\d)|\\frac|[-+](?! )|[/^{}√πabcxyz ])+\.?",
    re.ASCII,
)
_ORDINALS = ("班", "队")
_EACH = re.compile(r"(.*?)(?:分别|依次|各)")


@dataclass(frozen=True)
class Reader:
    """Reads a reference and its answer by the same conventions."""

    question: QuestionCues
    letters_are_units: bool
    e_is_exponent: bool

    @classmethod
    def for_pair(cls, reference: str, answer: str, question: QuestionCues) -> "Reader":
        """Takes normalised texts."""
        texts = f"{reference},{answer}"
        units = (unit_at(texts, match.end()) for match in re.finditer(r"\d(?= ?(?:[一-鿿]|[a-z]{2}))", texts))
        letters = re.findall(r"[\d}π] ?\(?([mgsthL])", texts)
        letters_are_units = not all(map(question.has_variable, letters)) and any(
            unit.is_measure
            for unit in (*(u for u, _ in filter(None, units)), *question.asked_units, *question.given_units)
            if len(unit.name) > 1 or not unit.name.isascii()
        )
        e_is_exponent = "e" not in reference or bool(_FLOAT.fullmatch(reference))
        return cls(question, letters_are_units, e_is_exponent)

    def readings(self, text: str) -> Iterator[Reading]:
        """Usually one. `9,600` is one number or two, and either side of 即 may be the answer."""
        if _ONE_STATEMENT.fullmatch(text) and (entries := self._plain_entries(text)):
            yield Reading(entries)
            return
        text = in_symbols(text)
        if self.e_is_exponent:
            text = _EXPONENT.sub(r"*10^{\1}", text)
        joined = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)
        for spelling in dict.fromkeys((joined, joined if re.search(r"\d,0\d", text) else text)):
            at = next(
                (n for n, char in top_level(spelling) if char == "即" and spelling[n : n + 2] != "即可"), 0
            )
            head, tail = spelling[:at].rstrip(" ,;。"), spelling[at + 1 :].rstrip("。")
            for variant in (f"{head}(即{tail})", f"{tail}(即{head})") if head else (spelling,):
                yield self.read(variant)

    def _plain_entries(self, text: str) -> tuple[Entry, ...]:
        """A short cut for the commonest answer, which has no words, list or unit to look for."""
        text = text.rstrip(" .")
        value = read_statement(text)
        return (Entry(value, source=compact(text)),) if isinstance(value, Formula) else ()

    def read(self, text: str) -> Reading:
        entries: list[Entry] = []
        prose: list[str] = []
        loose: list[str] = []
        previous = 0  # how many entries the last clause added
        for clause in split_clauses(text):
            found = self._entries(clause)
            if not found and _REJECTS_PREVIOUS.fullmatch(clause.text):
                del entries[len(entries) - previous :]
            elif not found:
                prose.append("或" * (clause.link == Link.OR) + compact(clause.text))
                if entries:
                    entries[-1] = replace(entries[-1], remarks=entries[-1].remarks + clause.remarks)
                else:
                    loose += clause.remarks
            elif _is_rejected(clause, found):
                found = []
            elif clause.concludes:
                # The grounds of `L=1/3，所以收敛` may be left out, but not wrong.
                if isinstance(found[0].value, Word):
                    grounds = (entry for entry in entries if isinstance(entry.value, Formula))
                    found[0] = replace(found[0], provisos=tuple(grounds))
                entries.clear()
            entries += found
            previous = len(found)
        require(len(entries) <= MAX_VALUES)
        entries = _with_shared_labels(self._with_provisos(entries), text)
        return Reading(tuple(entries), tuple(prose), tuple(loose))

    def _with_provisos(self, entries: list[Entry]) -> list[Entry]:
        """The range of `y=2x，x>0` is a proviso, like that of `y=2x(x>0)`."""
        kept: list[Entry] = []
        for entry in entries:
            clauses = (clause for remark in entry.remarks for clause in split_clauses(in_symbols(remark)))
            found = (
                each for clause in clauses if _PROVISO.search(clause.text) for each in self._entries(clause)
            )
            provisos = tuple(islice(found, MAX_VALUES))
            if kept and (limit := _as_range_of(kept[-1], entry)):
                kept[-1] = replace(kept[-1], provisos=(*kept[-1].provisos, limit, *provisos))
            else:
                kept.append(replace(entry, provisos=provisos) if provisos else entry)
        return kept

    def _entries(self, clause: Clause) -> list[Entry]:
        entries = find_mentions(clause.text, letters_are_units=self.letters_are_units)
        if not entries:
            return []
        for n in reversed(range(len(entries))):
            if len(entries) > 1 and self._is_incidental(entries, n):
                entries = _folded(entries, n)
        entries[0] = replace(entries[0], link=clause.link)
        labels = "".join(
            f" {remark}" for remark in clause.remarks if not re.search(r"\d", remark) and len(remark) < 9
        )
        entries[-1] = replace(
            entries[-1], after=entries[-1].after + labels, remarks=tuple(filter(None, clause.remarks))
        )
        return entries

    def _is_incidental(self, entries: list[Entry], n: int) -> bool:
        """Whether a mention only helps to say what another one is: the `3箱` of `3箱梨重60千克`."""
        entry, later = entries[n], entries[n + 1 :]
        following = later[0].before if later and later[0].link == Link.WORDS else entry.after
        if isinstance(entry.value, Word):
            return False
        if _BARE_NAME.fullmatch(entry.source) and not isinstance(entry.value, Region):
            return bool(following) or any("分别" in other.before for other in later)
        if entry.before.endswith("第") or (later and _DESCRIBES.match(following)):
            return True
        if entry.unit and _DURING.search(entry.before) and entry.unit.name in _PERIODS:
            return True
        if later and (entry.unit.name in _ORDINALS if entry.unit else following.startswith("、")):
            return True
        if later and later[0].link == Link.WORDS and _COPULA.search(following):
            return entry.unit != later[0].unit or not entry.unit or self.question.gives(entry)
        is_listed = (n > 0 and entry.link == Link.LIST) or (bool(later) and later[0].link == Link.LIST)
        if is_listed or (not following and not later):
            return False
        is_one_of = (
            entry.source == "1" and entry.unit is not None and bool(later) and later[0].unit != entry.unit
        )
        return is_one_of or self.question.gives(entry)


def _as_range_of(function: Entry, entry: Entry) -> Entry | None:
    """The entry as a limit on a letter of the formula before it, if it is one."""
    if not isinstance(function.value, Formula) or (entry.link == Link.OR and not function.provisos):
        return None
    sides = function.value.sides
    names = variables(function.value.tree, *(sides[:1] if len(variables(*sides[:1])) > 1 else ()))
    region = as_region(entry.value) if "定义域" in entry.before else entry.value
    if entry.condition or not _RANGE_WORDS.fullmatch(entry.words):
        return None
    if not isinstance(region, Region):
        return entry if isinstance(region, Inequality) and set() < variables(*region.sides) <= names else None
    name = region.name or ("x" if "定义域" in entry.before else "")
    return replace(entry, value=replace(region, name=name), before="") if name in names else None


def _is_rejected(clause: Clause, entries: list[Entry]) -> bool:
    if any(_REJECTS_PREVIOUS.fullmatch(remark) for remark in clause.remarks):
        return not isinstance(entries[0].value, Word)
    if isinstance(entries[0].value, Word):
        return bool(re.search("(?:不是|并非|不会|不可能)$", entries[0].before))
    return bool(_REJECTS.search(clause.text))


def _folded(entries: list[Entry], n: int) -> list[Entry]:
    """Without entry `n`, which becomes words of its neighbour, or its condition."""
    gone, kept = entries[n], entries[:n] + entries[n + 1 :]
    words = gone.before + gone.source + (gone.unit.name if gone.unit else "") + gone.after
    if n == len(kept):
        kept[-1] = replace(kept[-1], after=kept[-1].after + words)
        return kept
    neighbour = kept[n]
    is_condition = neighbour.before.startswith(("时", "处")) and not isinstance(gone.value, Text)
    joint = "、" if neighbour.link == Link.LIST else ""
    # In `3和4的积是12`, the 3 now leads up to the 12 as the 4 did.
    is_operand = n > 0 and gone.link == Link.LIST and neighbour.link == Link.WORDS and not gone.unit
    kept[n] = replace(
        neighbour,
        before="、" * is_operand + words + joint + neighbour.before,
        link=Link.WORDS if is_operand else gone.link,
        condition=gone.value if is_condition else neighbour.condition,
    )
    return kept


def _with_shared_labels(entries: list[Entry], text: str) -> list[Entry]:
    """Hands out the labels of `甲和乙分别是…`. In English the 分别 comes last."""
    each = _EACH.match(entries[0].before + text.rstrip("。")[-2:]) if len(entries) > 1 else None
    labels = re.split("[、和与及]", each[1]) if each else []
    if not each or len(labels) != len(entries) or any(entry.before for entry in entries[1:]):
        return entries
    labels[-1] = re.sub("的.*|两.*", "", labels[-1])
    return [_labelled(entry, label) for entry, label in zip(entries, labels, strict=True)]


def _labelled(entry: Entry, label: str) -> Entry:
    if re.fullmatch("[A-Za-z]", label) and isinstance(entry.value, Formula):
        return replace(entry, before="", value=replace(entry.value, name=label))
    return replace(entry, before=label)
