"""Decides which models of two stored results are compared, and whether they can be."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gscore import signature
from gscore.errors import InvalidInputError
from gscore_orchestrator.marksheet import Result
from gscore_orchestrator.outputs.stored import StoredResult, read_texts
from gscore_orchestrator.problems import quoted
from gscore_orchestrator.sheet import AnswerSheet


class Pair(NamedTuple):
    base: str
    new: str

    @property
    def labels(self) -> "Pair":
        """The two models' names in a joined result."""
        return Pair(f"{self.base} (base)", f"{self.new} (new)")

    @property
    def title(self) -> str:
        return self.new if self.new == self.base else f"{self.base} → {self.new}"


def pair_models(
    base: StoredResult,
    new: StoredResult,
    models: Sequence[str] = (),
    base_model: str | None = None,
    new_model: str | None = None,
) -> list[Pair]:
    """Those named; else those that share a name; else the only model on each side."""
    _check_signatures(base, new)
    if models:
        pairs = [Pair(name, name) for name in dict.fromkeys(models)]
    elif base_model or new_model:
        pairs = [
            Pair(base_model or _counterpart(base, new_model), new_model or _counterpart(new, base_model))
        ]
    elif len(base.rows) == len(new.rows) == 1:
        pairs = [Pair(*base.rows, *new.rows)]
    else:
        pairs = [Pair(name, name) for name in new.rows if name in base.rows]
    if not pairs:
        raise InvalidInputError(
            f"the results share no model: {_holdings(base)}, and {_holdings(new)}. "
            "Choose two with --base-model and --new-model."
        )
    for pair in pairs:
        _check_model(base, pair.base)
        _check_model(new, pair.new)
    return pairs


def check_for_gate(base: StoredResult, new: StoredResult, pairs: Sequence[Pair], *, chosen: bool) -> None:
    """Refuses a comparison that would pass without having tested anything."""
    absent = [name for name in base.rows if name not in {pair.base for pair in pairs}]
    if absent and not chosen:
        raise InvalidInputError(
            f"the gate cannot pass {', '.join(map(quoted, absent))} of {base.folder}: {_holdings(new)}. "
            "Pair a renamed model with --base-model and --new-model, or name those to compare with --model."
        )
    for pair in pairs:
        before, after = base.summary.models[pair.base].run, new.summary.models[pair.new].run
        if _same_replies(before, after):
            raise InvalidInputError(
                f"{quoted(pair.new)} was not asked again: {base.folder} and {new.folder} score the same "
                "stored replies. Run it with --fresh, or into a new folder."
            )


def _same_replies(before: Mapping[str, object], after: Mapping[str, object]) -> bool:
    if before.get("replies_id") and after.get("replies_id"):
        return before["replies_id"] == after["replies_id"]
    # Results of 0.1.0 have no id, but the same replies took the same tokens and time.
    same_usage = all(before.get(name) == after.get(name) for name in ("tokens", "latency_seconds"))
    return "latency_seconds" in after and same_usage and not after.get("asked")


def join(base: StoredResult, new: StoredResult, pairs: Sequence[Pair], answers: AnswerSheet) -> Result:
    """One result with the paired models of both, under their labels. `answers` must list those labels."""
    questions = new.questions
    for side, stored in enumerate((base, new)):
        if stored.has_texts:
            questions = read_texts(stored, {pair[side]: pair.labels[side] for pair in pairs}, answers)
    rows = {
        label: [stored.rows[model][question.key] for question in questions]
        for pair in pairs
        for stored, model, label in zip((base, new), pair, pair.labels, strict=True)
    }
    device = " → ".join(dict.fromkeys((base.summary.device, new.summary.device)))
    precision = " → ".join(dict.fromkeys((base.summary.precision, new.summary.precision)))
    return Result(new.summary.signature, device, precision, questions, rows, answers)


def _check_signatures(base: StoredResult, new: StoredResult) -> None:
    before, after = signature.parts(base.summary.signature), signature.parts(new.summary.signature)
    differences = {
        name: f"{before.get(name, 'none')} in {base.folder}, {after.get(name, 'none')} in {new.folder}"
        for name in before | after
        if before.get(name) != after.get(name)
    }
    base_keys, new_keys = ({question.key for question in each.questions} for each in (base, new))
    if base_keys != new_keys:
        differences["questions"] = (
            f"{len(base_keys - new_keys):,} only in {base.folder}, "
            f"{len(new_keys - base_keys):,} only in {new.folder}"
        )
    elif "questions" in differences:
        differences["questions"] += "; the ids agree, but a category, text, prompt or reference does not"
    if differences:
        listed = "".join(f"\n  {name}: {difference}" for name, difference in differences.items())
        raise InvalidInputError(
            f"the results have different signatures, so their scores cannot be compared:{listed}\n"
            "Score both on the same questions, with the same settings. To rescore a folder from its stored "
            f"texts, with no model call: gscore score {base.folder} --out NEW_FOLDER"
        )


def _counterpart(stored: StoredResult, name: str | None) -> str:
    if name is not None and name in stored.rows:
        return name
    if len(stored.rows) == 1:
        return next(iter(stored.rows))
    raise InvalidInputError(f"{_holdings(stored)}; give both --base-model and --new-model")


def _check_model(stored: StoredResult, name: str) -> None:
    model = stored.summary.models.get(name)
    if model is None:
        raise InvalidInputError(f"there is no model {quoted(name)}: {_holdings(stored)}")
    if not model.complete:
        raise InvalidInputError(
            f"{quoted(name)} is incomplete in {stored.folder} (answers: {model.gaps}), so it cannot be "
            "compared. Complete it, or choose other models with --model."
        )
    if model.gscore is None:
        raise InvalidInputError(f"{stored.folder} has no scores to compare: no question has a reference")


def _holdings(stored: StoredResult) -> str:
    return f"{stored.folder} has {', '.join(map(quoted, stored.rows)) or 'none'}"
