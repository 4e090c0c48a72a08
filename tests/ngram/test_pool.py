import asyncio
import os
import random
import signal
import subprocess
import sys

import psutil
import pytest
from prometheus_client import REGISTRY

from benchmarks.text_pairs import random_text
from gscore import pool as pool_module
from gscore.errors import GscoreError, OverloadedError
from gscore_ngram.pairs import PairScores, TextPair
from gscore_ngram.pool import open_pool

SAME = [TextPair("电阻", "电阻")]
PERFECT = [PairScores(1, 1, 1, 1)]
HOLD_A_POOL = """
import asyncio, signal
from gscore_ngram.pool import open_pool, TextPair

async def main():
    interrupted = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupted.set)
    async with open_pool(1) as pool:
        print("ready", flush=True)
        await interrupted.wait()
        print((await pool.score([TextPair("电", "电")]))[0].chrf, flush=True)
        await pool.score([TextPair("的" * 500_000, str(n)) for n in range(10)])

asyncio.run(main())
"""


def workers():
    children = psutil.Process().children()
    return {
        child
        for child in children
        if child.status() != psutil.STATUS_ZOMBIE and "gscore_ngram.worker" in child.cmdline()
    }


def bulk(pairs):
    chance = random.Random(0)
    return [TextPair(random_text(chance, 2000), "电阻") for _ in range(pairs)]


async def test_workers_start_with_load_are_replaced_and_end_with_the_pool():
    others = workers()
    async with open_pool(2) as pool:
        (first,) = workers() - others
        first.kill()
        assert await pool.score(SAME) == PERFECT
        assert len(workers() - others) == 1
        await pool.score(bulk(40))
        assert len(workers() - others) == 2
    assert workers() == others


async def test_requests_take_turns_within_a_bound_and_cancelled_ones_leave():
    async with open_pool(1, max_queued_chars=2 * 500 * 2002) as pool:
        first = asyncio.create_task(pool.score(bulk(500)))
        await asyncio.sleep(0.01)
        assert await pool.score(SAME) == PERFECT
        assert not first.done()

        second = asyncio.create_task(pool.score(bulk(500)))
        await asyncio.sleep(0)
        with pytest.raises(OverloadedError):
            await pool.score(SAME)

        first.cancel()
        second.cancel()
        await asyncio.wait([first, second])
        assert REGISTRY.get_sample_value("gscore_ngram_queued_characters") == 0
        assert await pool.score(SAME) == PERFECT


async def test_a_worker_that_cannot_start_is_one_clear_error(monkeypatch):
    monkeypatch.setattr(pool_module, "_COMMAND", (sys.executable, "-c", "pass"))
    with pytest.raises(GscoreError, match="crashed twice"):
        async with open_pool(1):
            pass


def test_a_worker_ignores_ctrl_c_and_ends_quietly_with_a_killed_service(tmp_path):
    (tmp_path / "jieba.py").write_text("raise SystemExit('imported from the current folder')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-P", "-c", HOLD_A_POOL]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as service:
        try:
            assert service.stdout.readline() == "ready\n"
            started = psutil.Process(service.pid).children()
            os.killpg(service.pid, signal.SIGINT)
            assert service.stdout.readline() == "1.0\n"
            assert psutil.Process(service.pid).children() == started
        finally:
            service.kill()
        # The worker shares this pipe, which therefore closes only once it has ended.
        assert service.communicate(timeout=30) == ("", "")
