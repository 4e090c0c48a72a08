"""The Python client of the scoring API."""

import asyncio
import threading
from collections.abc import Coroutine, Iterable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Any, Self, TypeVar

from gscore import signature
from gscore.batching import batches
from gscore.calls import map_concurrently
from gscore.connection import Connection
from gscore.errors import InvalidInputError
from gscore.records import Item, Score, ScorerInfo, Scores
from gscore.v1 import scoring_pb2, scoring_pb2_grpc

R = TypeVar("R")

_BATCH_ITEMS = 64
_BATCHES_AT_ONCE = 4
_LOOP_LOCK = threading.Lock()


class AsyncClient(Connection):
    """Scores items on a gscore server, in batches, waiting out overload and brief outages.

    `window_aggregation` and `math_match` default to the server's settings. For the rest, see `Connection`.
    """

    def __init__(
        self, target: str, *, window_aggregation: str = "", math_match: str = "", **options: Any
    ) -> None:
        super().__init__(target, **options)
        self._window_aggregation = window_aggregation
        self._math_match = math_match

    async def score(self, items: Iterable[Item | Mapping[str, Any]]) -> Scores:
        """Scores any number of items. A bad item gets a score with `error` set."""
        refused: dict[int, Score] = {}

        def sendable() -> Iterable[scoring_pb2.ScoringItem]:
            for index, given in enumerate(items):
                if not isinstance(given, Item | Mapping):
                    raise InvalidInputError(
                        f"item {index} is a {type(given).__name__}; pass a list of Items or dicts"
                    )
                try:
                    yield _sendable(given)
                except InvalidInputError as error:
                    # The item may not even fit in a message, so a blank one holds its place.
                    refused[index] = Score(error=str(error))
                    yield scoring_pb2.ScoringItem()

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

    async def _score_batch(
        self, items: list[scoring_pb2.ScoringItem]
    ) -> scoring_pb2.ScoringServiceScoreResponse:
        request = scoring_pb2.ScoringServiceScoreRequest(
            items=items, window_aggregation=self._window_aggregation, math_match=self._math_match
        )
        return await self._call(self._stub().Score, request)

    def _stub(self) -> "scoring_pb2_grpc.ScoringServiceAsyncStub":
        return scoring_pb2_grpc.ScoringServiceStub(self._channel)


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


def _sendable(given: Item | Mapping[str, Any]) -> scoring_pb2.ScoringItem:
    item = Item.from_mapping(asdict(given) if isinstance(given, Item) else given)
    if error := item.size_error():
        raise InvalidInputError(error)
    return item.to_proto()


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
