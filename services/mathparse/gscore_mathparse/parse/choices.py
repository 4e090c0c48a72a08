"""Reads the options of a multiple-choice question, and the letters that an answer picks."""

import re
from dataclasses import dataclass

_ALONE = r"(?<![A-Za-z\\_^∠△])"
# `B.`, `B、`, `B:`, `B)` or `(B)`
_OPTION = re.compile(r"(?<![A-Za-z\d\\_^∠△(])(?:\( ?([A-H]) ?\)[.:]?|([A-H]) ?[.、:)])")
_LETTER = r"(?:\( ?[A-H] ?\)|[A-H])"
_JOINT = r" ?(?:, ?和|[,、;/和与及]|以及)? ?(?:选项 ?)?"
# `B`, `ACD` or `A、C和D`, but not the A of `A=60°` or `A∩B`
_RUN = rf"{_ALONE}(?>{_LETTER}(?:{_JOINT}{_LETTER})*)(?![A-Za-z_'^])(?! ?[=<>≤≥∩∪⊥\\])"
_LETTERS_ALONE = re.compile(rf"[ {{\[]*(?:故?选项? ?)?({_RUN})[ .。}}\]]*")
# `对应选项C`, `答案是B`, `C正确`, `4 (C)`, or letters that open or close a clause
_PICK = re.compile(
    r"(?:选项?择?|答案|^|[是为有即:]|(?<![点角合面线边圆形量阵件]) (?=[A-H][A-H、,和 ]*[.。]?$)|得到?"
    rf"|(?=\([A-H]\)))[ :是为有了{{\[]*(?P<cued>{_RUN})(?! ?[点处])"
    rf"|(?P<judged>{_RUN}) ?(?=选?项|[均都是为也]{{0,2}} ?(?:正确|对|错|不|符合|成立))"
)
# An answer that copies out an option: `正确答案是 B. 5`
_COPIED = re.compile(
    r"(?:[^A-H\d,;。]*[是为选项:得到ａ-ｚ] ?|[-* ]*)(?=(?:[A-H] ?[.:)]|[A-H]、(?! ?(?:选项 ?)?[A-H])"
    r"|\([A-H]\))(?! ?\([A-H]\)) ?[^\s。,、])"
)
_NEXT_COPIED = re.compile(
    r"(?:[,;\n或和]|或者|是| {1,2})[-* ]*(?:选项? ?)?(?:([A-H])[.:、](?= ?\S)|\(([A-H])\)"
    r"|(?<![,; \n])([A-H])$|(?<=或 )([A-H])$)"
)
_CLAUSE_BREAK = re.compile(
    rf"\n|(?<![A-H])(?:\. |[,;])|[,;](?! ?(?:和 ?)?{_LETTER} ?(?:$|[,、;。.和与均都正选]))"
    r"|(?=[但而或]|\((?![A-H]\))[^()]*[A-H])"
)
VERDICT = r"(?:另外|此外|同时)?[,，]?(?:选项)? ?[A-H] ?(?:选?项)?[也是]{0,2}(?:正确|错误)"
"""A sentence that goes on marking the options: `另外，选项D也正确`."""
_EXPLANATION = re.compile(
    rf"因为|由于|解析|理由|。(?![ \n]*(?:[或也但不]|故|所以|因此|对应|应?选|即|{VERDICT}))"
)
_MARKED = re.compile(r"([A-H]) ?[.:] ?(?=正确|错误)")
_CALLS_FALSE = re.compile(r"错|不正确|不对|不符|不成立|不满足")
_REJECTS = re.compile(r"不是|不选|不能选|排除|并非|而非|舍")
_CALLS_TRUE = re.compile(r"(?:正确|对|成立)的? ?\.?$")
_OFFERS = re.compile(r"或者?|可能|也许|还是|也可以|无法确定")


@dataclass(frozen=True)
class Picks:
    letters: frozenset[str]
    value: str = ""
    """What is written after a lone letter: the `5` of `B. 5`."""
    hedged: bool = False


def options_of(question: str) -> dict[str, str]:
    """The text of each option, by letter. Like the rest of this module, it takes normalised text."""
    run: list[re.Match[str]] = []
    best: list[re.Match[str]] = []
    for match in _OPTION.finditer(question):
        place = ord(match[1] or match[2]) - ord("A")
        if place in (0, len(run)):
            run = [*run[:place], match]
            best = run if len(run) >= len(best) else best
    ends = [match.start() for match in best[1:]] + [len(question)]
    texts = (question[match.end() : end].strip(" ,;。\n") for match, end in zip(best, ends, strict=False))
    return dict(zip("ABCDEFGH", texts, strict=False)) if len(best) > 2 else {}


def letters_alone(text: str) -> frozenset[str]:
    """The letters of `ACD`, `A、C、D` or `(B)`; none of any other text, such as `DA`."""
    match = _LETTERS_ALONE.fullmatch(text)
    letters = re.findall("[A-H]", match[1]) if match else []
    return frozenset(letters) if letters == sorted(set(letters)) else frozenset()


def picks_of(answer: str, *, asks_for_the_false: bool) -> Picks:
    if re.fullmatch(r"\(?[a-h]\)?\.?", answer):
        answer = answer.upper()
    if len(_MARKED.findall(answer)) > 2:  # with two, 正确 and 错误 may be the options
        answer = _MARKED.sub(r"\1", answer)
    if (
        (copied := _COPIED.match(answer))
        and not _REJECTS.search(copied[0])
        and not _CALLS_FALSE.search(copied[0])
    ):
        return _copied_options(answer[copied.end() :])
    picked: set[str] = set()
    value, hedged = "", False
    for sentence in _EXPLANATION.split(answer):
        for clause in _CLAUSE_BREAK.split(sentence.replace("。", "\n")):
            clause = clause.strip() if re.match(rf" ?{_LETTER}", clause) else clause.strip("(-* ")
            matches = list(_PICK.finditer(_OFFERS.sub("为", clause)))
            denies = _CALLS_TRUE if asks_for_the_false else _CALLS_FALSE
            if matches and not (_REJECTS.search(clause) or denies.search(clause)):
                hedged |= bool(_OFFERS.search(clause))
                picked.update(*(re.findall("[A-H]", match["cued"] or match["judged"]) for match in matches))
                value = value or clause[matches[-1].end() :].strip(" .:、")
        if picked:
            break
    return Picks(frozenset(picked), value if len(picked) == 1 else "", hedged)


def _copied_options(text: str) -> Picks:
    """Letters within an option's own text, such as those of `A. 点B在圆C上`, are not picks."""
    others = list(_NEXT_COPIED.finditer(text))
    letters = {text.lstrip("(")[0], *("".join(match.groups("")) for match in others)}
    value = text[3 if text[0] == "(" else 2 :].strip(" .:。")
    return Picks(
        frozenset(letters),
        value if len(letters) == 1 else "",
        any("或" in text[: match.end()][-8:] for match in others),
    )
