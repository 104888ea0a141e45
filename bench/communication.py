"""The analyses of communication."""

from pathlib import Path

from bench.harness import THREADS, Bench, Job, suite

COMMANDS = ("comm", "waits", "critical-path")


def analysis(command: str, trace: Path) -> Job:
    return Job(["otfmill", command, trace, "-j", str(THREADS)])


@suite
def communication(bench: Bench) -> None:
    """Messages, waits and the critical path, on many calls and on many ranks."""
    for shape, at_most in (("cluster", 1.5), ("wide", None)):
        trace, output = bench.trace(shape), bench.scratch / "out"
        for command in COMMANDS:
            bench.against_reference(f"{command} on {shape}", analysis(command, trace), trace, at_most)
        job = Job(["otfmill", "convert", trace, "-o", output, "--tables", "messages", "-j", str(THREADS)], output)
        bench.against_reference(f"messages table of {shape}", job, trace, at_most)
    # `single` has as many events as `cluster` and no messages, so it shows the memory that calls take.
    for command in COMMANDS:
        few, many = (analysis(command, bench.trace("single", events)).footprint()[0] for events in ("4e6", None))
        bench.report(f"{command}: peak memory with 4 times the calls", many / few, "x", at_most=1.25)
