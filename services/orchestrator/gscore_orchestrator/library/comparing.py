"""Compares two results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gscore.errors import InvalidInputError
from gscore_orchestrator.library import pairing
from gscore_orchestrator.library.pairing import Side
from gscore_orchestrator.library.result import AnyPath, Result
from gscore_orchestrator.marksheet import GSCORE, Marksheet
from gscore_orchestrator.outputs import overview
from gscore_orchestrator.outputs.folder import write_comparison
from gscore_orchestrator.settings import Language
from gscore_orchestrator.sheet import AnswerSheet
from gscore_orchestrator.stats.changes import Sides
from gscore_orchestrator.stats.comparison import ComparisonSummary, ModelPair, compare_models
from gscore_orchestrator.stats.gate import Verdict, gated_scores
from gscore_orchestrator.stats.model_summary import QuestionMeans


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    figures: ComparisonSummary
    joined: Marksheet
    notes: Sequence[str]
    """What was left out, and why."""
    objection: str | None
    """Why this comparison cannot serve as a gate, if it cannot."""

    @property
    def worse(self) -> bool:
        """Whether the gate fails. Where passing would prove nothing, it raises InvalidInputError."""
        if self.objection:
            raise InvalidInputError(self.objection)
        return any(each.verdict is Verdict.WORSE for each in self.figures.models)

    @property
    def summary(self) -> dict[str, Any]:
        """What comparison.json holds."""
        return self.figures.model_dump(mode="json")

    def save(self, folder: AnyPath, lang: str | None = None) -> None:
        write_comparison(self.joined, self.figures, Path(folder), Language.chosen(lang))

    def __repr__(self) -> str:
        return overview.as_text(overview.of_comparison(self.figures))

    def _repr_html_(self) -> str:
        return overview.as_html(overview.of_comparison(self.figures))


def compare(
    base: Result | AnyPath,
    new: Result | AnyPath,
    *,
    score: str | None = None,
    min_drop: float = 0,
    model: str | Sequence[str] = (),
    base_model: str | None = None,
    new_model: str | None = None,
) -> Comparison:
    """Tests results or their folders against each other, as `gscore compare` does. `min_drop` is of 100."""
    if not 0 <= min_drop <= 100:
        raise InvalidInputError("--min-drop must lie between 0 and 100")
    if model and (base_model or new_model):
        raise InvalidInputError("give either --model, or --base-model and --new-model")
    sides = Side.of(base, "the base"), Side.of(new, "the new result")
    scores, notes = pairing.comparable_scores(*sides, score)
    gated = [score] if score else gated_scores(scores)
    pairs = pairing.pair_models(*sides, [model] if isinstance(model, str) else model, base_model, new_model)
    pairing.check_models(*sides, pairs, gated)

    joined = _join(*sides, pairs, scores)
    means = QuestionMeans(joined.questions)
    values = {
        pair: {
            name: Sides(*(means.of_score(joined.rows[label], name) for label in pair.labels))
            for name in scores
        }
        for pair in pairs
    }
    figures = ComparisonSummary(
        signature=sides[1].figures.signature,
        signatures=dict(joined.signatures),
        min_drop=min_drop / 100,
        gated_scores=gated,
        models=compare_models(means, values, gated, min_drop / 100),
    )
    chosen = bool(model or base_model or new_model)
    notes += pairing.left_out(*sides, pairs, chosen=chosen)
    return Comparison(figures, joined, notes, pairing.objection(*sides, pairs, chosen=chosen))


def _join(base: Side, new: Side, pairs: Sequence[ModelPair], scores: Sequence[str]) -> Marksheet:
    """The paired models of both, under their labels."""
    questions = (new if new.sheet.has_texts or not base.sheet.has_texts else base).sheet.questions
    positions = {question.key: position for position, question in enumerate(questions)}
    answers, rows, run = AnswerSheet(), {}, {}
    for pair in pairs:
        for sheet, model, label in zip((base.sheet, new.sheet), pair, pair.labels, strict=True):
            moved = (
                row._replace(position=positions[sheet.questions[row.position].key])
                for row in sheet.rows[model]
            )
            rows[label] = sorted(moved, key=lambda row: row[:2])
            run[label] = sheet.run.get(model, {})
            answers.add_model(label)
            for key in positions:
                for answer in sheet.answers.all(model, key):
                    answers.put(label, key, answer)
    return replace(
        new.sheet,
        signatures={name: own for name, own in new.sheet.signatures.items() if name in (*scores, GSCORE)},
        device=" → ".join(dict.fromkeys((base.sheet.device, new.sheet.device))),
        precision=" → ".join(dict.fromkeys((base.sheet.precision, new.sheet.precision))),
        questions=questions,
        rows=rows,
        answers=answers,
        run=run,
    )
