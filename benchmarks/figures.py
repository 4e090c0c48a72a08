"""What the speed benchmarks share: their options, a stopwatch, and figures printed beside their targets."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds law/, gaokao-text/ and cg-eval/")
    parser.add_argument("--trial", action="store_true", help="a tiny run that only shows that the code works")
    return parser


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def heading(text: str) -> None:
    print(f"\n{text}", flush=True)


def figure(name: str, value: str, verdict: str = "") -> None:
    print(f"  {name:<52}{value:>14}   {verdict}".rstrip(), flush=True)


def at_least(name: str, value: float, target: float) -> None:
    figure(name, f"{value:.2f}", f"{_verdict(value >= target)} (at least {target:g})")


def at_most(name: str, value: float, target: float) -> None:
    figure(name, f"{value:.3g}", f"{_verdict(value <= target)} (at most {target:g})")


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
