"""Prints the figures of docs/maths.md: the judge's verdicts and speed, beside math-verify's."""

import argparse
import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from benchmarks.calls import channel_to
from benchmarks.figures import at_least, at_most, figure, heading
from benchmarks.maths.baseline import math_verify_accepts
from benchmarks.maths.cases import SETS, Case
from benchmarks.maths.hostile import FINAL_ANSWERS
from gscore.v1 import mathparse_pb2 as pb
from gscore.v1 import mathparse_pb2_grpc as pb_grpc
from gscore_mathparse.judge import judge
from gscore_mathparse.judgement import SolutionPair
from gscore_mathparse.servicer import open_service

# Makes both judges import sympy before they are timed.
_WARM_UP = SolutionPair("最终答案：$|x|<\\frac{\\sqrt{8}}{2}$", "(-\\sqrt{2},\\sqrt{2})")


def compare(name: str, cases: list[Case]) -> None:
    heading(f"{name}: {len(cases):,} answers, {sum(case.correct for case in cases):,} of them right")
    ours, seconds = _run(lambda pair: judge(pair).equivalent, cases)
    theirs, their_seconds = _run(math_verify_accepts, cases)
    for who, verdicts, took in (("gscore", ours, seconds), ("math-verify", theirs, their_seconds)):
        wrong = [
            case.correct for case, verdict in zip(cases, verdicts, strict=True) if verdict != case.correct
        ]
        errors = f"{wrong.count(False)} wrong accepted, {wrong.count(True)} right missed"
        times = f"median {median(took) * 1000:.2f} ms, mean {mean(took) * 1000:.2f} ms"
        figure(who, f"{1 - len(wrong) / len(cases):.1%}", f"{errors}; {times}")
    at_least("median verdict, times as fast", median(their_seconds) / median(seconds), 20)
    figure("all verdicts, times as fast", f"{sum(their_seconds) / sum(seconds):.2f}")
    for case, verdict in zip(cases, ours, strict=True):
        if verdict != case.correct:
            print(f"  disagrees on {case.id}: {judge(case.pair).extracted!r} for {case.pair.final_answer!r}")


async def stall() -> None:
    heading("Hostile answers, each in a batch with a right and a wrong answer, over gRPC")
    async with channel_to(open_service()) as channel:
        for name, final_answer in FINAL_ANSWERS.items():
            answers = ("14/4", final_answer, "3.6")
            pairs = [pb.SolutionPair(final_answer="3.5", answer=f"最终答案：{answer}") for answer in answers]
            started = time.perf_counter()
            reply = await pb_grpc.MathparseServiceStub(channel).Judge(
                pb.MathparseServiceJudgeRequest(pairs=pairs)
            )
            at_most(f"{name}, seconds", time.perf_counter() - started, 2)
            figure("", "", ", ".join(verdict.reason for verdict in reply.verdicts))


def _run(accepts: Callable[[SolutionPair], bool], cases: list[Case]) -> tuple[list[bool], list[float]]:
    """Each verdict, and the CPU time that it took."""
    accepts(_WARM_UP)
    verdicts, seconds = [], []
    for case in cases:
        started = time.process_time()
        verdicts.append(accepts(case.pair))
        seconds.append(time.process_time() - started)
    return verdicts, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data")
    parser.add_argument("--only", nargs="+", choices=[*SETS, "hostile"], default=[*SETS, "hostile"])
    options = parser.parse_args()
    for name in options.only:
        if name in SETS:
            compare(name, list(SETS[name](options.data)))
        else:
            asyncio.run(stall())


if __name__ == "__main__":
    main()
