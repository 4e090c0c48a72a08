"""Cuts a reply short where, having answered, it goes on to a question of its own."""

import re
from collections.abc import Callable
from itertools import islice

_NEW_QUESTION = re.compile(
    r"""(?mx)
    ^[ \t>#*\[【]{0,8} (?:
        # 问题：…, **Question 2:** … or [Problem]
        (?P<label> (?:[新下]一?[个道]?)? (?:问题|题目|例题?|练习题?|习题|变式|思考题|问|题|用户)
          | 第[\d一二三四五]{1,3}题
          | (?i: (?:new[ ]|next[ ]|another[ ])? (?:question|problem|exercise|example|q|user|instruction) ) )
        [ ]?(?P<number>[\d一二三四五]{0,3}) \** (?:[:：\]】]|[.、](?<=\d.)|[ ]*$)
      | (?:再来|再看|再做|下面是?另|接下来是?下|下)一[道个]?(?:题|问题)
      | 举一反三 | (?:拓展|巩固|变式|类似的?)(?:练习|训练|题)
      # A last note on what the answer to another question would be
      | [(（]? (?:注意?|备注|补充|Note) \**[:：] (?=[^\n]{0,40}(?:如果|若|假如|\b[Ii]f\b)) (?=(?s:.{0,400})\Z)
    )
    | (?P<turn> Human: | <\|(?:im_start|user)\|> | You[ ]are[ ]an?[ ](?:AI|helpful) )
    # A paragraph that sets a problem: 小明有5个苹果，吃了2个，还剩几个？
    | (?<=\n\n) (?=[^\n]{0,300}\d) (?P<bare>
        [^\n]{0,300}? (?:多少|几|How[ ]m(?:any|uch)|What[ ]is) [^\n]{0,100}[?？]
      | (?:计算|Calculate|Compute)[ :：]?[-+*/×÷()\d .]{3,40}[。=]? ) [ ]*$
    """
)
_THINKS_ALOUD = re.compile(r"(?i)\b(?:I|we|me|wait|but|hmm|so|now|then|check)\b|我|等等|但|那么|呢|不对|验")
_PIECE = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]{3,}|[一-鿿]")
_SEVERAL_PARTS = re.compile(r"(?s)[(（](?:2|b|ii|II|Ⅱ)[)）]|②|[?？].*[?？]|问题 ?[2二]")
_MAX_CANDIDATES = 20


def before_own_question(reply: str, question: str, has_answer: Callable[[str], bool]) -> str:
    has_parts = bool(_SEVERAL_PARTS.search(question[:2000]))
    for match in islice(_NEW_QUESTION.finditer(reply), _MAX_CANDIDATES):
        before = reply[: match.start()].rstrip()
        if match["bare"] and (
            not question
            or _THINKS_ALOUD.search(match["bare"])
            or not has_answer(before.rpartition("\n\n")[2])
        ):
            continue
        posed = match["bare"] or reply[match.end() : match.end() + 300].strip("* \n").partition("\n")[0]
        if _restates(posed, question):
            continue
        has_parts = has_parts or match["number"] in ("1", "一")  # the reply breaks the question down
        if not (match["number"] and has_parts) and has_answer(before):
            return before
    return reply


def _restates(posed: str, question: str) -> bool:
    """Whether it has the question's numbers and most of its words."""
    ours, theirs = set(_PIECE.findall(question.lower())), set(_PIECE.findall(posed.lower()))
    fresh = theirs - ours
    return len(fresh) < len(theirs) / 4 and not any(piece[0].isdigit() for piece in fresh)
