"""Structured logs, with a request id that follows a call through the services."""

import json
import logging
import re
import secrets
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from gscore.errors import GscoreError

REQUEST_ID_HEADER = "x-request-id"

request_id: ContextVar[str] = ContextVar("request_id", default="")

_PACKAGES = ("gscore", "gscore_orchestrator", "gscore_embedding", "gscore_ngram", "gscore_mathparse")


def adopt_request_id(offered: str | None) -> str:
    """Takes the caller's id for the current task, or makes one if that is absent or not a plain word."""
    chosen = offered if offered and re.fullmatch(r"[\w.-]{1,64}", offered, re.ASCII) else secrets.token_hex(8)
    request_id.set(chosen)
    return chosen


def fields(**values: object) -> dict[str, object]:
    """The `extra` of a record that has these fields."""
    return {"fields": values}


def configure_logging(*, as_json: bool, level: int = logging.INFO) -> None:
    """Libraries stay at WARNING: below it, some of them log request bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json))
    logging.basicConfig(handlers=[handler], force=True)
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(level)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        details = dict(getattr(record, "fields", {}))
        if request_id.get():
            details["request_id"] = request_id.get()
        if record.exc_info and record.exc_info[1]:
            details["exception"] = _described(record.exc_info[1])
        if self._as_json:
            head = {"time": time, "level": record.levelname, "logger": record.name}
            return json.dumps({**head, "message": record.getMessage(), **details}, default=str)
        pairs = (f"{name}={value}" for name, value in details.items())
        return " ".join([time, record.levelname, record.getMessage(), *pairs])


def _described(error: BaseException) -> str:
    """The type and the stack. The message of an unforeseen error may quote an answer, and is left out."""
    message = f": {error}" if isinstance(error, GscoreError | OSError) else ""
    return f"{type(error).__name__}{message}\n{''.join(traceback.format_tb(error.__traceback__))}"
