"""Client channels that spread calls over replicas and outlive the loss of one."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import grpc

from gscore.errors import InvalidInputError
from gscore.limits import MAX_MESSAGE_BYTES
from gscore.logs import REQUEST_ID_HEADER, request_id

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{}],
            "retryPolicy": {
                "maxAttempts": 4,
                "initialBackoff": "0.05s",
                "maxBackoff": "1s",
                "backoffMultiplier": 2,
                # A stopping server cancels the calls it has not begun. Our own cancelling is not retried.
                "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
            },
        }
    ],
}

_OPTIONS: list[tuple[str, str | int]] = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # By default a request over 256 KiB is not kept, and so never retried.
    ("grpc.per_rpc_retry_buffer_size", 2 * MAX_MESSAGE_BYTES),
    # The defaults, 30 s and 120 s, would leave a new or restarted replica idle that long.
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A peer whose machine dies closes nothing; without pings its calls would hang for ever.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
]


def credentials(tls: bool, ca_file: str | Path | None) -> grpc.ChannelCredentials | None:
    """None for plain text. A `ca_file` implies TLS, and is trusted in place of the public authorities."""
    if ca_file:
        return grpc.ssl_channel_credentials(Path(ca_file).read_bytes())
    return grpc.ssl_channel_credentials() if tls else None


class _PassRequestId(grpc.aio.UnaryUnaryClientInterceptor):
    async def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        if request_id.get():
            metadata = grpc.aio.Metadata(
                *(client_call_details.metadata or ()), (REQUEST_ID_HEADER, request_id.get())
            )
            client_call_details = client_call_details._replace(metadata=metadata)
        return await continuation(client_call_details, request)


def blocking_channel(target: str, tls: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    return grpc.secure_channel(target, tls, _OPTIONS) if tls else grpc.insecure_channel(target, _OPTIONS)


def async_channel(
    target: str, tls: grpc.ChannelCredentials | None = None, changes: Mapping[str, str | int] = {}
) -> grpc.aio.Channel:
    options, interceptors = list({**dict(_OPTIONS), **changes}.items()), [_PassRequestId()]
    if tls:
        return grpc.aio.secure_channel(target, tls, options, interceptors=interceptors)
    return grpc.aio.insecure_channel(target, options, interceptors=interceptors)


def replica_channel(address: str, tls: grpc.ChannelCredentials | None, name: str | None) -> grpc.aio.Channel:
    """To one of the addresses of `name`, for which its certificate must be."""
    changes: dict[str, str | int] = {
        "grpc.enable_http_proxy": 0,  # no_proxy lists names, and would not match an address
        "grpc.initial_reconnect_backoff_ms": 100,
        "grpc.max_reconnect_backoff_ms": 500,
    }
    return async_channel(address, tls, changes | ({"grpc.default_authority": name} if name else {}))


def bearer(token: str | None) -> tuple[tuple[str, str], ...]:
    """Call metadata that carries the token."""
    if token and not (token.isascii() and token.strip().isprintable()):
        # gRPC's own refusal would quote it.
        raise InvalidInputError("a token must be one line of ASCII characters")
    return (("authorization", f"Bearer {token.strip()}"),) if token else ()
