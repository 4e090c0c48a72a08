"""Drops what follows an unmarked answer and leaves it standing: a check, a tip or a digression."""

import re

from gscore_mathparse.extract.conclusions import CONCLUDES
from gscore_mathparse.extract.sentences import CORRECTION, DOUBT, VALUE
from gscore_mathparse.parse.english_words import NUMBERS

_LONGEST = 240
_MOST = 3
_AFTERWORD = re.compile(
    r"""(?: (?<=[\n。]) | (?<=\.[ ]) | (?<=[ ])(?=[(（]) )
    (?: # `这就是离心率。` and a few words on it
        这就是(?!选项)[^\d=:：。\n]{1,30}(?:。[^=]{0,120})?
      | [^\w\n]{0,8}
        (?P<note> # `验算：8×4=32 ✅`, `（也可以这样检验：…）` or `💡 小提示：…`
            (?: [^\d\n。，]{0,10}(?:验证|验算|检验|检查)(?:一下)? | (?:温馨|小)?提[示醒]
              | 小贴士 | 注意? | 备注 | 易错点
              | (?i: (?:quick[ ]|sanity[ ])?check | verif(?:y|ication) | note ) )
            \**[:：] (?:(?!\.[ ][A-Z])[^\n。])*+ (?:\n[-*][ ][^\n]*+)*+
          | 希望[^\d\n]*+ )
        \W*+
      | [^\w\n]{0,8} (?: # `顺便一提，…` or `Tip: …`
          顺便 | 别忘 | 拓展[:：] | (?:如果|若|假如)(?:把[^\n。，]{1,12})?[换改][成为] | 注意[:：，]?反过来
        | (?:By[ ]the[ ]way|Incidentally|Don['’]t|Remember|Tip
            |Note[ ]that(?![^\n.]*\d)|Without[^\n.]{1,40}would)\b )
        (?:(?!\.[ ][A-Z])[^\n。])*+ \W*+
    )\Z""",
    re.VERBOSE,
)
# A check that fails, or that picks among several values, is part of the answer.
_DECIDES = re.compile(
    r"增根|舍|无解|[不没未][是满符合能等成]|(?:≠|\\neq?)(?! ?0)|[✗✘❌]|应该?[是为]"
    r"|=[^，,]{1,12}(?:符合|满足|是)"
    r"|(?:答案|结果|[解根])[是为]|或|(?i:\b(?:not|no|fails?|extraneous|only|should|answer|or)\b|n't)"
)
# A number in words, or a step that is still to be taken
_GOES_ON = re.compile(
    r"(?<![统唯])[零一二两三四五六七八九十百半](?![下些定致样般类次点])|[:：，,]\W*\Z|[?？]"
    r"|\A\W*(?:[再但却而则即]|然[后而]|接[着下]|下面|现在|不过|可是|最后|还[要需])|相反|倒数|[乘除]以|[加减][上去]"
    rf"|(?i:\b(?:{'|'.join(NUMBERS)}|half|twice|double|but|however|now|next|then|negative|opposite)\b)"
)


def is_aside(sentence: str) -> bool:
    """Whether a closing sentence neither gives a value nor touches the one before: `这类题很常见。`"""
    signs = (VALUE, _GOES_ON, _DECIDES, CONCLUDES, DOUBT, CORRECTION)
    return len(sentence) < _LONGEST and not any(sign.search(sentence) for sign in signs)


def without_afterword(text: str) -> str:
    for _ in range(_MOST):
        match = _AFTERWORD.search(text, max(0, len(text) - _LONGEST))
        if not match or any(sign.search(match[0]) for sign in (CONCLUDES, DOUBT, CORRECTION)):
            break
        if match["note"] and _DECIDES.search(match[0]):
            break
        text = text[: match.start()].rstrip()
    return text
