"""What passes between the pool and its workers."""

import pickle
import signal
import struct

HEADER = struct.Struct("!I")
OVER_LIMIT = signal.SIGPROF
"""The signal by which a worker dies when an answer takes too much time."""


def frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return HEADER.pack(len(body)) + body
