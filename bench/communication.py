"""The analyses of communication."""

from pathlib import Path

from bench.harness import THREADS, Bench, Job, opt_in_suite, suite

MESSAGES_TABLE = "messages table"
TARGETS_IN_R = {"comm": 0.7, "waits": 1.5, "critical-path": 2.0, MESSAGES_TABLE: 1.5}
TARGETS_IN_MB = {"waits": 256, MESSAGES_TABLE: 256}


def analysis(bench: Bench, work: str, trace: Path) -> Job:
    if work != MESSAGES_TABLE:
        return Job(["otfmill", work, trace, "-j", str(THREADS)])
    output = bench.scratch / "out"
    return Job(["otfmill", "convert", trace, "-o", output, "--tables", "messages", "-j", str(THREADS)], output)


@suite
def communication(bench: Bench) -> None:
    """Messages, waits and the critical path, on traces that are dense in messages."""
    for name, trace in (bench.real_runs("lammps", "sstmacro") | {"halo": bench.trace("halo")}).items():
        for work, at_most in TARGETS_IN_R.items():
            timing = bench.against_reference(f"{name}: {work}", analysis(bench, work, trace), trace, at_most).job
            if work in TARGETS_IN_MB:
                bench.report(f"{name}: {work}: peak memory", timing.peak_bytes / 1e6, "MB", TARGETS_IN_MB[work])


@suite
def sparse_communication(bench: Bench) -> None:
    """The same analyses where there are many calls or ranks, and few messages."""
    for shape, at_most in (("cluster", 1.5), ("wide", None)):
        trace = bench.trace(shape)
        for work in TARGETS_IN_R:
            bench.against_reference(f"{shape}: {work}", analysis(bench, work, trace), trace, at_most)
    # `single` has as many events as `cluster` and no messages, so it shows the memory that calls take.
    for work in ("comm", "waits", "critical-path"):
        few, many = (analysis(bench, work, bench.trace("single", events)).footprint()[0] for events in ("4e6", None))
        bench.report(f"{work}: peak memory with 4 times the calls", many / few, "x", at_most=1.25)


@opt_in_suite
def large_communication(bench: Bench) -> None:
    """The real runs of `communication` at ten times their size; it takes 4 GB of disk, and scratch space."""
    for name, trace in bench.real_runs("lammps", "sstmacro").items():
        larger = bench.traces.ten_times(name)
        for work in TARGETS_IN_R:
            title = f"ten times {name}: {work}"
            timing = bench.compare(title, analysis(bench, work, larger), analysis(bench, work, trace), at_most=11).job
            bench.report(f"{title}: peak memory", timing.peak_bytes / 1e6, "MB", 128 if work == "comm" else 600)
