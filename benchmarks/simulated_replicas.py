"""Embedding replicas that sleep where a real one computes, so that one machine can hold many."""

import asyncio
import hashlib
import socket
import time
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import grpc

from gscore.v1 import embedding_pb2 as pb
from gscore.v1 import embedding_pb2_grpc

SIGNATURE = "embedding:simulated@0|window:510|stride:383"


def similarity_of(answer: str, reference: str) -> float:
    return zlib.crc32(f"{answer}|{reference}".encode()) / 2**32


class SimulatedReplica(embedding_pb2_grpc.EmbeddingServiceServicer):
    """Serves one call at a time, at a fixed cost for each new text. Its port is closed until `start`."""

    def __init__(
        self,
        seconds_a_text: float,
        host: str = "127.0.0.1",
        port: int = 0,
        tls: grpc.ServerCredentials | None = None,
    ) -> None:
        self.seconds_a_text = seconds_a_text
        self.embedded = 0
        self.waiting_pairs = 0
        self.signature = SIGNATURE
        self.turn = asyncio.Lock()
        self._cache: set[tuple[str, bytes]] = set()
        self._free_at = 0.0
        self._tls = tls
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((host, port))
        self.address = "{}:{}".format(*self._reservation.getsockname())
        self._server = grpc.aio.server()
        embedding_pb2_grpc.add_EmbeddingServiceServicer_to_server(self, self._server)

    async def start(self) -> None:
        if self._tls:
            self._server.add_secure_port(self.address, self._tls)
        else:
            self._server.add_insecure_port(self.address)
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop(None)
        self._reservation.close()

    async def Info(self, request: Any, context: Any) -> pb.EmbeddingServiceInfoResponse:
        return pb.EmbeddingServiceInfoResponse(signature=self.signature, device="cpu", precision="float32")

    async def Cached(self, request: Any, context: Any) -> pb.EmbeddingServiceCachedResponse:
        keys = ((request.cache_scope, digest) for digest in request.digests)
        return pb.EmbeddingServiceCachedResponse(cached=[key in self._cache for key in keys])

    async def Similarity(self, request: Any, context: Any) -> pb.EmbeddingServiceSimilarityResponse:
        pairs = [(pair.answer, pair.reference) for pair in request.pairs]
        keys = {
            (request.cache_scope, hashlib.sha256(text.encode()).digest()) for pair in pairs for text in pair
        }
        if keys - self._cache:
            self.waiting_pairs += len(pairs)
            try:
                await self._embed(keys)
            finally:
                self.waiting_pairs -= len(pairs)
        similarities = [similarity_of(*pair) for pair in pairs]
        return pb.EmbeddingServiceSimilarityResponse(similarities=similarities, signature=self.signature)

    async def _embed(self, keys: set[tuple[str, bytes]]) -> None:
        arrived = time.monotonic()
        async with self.turn:
            new = keys - self._cache
            # By its own clock, so that waking late from one call's sleep does not slow the next.
            self._free_at = max(self._free_at, arrived) + len(new) * self.seconds_a_text
            try:
                await asyncio.sleep(self._free_at - time.monotonic())
            finally:
                self._free_at = min(self._free_at, time.monotonic())
            self._cache |= new
            self.embedded += len(new)


@asynccontextmanager
async def serving(replicas: Sequence[SimulatedReplica], started: int | None = None) -> AsyncIterator[str]:
    """Starts them, or the first few, and yields the address of them all."""
    async with AsyncExitStack() as stack:
        for replica in replicas:
            stack.push_async_callback(replica.stop)
        for replica in replicas[:started]:
            await replica.start()
        yield "ipv4:" + ",".join(replica.address for replica in replicas)
