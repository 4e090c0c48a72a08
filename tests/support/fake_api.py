"""A local model API, in OpenAI's and Anthropic's dialects, that does what a test tells it to."""

import json
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESET = "reset the connection"
HANG = "never answer"
PROMPT_TOKENS = 20
COMPLETION_TOKENS = 30


@dataclass(frozen=True)
class Request:
    number: int
    time: float
    in_flight: int
    """Counting this one."""
    path: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


@dataclass(frozen=True)
class Response:
    status: int
    body: object
    """Text is sent as it is, and anything else as JSON."""
    headers: dict = field(default_factory=dict)


def answer_to(prompt):
    """An answer that shows which prompt it belongs to."""
    return f"关于“{prompt}”的回答。"


def reply(text, finish_reason="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
    body = {
        "object": "chat.completion",
        "choices": [choice | {"finish_reason": finish_reason}],
        "usage": usage,
    }
    return Response(200, body)


def anthropic_reply(text, stop_reason="end_turn"):
    content = [
        {"type": "thinking", "thinking": "先想一想。", "signature": "s"},
        {"type": "text", "text": text},
    ]
    usage = {"input_tokens": PROMPT_TOKENS, "output_tokens": COMPLETION_TOKENS, "service_tier": "standard"}
    return Response(200, {"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage})


def error(status, body=None, headers=None, **fields):
    """Without a body, the fields go into OpenAI's error object."""
    return Response(
        status, {"error": {"message": "failed", **fields}} if body is None else body, headers or {}
    )


def answer(request):
    return (anthropic_reply if request.path.endswith("/messages") else reply)(answer_to(request.prompt))


class FakeApi:
    """`respond` maps a Request to a Response, RESET or HANG. It runs in a thread, and may be replaced."""

    def __init__(self, respond=answer, latency=0.0, host="127.0.0.1"):
        self.respond = respond
        self.latency = latency
        self.requests = []
        self.closing = threading.Event()
        self._in_flight = 0
        self._lock = threading.Lock()
        self._server = _Server((host, 0), _Handler)
        self._server.api = self
        self.url = f"http://{host}:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def wait_for_requests(self, count, timeout=120):
        deadline = time.monotonic() + timeout
        while len(self.requests) < count:
            assert time.monotonic() < deadline, f"only {len(self.requests)} of {count} requests came"
            time.sleep(0.002)

    def handle(self, path, headers, body):
        with self._lock:
            self._in_flight += 1
            request = Request(len(self.requests), time.monotonic(), self._in_flight, path, headers, body)
            self.requests.append(request)
        try:
            time.sleep(self.latency)
            return self.respond(request)
        finally:
            with self._lock:
                self._in_flight -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Tests kill clients at any moment, even half-way through a request.
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.api.handle(self.path, headers, body)
        if response is HANG:
            self.server.api.closing.wait()
        if response in (HANG, RESET):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            self.close_connection = True
            return
        is_text = isinstance(response.body, str)
        content = (response.body if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        sent = {
            "Content-Type": "text/html" if is_text else "application/json",
            "Content-Length": len(content),
        }
        for name, value in (sent | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
