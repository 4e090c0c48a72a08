"""Judges one answer against its reference."""

import re
from collections.abc import Callable

from gscore_mathparse.compare.equivalence import equivalence
from gscore_mathparse.extract.echo import without_echo
from gscore_mathparse.extract.final_answer import fuller_answers, split_solution
from gscore_mathparse.extract.run_on import before_own_question
from gscore_mathparse.judgement import Judgement, Reason, SolutionPair

_MARKER = "最终答案："
_OPENING = "解："
_BARE_NUMBER = re.compile(r"-?[0-9]+(?:[./][0-9]+)?%?")
# GLM's own tokens, and `\boxed 42`
_OTHER_BOX = re.compile(r"<\|begin_of_box\|>((?:[^<]|<(?!\|))*+)<\|end_of_box\|>|\\boxed +([\w.]*\w)")
_SECOND_PART = re.compile(r"\A\W*[1a][)）].*[(（][2b][)）]", re.DOTALL)
_MAY_BE_PARTIAL = (Reason.MISSING_VALUE, Reason.WRONG_LABEL, Reason.UNREADABLE)


def judge(pair: SolutionPair, compare: Callable[[str, str, str], Reason] = equivalence) -> Judgement:
    """All but `compare` takes time linear in the texts, so a worker has to guard that alone."""
    reference = split_solution(pair.reference)
    expected = pair.final_answer.strip() or reference.final_answer
    if not expected:
        return Judgement(reference_error=_reference_error(pair))

    reply = without_echo(pair.answer, pair.prompt, pair.question).strip()
    text = reply.rpartition("</think>")[2].strip() or reply
    if _OTHER_BOX.search(text):  # several times as quick as a `sub` that finds nothing
        text = _OTHER_BOX.sub(r"\\boxed{\1\2}", text)
    text = before_own_question(text, pair.question)
    answer = split_solution(text, may_be_unmarked=True, question=pair.question)
    # An answer that is only words, such as 钝角三角形, can be told from working by the reference alone.
    extracted = answer.final_answer or (text if text.rstrip("。") == expected.rstrip("。") else "")
    _, marker, tail = ("", _MARKER, text) if pair.bare_number else text.rpartition(_MARKER)
    if marker and tail.split() == expected.split():
        extracted, reason = tail.strip(), Reason.SAME_TEXT
    elif not extracted:
        reason = Reason.NO_ANSWER
    else:
        reason = compare(expected, extracted, pair.question)
        may_be_partial = reason in _MAY_BE_PARTIAL or (not reason.accepted and _SECOND_PART.search(expected))
        for fuller in fuller_answers(text) if may_be_partial else ():
            if fuller and fuller != extracted and compare(expected, fuller, pair.question).accepted:
                extracted, reason = fuller.strip(), Reason.EQUAL
                break
    return Judgement(
        reason=Reason.HEDGED if reason.accepted and answer.retracted else reason,
        exact=bool(marker) and "".join(tail.split()) == "".join(expected.split()),
        extracted=extracted,
        expected=expected,
        followed_format=_follows_format(reply, pair),
        answer_steps=answer.steps,
        reference_steps="" if reference.only_a_value else reference.steps,
    )


def _reference_error(pair: SolutionPair) -> str:
    if not pair.reference.strip():
        return "a maths question needs a reference or a final answer"
    return f"no final answer was found in the reference; end it with `{_MARKER}…`, or fill in final_answer"


def _follows_format(text: str, pair: SolutionPair) -> bool:
    if pair.bare_number:
        return bool(_BARE_NUMBER.fullmatch(text))
    last_line = text.rpartition("\n")[2].strip()
    opens_as_asked = text.startswith(_OPENING) or f"“{_OPENING}”" not in pair.prompt
    return opens_as_asked and last_line.startswith(_MARKER) and last_line != _MARKER
