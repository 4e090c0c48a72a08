"""What an API's finish reason says about an answer."""

import re

from gscore_orchestrator.records import Status

_ENDINGS = {
    # Spark and Ollama may give no reason.
    Status.SCORED: "|null|stop|normal|end_turn|stop_sequence|eos|eos_token|end|complete",
    Status.TRUNCATED: "length|max_tokens|model_length|model_context_window_exceeded|repetition",
    # Gemini gives, for example, "content_filter: RECITATION".
    Status.REFUSED: "content_filter.*|sensitive|refusal|safety|recitation|prohibited_content|blocklist|spii",
    # The server broke off.
    Status.FAILED: "abort|aborted|error|network_error|insufficient_system_resource",
}


def status_of_ending(finish_reason: str) -> Status | None:
    """None for an unknown reason, which must not pass for a whole answer."""
    return next(
        (each for each, known in _ENDINGS.items() if re.fullmatch(known, finish_reason.lower())), None
    )
