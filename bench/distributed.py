"""Sharing a conversion between MPI ranks."""

import re
import statistics
import subprocess
from pathlib import Path

from bench.convert import conversion
from bench.harness import THREADS, Bench, Job, program, suite
from bench.harness.mpi import mpirun


def on_ranks(ranks: int, trace: Path, output: Path, *options: str) -> Job:
    command: list[str | Path] = [program("otfmill-mpi"), "convert", trace, "-o", output, "-j", "1", *options]
    return Job([*mpirun(ranks), *command], output)


def printed_by(job: Job) -> str:
    job.remove_output()
    text = subprocess.check_output([program(str(job.command[0])), *job.command[1:]], text=True)
    job.remove_output()
    return text


def own_seconds(job: Job) -> float:
    """From opening the trace to the end, by the program's own clock."""
    return float(re.findall(r" in ([\d.]+) s$", printed_by(job))[0])


def largest_share(job: Job) -> float:
    table = printed_by(job).partition("\nRank")[2].partition("\n\n")[0]
    shares = [int(line.split()[-1].replace(",", "")) for line in table.splitlines()[1:]]
    return max(shares) / statistics.mean(shares)


@suite
def ranks(bench: Bench) -> None:
    """One-thread ranks against as many threads, and how evenly 16 ranks share the bytes."""
    output = bench.scratch / "out"
    for shape, at_most in (("cluster", 1.2), ("single", None)):
        shared, threaded = on_ranks(THREADS, bench.trace(shape), output), conversion(bench.trace(shape), output)
        bench.compare(f"{shape} on two ranks, with MPI's start-up", shared, threaded, "x threads")
        ratio = statistics.median(own_seconds(shared) / own_seconds(threaded) for _ in range(bench.rounds))
        bench.report(f"{shape} on two ranks, without it", ratio, "x threads", at_most)
    for shape, layout, at_most in (
        ("cluster", "tables", 1.1),
        ("single", "tables", None),
        ("cluster", "fastotf2", None),
    ):
        share = largest_share(on_ranks(16, bench.trace(shape), output, "--layout", layout, "--timings"))
        bench.report(f"{shape} on 16 ranks, {layout} layout: largest share", share, "x mean", at_most)
