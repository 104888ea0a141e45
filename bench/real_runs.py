"""The headline: reading and converting real runs."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.convert import MEMORY_MB, checking, conversion
from bench.harness import REAL_RUNS, Bench, Job, opt_in_suite, suite


@dataclass(frozen=True)
class Work:
    """A job on a trace with an output folder, and its targets in R."""

    job: Callable[[Path, Path], Job]
    mean: float
    worst: float


def converting(*options: str) -> Callable[[Path, Path], Job]:
    return lambda trace, output: conversion(trace, output, *options)


WORK = {
    "Parquet, tables layout": Work(converting(), mean=0.7, worst=1.0),
    "Parquet, fastotf2 layout": Work(converting("--layout", "fastotf2"), mean=0.55, worst=0.9),
    "CSV, fastotf2 layout": Work(converting("--layout", "fastotf2", "--format", "csv"), mean=1.0, worst=1.8),
    "check": Work(lambda trace, _: checking(trace), mean=0.25, worst=0.4),
}


@suite
def real_runs(bench: Bench) -> None:
    """Converting and checking six real runs of about 200 MB."""
    traces = bench.real_runs(*REAL_RUNS)
    peaks = []
    for name, work in WORK.items():
        results = [
            bench.against_reference(f"{run}: {name}", work.job(trace, bench.scratch / "out"), trace, work.worst)
            for run, trace in traces.items()
        ]
        peaks += [result.job.peak_bytes for result in results]
        # The target is for all six, and the runs differ too much for some of them to stand in.
        if len(results) == len(REAL_RUNS):
            mean = statistics.geometric_mean(result.ratio for result in results)
            bench.report(f"geometric mean: {name}", mean, "R", at_most=work.mean)
    bench.report("real runs: largest peak memory", max(peaks) / 1e6, "MB", at_most=MEMORY_MB)


@suite
def compression(bench: Bench) -> None:
    """The real runs to Parquet with zstd."""
    for run, trace in bench.real_runs(*REAL_RUNS).items():
        job = conversion(trace, bench.scratch / "out", "--compression", "zstd")
        bench.against_reference(f"{run}: Parquet, zstd", job, trace)


@opt_in_suite
def real(bench: Bench) -> None:
    """The work of `real-runs` on the trace that --trace names."""
    trace = bench.given_trace
    if trace is None:
        raise SystemExit("The suite `real` needs --trace ANCHOR.")
    for name, work in WORK.items():
        bench.against_reference(f"{trace.parent.name}: {name}", work.job(trace, bench.scratch / "out"), trace)
