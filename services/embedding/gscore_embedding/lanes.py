"""How the model's work is laid over the device."""

from dataclasses import dataclass

import torch

_MAX_CPU_LANES = 4


@dataclass(frozen=True)
class Lanes:
    """A lane is a thread that runs one batch at a time through the shared model."""

    threads: tuple[int, ...]
    """For each lane, the number of threads that torch may use."""
    batch_tokens: int


def lanes_for(device: torch.device, cpus: int, batch_tokens: int | None = None) -> Lanes:
    if device.type != "cpu":
        # One lane prepares its batch while the other's runs.
        return Lanes((1, 1), batch_tokens or 32_768)
    # Threads within a batch wait for each other after every operation, and lanes never do. A few lanes
    # are enough, and on a large machine leave a lone small request many threads.
    count = min(cpus, _MAX_CPU_LANES)
    threads = tuple(len(range(lane, cpus, count)) for lane in range(count))
    return Lanes(threads, batch_tokens or 1024)


def limit_this_thread(threads: int) -> None:
    torch.get_num_threads()  # a thread's first call resets its limit to the one that any thread set last
    torch.set_num_threads(threads)
