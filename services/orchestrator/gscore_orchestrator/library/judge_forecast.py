"""What the judge would be asked in a run, worked out without a call."""

from collections.abc import Sequence

from gscore_orchestrator.cleaning import answered_text
from gscore_orchestrator.models.costs import Forecast, forecast, likely_tokens
from gscore_orchestrator.records import Question
from gscore_orchestrator.scores.judge import prompts
from gscore_orchestrator.scores.judge.calls import JudgeCalls
from gscore_orchestrator.scores.judge.replies import key_points_in
from gscore_orchestrator.scores.scorer import ScoringOptions
from gscore_orchestrator.sheet import AnswerSheet

# About the mean of the recorded replies behind docs/correctness.md.
_KEY_POINTS_TOKENS, _JUDGEMENT_TOKENS = 80, 140


async def forecast_judge(
    judge: JudgeCalls,
    options: ScoringOptions,
    questions: Sequence[Question],
    known: AnswerSheet,
    samples: int,
) -> Forecast:
    """An answer that is not yet known is taken to be as long as its reference."""
    calls, stored = [], 0
    seen: set[int] = set()

    async def count(prompt: str, reply_tokens: int) -> str | None:
        nonlocal stored
        reply = await judge.stored(prompt, options)
        if hash(prompt) not in seen:
            seen.add(hash(prompt))
            stored += reply is not None
            calls.extend([] if reply else [(likely_tokens(prompt), reply_tokens)])
        return reply

    for question in (each for each in questions if each.type.is_text and each.reference):
        answers = [answer for model in known.models for answer in known.all(model, question.key)]
        texts = [answered_text(each.text, question) for each in answers if each.status.is_answered]
        for reference in question.references:
            points: Sequence[str] = question.key_points
            if not points:
                drawn = await count(prompts.draw_prompt(question.text, reference), _KEY_POINTS_TOKENS)
                points = key_points_in(drawn) if drawn else [reference]
            for text in filter(None, texts):
                await count(prompts.mark_prompt(question.text, reference, points, text), _JUDGEMENT_TOKENS)
            unknown = likely_tokens(prompts.mark_prompt(question.text, reference, points, reference))
            calls += [(unknown, _JUDGEMENT_TOKENS)] * (samples * len(known.models) - len(answers))
    return forecast(judge.model.model_copy(update={"name": f"{judge.model.name} (judge)"}), calls, stored)
