"""The queue and the batcher, around a stand-in model that can be held up or made to fail."""

import asyncio
import threading
from contextlib import asynccontextmanager

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from gscore.errors import OverloadedError
from gscore_embedding.admission import TextQueue
from gscore_embedding.batcher import open_batcher
from gscore_embedding.lanes import Lanes, lanes_for
from gscore_embedding.window_queue import WindowQueue, Work
from gscore_embedding.windows import TOKEN, token_count


def window(number, length=10):
    return np.full(length, number, TOKEN).tobytes()


def windows(numbers, length=10):
    return [window(number, length) for number in numbers]


def queued_tokens():
    return REGISTRY.get_sample_value("gscore_embedding_queued_tokens")


class Model:
    """A window's vector is its first token."""

    def __init__(self, fails=lambda numbers: False):
        self.batches = []
        self.may_run = threading.Event()
        self._fails = fails

    def __call__(self, batch):
        numbers = [int(np.frombuffer(each, TOKEN)[0]) for each in batch]
        self.batches.append(numbers)
        assert self.may_run.wait(30)
        if self._fails(numbers):
            raise RuntimeError("the model failed")
        return np.array(numbers, np.float32)[:, None]

    @property
    def seen(self):
        return sorted(number for batch in self.batches for number in batch)


@asynccontextmanager
async def running(model, *requests):
    """Yields the requests' tasks once the model has its first batch, of four windows at most."""
    async with open_batcher(model, Lanes((1,), batch_tokens=40), special_tokens=0) as batcher:
        tasks = [asyncio.create_task(batcher.embed(request)) for request in requests]
        while not model.batches:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        yield batcher, *tasks
    assert queued_tokens() == 0


def numbers_of(vectors):
    return [vector.item() for vector in vectors.values()]


@given(
    st.lists(st.sets(st.builds(window, st.integers(0, 3), st.integers(1, 60)), max_size=30), max_size=5),
    st.integers(1, 300),
    st.integers(0, 2),
)
def test_each_wanted_window_leaves_the_queue_once_within_the_budget(jobs, budget, withdrawn):
    queue = WindowQueue(budget, special_tokens=2)
    added = [queue.add(map(Work.of, job)) for job in jobs]
    for job in added[:withdrawn]:
        queue.withdraw(job)
    wanted = set().union(*jobs[withdrawn:])
    assert queued_tokens() == sum(map(token_count, wanted))
    taken = []
    while queue:
        batch = [work.tokens for work in queue.take_batch()]
        lengths = [token_count(each) + 2 for each in batch]
        assert len(batch) == 1 or max(lengths) * len(batch) <= budget
        assert max(lengths) * len(batch) - sum(lengths) <= budget / 16
        taken += batch
    assert sorted(taken) == sorted(wanted)
    assert queued_tokens() == 0


def test_the_last_of_the_work_is_shared_among_the_lanes():
    queue = WindowQueue(80, special_tokens=0, lanes=2)
    queue.add(map(Work.of, windows(range(24))))
    assert [len(queue.take_batch()) for _ in range(5)] == [8, 8, 4, 2, 2]
    assert not queue


def test_a_stream_of_small_jobs_cannot_starve_a_large_one():
    queue = WindowQueue(40, special_tokens=0)
    large = queue.add(map(Work.of, windows(range(20), length=40)))
    for number in range(40):
        queue.add([Work.of(window(number, length=3))])
        queue.take_batch()
    assert not large.windows
    while queue:
        queue.take_batch()


async def test_concurrent_requests_share_batches_and_windows():
    model = Model()
    async with running(model, windows([1, 2]), windows([2, 3, 3, 4])) as (batcher, first, second):
        late = asyncio.create_task(batcher.embed(windows([4])))
        await asyncio.sleep(0)
        model.may_run.set()
        assert [numbers_of(await task) for task in (first, second, late)] == [[1, 2], [2, 3, 4], [4]]
    assert (len(model.batches), model.seen) == (1, [1, 2, 3, 4])


async def test_another_scope_shares_neither_running_nor_waiting_windows():
    model = Model()
    async with running(model, windows(range(8))) as (batcher, first):
        other = asyncio.create_task(batcher.embed(windows(range(8)), "hidden"))
        await asyncio.sleep(0)
        model.may_run.set()
        assert numbers_of(await first) == numbers_of(await other) == list(range(8))
    assert model.seen == sorted([*range(8)] * 2)


async def test_a_small_request_overtakes_a_bulk_job_even_for_a_window_they_share():
    model = Model()
    async with running(model, windows(range(100))) as (batcher, bulk):
        small = asyncio.create_task(batcher.embed([window(0), window(500, length=3)]))
        await asyncio.sleep(0)
        model.may_run.set()
        await asyncio.gather(small, bulk)
    assert {0, 500} <= {number for batch in model.batches[:5] for number in batch}
    assert model.seen == [*range(100), 500]


async def test_cancelled_work_is_dropped_unless_another_request_wants_it():
    model = Model()
    async with running(model, windows(range(100))) as (batcher, bulk):
        other = asyncio.create_task(batcher.embed(windows([0, model.batches[0][0]])))
        await asyncio.sleep(0)
        bulk.cancel()
        await asyncio.wait([bulk])
        assert queued_tokens() == 10
        model.may_run.set()
        assert numbers_of(await other) == [0, model.batches[0][0]]
    assert model.batches[1:] == [[0]]


async def test_a_model_error_reaches_only_the_callers_of_the_window_that_causes_it():
    model = Model(fails=lambda numbers: 13 in numbers)
    async with running(model, windows([1, 13]), windows([1, 2, 3])) as (batcher, guilty, innocent):
        model.may_run.set()
        with pytest.raises(RuntimeError, match="the model failed"):
            await guilty
        assert numbers_of(await innocent) == [1, 2, 3]
        assert numbers_of(await batcher.embed(windows([4]))) == [4]
    assert sorted(model.batches[0]) == [1, 2, 3, 13]


async def test_a_batch_too_large_for_memory_is_split():
    model = Model(fails=lambda numbers: len(numbers) > 1)
    async with running(model, windows(range(8))) as (_, request):
        model.may_run.set()
        assert numbers_of(await request) == list(range(8))


@pytest.mark.parametrize("cpus", [1, 2, 5, 64])
def test_lanes_use_exactly_the_cores_given(cpus):
    assert sum(lanes_for(torch.device("cpu"), cpus).threads) == cpus


async def test_each_lane_keeps_its_own_thread_limit():
    both_running = threading.Barrier(2, timeout=30)

    def threads_in_use(batch):
        both_running.wait()
        return np.array([[torch.get_num_threads()]], np.float32)

    async with open_batcher(threads_in_use, Lanes((3, 1), batch_tokens=10), special_tokens=0) as batcher:
        assert sorted(numbers_of(await batcher.embed(windows([1, 2])))) == [1, 3]


def test_a_queue_full_for_bulk_work_still_admits_small_requests():
    admission = TextQueue(1024)
    with admission.hold(10**9), admission.hold(384):
        with pytest.raises(OverloadedError), admission.hold(100):
            pass
        with admission.hold(4):
            pass
    with admission.hold(10**9):
        pass
