"""How much of what the reference adds to the question the answer states."""


def coverage(answer: str, reference: str, question: str) -> float:
    stated, expected = _grams(answer), _grams(reference)
    added = expected - _grams(question) or expected
    return len(added & stated) / len(added) if added else 0.0


def _grams(text: str) -> set[str]:
    letters = "".join(filter(str.isalnum, text)).casefold() or text.strip()
    return {letters[start : start + size] for size in (1, 2) for start in range(len(letters) - size + 1)}
