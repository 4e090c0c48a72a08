"""The client's own behaviour, against a server that echoes each answer as its score's `extracted`."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gscore
from gscore.batching import BATCH_BYTES, batches
from gscore.limits import MAX_TEXT_CHARS
from gscore.serving import Endpoint, Service, listening
from gscore.v1 import scoring_pb2 as pb
from gscore.v1 import scoring_pb2_grpc


class Echo(scoring_pb2_grpc.ScoringServiceServicer):
    def __init__(self, failures=(), signatures=()):
        self.failures, self.signatures, self.sizes = list(failures), list(signatures), []

    async def Info(self, request, context):
        await asyncio.Event().wait()

    async def ScoreStream(self, request_iterator, context): ...

    async def Score(self, request, context):
        self.sizes.append(len(request.items))
        if self.failures:
            raise self.failures.pop()
        scores = [pb.ItemScore(gscore=0, extracted=item.answer) for item in request.items]
        return pb.ScoringServiceScoreResponse(
            signature=self.signatures.pop() if self.signatures else "gscore:1", scores=scores
        )


@asynccontextmanager
async def client_of(servicer, **options):
    service = Service(
        "gscore.v1.ScoringService",
        lambda server: scoring_pb2_grpc.add_ScoringServiceServicer_to_server(servicer, server),
    )
    async with listening([service], Endpoint()) as address, gscore.AsyncClient(address, **options) as client:
        yield client


async def test_many_items_go_in_batches_and_come_back_in_order():
    servicer = Echo()
    async with client_of(servicer) as client:
        scores = await client.score({"answer": n} for n in range(2_500))
    assert [score.extracted for score in scores] == list(map(str, range(2_500)))
    assert scores[0].gscore == 0
    assert max(servicer.sizes) <= 1_000


async def test_values_are_taken_as_people_hold_them():
    values = [0, 0.5, Decimal("0.50"), None, float("nan"), "半\ud83d"]
    async with client_of(Echo()) as client:
        scores = await client.score(
            [*({"answer": value, "id": 7} for value in values), gscore.Item(answer=12)]
        )
    assert [score.extracted for score in scores] == ["0", "0.5", "0.50", "", "", "半\ufffd", "12"]


async def test_a_bad_item_gets_its_own_error():
    bad = [{"answer": "x" * 40 * MAX_TEXT_CHARS}, {"answer": ["a"]}, {"response": "a"}]
    async with client_of(Echo()) as client:
        *refused, good = await client.score([*bad, {"answer": "a"}])
        with pytest.raises(gscore.InvalidInputError, match="pass a list"):
            await client.score({"answer": "a"})
    for score, cause in zip(
        refused, ["the limit is", "text or a number", "no field named answer"], strict=True
    ):
        assert score.gscore is None
        assert cause in score.error
    assert good.extracted == "a"


async def test_overload_and_outages_are_waited_out_but_not_for_ever():
    async with client_of(
        Echo([gscore.OverloadedError("full"), *[gscore.UnavailableError("down")] * 5])
    ) as client:
        assert len(await client.score([{}])) == 1
    async with client_of(Echo([gscore.OverloadedError("full")] * 100), retry_seconds=0.1) as client:
        with pytest.raises(gscore.OverloadedError, match="full"):
            await client.score([{}])


async def test_bad_input_is_not_retried():
    servicer = Echo([gscore.InvalidInputError("wrong")])
    async with client_of(servicer) as client:
        with pytest.raises(gscore.InvalidInputError, match="wrong"):
            await client.score([{}])
    assert servicer.sizes == [1]


async def test_a_timeout_raises_its_own_error():
    async with client_of(Echo(), timeout=0.2) as client:
        with pytest.raises(gscore.DeadlineExceededError):
            await client.info()


async def test_batches_scored_in_different_ways_are_not_joined():
    async with client_of(Echo(signatures=["embedding:a", "embedding:b"])) as client:
        with pytest.raises(gscore.SignatureChangedError):
            await client.score([{}] * 200)


@given(st.lists(st.integers(0, 2 * BATCH_BYTES)), st.integers(1, 5))
def test_batches_keep_every_item_in_order_within_the_bounds(sizes, most):
    cut = list(batches(sizes, int, most))
    assert [size for batch in cut for size in batch] == sizes
    assert all(len(batch) <= most and sum(batch[:-1]) < BATCH_BYTES for batch in cut)


def test_importing_the_client_loads_nothing_heavy():
    code = (
        "import sys, gscore; print({'torch', 'numpy', 'fastapi', 'gscore_orchestrator'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("token", ["秘密secret", "two\nsecrets"])
def test_a_token_that_cannot_travel_is_refused_without_being_quoted(token):
    with pytest.raises(gscore.InvalidInputError) as raised:
        gscore.Client("127.0.0.1:1", token=token)
    assert "secret" not in str(raised.value)
