"""The pods' network: the bridge that scripts/test-cluster makes, and a name server on it."""

import socket
import socketserver
import struct
import threading
from contextlib import contextmanager

from tests.cluster.support.programs import run

BRIDGE = "pods"
NODE_ADDRESS = "10.77.0.1"
_SUFFIX = ["svc", "cluster", "local"]
_HEADER = struct.Struct("!6H")
_ANSWER, _NO_SUCH_NAME = 0x8580, 0x8583
_TTL = 5


@contextmanager
def pod_network(number):
    """Yields the name of a new network namespace on the bridge, and its address."""
    name, address = f"pod{number}", f"10.77.0.{number + 1}"
    run("ip", "netns", "add", name)
    try:
        outside = f"link add {name} type veth peer name eth0 netns {name}\nlink set {name} master {BRIDGE} up"
        run("ip", "-batch", "-", stdin=outside)
        inside = f"address add {address}/24 dev eth0\nlink set eth0 up\nlink set lo up"
        run("ip", "-n", name, "-batch", "-", stdin=inside)
        yield name, address
    finally:
        run("ip", "netns", "delete", name)


@contextmanager
def name_server(api):
    """Answers for Services from the EndpointSlices that the real controller writes.

    With no kube-proxy, a Service that has a cluster IP is answered as if it were headless.
    """

    def addresses(labels):
        if labels[2:] != _SUFFIX:
            return []
        slices = api.list(
            f"/apis/discovery.k8s.io/v1/namespaces/{labels[1]}/endpointslices",
            f"kubernetes.io/service-name={labels[0]}",
        )
        endpoints = [endpoint for each in slices for endpoint in each["endpoints"] or []]
        return [endpoint["addresses"][0] for endpoint in endpoints if endpoint["conditions"]["ready"]]

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            connection.sendto(_reply(query, addresses), self.client_address)

    with socketserver.ThreadingUDPServer((NODE_ADDRESS, 53), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _reply(query, addresses):
    labels, end = [], _HEADER.size
    while length := query[end]:
        labels.append(query[end + 1 : end + 1 + length].decode().lower())
        end += 1 + length
    question = query[_HEADER.size : end + 5]
    found = addresses(labels)
    asks_for_ipv4 = question[-4:-2] == b"\0\1"
    records = [
        struct.pack("!3HIH", 0xC000 + _HEADER.size, 1, 1, _TTL, 4) + socket.inet_aton(address)
        for address in found
        if asks_for_ipv4
    ]
    flags = _ANSWER if found else _NO_SUCH_NAME
    return (
        _HEADER.pack(_HEADER.unpack_from(query)[0], flags, 1, len(records), 0, 0)
        + question
        + b"".join(records)
    )
