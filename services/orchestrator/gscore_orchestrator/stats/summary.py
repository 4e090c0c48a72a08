"""The summary of a result: what summary.json holds, and what the table, report and workbook show."""

import json
from collections.abc import Iterator, Mapping

from pydantic import JsonValue

from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.marksheet import Result
from gscore_orchestrator.stats import breakdown
from gscore_orchestrator.stats.agreement import Agreement, MarkedAnswer, agreement
from gscore_orchestrator.stats.averaging import Record
from gscore_orchestrator.stats.model_summary import ModelSummary, strata_of, summarise_models, values_of
from gscore_orchestrator.stats.ranking import Standing, rank
from gscore_orchestrator.stats.significance import sign_flip_test

FORMAT = 1

RunFacts = Mapping[str, Mapping[str, JsonValue]]
"""By model: how its answers were obtained, such as tokens, latency and decoding settings."""


class ModelEntry(ModelSummary):
    rank: int | None = None
    tied_with_next: bool = False
    text: breakdown.TextParts | None = None
    maths: breakdown.MathsRates | None = None
    length: breakdown.Lengths | None = None
    run: dict[str, JsonValue] = {}  # noqa: RUF012 - pydantic copies defaults

    @property
    def run_facts(self) -> dict[str, str | float | bool]:
        """`run` as a table shows it: flat, under dotted names."""
        return dict(_flattened(self.run))


class Summary(Record):
    format: int = FORMAT
    signature: str
    device: str
    precision: str
    models: dict[str, ModelEntry]
    """Best first."""
    human_agreement: Agreement | None = None
    files: dict[str, str] = {}  # noqa: RUF012
    """The digests of the files that were written with this summary."""

    @property
    def standings(self) -> list[Standing]:
        return [Standing(name, each, each.rank, each.tied_with_next) for name, each in self.models.items()]

    @property
    def has_scores(self) -> bool:
        return any(model.gscore is not None for model in self.models.values())


def summarise(result: Result, run: RunFacts | None = None) -> Summary:
    strata = strata_of(result)
    text_strata = strata_of(result, text_only=True)

    def paired_p(first: str, second: str) -> float:
        scores = (values_of(result.rows[name]) for name in (first, second))
        return sign_flip_test(strata, *scores).overall

    models = {}
    marked: list[MarkedAnswer] = []
    for standing in rank(summarise_models(result), paired_p):
        rows = result.rows[standing.name]
        lengths, own_marked = _measure_answers(result, standing.name)
        marked += own_marked
        models[standing.name] = ModelEntry(
            **dict(standing.summary) | {"empty": lengths.count(0)},
            rank=standing.rank,
            tied_with_next=standing.tied_with_next,
            text=breakdown.text_parts(text_strata, rows),
            maths=breakdown.maths_rates(result.questions, rows),
            length=breakdown.lengths(result.questions, lengths),
            run=dict((run or {}).get(standing.name, {})),
        )
    return Summary(
        signature=result.signature,
        device=result.device,
        precision=result.precision,
        models=models,
        human_agreement=agreement(marked),
    )


def _measure_answers(result: Result, model: str) -> tuple[list[int | None], list[MarkedAnswer]]:
    lengths: list[int | None] = []
    marked = []
    for question, row in zip(result.questions, result.rows[model], strict=True):
        answer = result.answers.get(model, question.key)
        if answer is None or not row.status.is_answered:
            lengths.append(None)
            continue
        length = len(answered_text(answer.text, question))
        lengths.append(length)
        if answer.human_score is not None and row.score.gscore is not None:
            marked.append(MarkedAnswer(model, row.score, length, answer.human_score))
    return lengths, marked


def _flattened(facts: Mapping[str, JsonValue], prefix: str = "") -> Iterator[tuple[str, str | float | bool]]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, json.dumps(value, ensure_ascii=False)
        elif value is not None and value != "":
            yield prefix + name, value
