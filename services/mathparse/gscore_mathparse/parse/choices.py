"""Reads the options of a multiple-choice question, and the letters that an answer picks."""

import re
from dataclasses import dataclass

from gscore_mathparse.parse.latex import normalise

# `B.`, `B、`, `B:`, `B)` or `(B)`
_OPTION = re.compile(r"(?<![A-Za-z\d\\_^∠△])(?:\( ?([A-H]) ?\)[.:]?|([A-H]) ?[.、:)])")
_LETTER = r"(?:\( ?[A-H] ?\)|[A-H])"
_JOINT = r" ?(?:[,、;/和与及]|, ?和|以及)? ?(?:选项 ?)?"
_RUN = rf"(?<![A-Za-z\\_^∠△]){_LETTER}(?:{_JOINT}{_LETTER})*(?![A-Za-z_'^])(?! ?[=<>≤≥∩∪⊥])"
_LETTERS_ALONE = re.compile(rf"[ {{\[]*(?:故?选项? ?)?({_RUN})[ .。}}\]]*")
# `对应选项C`, `C正确`, `答案是B`, or a clause that opens with the letter, as `B. 5` does
_PICK = re.compile(
    rf"(?:选项?择?|答案|^|[是为有即:]| (?=[A-H]+[ .。]*$))[ :是为有了{{\[]*(?P<after_cue>{_RUN})(?! ?[点处-])"
    rf"|(?P<before_cue>{_RUN}) ?(?=选?项|[均都是为]{{0,2}} ?(?:正确|对|错|不|符合|成立))"
)
_CLAUSE_BREAK = re.compile(
    rf"[。\n]|(?<![A-H])\. |[,;](?! ?(?:和 ?)?{_LETTER} ?(?:$|[,、;。.和与均都正选]))|(?<![A-H])[,;]"
    r"|(?<![A-H])(?=但|而)"
)
_REJECTS = re.compile(r"错|不正确|不对|不符|不成立|不满足|不是|不选|不能选|排除|并非|而非|舍")
_OFFERS = re.compile(r"或|可能|也许|还是|也可以|无法确定")
_ASKS_FOR_THE_FALSE = re.compile(
    r"错误|不正确|不成立|不是|不能|不符|不可能|不属于|假命题|ｆａｌｓｅ|ｉｎｃｏｒｒｅｃｔ"
)


@dataclass(frozen=True)
class Picks:
    letters: frozenset[str]
    value: str = ""
    """What is written after a lone letter: the `5` of `B. 5`."""
    hedged: bool = False


def options_of(question: str) -> dict[str, str]:
    """The text of each option, by letter. Takes normalised text."""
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


def picks_of(answer: str, question: str) -> Picks:
    """Takes a normalised answer."""
    picked: set[str] = set()
    value, hedged = "", False
    for clause in map(str.strip, _CLAUSE_BREAK.split(answer)):
        for piece in re.split(
            r"(?=\((?![A-H]\))[^()]*[A-H])|(?<=[^A-H、和与(]) (?=\(?[A-H][.)] )|(?=或)", clause
        ):
            piece = piece.lstrip("(-* ") if not re.match(_LETTER, piece) else piece
            offered = bool(_OFFERS.search(piece))
            matches = list(_PICK.finditer(_OFFERS.sub("为", piece)))
            said = (
                piece[: matches[0].end()]
                if matches and re.match(rf"{_LETTER}[.:] ?\S{{5}}", piece)
                else piece
            )
            if not matches or (_REJECTS.search(said) and not _ASKS_FOR_THE_FALSE.search(normalise(question))):
                continue
            hedged |= offered and not _OFFERS.search(piece[matches[0].end() + 3 :])
            picked.update(
                letter for match in matches for letter in re.findall("[A-H]", match[match.lastgroup or 0])
            )
            if not offered:
                value = value or piece[matches[-1].end() :].strip(" .:、)。")
    return Picks(frozenset(picked), value if len(picked) == 1 else "", hedged)
