"""The Python package."""

import subprocess
import sys
from pathlib import Path

from bench.harness import THREADS, Bench, Job, in_turns, suite

DEBIAN_PYTHON = "/usr/bin/python3"
SMALL_TRACE_EVENTS = "2e5"

CALLS_BY_OTFMILL = f"""
import sys, time, otfmill, pyarrow
start = time.perf_counter()
calls = otfmill.open(sys.argv[1]).table("calls", threads={THREADS}).to_arrow()
print(calls.num_rows, time.perf_counter() - start)
"""

# It makes only five of the columns, as lists.
CALLS_BY_OTF2 = """
import collections, sys, time, otf2
start = time.perf_counter()
stacks, calls = collections.defaultdict(list), []
with otf2.reader.open(sys.argv[1]) as trace:
    for location, event in trace.events:
        if isinstance(event, otf2.events.Enter):
            stacks[location].append(event.time)
        elif isinstance(event, otf2.events.Leave):
            stack = stacks[location]
            calls.append([location.name, len(stack), event.region.name, stack.pop(), event.time])
print(len(calls), time.perf_counter() - start)
"""


def calls_and_seconds(interpreter: str, script: str, trace: Path) -> tuple[int, float]:
    """From opening the trace to holding its calls, in a new process."""
    rows, seconds = subprocess.check_output([interpreter, "-c", script, trace], text=True).split()
    return int(rows), float(seconds)


@suite
def python(bench: Bench) -> None:
    """The calls as a pyarrow table, and Debian's python3-otf2 on a smaller trace."""
    trace = bench.trace("cluster")
    job = Job([sys.executable, "-c", CALLS_BY_OTFMILL, trace])
    bench.against_reference("cluster's calls as a pyarrow table, whole process", job, trace, at_most=1.0)
    imports = Job([sys.executable, "-c", "import otfmill, pyarrow"])
    bench.report(
        "of which Python's start and imports", in_turns(imports, bench.reference(trace), bench.rounds).ratio, "R"
    )

    small = bench.trace("cluster", SMALL_TRACE_EVENTS)
    our_calls, ours = calls_and_seconds(sys.executable, CALLS_BY_OTFMILL, small)
    their_calls, theirs = calls_and_seconds(DEBIAN_PYTHON, CALLS_BY_OTF2, small)
    if our_calls != their_calls:
        raise SystemExit(f"otfmill read {our_calls} calls, and python3-otf2 {their_calls}")
    bench.report(f"calls of cluster {SMALL_TRACE_EVENTS} by otfmill, after imports", ours * 1e3, "ms")
    bench.report("the same by python3-otf2", theirs / ours, "x")
