"""Reading and converting traces."""

import dataclasses
import json
import os
import statistics
import subprocess
from pathlib import Path

from bench.harness import THREADS, Bench, Comparison, Job, in_turns, opt_in_suite, program, suite
from bench.harness.measure import ROOT, bytes_in, files_in

MEMORY_MB = 256
FORMATS = {"parquet": "Parquet", "csv": "CSV"}


def conversion(trace: Path, output: Path, *options: str, threads: int = THREADS) -> Job:
    return Job(["otfmill", "convert", trace, "-o", output, "-j", str(threads), *options], output)


def checking(trace: Path) -> Job:
    return Job(["otfmill", "check", trace, "-j", str(THREADS)])


def measure_conversion(
    bench: Bench, name: str, trace: Path, file_format: str, layout: str, at_most: float | None = None
) -> Comparison:
    job = conversion(trace, bench.scratch / "out", "--format", file_format, "--layout", layout)
    return bench.against_reference(f"{name} to {FORMATS[file_format]}, {layout} layout", job, trace, at_most)


@suite
def convert(bench: Bench) -> None:
    """Whole conversions of the synthetic traces."""
    results = {
        row[:3]: measure_conversion(bench, row[0], bench.trace(row[0]), *row[1:])
        for row in [
            ("cluster", "parquet", "fastotf2", 0.6),
            ("cluster", "csv", "fastotf2", 1.0),
            ("cluster", "parquet", "tables", 0.7),
            ("single", "parquet", "tables", 1.0),
            ("wide", "parquet", "tables", 0.6),
            ("counters", "parquet", "tables", 1.5),
        ]
    }
    written = results["cluster", "parquet", "tables"].job.output_bytes or 0
    share = written / bytes_in(bench.trace("cluster").parent)
    bench.report("cluster to Parquet, tables layout: size", share, "of input", at_most=0.6)
    # Filling the page cache can cost more than converting, so as many bytes are also written with no work behind them.
    megabytes = (results["cluster", "csv", "fastotf2"].job.output_bytes or 0) >> 20
    zeros = bench.scratch / "zeros"
    writing = Job(["dd", "if=/dev/zero", f"of={zeros}", "bs=1M", f"count={megabytes}"], zeros)
    bench.against_reference("dd of as many bytes as that CSV, one thread", writing, bench.trace("cluster"))
    peak = max(result.job.peak_bytes for result in results.values())
    bench.report("largest peak memory of these", peak / 1e6, "MB", at_most=MEMORY_MB)


@suite
def check(bench: Bench) -> None:
    """Decoding everything, and the time to start."""
    for shape, at_most in (("cluster", 0.2), ("single", 0.12)):
        bench.against_reference(f"check on {shape}", checking(bench.trace(shape)), bench.trace(shape), at_most)
    start = in_turns(Job(["otfmill", "info", ROOT / "sample/traces.otf2"]), Job(["true"]), 10 * bench.rounds)
    bench.report("info on the sample", start.job.seconds * 1e3, "ms", at_most=15, timing=start.job)
    bench.report("an empty program", start.baseline.seconds * 1e3, "ms")


@suite
def window(bench: Bench) -> None:
    """A hundredth of a trace's time, against all of it."""
    trace = bench.trace("cluster")
    duration = json.loads(subprocess.check_output([program("otfmill"), "info", trace, "--json"]))["duration_ns"]
    whole = conversion(trace, bench.scratch / "whole")
    # The later the window, the more must be scanned for the call stack.
    for place, percent in (("middle", 50), ("end", 99)):
        edges = "--from", f"{duration * percent // 100}ns", "--to", f"{duration * (percent + 1) // 100}ns"
        part = conversion(trace, bench.scratch / "part", *edges)
        bench.compare(f"1% window at the {place} of cluster", part, whole, "of all", at_most=0.5)


def serial_share(job: Job) -> float:
    """By `--timings`: the phases around the scan and its in-order steps, as a share of all threads' work."""
    job.remove_output()
    text = subprocess.check_output([program("otfmill"), *job.command[1:], "--timings"], text=True)
    phases, threads = (block.splitlines()[1:] for block in text.split("\n\n")[:2])
    around = sum(float(line.split()[-2]) for line in phases if not line.startswith(("Read events", "Total")))
    steps = [[float(cell) for cell in line.split()[3:7]] for line in threads]
    in_order = sum(step[2] for step in steps)
    return (around + in_order) / (around + sum(map(sum, steps)))


@suite
def scaling(bench: Bench) -> None:
    """Two threads against one, beside libotf2's gain from the second CPU, and the share of the work that is serial."""
    for shape in ("cluster", "single", "wide"):
        trace, output = bench.trace(shape), bench.scratch / "out"
        bench.compare(f"{shape} on two threads", conversion(trace, output), conversion(trace, output, threads=1))
        share = statistics.median(serial_share(conversion(trace, output)) for _ in range(bench.rounds))
        bench.report(f"{shape}: serial share", 100 * share, "%")
    trace = bench.trace("cluster")
    bench.compare("libotf2 on cluster, two threads", bench.reference(trace), Job(["reference_read", trace, "1"]))


@opt_in_suite
def large(bench: Bench) -> None:
    """Ten times the events; it takes 4 GB of disk."""
    larger = conversion(bench.trace("cluster", "166e6"), bench.scratch / "larger")
    smaller = conversion(bench.trace("cluster"), bench.scratch / "smaller")
    result = bench.compare("cluster 166e6 against 16.6e6", larger, smaller, at_most=11)
    bench.report("cluster 166e6: peak memory", result.job.peak_bytes / 1e6, "MB", at_most=MEMORY_MB)


@opt_in_suite
def cold(bench: Bench) -> None:
    """With the trace dropped from the page cache before each run, on both sides."""
    trace = bench.trace("cluster")

    def evict() -> None:
        os.sync()
        for path in files_in(trace.parent):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    reference = dataclasses.replace(bench.reference(trace), prepare=evict)
    jobs = {"cluster to Parquet, tables layout": conversion(trace, bench.scratch / "out"), "check": checking(trace)}
    for name, job in jobs.items():
        bench.compare(f"{name}, cold", dataclasses.replace(job, prepare=evict), reference, "R")
