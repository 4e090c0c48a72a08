"""The Python client of the scoring API."""

import asyncio
import threading
from collections.abc import Coroutine, Iterable, Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc

from gscore import channels, signature
from gscore.batching import batches
from gscore.calls import map_concurrently, retrying, typed_errors
from gscore.errors import InvalidInputError, OverloadedError, UnavailableError
from gscore.records import Item, Score, ScorerInfo, Scores
from gscore.v1 import scoring_pb2, scoring_pb2_grpc

R = TypeVar("R")

_BATCH_ITEMS = 64
_BATCHES_AT_ONCE = 4
_ITEM_FIELDS = tuple(field.name for field in fields(Item))
_LOOP_LOCK = threading.Lock()


class AsyncClient:
    """Scores items on a gscore server, in batches, waiting out overload and brief outages.

    `timeout` bounds each call to the server, and `retry_seconds` how long a refused call is repeated.
    `window_aggregation` and `math_match` default to the server's settings.
    """

    def __init__(
        self,
        target: str,
        *,
        token: str | None = None,
        tls: bool = False,
        ca_file: str | Path | None = None,
        timeout: float | None = None,
        retry_seconds: float = 10,
        window_aggregation: str = "",
        math_match: str = "",
    ) -> None:
        self._target = target
        self._credentials = channels.credentials(tls, ca_file)
        self._metadata = channels.bearer(token)
        self._timeout = timeout
        self._retry_seconds = retry_seconds
        self._window_aggregation = window_aggregation
        self._math_match = math_match
        self._channel: grpc.aio.Channel | None = None

    async def score(self, items: Iterable[Item | Mapping[str, Any]]) -> Scores:
        """Scores any number of items. A bad item gets a score with `error` set."""
        refused: dict[int, Score] = {}

        def sendable() -> Iterable[scoring_pb2.ScoringItem]:
            for index, given in enumerate(items):
                item = _as_item(index, given)
                if error := item.size_error():
                    # The item may not even fit in a message, so a blank one holds its place.
                    refused[index] = Score(error=error)
                    item = Item(type=item.type[:100])
                yield item.to_proto()

        cut = batches(sendable(), scoring_pb2.ScoringItem.ByteSize, _BATCH_ITEMS)
        replies = await map_concurrently(self._score_batch, cut, _BATCHES_AT_ONCE)
        scores = (score for reply in replies for score in reply.scores)
        return Scores(
            signature.merge(*(reply.signature for reply in replies)),
            tuple(refused.get(index) or Score.from_proto(score) for index, score in enumerate(scores)),
        )

    async def info(self, types: Iterable[str] = ()) -> ScorerInfo:
        """How the server would score items of these types; by default, of all types."""
        request = scoring_pb2.ScoringServiceInfoRequest(
            types=types, window_aggregation=self._window_aggregation, math_match=self._math_match
        )
        reply = await self._call(self._stub().Info, request)
        return ScorerInfo(reply.signature, reply.device, reply.precision)

    async def close(self) -> None:
        if self._channel:
            await self._channel.close()
            self._channel = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _score_batch(
        self, items: list[scoring_pb2.ScoringItem]
    ) -> scoring_pb2.ScoringServiceScoreResponse:
        request = scoring_pb2.ScoringServiceScoreRequest(
            items=items, window_aggregation=self._window_aggregation, math_match=self._math_match
        )
        return await self._call(self._stub().Score, request)

    def _stub(self) -> "scoring_pb2_grpc.ScoringServiceAsyncStub":
        # A channel belongs to the event loop that it was made in, so it is made on first use.
        self._channel = self._channel or channels.async_channel(self._target, self._credentials)
        return scoring_pb2_grpc.ScoringServiceStub(self._channel)

    async def _call(self, method: "grpc.aio.UnaryUnaryMultiCallable[Any, R]", request: object) -> R:
        async def attempt() -> R:
            with typed_errors(self._target):
                return await method(request, metadata=self._metadata, timeout=self._timeout)

        return await retrying(attempt, (OverloadedError, UnavailableError), self._retry_seconds)


class Client:
    """The blocking form of `AsyncClient`, with the same options. It may be shared between threads."""

    def __init__(self, target: str, **options: Any) -> None:
        self._client = AsyncClient(target, **options)

    def score(self, items: Iterable[Item | Mapping[str, Any]]) -> Scores:
        """Scores any number of items. A bad item gets a score with `error` set."""
        # Listed here, since a generator may be tied to this thread, as a database cursor is.
        return _wait_for(self._client.score(list(items)))

    def info(self, types: Iterable[str] = ()) -> ScorerInfo:
        """How the server would score items of these types; by default, of all types."""
        return _wait_for(self._client.info(types))

    def close(self) -> None:
        _wait_for(self._client.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _as_item(index: int, given: Item | Mapping[str, Any]) -> Item:
    if isinstance(given, Item):
        return given
    if not isinstance(given, Mapping):
        raise InvalidInputError(f"item {index} is a {type(given).__name__}; pass a list of Items or dicts")
    return Item(**{name: str(given[name]) for name in _ITEM_FIELDS if given.get(name) is not None})


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    """A loop of our own lets blocking calls work where one is already running, as in a notebook."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="gscore-client", daemon=True).start()
    return loop


def _wait_for(call: Coroutine[Any, Any, R]) -> R:
    with _LOOP_LOCK:
        future = asyncio.run_coroutine_threadsafe(call, _background_loop())
    try:
        return future.result()
    finally:
        future.cancel()
