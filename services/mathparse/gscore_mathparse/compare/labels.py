"""The words that say what a value is: 极大值, 下降, 甲班."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gscore_mathparse.compare.names import letter_and_index
from gscore_mathparse.compare.opposites import CHANGE, OPPOSITES, Need
from gscore_mathparse.parse.answers import Entry, Formula, Reading
from gscore_mathparse.parse.cues import QuestionCues
from gscore_mathparse.parse.rewriting import PROSE
from gscore_mathparse.parse.units import Unit

_FILLER = re.compile(
    r"所以|因此|[一总]?共有?|分别|[至最][少多]|需要|可以|大?约|还剩下?|数量|价[钱格]|单价|每."
    r"|一[张把个只支本]|[为是有的了各:□]"
)
# `有2个极值点` answers only a question that counts something.
_THINGS = re.compile(f"(?!.?.?单位)[{PROSE}]{{2}}")
_COUNTS = re.compile("(?<![一这])个|[几有共]|多少|数[量目]")
_TELLING_NAME = re.compile(rf"max|min|[{PROSE}]|^[ED]\(?[XYZξη]\)?$")
_DENIED = re.compile("(?:不是?|非)(?:相互)?([一-鿿]{2})")
_FAMILY = re.compile(r"[A-Z](?=\()")
_COMPARISON = re.compile("比|^[多少]")


def words_of(entry: Entry) -> str:
    name = entry.value.name if isinstance(entry.value, Formula) else ""
    return f"{entry.before}{name * bool(_TELLING_NAME.search(name))}□{entry.after}"


def own_pieces(labels: Sequence[set[str]]) -> list[set[str]]:
    """Of each label's pieces, those that no other has."""
    return [each.difference(*labels[:n], *labels[n + 1 :]) for n, each in enumerate(labels)]


def conflict(first: Entry, second: Entry) -> bool:
    """Whether two values are said to be different things."""
    ours, theirs = words_of(first), words_of(second)
    if "□" in (ours, theirs):
        return False
    return any(len({group.of(ours), group.of(theirs)} - {""}) == 2 for group in OPPOSITES)


def labels_agree(reference: Entry, answer: Entry, question: QuestionCues, *, in_list: bool) -> bool:
    ours, theirs = words_of(reference), words_of(answer)
    if _answers_something_else(reference, answer, question):
        return False
    if ours == theirs:
        return True
    ordinals = [set(re.findall(r"第 ?(\d+)", words)) for words in (ours, theirs)]
    if all(ordinals) and ordinals[0].isdisjoint(ordinals[1]):
        return False
    if _denies(ours, theirs) or _denies(theirs, ours):
        return False
    for group in OPPOSITES:
        expected, given = group.of(ours), group.of(theirs)
        if group is CHANGE and given and _is_turned_round(theirs, ours if "比" in ours else question.ask):
            given = "up" if given == "down" else "down"
        if expected == given:
            continue
        if (expected and given) or group.need == Need.BOTH_WAYS:
            return False
        asked = group.asked(question)
        if given and group.need != Need.NEVER and asked and given not in asked:
            return False
        is_needed = group.need == Need.ALWAYS or (group.need == Need.IN_LISTS and in_list)
        if expected and is_needed and asked != [expected] and not (in_list and expected in asked):
            return False
    if answer.before.endswith("第") and question and not re.search("第|哪", ours + question.ask):
        return False
    is_other_subject = _subjects_differ(subject(reference), subject(answer), question)
    return not is_other_subject and (bool(CHANGE.of(ours)) or not is_unasked_difference(answer, question))


def _denies(words: str, other: str) -> bool:
    """True of `A与B不独立` beside `A与B独立`."""
    return any(word in other and word not in _DENIED.findall(other) for word in _DENIED.findall(words))


def _is_turned_round(words: str, comparison: str) -> bool:
    """True of `乙比甲少` beside `甲比乙多`, which says the same."""
    standard = re.search("比([甲乙丙丁]|..)", comparison)
    subject, _, other = words.partition("比")
    return bool(standard and other and standard[1] in subject and standard[1] not in other)


def _answers_something_else(reference: Entry, answer: Entry, question: QuestionCues) -> bool:
    """True of `b=2` where a is asked for, and of `在x=2处取得最大值` where the maximum is."""
    if not (isinstance(reference.value, Formula) and isinstance(answer.value, Formula)):
        return False
    families = {match[0] for entry in (reference, answer) if (match := _FAMILY.match(entry.source))}
    if len(families) > 1 and question.is_about_a_distribution:  # N(0,1) and U(0,1)
        return True
    if reference.value.name or reference.words or reference.unit or not question:
        return False
    if answer.unit == Unit("个") and _THINGS.match(answer.after):
        return not _COUNTS.search(question.text)
    letter, _ = letter_and_index(answer.value.name)
    if not letter or len(answer.value.sides) > 1:
        return False
    if re.match("[时处].*[最极][大小]", answer.after):
        return question.asked_noun in ("大值", "小值") and not re.search("[何哪]", question.ask)
    return letter in question.letters and question.asked_name.lower() not in ("", letter.lower())


def with_stated_label(answer: Reading, reference: Reading) -> tuple[Entry, ...]:
    """The answer's values. A lone one takes on a label that it needs from a clause such as `方向向左`."""
    if not (answer.prose and len(answer.entries) == len(reference.entries) == 1):
        return answer.entries
    ours = words_of(*reference.entries)
    needed = [group for group in OPPOSITES if group.need == Need.ALWAYS and group.of(ours)]
    said = [each for each in answer.prose if "不" not in each and any(group.of(each) for group in needed)]
    return tuple(replace(entry, after=" ".join([entry.after, *said]).strip()) for entry in answer.entries)


def is_unasked_label(entry: Entry, reference: Entry, question: QuestionCues) -> bool:
    """True of `最小值为2` where only the maximum is asked for."""
    return any(
        (given := group.of(words_of(entry)))
        and (asked := group.asked(question))
        and given not in {*asked, group.of(words_of(reference))}
        for group in OPPOSITES
        if group.need in (Need.AS_ASKED, Need.IN_LISTS)
    )


def is_unasked_difference(entry: Entry, question: QuestionCues) -> bool:
    """True of `比原来少3天` in reply to a question that compares nothing."""
    if not (question and _COMPARISON.search(entry.before) and CHANGE.of(words_of(entry))):
        return False
    return not (CHANGE.asked(question) or re.search("[比差变]|如何|怎[样么]", question.ask))


def subject(entry: Entry) -> str:
    """The label's own words, with a space for each filler."""
    words = _FILLER.sub(" ", f"{entry.before} {entry.after}").strip()
    return re.sub("原来|现在|今年", " ", words).strip() or words


def _subjects_differ(ours: str, theirs: str, question: QuestionCues) -> bool:
    """True of 桃树 and 杏树, and of any other name in reply to "who" or "which"."""
    first, second = ours[:2], theirs[:2]
    if not re.fullmatch(f"[{PROSE}]{{2}}", first) or first in theirs.partition("比")[0]:
        return False
    if re.search("[谁哪]", question.ask):
        return first[0] not in "甲乙丙丁" or first[0] != second[:1]
    is_minimal_pair = len(second) == 2 and (first[0] == second[0]) != (first[1] == second[1])
    return is_minimal_pair and (first[0] == "小" or (first in question.text and second in question.text))
