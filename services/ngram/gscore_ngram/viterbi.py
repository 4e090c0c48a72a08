"""jieba's search for unknown words, in linear time.

jieba copies the best path at every character, so an answer that loops on one character would hold a
worker for up to an hour. This search keeps back-pointers, with the same sums and the same ties.
"""

from collections.abc import Mapping

from jieba.finalseg import MIN_FLOAT

Table = Mapping[str, Mapping[str, float]]


def viterbi(
    text: str, states: str, start: Mapping[str, float], transition: Table, emission: Table
) -> tuple[float, list[str]]:
    """The likeliest tags (Begin, Middle, End, Single) and their log probability."""
    to_b, to_m, to_e, to_s = (
        {before: transition[before].get(state, MIN_FLOAT) for before in states} for state in "BMES"
    )
    emit_b, emit_m, emit_e, emit_s = (emission[state].get for state in "BMES")
    b, m, e, s = (start[state] + emission[state].get(text[0], MIN_FLOAT) for state in "BMES")
    steps = []
    for character in text[1:]:
        as_b, as_m = emit_b(character, MIN_FLOAT), emit_m(character, MIN_FLOAT)
        as_e, as_s = emit_e(character, MIN_FLOAT), emit_s(character, MIN_FLOAT)
        (b, before_b), (m, before_m), (e, before_e), (s, before_s) = (
            max((e + to_b["E"] + as_b, "E"), (s + to_b["S"] + as_b, "S")),
            max((m + to_m["M"] + as_m, "M"), (b + to_m["B"] + as_m, "B")),
            max((b + to_e["B"] + as_e, "B"), (m + to_e["M"] + as_e, "M")),
            max((s + to_s["S"] + as_s, "S"), (e + to_s["E"] + as_s, "E")),
        )
        steps.append(before_b + before_m + before_e + before_s)
    probability, last = max((e, "E"), (s, "S"))
    tags = [last]
    for step in reversed(steps):
        tags.append(step["BMES".index(tags[-1])])
    return probability, tags[::-1]
