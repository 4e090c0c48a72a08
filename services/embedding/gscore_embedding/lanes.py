"""How the model's work is laid over the device."""

import ctypes
import os
import platform
from dataclasses import dataclass

import torch

_MAX_CPU_LANES = 4
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # from malloc.h


@dataclass(frozen=True)
class Lanes:
    """A lane is a thread that runs one batch at a time through the shared model."""

    threads: tuple[int, ...]
    """For each lane, the number of threads that torch may use."""
    batch_tokens: int


def lanes_for(device: torch.device, cpus: int, batch_tokens: int | None = None) -> Lanes:
    if device.type != "cpu":
        # One lane prepares its batch while the other's runs.
        return Lanes((1, 1), batch_tokens or 16_384)
    # Threads within a batch wait for each other after every operation, and lanes never do. A few lanes
    # are enough, and on a large machine leave a lone small request many threads.
    count = min(cpus, _MAX_CPU_LANES)
    threads = tuple(len(range(lane, cpus, count)) for lane in range(count))
    return Lanes(threads, batch_tokens or 1024)


def limit_this_thread(threads: int) -> None:
    torch.get_num_threads()  # a thread's first call resets its limit to the one that any thread set last
    torch.set_num_threads(threads)


def keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each shape, and few batches share one, so by default memory would creep up.

    These sizes hold the kernels of the running batches, which every layer uses again. Both caches read
    theirs when the model first runs.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "8")


def keep_freed_memory() -> None:
    """glibc would hand each layer's activations back to the kernel, and fault them in for the next."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
        mallopt(_M_TOP_PAD, 64 * 2**20)
