"""The serving code that all four services share, around a servicer that does what a test tells it."""

import asyncio
import gc
import io
import json
import logging
import re
import socket
import weakref
from contextlib import asynccontextmanager

import grpc
import httpx2
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from gscore import channels, errors, interceptor, logs
from gscore.auth import Tokens
from gscore.calls import typed_errors
from gscore.limits import MAX_MESSAGE_BYTES
from gscore.serving import Endpoint, Service, listening
from gscore.v1 import ngram_pb2 as pb
from gscore.v1 import ngram_pb2_grpc
from tests.support.orchestrator import certificate

NAME = "gscore.v1.NgramService"
SERVING = health_pb2.HealthCheckResponse.SERVING


async def succeed():
    return logs.request_id.get()


def service_doing(work):
    class Servicer(ngram_pb2_grpc.NgramServiceServicer):
        async def Info(self, request, context): ...

        async def Score(self, request, context):
            return pb.NgramServiceScoreResponse(signature=await work())

    return Service(NAME, lambda server: ngram_pb2_grpc.add_NgramServiceServicer_to_server(Servicer(), server))


@asynccontextmanager
async def served(work=succeed, credentials=None, **endpoint):
    async with (
        listening([service_doing(work)], Endpoint(**endpoint)) as address,
        channels.async_channel(address, credentials) as channel,
    ):
        yield channel


async def call(channel, token=None, answer=""):
    request = pb.NgramServiceScoreRequest(pairs=[pb.NgramPair(answer=answer)])
    with typed_errors("peer"):
        return (
            await ngram_pb2_grpc.NgramServiceStub(channel).Score(request, metadata=channels.bearer(token))
        ).signature


async def health(channel, service=""):
    return (
        await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
    ).status


@pytest.fixture
def log(monkeypatch):
    """Reads the JSON log."""
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.configure_logging(as_json=True)
    written = io.StringIO()
    logging.root.handlers[0].setStream(written)
    yield lambda: list(map(json.loads, written.getvalue().splitlines()))
    logs.configure_logging(as_json=True, level=logging.NOTSET)


def logged_port(log, what):
    return int(re.search(rf"{what} on port (\d+)", str(log()))[1])


async def test_health_and_reflection_need_no_token_but_calls_do():
    async with served(tokens=Tokens(["secret"])) as channel:
        assert await health(channel) == await health(channel, NAME) == SERVING
        asked = [reflection_pb2.ServerReflectionRequest(list_services="")]
        (listed,) = [
            each
            async for each in reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(asked)
        ]
        assert NAME in [service.name for service in listed.list_services_response.service]
        assert await call(channel, "secret")
        for token in (None, "wrong"):
            with pytest.raises(errors.UnauthenticatedError):
                await call(channel, token)


async def test_a_call_without_a_token_is_refused_before_its_request_is_sent():
    async with served(tokens=Tokens(["secret"])) as channel:
        silent = channel.stream_unary(f"/{NAME}/Score")(timeout=30)
        assert await silent.code() == grpc.StatusCode.UNAUTHENTICATED


async def test_a_request_that_never_arrives_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(interceptor, "RECEIVE_SECONDS", 0.05)
    async with served() as channel:
        silent = [channel.stream_unary(f"/{NAME}/Score")() for _ in range(20)]
        assert {await each.code() for each in silent} == {grpc.StatusCode.DEADLINE_EXCEEDED}


@pytest.mark.parametrize(
    "kind",
    [
        errors.InvalidInputError,
        errors.NotFoundError,
        errors.ConflictError,
        errors.PermissionDeniedError,
        errors.OverloadedError,
        errors.UnavailableError,
        errors.DeadlineExceededError,
        errors.GscoreError,
    ],
)
async def test_an_error_keeps_its_type_even_with_a_long_message(kind):
    async def fail():
        raise kind("错" * 20_000)

    async with served(fail) as channel:
        with pytest.raises(errors.GscoreError, match=r"错{700}") as raised:
            await call(channel)
    assert type(raised.value) is kind


async def test_an_unforeseen_error_is_quoted_neither_to_the_caller_nor_in_the_log(log):
    text = "private answer"

    async def fail():
        raise ValueError(text)

    async with served(fail) as channel:
        with pytest.raises(errors.GscoreError) as raised:
            await call(channel)
    (record,) = [each for each in log() if each["level"] == "ERROR"]
    assert "ValueError" in record["exception"]
    assert record["request_id"] in str(raised.value)
    assert text not in f"{raised.value}{log()}"


async def test_malformed_and_oversized_requests_are_refused():
    async with served() as channel:
        assert (
            await channel.unary_unary(f"/{NAME}/Score")(b"\xff\xff").code()
            == grpc.StatusCode.INVALID_ARGUMENT
        )
        with pytest.raises(
            (errors.OverloadedError, errors.InvalidInputError), match=r"larger than max|size limit"
        ):
            await call(channel, answer="x" * MAX_MESSAGE_BYTES)
        assert await call(channel, answer="x" * (MAX_MESSAGE_BYTES - 100))


async def test_calls_past_the_limit_are_refused_while_health_answers(monkeypatch):
    monkeypatch.setattr(interceptor, "MAX_CALLS", 2)
    release = asyncio.Event()

    async def wait():
        await release.wait()
        return "done"

    async with served(wait) as channel:
        calls = [asyncio.create_task(call(channel)) for _ in range(3)]
        (refused,), accepted = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
        assert isinstance(refused.exception(), errors.OverloadedError)
        assert await health(channel) == SERVING
        release.set()
        assert await asyncio.gather(*accepted) == ["done", "done"]


async def test_the_request_id_travels_with_a_call(log):
    logs.adopt_request_id("trace-1")
    async with served() as channel:
        assert await call(channel) == "trace-1"
    (record,) = [each for each in log() if each["message"] == "rpc"]
    assert (record["request_id"], record["code"], record["method"]) == ("trace-1", "OK", f"/{NAME}/Score")
    assert re.fullmatch("[0-9a-f]{16}", logs.adopt_request_id("two\nlines"))


async def test_metrics_count_calls_by_code(log):
    async with (
        served(tokens=Tokens(["secret"]), metrics_port=0) as channel,
        httpx2.AsyncClient(trust_env=False) as http,
    ):
        with pytest.raises(errors.UnauthenticatedError):
            await call(channel)
        page = (await http.get(f"http://127.0.0.1:{logged_port(log, 'metrics')}/metrics")).text
    assert 'gscore_rpc_requests_total{code="UNAUTHENTICATED",method="Score",service="NgramService"}' in page


async def test_with_tls_health_alone_is_served_in_plain_text(tmp_path, log):
    cert, key = certificate(tmp_path)
    async with served(
        credentials=channels.credentials(True, cert), tls_cert=cert, tls_key=key, health_port=0
    ) as channel:
        assert await call(channel)
        async with channels.async_channel(f"127.0.0.1:{logged_port(log, 'health')}") as plain:
            assert await health(plain) == SERVING
            with pytest.raises(errors.GscoreError, match="not found"):
                await call(plain)


def test_unusable_tls_settings_are_named(tmp_path):
    cert, key = certificate(tmp_path)
    with pytest.raises(errors.InvalidInputError, match="needs both"):
        Endpoint(tls_cert=cert)
    with pytest.raises(errors.InvalidInputError, match="PEM certificate"):
        Endpoint(tls_cert=key, tls_key=cert)


@pytest.mark.parametrize("setting", ["port", "health_port", "metrics_port"])
async def test_a_port_in_use_is_an_error_even_if_its_owner_would_share_it(setting):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(errors.GscoreError, match=rf"{port}.* in use"):
            async with served(**{setting: port}):
                pass


@pytest.mark.parametrize("repeat", range(5))
async def test_stopping_one_of_two_replicas_fails_no_call(repeat):
    reached, stopped = asyncio.Event(), asyncio.Event()

    async def note():
        reached.set()
        return "leaving"

    async def keep_calling(channel):
        while not stopped.is_set():
            assert await call(channel)

    async with listening([service_doing(succeed)], Endpoint()) as staying:
        async with listening([service_doing(note)], Endpoint()) as leaving:
            channel = channels.async_channel(f"ipv4:{staying},{leaving}")
            callers = asyncio.gather(*(keep_calling(channel) for _ in range(8)))
            await reached.wait()
        stopped.set()
        await callers
        await channel.close()


async def test_a_refused_call_frees_its_memory_without_the_garbage_collector():
    held = weakref.WeakSet()

    async def refuse():
        batch = asyncio.Event()
        held.add(batch)
        raise errors.OverloadedError("full")

    gc.disable()
    try:
        async with served(refuse) as channel:
            with pytest.raises(errors.OverloadedError):
                await call(channel)
        assert not held
    finally:
        gc.enable()
