"""A relay in front of a real metric service, which can hold its calls or refuse them."""

import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import grpc


def eventually(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


@dataclass
class Call:
    metadata: dict
    time_remaining: float
    abandoned: bool = False


class Gate(grpc.GenericRpcHandler):
    """`Info` calls are never held."""

    def __init__(self, target):
        self.held = []
        self.relayed = deque(maxlen=20)
        self.down = False
        self._passes = None
        self._lock = threading.Lock()
        self._channel = grpc.insecure_channel(target)
        self._server = grpc.server(ThreadPoolExecutor(64), [self], options=[("grpc.so_reuseport", 0)])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
        self._channel.close()

    @contextmanager
    def holding(self, after=0):
        """Lets `after` calls pass and holds the rest, which it lists."""
        self.held, self._passes = [], after
        try:
            yield self.held
        finally:
            self._passes = None

    @contextmanager
    def refusing(self):
        self.down = True
        try:
            yield
        finally:
            self.down = False

    def service(self, details):
        def relay(request, context):
            if self.down:
                context.abort(grpc.StatusCode.UNAVAILABLE, "down")
            if not details.method.endswith("/Info") and not self._takes_pass():
                call = Call(dict(context.invocation_metadata()), context.time_remaining())
                self.held.append(call)
                while self._passes is not None and context.is_active():
                    time.sleep(0.01)
                call.abandoned = not context.is_active()
            if not details.method.endswith("/Info"):
                self.relayed.append(request)
            return self._channel.unary_unary(details.method)(request)

        return grpc.unary_unary_rpc_method_handler(relay)

    def _takes_pass(self):
        with self._lock:
            if self._passes:
                self._passes -= 1
                return True
            return self._passes is None
