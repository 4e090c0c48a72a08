"""Scores every model's answers to a question set, as they become available."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from gscore import signature
from gscore.calls import retrying, together
from gscore.errors import GscoreError, OverloadedError, UnavailableError
from gscore.records import Score, ScorerInfo
from gscore_orchestrator.marksheet import Result, Row
from gscore_orchestrator.problems import Problems
from gscore_orchestrator.records import Answer, Question, Status, questions_hash
from gscore_orchestrator.scores.scorer import DEFINITION, Scorer, item_for
from gscore_orchestrator.sheet import AnswerSheet

_BATCH_ITEMS = 128
_BATCH_CHARS = 200_000
_BATCHES_AT_ONCE = 4
# Long enough for a metric service to restart and load its model.
OUTAGE_SECONDS = 60.0


async def check_references(
    scorer: Scorer, questions: Sequence[Question], problems: Problems, *, skip_unusable: bool = False
) -> list[Question]:
    """Notes each maths reference that has no final answer, or else returns its question without it."""
    maths = [question for question in questions if question.has_reference and not question.type.is_text]
    scores = await scorer.score([item_for(question, "") for question in maths])
    unusable = {each.key: score.error for each, score in zip(maths, scores, strict=True) if score.error}
    if skip_unusable:
        return [
            replace(each, reference="", other_references=(), final_answer="")
            if each.key in unusable
            else each
            for each in questions
        ]
    for question in maths:
        if error := unusable.get(question.key):
            problems.add(question.origin, error)
            problems.advise(
                f"To go on with such questions unscored ({len(unusable):,} of {len(questions):,}), "
                "add --skip-unusable-references."
            )
    return list(questions)


async def describe_scorer(scorer: Scorer, questions: Sequence[Question]) -> ScorerInfo:
    """The signature that an evaluation of these questions will have. Loads the services it needs."""
    types = {question.type for question in questions if question.has_reference}
    info = await scorer.info(sorted(types)) if types else ScorerInfo(DEFINITION)
    whole = signature.merge(info.signature, f"questions:{questions_hash(questions)}")
    return ScorerInfo(whole, info.device, info.precision)


class Evaluation:
    """`run` scores the answers in the sheet and those given to `add`, and returns after `close`.

    `on_progress` is called with a model's name each time one of its answers has been dealt with.
    """

    def __init__(
        self,
        scorer: Scorer,
        questions: Sequence[Question],
        answers: AnswerSheet,
        on_progress: Callable[[str], None] = lambda model: None,
    ) -> None:
        self._scorer = scorer
        self._questions = questions
        self._answers = answers
        self._on_progress = on_progress
        self._signature = ""
        self._scores: dict[str, dict[int, Score]] = {model: {} for model in answers.models}
        self._positions = {question.key: position for position, question in enumerate(questions)}
        # Answers to one question stay together, so that its reference is processed once.
        self._waiting = deque(
            (model, position)
            for position, question in enumerate(questions)
            for model in self._scores
            if answers.status(model, question.key) is not Status.MISSING
        )
        self._changed = asyncio.Event()
        self._closed = False

    def add(self, model: str, question: Question, answer: Answer) -> None:
        """Never waits for scoring. The model must be one of the sheet's."""
        self._answers.put(model, question.key, answer)
        self._waiting.append((model, self._positions[question.key]))
        self._changed.set()

    def close(self) -> None:
        """Says that no more answers will come."""
        self._closed = True
        self._changed.set()

    async def run(self) -> Result:
        info = await describe_scorer(self._scorer, self._questions)
        self._signature = info.signature
        await together(*(self._score_batches() for _ in range(_BATCHES_AT_ONCE)))
        rows = {model: self._rows(model) for model in self._scores}
        return Result(self._signature, info.device, info.precision, self._questions, rows, self._answers)

    async def _score_batches(self) -> None:
        while self._waiting or not self._closed:
            if batch := self._next_batch():
                await self._score(batch)
            elif not self._closed:
                self._changed.clear()
                await self._changed.wait()

    def _next_batch(self) -> list[tuple[str, int, str]]:
        batch: list[tuple[str, int, str]] = []
        chars = 0
        while self._waiting and len(batch) < _BATCH_ITEMS and chars < _BATCH_CHARS:
            model, position = self._waiting.popleft()
            question = self._questions[position]
            answer = self._answers.get(model, question.key)
            if answer and answer.status.is_answered and question.has_reference:
                batch.append((model, position, answer.text))
                chars += len(answer.text) + len(question.reference)
            else:
                self._on_progress(model)
        return batch

    async def _score(self, batch: list[tuple[str, int, str]]) -> None:
        items = [item_for(self._questions[position], text) for _, position, text in batch]
        scores = await retrying(
            lambda: self._scorer.score(items), (UnavailableError, OverloadedError), OUTAGE_SECONDS
        )
        self._signature = signature.merge(self._signature, scores.signature)
        for (model, position, _), score in zip(batch, scores, strict=True):
            if score.error:
                origin = self._questions[position].origin
                raise GscoreError(f"{origin}: cannot score the answer of {model}: {score.error}")
            self._scores[model][position] = score
            self._on_progress(model)

    def _rows(self, model: str) -> list[Row]:
        rows = []
        for position, question in enumerate(self._questions):
            status = self._answers.status(model, question.key)
            if not question.has_reference:
                rows.append(Row(Status.NO_REFERENCE if status is Status.SCORED else status, _UNCOUNTED))
            else:
                rows.append(Row(status, self._scores[model][position] if status.is_answered else _ZERO))
        return rows


_UNCOUNTED = Score()
_ZERO = Score(gscore=0.0)


async def evaluate(
    scorer: Scorer,
    questions: Sequence[Question],
    answers: AnswerSheet,
    on_progress: Callable[[str], None] = lambda model: None,
) -> Result:
    """Scores answers that are all at hand."""
    evaluation = Evaluation(scorer, questions, answers, on_progress)
    evaluation.close()
    return await evaluation.run()
