import select
import socket
from contextlib import ExitStack, contextmanager

import pytest

from gscore.limits import MAX_MESSAGE_BYTES
from gscore_orchestrator.server.uploads import UPLOADS_AT_ONCE
from tests.support.gate import eventually
from tests.support.orchestrator import ALICE, BOB

EMPTY = {"json": {"items": []}}
FORM = "Content-Type: multipart/form-data; boundary=b"


@contextmanager
def begun(orchestrator, path, *headers, token=ALICE):
    """A connection on which a POST's head has been sent, and none of its body."""
    host, port = orchestrator.server.url.removeprefix("http://").split(":")
    with socket.create_connection((host, port), timeout=30) as connection:
        head = [
            f"POST {path} HTTP/1.1",
            "Host: localhost",
            f"Authorization: Bearer {token}",
            *headers,
            "",
            "",
        ]
        connection.sendall("\r\n".join(head).encode())
        yield connection


def status_on(connection):
    return int(connection.recv(100).split()[1])


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.example:80", "other.example@localhost", "[", ""]
)
def test_a_foreign_host_is_refused_except_for_health(orchestrator, host):
    for path in ("/v1/sets", "/", "/sign-in"):
        assert orchestrator.http("GET", path, headers={"host": host}).status_code == 403
    assert orchestrator.http("GET", "/healthz", None, headers={"host": host}).status_code == 200


@pytest.mark.parametrize("host", ["localhost:1", "LOCALHOST", "[::1]:8080", "scores.example:443"])
def test_loopback_and_allowed_hosts_are_served(orchestrator, host):
    headers = {"host": host, "origin": f"http://{host}", "sec-fetch-site": "same-origin"}
    assert orchestrator.http("POST", "/v1/score", headers=headers, **EMPTY).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_cross_site_posts_are_refused(orchestrator, headers):
    for path in ("/v1/score", "/upload", "/sign-in"):
        assert orchestrator.http("POST", path, headers=headers, **EMPTY).status_code == 403
    assert orchestrator.http("GET", "/", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("path", "size", "token", "status"),
    [
        ("/v1/score", MAX_MESSAGE_BYTES + 1, ALICE, 413),
        ("/v1/sets/any/submissions", 4 * 2**20, ALICE, 413),
        ("/upload", 4 * 2**20, ALICE, 413),
        ("/sign-in", 100_000, "", 413),
        ("/v1/score", 1_000, "wrong", 401),
        ("/v1/sets", 1_000, ALICE, 403),
    ],
)
def test_refusals_come_before_the_body(orchestrator, path, size, token, status):
    with begun(orchestrator, path, f"Content-Length: {size}", FORM, token=token) as connection:
        assert status_on(connection) == status


def test_a_body_of_undeclared_size_is_cut_off_at_the_limit(orchestrator):
    with begun(orchestrator, "/v1/score", "Transfer-Encoding: chunked") as connection:
        connection.sendall(b"%x\r\n%b" % (2 * MAX_MESSAGE_BYTES, b" " * (MAX_MESSAGE_BYTES + 1)))
        assert status_on(connection) == 413


def test_half_sent_bodies_hold_bounded_memory_and_give_it_back(orchestrator):
    connections = []
    with ExitStack() as stack:
        for _ in range(5):
            connection = stack.enter_context(
                begun(orchestrator, "/v1/score", f"Content-Length: {MAX_MESSAGE_BYTES}")
            )
            connection.sendall(b" " * (MAX_MESSAGE_BYTES - 100))
            connections.append(connection)
        (refused, *_), _, _ = select.select(connections, [], [], 30)
        assert status_on(refused) == 429
    whole = b'{"items": []}'.ljust(MAX_MESSAGE_BYTES)
    eventually(lambda: orchestrator.http("POST", "/v1/score", content=whole).status_code == 200)


def test_one_callers_stalled_uploads_do_not_block_another(orchestrator):
    with ExitStack() as stack:
        for _ in range(UPLOADS_AT_ONCE):
            stalled = begun(
                orchestrator, "/v1/sets/any/submissions", "Content-Length: 99", "Expect: 100-continue", FORM
            )
            assert status_on(stack.enter_context(stalled)) == 100
        assert orchestrator.try_submit("any", b"x").status_code == 429
        assert orchestrator.try_submit("any", b"x", BOB).status_code == 404
    eventually(lambda: orchestrator.try_submit("any", b"x").status_code == 404)


def test_openapi_describes_scoring_and_its_page_loads_nothing_from_elsewhere(orchestrator):
    api = orchestrator.json("GET", "/openapi.json", None)
    body = api["paths"]["/v1/score"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert "final_answer" in body["properties"]["items"]["items"]["properties"]
    assert api["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    page = orchestrator.http("GET", "/docs", None)
    assert "/v1/score" in page.text
    assert "//" not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_unknown_paths_and_methods_get_json_errors(orchestrator):
    assert orchestrator.http("GET", "/v1/nothing").json()["code"] == "NOT_FOUND"
    wrong = orchestrator.http("GET", "/v1/score", headers={"x-request-id": "trace-9"})
    assert (wrong.status_code, wrong.headers["allow"], wrong.headers["x-request-id"]) == (
        405,
        "POST",
        "trace-9",
    )
