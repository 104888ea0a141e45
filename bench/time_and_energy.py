"""Where time and energy go: in functions, on GPUs and in I/O."""

from pathlib import Path

from bench.harness import REAL_RUNS, THREADS, Bench, Job, suite
from bench.harness.traces import EVENTS


def analysis(bench: Bench, command: str, trace: Path, *options: str) -> Job:
    rows = bench.scratch / "rows.parquet"
    return Job(["otfmill", command, trace, "-o", rows, "-j", str(THREADS), *options], rows)


def measure(bench: Bench, command: str, shape: str, *options: str, at_most: float | None = None) -> int:
    """Returns the peak memory, in bytes."""
    trace = bench.trace(shape)
    name = " ".join([command, *options, "on", shape])
    return bench.against_reference(name, analysis(bench, command, trace, *options), trace, at_most).job.peak_bytes


def peak_bytes(bench: Bench, command: str, shape: str, events: str) -> int:
    return analysis(bench, command, bench.trace(shape, events)).footprint()[0]


@suite
def profile(bench: Bench) -> None:
    """Profiles of the synthetic traces, and how time and memory grow."""
    peak = measure(bench, "profile", "cluster", at_most=0.5)
    quarter = peak_bytes(bench, "profile", "cluster", "4.15e6")
    bench.report("profile: peak memory for 4 times the events", peak / quarter, "x", at_most=1.25)
    measure(bench, "profile", "cluster", "--by", "path")
    measure(bench, "profile", "cluster", "--bins", "100")
    for shape in ("single", "counters", "wide"):
        measure(bench, "profile", shape)


@suite
def energy(bench: Bench) -> None:
    """Energy on the synthetic trace that has sensors."""
    peak = measure(bench, "energy", "cluster", at_most=1.5)
    # make_trace gives each of a rank's two sensors 8% of the rank's events.
    samples = 2 * 0.08 * float(EVENTS["cluster"])
    bench.report("energy on cluster: peak memory", peak / samples, "B/sample", at_most=48)
    measure(bench, "energy", "wide")


@suite
def audit(bench: Bench) -> None:
    """The efficiencies and the summary of the real runs."""
    for run, trace in bench.real_runs(*REAL_RUNS).items():
        for command, at_most in (("efficiency", 2), ("summary", 3)):
            bench.against_reference(f"{command} on {run}", analysis(bench, command, trace), trace, at_most)


@suite
def gpu(bench: Bench) -> None:
    """Devices, kernels and copies of the real runs that have a GPU."""
    for run, trace in bench.real_runs("jacobi", "cloverleaf", "mi300").items():
        for by in ("device", "kernel"):
            job = analysis(bench, "gpu", trace, "--by", by)
            peak = bench.against_reference(f"gpu --by {by} on {run}", job, trace, at_most=0.6).job.peak_bytes
        bench.report(f"gpu --by kernel on {run}: peak memory", peak / 1e6, "MB", at_most=100)
    peak = measure(bench, "gpu", "cluster", at_most=0.6)
    bench.report("gpu: peak memory for 4 times the events", peak / peak_bytes(bench, "gpu", "cluster", "4.15e6"), "x")


@suite
def io(bench: Bench) -> None:
    """I/O of a synthetic trace that has nothing else."""
    peak = measure(bench, "io", "files", at_most=0.6)
    quarter = peak_bytes(bench, "io", "files", "3e6")
    bench.report("io: peak memory for 4 times the events", peak / quarter, "x", at_most=1.25)
