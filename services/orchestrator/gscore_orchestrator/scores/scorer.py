"""Scores a batch of items: the one path behind the CLI, gRPC and HTTP."""

from asyncio import ensure_future
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from gscore import signature
from gscore.calls import together
from gscore.errors import InvalidInputError
from gscore.records import Item, Score, ScorerInfo, Scores
from gscore.v1.embedding_pb2 import EmbeddingPair
from gscore.v1.mathparse_pb2 import SolutionPair, Verdict
from gscore.v1.ngram_pb2 import NgramPair
from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.files.prompts import prompt_for
from gscore_orchestrator.records import Question, QuestionType
from gscore_orchestrator.scores import formula
from gscore_orchestrator.scores.metric_client import MetricClient, Signed
from gscore_orchestrator.settings import MathMatch, MetricService, WindowAggregation

DEFINITION = f"gscore:{formula.DEFINITION_VERSION}"


class Scorer(Protocol):
    """A `ServiceScorer`, or a `gscore.AsyncClient` of a server that has one."""

    async def info(self, types: Iterable[str]) -> ScorerInfo: ...

    async def score(self, items: Sequence[Item]) -> Scores: ...


@dataclass(frozen=True)
class ServiceScorer:
    metrics: MetricClient
    window_aggregation: WindowAggregation = WindowAggregation.MEAN
    math_match: MathMatch = MathMatch.EQUIVALENT
    deadline: float | None = None
    cache_scope: str = ""
    """The services remember texts, and share work, only within one scope."""

    async def info(self, types: Iterable[str]) -> ScorerInfo:
        """Starts or reaches the services that these types need, and no others."""
        named = {QuestionType.named(name) for name in types}
        parts = [DEFINITION]
        services = []
        if any(each.is_text for each in named):
            parts.append(f"aggregation:{self.window_aggregation}")
            services += [MetricService.EMBEDDING, MetricService.NGRAM]
        if not all(each.is_text for each in named):
            parts.append(f"match:{self.math_match}")
            services.append(MetricService.MATHPARSE)
        infos = await together(*map(self.metrics.info, services))
        whole = signature.merge(*parts, *(info.signature for info in infos))
        return replace(infos[0], signature=whole) if infos else ScorerInfo(whole)

    async def score(self, items: Sequence[Item]) -> Scores:
        scores: dict[int, Score] = {}
        texts: dict[int, Item] = {}
        maths: dict[int, Item] = {}
        for index, item in enumerate(items):
            try:
                ready = _prepared(item)
            except InvalidInputError as error:
                scores[index] = Score(error=str(error))
            else:
                (texts if QuestionType(ready.type).is_text else maths)[index] = ready

        of_texts, of_maths = await together(
            self._score_texts(list(texts.values())), self._score_maths(list(maths.values()))
        )
        scores.update(zip(texts, of_texts.values, strict=True))
        scores.update(zip(maths, of_maths.values, strict=True))
        return Scores(
            signature.merge(DEFINITION, of_texts.signature, of_maths.signature),
            tuple(scores[index] for index in range(len(items))),
        )

    async def _score_texts(self, items: list[Item]) -> Signed[Score]:
        if not items:
            return Signed("", [])
        word_pairs = [NgramPair(answer=item.answer, reference=item.reference) for item in items]
        text_pairs = [EmbeddingPair(answer=item.answer, reference=item.reference) for item in items]
        counting = ensure_future(self.metrics.ngrams(word_pairs, self.deadline))
        embedding = ensure_future(
            self.metrics.similarities(text_pairs, self.window_aggregation, self.deadline, self.cache_scope)
        )
        await together(counting, embedding)
        ngrams, similarities = counting.result(), embedding.result()
        scores = [
            Score(
                gscore=formula.text_gscore(words.bleu4, words.rouge2, words.chrf, similarity),
                bleu4=words.bleu4,
                rouge2=words.rouge2,
                chrf=words.chrf,
                similarity=similarity,
            )
            for words, similarity in zip(ngrams.values, similarities.values, strict=True)
        ]
        aggregation = f"aggregation:{self.window_aggregation}"
        return Signed(signature.merge(ngrams.signature, similarities.signature, aggregation), scores)

    async def _score_maths(self, items: list[Item]) -> Signed[Score]:
        if not items:
            return Signed("", [])
        verdicts = await self.metrics.verdicts([_solution_pair(item) for item in items], self.deadline)
        steps = {
            index: NgramPair(answer=verdict.answer_steps, reference=verdict.reference_steps, chrf_only=True)
            for index, (item, verdict) in enumerate(zip(items, verdicts.values, strict=True))
            if item.type != QuestionType.ARITHMETIC and verdict.answer_steps and verdict.reference_steps
        }
        of_steps = await self.metrics.ngrams(list(steps.values()), self.deadline)
        step_chrfs = {index: scores.chrf for index, scores in zip(steps, of_steps.values, strict=True)}
        scores = [
            self._maths_score(item, verdict, step_chrfs.get(index, 0.0))
            for index, (item, verdict) in enumerate(zip(items, verdicts.values, strict=True))
        ]
        return Signed(signature.merge(verdicts.signature, f"match:{self.math_match}"), scores)

    def _maths_score(self, item: Item, verdict: Verdict, step_chrf: float) -> Score:
        if verdict.reference_error:
            return Score(error=verdict.reference_error)
        accuracy = float(verdict.exact if self.math_match is MathMatch.EXACT else verdict.equivalent)
        return Score(
            gscore=formula.arithmetic_gscore(accuracy)
            if item.type == QuestionType.ARITHMETIC
            else formula.worked_solution_gscore(accuracy, step_chrf),
            accuracy=accuracy,
            exact=verdict.exact,
            equivalent=verdict.equivalent,
            step_chrf=step_chrf,
            extracted=verdict.extracted,
            followed_format=verdict.followed_format,
            reason=verdict.reason,
        )


def _prepared(item: Item) -> Item:
    """The item as the metric services take it."""
    if error := item.size_error():
        raise InvalidInputError(error)
    question = Question(
        type=QuestionType.named(item.type),
        id="",
        text=item.question,
        prompt=item.prompt,
        reference=item.reference.strip(),
        final_answer=item.final_answer.strip(),
    )
    if not question.has_reference:
        needed = "a reference" if question.type.is_text else "a reference or a final_answer"
        raise InvalidInputError(f"an item of type {question.type} needs {needed}")
    ready = item_for(question, answered_text(item.answer, question))
    if error := ready.size_error():
        raise InvalidInputError(error)
    return ready


def item_for(question: Question, answer: str) -> Item:
    if question.type.is_text:
        return Item(type=question.type, question=question.text, reference=question.reference, answer=answer)
    return Item(
        type=question.type,
        question=question.text,
        prompt=prompt_for(question),
        reference=question.reference,
        final_answer=question.final_answer,
        answer=answer,
    )


def _solution_pair(item: Item) -> SolutionPair:
    return SolutionPair(
        bare_number=item.type == QuestionType.ARITHMETIC,
        question=item.question,
        prompt=item.prompt,
        reference=item.reference,
        final_answer=item.final_answer,
        answer=item.answer,
    )
