"""Collects what is wrong with the input, so that one message can list it all."""

from itertools import islice

from gscore.errors import InvalidInputError

_MOST_LISTED = 20


class Problems:
    def __init__(self) -> None:
        # Ordered and without repeats: a file that holds both questions and answers is read twice.
        self._lines: dict[str, None] = {}
        self._rejected_ids: set[str] = set()
        self._abandoned = False
        self._advice: dict[str, None] = {}

    def add(self, where: str, what: str) -> None:
        self._lines[f"{where}: {what}"] = None

    def reject(self, where: str, what: str, row_id: str) -> None:
        """Notes a problem for which a row was left out."""
        self.add(where, what)
        self._rejected_ids.add(row_id)

    def abandon(self, where: str, what: str) -> None:
        """Notes a problem for which the rest of a file was left out."""
        self.add(where, what)
        self._abandoned = True

    def advise(self, way_on: str) -> None:
        """Ends the list with a remedy for many of its problems at once."""
        self._advice[way_on] = None

    def may_explain_absence(self, row_id: str) -> bool:
        """Whether a question may be absent only because of a problem that is already noted."""
        return self._abandoned or row_id in self._rejected_ids

    def __len__(self) -> int:
        return len(self._lines)

    def raise_if_any(self) -> None:
        lines = list(islice(self._lines, _MOST_LISTED))
        if len(self) > _MOST_LISTED:
            lines.append(f"and {len(self) - _MOST_LISTED:,} more")
        if len(self) > 1:
            lines.insert(0, f"the input has {len(self):,} problems")
        if lines:
            raise InvalidInputError("\n  ".join([*lines, *self._advice]))


def quoted(cell: str) -> str:
    """A cell, short enough for a message."""
    return repr(cell if len(cell) <= 40 else f"{cell[:40]}…")
