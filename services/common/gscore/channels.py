"""Client channels that spread calls over replicas and outlive the loss of one."""

import json
from pathlib import Path

import grpc

from gscore.limits import MAX_MESSAGE_BYTES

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
                "retryableStatusCodes": ["UNAVAILABLE"],
            },
        }
    ],
}

OPTIONS: list[tuple[str, str | int]] = [
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # The defaults, 30 s and 120 s, would leave a new or restarted replica idle that long.
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


def tls_credentials(ca_file: Path | None) -> grpc.ChannelCredentials:
    """Trusts the certificates in `ca_file`, or the usual public ones."""
    return grpc.ssl_channel_credentials(ca_file.read_bytes() if ca_file else None)


def async_channel(target: str, credentials: grpc.ChannelCredentials | None = None) -> grpc.aio.Channel:
    if credentials:
        return grpc.aio.secure_channel(target, credentials, OPTIONS)
    return grpc.aio.insecure_channel(target, OPTIONS)


def bearer(token: str | None) -> tuple[tuple[str, str], ...]:
    """Call metadata that carries the token."""
    return (("authorization", f"Bearer {token}"),) if token else ()
