"""Turns the options of `gscore run` into the models and questions to ask."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.tables import group_name
from gscore_orchestrator.models.config import ModelConfig, checked_models, read_models
from gscore_orchestrator.problems import quoted
from gscore_orchestrator.records import Question
from gscore_orchestrator.runs.subset import subset_of

_MOST_LISTED = 10
_ENDPOINT = ("base_url", "provider", "api_key_env")


def select_models(
    config: Path | None, names: Sequence[str], settings: Mapping[str, object]
) -> list[ModelConfig]:
    """`settings` are fields of ModelConfig, with None for an option that was not given."""
    overrides = {name: value for name, value in settings.items() if value is not None}
    endpoint = {name: overrides.pop(name) for name in _ENDPOINT if name in overrides}
    names = list(dict.fromkeys(names))
    if config is None:
        if not names or not endpoint.keys() & {"base_url", "provider"}:
            raise InvalidInputError(
                "give --model with --base-url or --provider, or else --config models.toml"
            )
        return checked_models([{"name": name, **endpoint, **overrides} for name in names], "the options")
    if endpoint:
        # Otherwise each model's key would go to an endpoint that it was not configured for.
        field = next(iter(endpoint))
        raise InvalidInputError(
            f"--{field.replace('_', '-')} cannot go with --config; set {field} in {config}"
        )
    listed = {model.name: model for model in read_models(config)}
    if not listed:
        raise InvalidInputError(f"{config} has only a judge; add a [[models]] table for each model to ask")
    for name in names:
        if name not in listed:
            raise _unknown(f"{config} has no model", name, list(listed))
    tables = [{**listed[name].model_dump(exclude_unset=True), **overrides} for name in names or listed]
    return checked_models(tables, "the options")


def select_questions(
    questions: Sequence[Question], subjects: Sequence[str], limit: int | None, subset: int | None = None
) -> list[Question]:
    for name, size in (("limit", limit), ("subset", subset)):
        if size is not None and size < 1:
            raise InvalidInputError(f"{name} must be at least 1")
    if limit and subset:
        raise InvalidInputError("give --limit for the first questions or --subset for a sample, not both")
    known = dict.fromkeys(question.subject for question in questions)
    wanted = [group_name(subject.strip()) for subject in subjects]
    for subject in wanted:
        if subject not in known:
            raise _unknown("no question has the subject", subject, list(known))
    chosen = [question for question in questions if not wanted or question.subject in wanted]
    return subset_of(chosen, subset) if subset else chosen[:limit]


def _unknown(what: str, name: str, known: list[str]) -> InvalidInputError:
    nearest = get_close_matches(name, known, _MOST_LISTED, cutoff=0)
    return InvalidInputError(f"{what} {quoted(name)}; the nearest: {', '.join(nearest)}")
