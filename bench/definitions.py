"""Traces that are mostly definitions."""

from bench.convert import conversion
from bench.harness import Bench, Job, suite


@suite
def definitions(bench: Bench) -> None:
    """500,000 regions, and 10,000 communicators of 1,000 ranks."""
    output = bench.scratch / "out"
    tasks, comms = bench.trace("tasks"), bench.trace("comms")
    peak = bench.against_reference("tasks to Parquet", conversion(tasks, output), tasks, at_most=6).job.peak_bytes
    bench.report("tasks to Parquet: peak memory", peak / 1e6, "MB", at_most=272)
    peak = bench.against_reference("info on comms", Job(["otfmill", "info", comms]), comms).job.peak_bytes
    bench.report("info on comms: peak memory", peak / 1e6, "MB", at_most=128)
    bench.against_reference("comms to Parquet", conversion(comms, output), comms)
