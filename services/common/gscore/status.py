"""The one table between gscore's errors and gRPC and HTTP status codes."""

from typing import NamedTuple

import grpc

from gscore import errors


class StatusCodes(NamedTuple):
    grpc: grpc.StatusCode
    http: int


_STATUSES: dict[type[errors.GscoreError], StatusCodes] = {
    errors.TooLargeError: StatusCodes(grpc.StatusCode.INVALID_ARGUMENT, 413),
    errors.InvalidInputError: StatusCodes(grpc.StatusCode.INVALID_ARGUMENT, 400),
    errors.NotFoundError: StatusCodes(grpc.StatusCode.NOT_FOUND, 404),
    errors.ConflictError: StatusCodes(grpc.StatusCode.FAILED_PRECONDITION, 409),
    errors.UnauthenticatedError: StatusCodes(grpc.StatusCode.UNAUTHENTICATED, 401),
    errors.PermissionDeniedError: StatusCodes(grpc.StatusCode.PERMISSION_DENIED, 403),
    errors.OverloadedError: StatusCodes(grpc.StatusCode.RESOURCE_EXHAUSTED, 429),
    errors.UnavailableError: StatusCodes(grpc.StatusCode.UNAVAILABLE, 503),
    errors.DeadlineExceededError: StatusCodes(grpc.StatusCode.DEADLINE_EXCEEDED, 504),
    errors.GscoreError: StatusCodes(grpc.StatusCode.INTERNAL, 500),
}
# Where two errors share a gRPC code, the later one stands for it.
_ERRORS = {status.grpc: error for error, status in _STATUSES.items()}
# A server that stops cancels the calls it could not finish.
_ERRORS[grpc.StatusCode.CANCELLED] = errors.UnavailableError


def status_of(error: errors.GscoreError) -> StatusCodes:
    return next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)


def error_from_rpc(code: grpc.StatusCode, message: str) -> errors.GscoreError:
    return _ERRORS.get(code, errors.GscoreError)(message)
