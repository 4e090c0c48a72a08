"""Removes a model's echo of its instructions, whose example answers would pass for its own."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_BREAKS = r"，。：；！？、,:;!?\n“”\"「」"
_CLAUSE = re.compile(rf"([^{_BREAKS}]+)[{_BREAKS}]*")
_NOISE = re.compile(r"[\W_]+")
# A shorter run, such as `最终答案：1元`, may be the model's own words.
_MIN_ECHO_CHARS = 12


@dataclass(frozen=True)
class _Instructions:
    clauses: frozenset[str]
    openings: frozenset[tuple[str, ...]]
    """Runs of clauses that are just long enough to prove an echo."""
    alphabets: tuple[frozenset[str], ...]
    """The characters of each opening. Most answers lack some of every one, which is quick to see."""
    successions: frozenset[tuple[str, str]]


def without_echo(answer: str, prompt: str, question: str) -> str:
    """The answer less the prompt's instructions, and less the question where it follows them."""
    prompt, question = prompt.strip(), question.strip()
    if not answer or not prompt or prompt == question:
        return answer
    before, found, after = prompt.rpartition(question) if question else ("", "", prompt)
    answer = answer.replace(prompt, "")
    instructions = _instructions(f"{before}\n{after}")
    if not any(map(set(answer).issuperset, instructions.alphabets)):
        return answer.strip()
    letters = _key(answer)
    if not any("".join(opening) in letters for opening in instructions.openings):
        return answer.strip()
    clauses = [(key, match.span()) for match in _CLAUSE.finditer(answer) if (key := _key(match[1]))]
    keys = [key for key, _ in clauses]
    asked = _keys(found)

    kept, resume, index = [], 0, 0
    while index < len(keys):
        end = _echo_end(keys, index, instructions)
        if end == index:
            index += 1
            continue
        if end + len(asked) <= len(keys) and all(keys[end + n] == key for n, key in enumerate(asked)):
            end += len(asked)
        kept.append(answer[resume : clauses[index][1][0]])
        resume, index = clauses[end - 1][1][1], end
    return "".join([*kept, answer[resume:]]).strip()


def _echo_end(keys: list[str], start: int, instructions: _Instructions) -> int:
    """Where the echo that begins at `start` ends; `start` if none does."""
    if keys[start] not in instructions.clauses:
        return start
    opening = _opening(keys, start)
    if opening not in instructions.openings:
        return start
    end = start + len(opening)
    while end < len(keys) and (keys[end - 1], keys[end]) in instructions.successions:
        end += 1
    return end


@lru_cache(maxsize=16)
def _instructions(text: str) -> _Instructions:
    keys = _keys(text)
    openings = frozenset(_opening(keys, start) for start in range(len(keys))) - {()}
    alphabets = tuple(frozenset("".join(opening)) for opening in openings)
    return _Instructions(frozenset(keys), openings, alphabets, frozenset(pairwise(keys)))


def _opening(keys: list[str], start: int) -> tuple[str, ...]:
    length = 0
    for end in range(start, len(keys)):
        length += len(keys[end])
        if length >= _MIN_ECHO_CHARS:
            return tuple(keys[start : end + 1])
    return ()


def _keys(text: str) -> list[str]:
    return [key for clause in _CLAUSE.findall(text) if (key := _key(clause))]


def _key(clause: str) -> str:
    """Letters and digits alone, since an echo often changes spaces and punctuation."""
    return _NOISE.sub("", clause)
