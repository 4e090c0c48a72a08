"""Bearer tokens, and who holds them."""

import hashlib
import ipaddress
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass

from gscore.errors import PermissionDeniedError, UnauthenticatedError


@dataclass(frozen=True)
class Caller:
    id: str
    """Derived from the token and safe to store."""
    admin: bool

    def require_admin(self) -> None:
        if not self.admin:
            raise PermissionDeniedError("this needs an admin's token")


LOCAL_USER = Caller("local", admin=True)

current_caller: ContextVar[Caller] = ContextVar("current_caller")


class Tokens:
    """The tokens that a server accepts. With none, everyone is the local user."""

    def __init__(self, callers: Iterable[str] = (), admins: Iterable[str] = ()) -> None:
        # Looking up digests leaks nothing about a token through timing.
        self._is_admin = {_digest(token): False for token in callers if token}
        self._is_admin |= {_digest(token): True for token in admins if token}

    def __bool__(self) -> bool:
        return bool(self._is_admin)

    def identify(self, authorization: str | None) -> Caller:
        """The holder of the token in an `authorization` header."""
        if not self:
            return LOCAL_USER
        scheme, _, token = (authorization or "").partition(" ")
        digest = _digest(token.strip())
        if scheme.lower() != "bearer" or digest not in self._is_admin:
            raise UnauthenticatedError("send a valid token as `authorization: Bearer TOKEN`")
        return Caller(digest[:16], self._is_admin[digest])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
