"""Finds the question of each answer: by its id, or by its text, and never by its position alone."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from gscore_orchestrator.files.columns import Column
from gscore_orchestrator.files.entries import Entry
from gscore_orchestrator.files.layout import type_named
from gscore_orchestrator.files.prompts import prompt_for
from gscore_orchestrator.files.tables import InputFile, outline
from gscore_orchestrator.problems import FaultError, Field, Problems, quoted
from gscore_orchestrator.records import Question


class Matcher:
    def __init__(self, file: InputFile, questions: Sequence[Question], are_numbered: bool) -> None:
        self._file = file
        self._questions = questions
        self._are_numbered = are_numbered
        self._has_subjects = any(question.subject_as_written for question in questions)
        self._by_id: dict[str, list[Question]] = defaultdict(list)
        for question in questions:
            self._by_id[question.id].append(question)
        self._by_subject_and_id: dict[tuple[str, str], list[Question]] = defaultdict(list)
        for question in questions if self._has_subjects else ():
            self._by_subject_and_id[question.subject, question.id].append(question)
        self._rows = self._unmatched = self._other_texts = 0
        self._zeros: FaultError | None = None

    def question_of(self, entry: Entry) -> Question:
        self._rows += 1
        found = self._file.found
        has_own_id = Column.ID in found.sources and not (found.tool and found.tool.ids_are_positions)
        if has_own_id and not self._are_numbered:
            return self._with_id(entry)
        if Column.QUESTION not in found.sources:
            raise FaultError("needs_text")
        return self._with_text(entry)

    def explain(self, problems: Problems) -> None:
        """Names the likely cause of many rows that fit no question."""
        name = self._file.name
        if self._zeros:
            problems.advise(self._zeros, name)
        elif 2 * (strange := self._unmatched + self._other_texts) > self._rows > 2:
            if self._unmatched:
                problems.advise(FaultError("other_set", count=strange, total=self._rows), name)
            else:
                option = self._file.layout.option((Column.QUESTION, ""))
                problems.add(
                    name, FaultError("other_questions", count=strange, total=self._rows, option=option)
                )

    def _with_id(self, entry: Entry) -> Question:
        same_id = self._by_subject_and_id.get((entry.subject, entry.id)) or self._by_id.get(entry.id, [])
        matches = self._narrowed(same_id, entry)
        if not matches:
            raise self._no_such_id(entry)
        text = entry.text(Column.QUESTION)
        if len(matches) > 1:
            alike = [each for each in matches if text and outline(each.text) == outline(text)]
            if len(alike) != 1:
                raise FaultError("shared_id", count=len(matches), given=quoted(entry.id))
            matches = alike
        question = matches[0]
        if text and text != question.text.strip():
            given, own = outline(text), outline(question.text)
            if given != own and (others := self._by_text.get(given)) and question not in others:
                option = self._file.layout.option((Column.ID, ""))
                raise FaultError(
                    "other_text", given=quoted(entry.id), other=quoted(others[0].id), option=option
                )
            # A few questions may have been reworded since they were answered.
            self._other_texts += own not in given and given not in own
        return question

    def _no_such_id(self, entry: Entry) -> FaultError:
        if not entry.id:
            return FaultError("empty", column=Field(Column.ID))
        self._unmatched += 1
        if entry.id in self._by_id:
            is_subject = (
                self._has_subjects
                and entry.subject
                and all(each.subject != entry.subject for each in self._by_id[entry.id])
            )
            column = Column.SUBJECT if is_subject else Column.TYPE
            return FaultError(
                "unknown_key", column=Field(column), group=quoted(entry.text(column)), given=quoted(entry.id)
            )
        if not self._zeros and (other := self._without_zeros.get(entry.id.lstrip("0"))):
            short, long = sorted((entry.id, other), key=len)
            self._zeros = FaultError("zeros_dropped", long=quoted(long), short=quoted(short))
        return FaultError("unknown_id", given=quoted(entry.id))

    def _with_text(self, entry: Entry) -> Question:
        text = entry.text(Column.QUESTION)
        if not text:
            raise FaultError("empty", column=Field(Column.QUESTION))
        matches = self._narrowed(self._by_exact_text.get(text) or self._by_text.get(outline(text), []), entry)
        if len(matches) == 1:
            return matches[0]
        # A tool may wrap the question in a prompt, with examples before it. Its number says where to look.
        given = outline(text)
        nearby = [each for each in self._near(entry.id) if each in matches or not matches]
        if inside := [each for each in nearby if outline(each.text) in given]:
            return max(
                inside, key=lambda each: (given.rindex(own := outline(each.text)) + len(own), len(own))
            )
        if matches:
            raise FaultError("shared_text", count=len(matches), given=quoted(text))
        self._unmatched += 1
        raise FaultError("unknown_text", given=quoted(text))

    def _near(self, given_id: str) -> list[Question]:
        """Those with this id, or at this position, counting from 0 or from 1."""
        number = int(given_id) if given_id.isdecimal() else -1
        return [*self._by_id.get(given_id, []), *reversed(self._questions[max(number - 1, 0) : number + 1])]

    def _narrowed(self, questions: list[Question], entry: Entry) -> list[Question]:
        """By as much of the subject and type as the row gives."""
        subject = entry.subject if self._has_subjects else ""
        question_type = type_named(name) if (name := entry.text(Column.TYPE)) else None
        if question_type:
            questions = [each for each in questions if each.type is question_type]
        return [each for each in questions if each.subject == subject] if subject else questions

    @cached_property
    def _by_exact_text(self) -> dict[str, list[Question]]:
        found = defaultdict(list)
        for question in self._questions:
            found[question.text.strip()].append(question)
        return found

    @cached_property
    def _by_text(self) -> dict[str, list[Question]]:
        found = defaultdict(list)
        for question in self._questions:
            for text in {outline(question.text), outline(prompt_for(question))}:
                found[text].append(question)
        return found

    @cached_property
    def _without_zeros(self) -> dict[str, str]:
        return {each.lstrip("0"): each for each in self._by_id if each.isdigit()}
