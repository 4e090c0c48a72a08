"""Turns the options of `gscore run` into the models and questions to ask."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from gscore.errors import InvalidInputError
from gscore_orchestrator.files.tables import group_name
from gscore_orchestrator.models.config import ModelConfig, checked_models, read_models
from gscore_orchestrator.problems import quoted
from gscore_orchestrator.records import Question

_MOST_LISTED = 10


def select_models(
    config: Path | None, names: Sequence[str], endpoint: Mapping[str, object], overrides: Mapping[str, object]
) -> list[ModelConfig]:
    """The mappings hold fields of ModelConfig, with None for an option that was not given."""
    endpoint, overrides = _given(endpoint), _given(overrides)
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
    for name in names:
        if name not in listed:
            raise _unknown(f"{config} has no model", name, list(listed))
    tables = [{**listed[name].model_dump(exclude_unset=True), **overrides} for name in names or listed]
    return checked_models(tables, "the options")


def select_questions(
    questions: Sequence[Question], subjects: Sequence[str], limit: int | None
) -> list[Question]:
    known = dict.fromkeys(question.subject for question in questions)
    wanted = [group_name(subject.strip()) for subject in subjects]
    for subject in wanted:
        if subject not in known:
            raise _unknown("no question has the subject", subject, list(known))
    return [question for question in questions if not wanted or question.subject in wanted][:limit]


def _given(options: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _unknown(what: str, name: str, known: list[str]) -> InvalidInputError:
    nearest = get_close_matches(name, known, _MOST_LISTED, cutoff=0)
    return InvalidInputError(f"{what} {quoted(name)}; the nearest: {', '.join(nearest)}")
