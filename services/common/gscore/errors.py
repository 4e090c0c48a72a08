"""The errors that gscore reports. Their messages are written for users and hold no secrets."""


class GscoreError(Exception):
    """The work failed, for the reason in the message."""


class InvalidInputError(GscoreError):
    """A file, request or setting is wrong. Trying again unchanged will not help."""


class NotFoundError(InvalidInputError):
    """The named thing does not exist."""


class ConflictError(InvalidInputError):
    """The request contradicts what is already stored or running."""


class TooLargeError(InvalidInputError):
    """A request or an upload is over its size limit."""


class UnauthenticatedError(GscoreError):
    """The token is missing or unknown."""


class PermissionDeniedError(GscoreError):
    """The token's role does not allow this."""


class OverloadedError(GscoreError):
    """A limit on work or rate has been reached. Back off and try again."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """Seconds, for HTTP's Retry-After."""


class UnavailableError(GscoreError):
    """A service cannot be reached."""


class DeadlineExceededError(GscoreError):
    """The time allowed for a call ran out."""
