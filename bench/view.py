"""The HTML report and the exports."""

from bench.harness import THREADS, Bench, Job, suite


@suite
def report(bench: Bench) -> None:
    """The time and the size of each synthetic trace's report."""
    for shape in ("cluster", "single", "counters", "wide"):
        trace, page = bench.trace(shape), bench.scratch / "report.html"
        job = Job(["otfmill", "report", trace, "-o", page, "-j", str(THREADS)], page)
        timing = bench.against_reference(f"report on {shape}", job, trace, 1.5 if shape == "cluster" else None).job
        bench.report(f"report on {shape}: size", (timing.output_bytes or 0) / 1e6, "MB", at_most=10)


@suite
def export(bench: Bench) -> None:
    """All of `cluster` in both formats, and only its longer calls."""
    trace = bench.trace("cluster")
    for name, *options in (["out.pftrace"], ["out.json"], ["out.pftrace", "--min-duration", "100us", "--no-counters"]):
        output = bench.scratch / name
        job = Job(["otfmill", "export", trace, "-o", output, "-j", str(THREADS), *options], output)
        bench.against_reference(" ".join(["cluster to", output.suffix, *options[:2]]), job, trace)
