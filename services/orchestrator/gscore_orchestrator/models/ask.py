"""The way in to this package: sends prompts to a model, and says why any went unanswered."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from gscore_orchestrator.models.asker import Asker
from gscore_orchestrator.models.client import open_client
from gscore_orchestrator.models.config import ModelConfig
from gscore_orchestrator.models.outcomes import Cause, Failure, Prompt, Reply
from gscore_orchestrator.models.progress import Tracker

_ADVICE = {
    Cause.WRONG_URL: "A base URL usually ends in /v1.",
    Cause.BAD_TEMPERATURE: 'In models.toml, temperature = "default" sends none.',
    Cause.TIMED_OUT: "--timeout and --idle-timeout give a call longer, and --max-tokens keeps it shorter.",
    Cause.ONLY_REASONING: "If all replies are like this, the server's reasoning parser may be the wrong one.",
}
_NO_STREAM_ADVICE = (
    "If the server is up but cannot stream, add --no-stream, or stream = false in models.toml."
)
_NO_KEY_ADVICE = (
    "No key was sent: name its environment variable with --api-key-env, or api_key_env in models.toml."
)


@dataclass(frozen=True)
class Unanswered:
    """The reasons are worded for users, and hold no key."""

    failures: Mapping[int, str]
    """The prompts that were given up one by one."""
    stopped: str
    """Why the model itself was given up before every prompt was settled, if it was."""


async def ask_model(
    model: ModelConfig,
    prompts: Mapping[int, Prompt],
    keep: Callable[[int, Reply], Awaitable[None]],
    progress: Tracker,
    on_relaxed: Callable[[ModelConfig], Awaitable[None]] | None = None,
) -> Unanswered:
    """`keep` gets each reply with its prompt's number.

    With `on_relaxed`, a model that turns down greedy decoding from the start is asked at its own temperature,
    once `on_relaxed` has been given the model as it will be asked.
    """
    failures: dict[int, Failure] = {}
    async with open_client(model) as client:
        asker = Asker(model, client, prompts, keep, progress, failures.__setitem__)
        await asker.run()
    rejects_greedy = asker.fatal and asker.fatal.cause is Cause.BAD_TEMPERATURE and not asker.replies
    if rejects_greedy and on_relaxed and (relaxed := model.without_temperature()):
        await on_relaxed(relaxed)
        progress.count(done=-len(failures), failed=-len(failures))
        progress.update(notice="it takes no temperature of ours, so it is asked at its own")
        return await ask_model(relaxed, prompts, keep, progress)
    may_not_stream = bool(client.streaming) and not asker.replies
    is_cut_short = asker.replies + len(failures) < len(prompts)
    return Unanswered(
        {number: advised(model, str(each), each, may_not_stream) for number, each in failures.items()},
        advised(model, asker.stopped, asker.fatal or asker.last_failure, may_not_stream)
        if is_cut_short
        else "",
    )


def advised(model: ModelConfig, reason: str, failure: Failure | None, may_not_stream: bool = False) -> str:
    advice = dict(_ADVICE)
    if model.key_variable is None:
        advice[Cause.BAD_KEY] = _NO_KEY_ADVICE
    if may_not_stream:
        advice[Cause.REJECTED] = advice[Cause.FAULT] = _NO_STREAM_ADVICE
    return f"{reason}. {advice[failure.cause]}" if failure and failure.cause in advice else reason
