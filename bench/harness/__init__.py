"""What a benchmark needs. Each module of bench/ marks its suites with `@suite`; bench/convert.py is an example."""

from bench.harness.measure import Comparison, Job, Timing, in_turns, program
from bench.harness.session import THREADS, Bench
from bench.harness.suites import opt_in_suite, suite
from bench.harness.traces import REAL_RUNS

__all__ = [
    "REAL_RUNS",
    "THREADS",
    "Bench",
    "Comparison",
    "Job",
    "Timing",
    "in_turns",
    "opt_in_suite",
    "program",
    "suite",
]
