"""Prints every figure of docs/performance.md. It needs the machine to itself."""

import platform
import subprocess
import sys

from benchmarks.figures import options
from gscore.cpus import available_cpus

_PARTS = ("ngram", "coverage", "embedding", "end_to_end", "scale", "gpu")


def main() -> int:
    if options(__doc__).parse_args().trial:
        print("A trial: its figures are too small to mean anything.")
    print(f"{available_cpus()} cores, {platform.machine()}, Python {platform.python_version()}", flush=True)
    # A process for each part, so that none inherits another's threads, memory or counters.
    codes = [subprocess.call([sys.executable, "-m", f"benchmarks.{part}", *sys.argv[1:]]) for part in _PARTS]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
