"""A local model API, in OpenAI's and Anthropic's dialects, that does what a test tells it to."""

import json
import random
import socket
import struct
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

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


@dataclass(frozen=True)
class Stream:
    packets: Iterable
    """Bytes are sent at once, a number is a pause in seconds, and HANG and RESET end the stream so."""
    headers: dict = field(default_factory=dict)


def event(data):
    """Anthropic's events have a type, and are named after it."""
    if isinstance(data, str):
        return f"data: {data}\n\n".encode()
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode(errors="backslashreplace")


def chunk(content=None, finish_reason=None, **delta):
    """One event of OpenAI's dialect."""
    choice = {"index": 0, "delta": {"content": content, **delta}, "finish_reason": finish_reason}
    return event({"id": "chatcmpl-0123456789", "object": "chat.completion.chunk", "choices": [choice]})


def events_of(body, with_usage=True):
    """The events in which a provider streams what `reply` or `anthropic_reply` holds."""
    if body.get("type") == "message":
        return [event(each) for each in _anthropic_events(body)]
    choice = dict(body["choices"][0])
    message = dict(choice.pop("message"))
    content = message.pop("content")
    pieces = _pieces(content) if isinstance(content, str) else [content]
    usage = [event({"choices": [], "usage": body["usage"]})] if with_usage else []
    ending = event({"choices": [choice | {"delta": {}}]})
    return [b": keep-alive\n\n", chunk(**message), *map(chunk, pieces), ending, *usage, event("[DONE]")]


def _anthropic_events(body):
    yield {"type": "message_start", "message": {"usage": body["usage"] | {"output_tokens": 1}}}
    for block in body["content"]:
        kind = block["type"]
        yield {"type": "content_block_start", "content_block": {"type": kind, kind: ""}}
        yield {"type": "ping"}
        for piece in _pieces(block[kind]):
            yield {"type": "content_block_delta", "delta": {"type": f"{kind}_delta", kind: piece}}
        yield {"type": "content_block_stop"}
    usage = {"input_tokens": None, "output_tokens": body["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _pieces(text):
    size = len(text) // 4 + 1
    return [text[start : start + size] for start in range(0, len(text), size)]


def _streamed(response, request):
    """Cut into packets anywhere, inside events and characters too."""
    whole = b"".join(events_of(response.body, "stream_options" in request.body))
    cuts = sorted(random.Random(request.number).sample(range(1, len(whole)), 3))
    return Stream([whole[start:end] for start, end in pairwise([0, *cuts, None])], response.headers)


def _can_stream(response):
    body = response.body if isinstance(response, Response) else None
    return isinstance(body, dict) and (
        body.get("object") == "chat.completion" or body.get("type") == "message"
    )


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
    """`respond` maps a Request to a Response, a Stream, RESET or HANG. It runs in a thread.

    A model's reply is streamed if the request asks for that, unless `streams` is false.
    """

    def __init__(self, respond=answer, latency=0.0, host="127.0.0.1", streams=True):
        self.streams = streams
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
            response = self.respond(request)
            is_streamed = self.streams and body.get("stream") and _can_stream(response)
            return _streamed(response, request) if is_streamed else response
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
        if response in (HANG, RESET):
            self._break_off(response)
        elif isinstance(response, Stream):
            self._stream(response)
        else:
            self._send(response)

    def _break_off(self, how):
        if how is HANG:
            self.server.api.closing.wait()
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def _stream(self, stream):
        self._begin(
            200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"} | stream.headers
        )
        for packet in stream.packets:
            if isinstance(packet, bytes):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(packet), packet))
            elif packet in (HANG, RESET):
                self._break_off(packet)
                return
            else:
                time.sleep(packet)
        self.wfile.write(b"0\r\n\r\n")

    def _send(self, response):
        is_text = isinstance(response.body, str)
        content = (response.body if is_text else json.dumps(response.body)).encode()
        sent = {
            "Content-Type": "text/html" if is_text else "application/json",
            "Content-Length": len(content),
        }
        self._begin(response.status, sent | response.headers)
        self.wfile.write(content)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
