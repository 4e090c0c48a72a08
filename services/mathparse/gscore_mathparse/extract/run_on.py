"""Cuts a reply short where, having answered, it goes on to a question of its own."""

import re
from itertools import islice

from gscore_mathparse.extract.final_answer import is_marked, split_solution
from gscore_mathparse.extract.sentences import VALUE

# Each pattern starts with a fixed character, which lets the search skip most of a long reply.
_HEADING = re.compile(
    r"""\n[ \t>#*\[【]{0,8}+ (?:
        # 问题：…, **Question 2:** … or [Problem]
        (?: (?:[新下]一?[个道]?)? (?:问题|题目|例题?|练习题?|习题|变式|思考题|问|题|用户)
          | 第[\d一二三四五]{1,3}题
          | (?i: (?:new[ ]|next[ ]|another[ ])? (?:question|problem|exercise|example|q|user|instruction) ) )
        [ ]?(?P<number>[\d一二三四五]{0,3}) \** (?:[:：\]】]|[.、 ](?<=\d.)|[ ]*(?=\n))
      | (?:再来|再看|再做|下面是?另|接下来是?下|下)一[道个]?(?:题|问题)
      | 举一反三 | (?:拓展|巩固|变式|类似的?)(?:练习|训练|题)
      # A last note on what the answer to another question would be
      | [(（]? (?:注意?|备注|补充|Note) \**[:：]
        (?=[^\n]{0,40}(?:如果|若|假如|\b[Ii]f\b)) (?=(?s:.{0,400})\Z)
    )""",
    re.VERBOSE,
)
_TURNS = (
    "Human:",
    "<|im_end|>",
    "<|endoftext|>",
    "<|im_start|>",
    "<|user|>",
    "You are an AI",
    "You are a helpful",
    " 问题：",
    "。问题：",
    " Question:",
)
# A line that sets a problem: `小明有5个苹果，吃了2个，还剩几个？` or `Solve x+1=8.`
_PROBLEM = re.compile(
    r"(?=.*\d)(?:.*(?:多少|几|How m(?:any|uch)|What is).*[?？]"
    r"|.*(?:[，。]求|\. (?:Find|Calculate|Compute) ).*[^:：*]"
    r"|(?:\d+[.、] ?)?(?:已知.*求|计算|解方程|Calculate|Compute|Solve|Find|Evaluate|Simplify).*[^:：*])"
)
_THINKS_ALOUD = re.compile(
    r"(?i)\b(?:I|we|me|wait|hmm|check)\b|^\W*(?:(?:but|so|now|then)\b|但|那么)|我|等等|呢|不对|验|得|=.*="
)
# The line of an answer, and the next one
_AFTER_ANSWER = re.compile(
    r"(?:答案?|boxed|nswer|####|所以|因此)[^\n]{0,200}+\n[-\s$\\\]]*+(?=([^\n]{6,400}+)\n)"
)
_PIECE = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]{3,}|[一-鿿]")
_NUMBER = re.compile(r"\d+")
_SEVERAL_PARTS = re.compile(r"(?s)[(（](?:2|b|ii|II|Ⅱ)[)）]|②|[?？].*[?？]|问题 ?[2二]")
_MAX_CANDIDATES = 10
_LOOK_BACK = 2_000


def before_own_question(reply: str, question: str) -> str:
    question = question[:_LOOK_BACK]
    cuts = [_first_heading(reply, question), _first_turn(reply, question), _first_problem(reply, question)]
    return reply[: min(cuts)].rstrip()


def _first_heading(reply: str, question: str) -> int:
    has_parts = False
    for match in islice(_HEADING.finditer("\n" + reply), _MAX_CANDIDATES):
        if _restates(reply, match.end() - 1, question):
            continue
        # Numbers that start from 1 break the question down.
        has_parts = has_parts or match["number"] in ("1", "一") or bool(_SEVERAL_PARTS.search(question))
        if not (match["number"] and has_parts) and _has_answered(reply, match.start(), match.end() - 1):
            return match.start()
    return len(reply)


def _first_turn(reply: str, question: str) -> int:
    starts = ((reply.find(turn), len(turn)) for turn in _TURNS if turn in reply)
    cuts = (
        at
        for at, size in starts
        if not _restates(reply, at + size, question) and _has_answered(reply, at, at + size)
    )
    return min(cuts, default=len(reply))


def _first_problem(reply: str, question: str) -> int:
    for match in islice(_AFTER_ANSWER.finditer(reply), 4 * _MAX_CANDIDATES if question else 0):
        line = match[1].strip()
        is_new = (
            _PROBLEM.fullmatch(line) and not _THINKS_ALOUD.search(line) and not _restates(line, 0, question)
        )
        if not is_new or _SEVERAL_PARTS.search(question):
            continue
        # After a mere 所以, only fresh numbers tell a new problem from the next step.
        fresh = set(_NUMBER.findall(line)) - set(_NUMBER.findall(question + " " + reply[: match.end()]))
        if len(fresh) > 1 or is_marked(reply[max(0, match.start() - 9) : match.end()]):
            return match.start() + len(match[0].rstrip("- \n"))
    return len(reply)


def _has_answered(reply: str, start: int, end: int) -> bool:
    """Whether an answer precedes the heading there. Unless it is marked, a problem must plainly follow."""
    before = reply[max(0, start - _LOOK_BACK) : start]
    if is_marked(before):
        return True
    is_problem = _PROBLEM.fullmatch(_line_at(reply, end))
    return bool(is_problem and VALUE.search(split_solution(before, may_be_unmarked=True).final_answer))


def _line_at(text: str, start: int) -> str:
    return text[start : start + 300].strip("* \n").partition("\n")[0]


def _restates(text: str, start: int, question: str) -> bool:
    """Whether the line has only numbers of the question, and mostly its words."""
    ours, theirs = set(_PIECE.findall(question.lower())), set(_PIECE.findall(_line_at(text, start).lower()))
    fresh = theirs - ours
    return len(fresh) < len(theirs) / 4 and not any(piece[0].isdigit() for piece in fresh)
