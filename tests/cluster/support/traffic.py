"""Scoring calls to a release."""

import queue
import random
import threading
from contextlib import contextmanager

import grpc

from gscore.channels import bearer
from gscore.v1 import scoring_pb2 as pb
from gscore.v1.scoring_pb2_grpc import ScoringServiceStub
from tests.cluster.support.programs import PATIENCE, eventually


def text_items(count, characters, seed=0):
    generator = random.Random(seed)
    clauses = ["".join(chr(generator.randrange(0x4E00, 0x5200)) for _ in range(9)) + "，" for _ in range(200)]

    def text():
        return "".join(generator.choices(clauses, k=characters // 10))

    return [pb.ScoringItem(type="short_answer", reference=text(), answer=text()) for _ in range(count)]


@contextmanager
def scoring(release):
    """Yields a function from items to their reply."""
    metadata = bearer(release.tokens()["caller-tokens"])
    with release.channel() as channel:
        score = ScoringServiceStub(channel).Score
        yield lambda items: score(
            pb.ScoringServiceScoreRequest(items=items), metadata=metadata, timeout=PATIENCE
        )


@contextmanager
def scoring_stream(release):
    """Like `scoring`, but all goes through one call."""
    requests = queue.SimpleQueue()
    with release.channel() as channel:
        replies = ScoringServiceStub(channel).ScoreStream(
            iter(requests.get, None), metadata=bearer(release.tokens()["caller-tokens"]), timeout=2 * PATIENCE
        )

        def score(items):
            requests.put(pb.ScoringServiceScoreStreamRequest(items=items))
            return next(replies)

        try:
            yield score
        finally:
            requests.put(None)


class Job:
    """Scores the batches over and over, each from a thread of its own, until the block ends."""

    def __init__(self, score, batches, pause):
        self.replies = []
        """Each with the index of its batch."""
        self.failures = []
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(score, index, batch, pause))
            for index, batch in enumerate(batches)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        self.let_run()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def let_run(self):
        """Waits for a couple of further calls from each thread."""
        goal = self._calls() + 2 * len(self._threads)
        eventually(lambda: self._calls() >= goal, "calls to finish")

    def _calls(self):
        return len(self.replies) + len(self.failures)

    def _repeat(self, score, index, batch, pause):
        while not self._stop.wait(pause):
            try:
                self.replies.append((index, score(batch)))
            except grpc.RpcError as error:
                self.failures.append(f"{error.code().name}: {error.details()}")
