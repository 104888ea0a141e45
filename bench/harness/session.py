"""One run of the benchmarks: its traces, its scratch space and its figures."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.harness.measure import Comparison, Job, Timing, in_turns
from bench.harness.traces import EVENTS, Traces

THREADS = 2


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    timing: Timing | None = None

    @property
    def missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def line(self) -> str:
        bounds = [f"{sign} {bound:g}" for sign, bound in (("<=", self.at_most), (">=", self.at_least)) if bound]
        verdict = "MISSED" if self.missed else "met" if bounds else ""
        text = f"{self.name:<56}{self.value:>9.3g} {self.unit:<9}{' '.join(bounds):<9}{verdict:<7}"
        if self.timing is not None:
            text += f"{self.timing.seconds:>8.3f} s{self.timing.peak_bytes / 1e6:>7.0f} MB peak"
            if self.timing.output_bytes is not None:
                text += f"{self.timing.output_bytes / 1e6:>9.1f} MB out"
        return text.rstrip()


@dataclass
class Bench:
    folder: Path
    traces: Traces
    rounds: int
    given_trace: Path | None = None
    figures: list[Figure] = field(default_factory=list)

    @property
    def scratch(self) -> Path:
        """A folder on disk that is emptied after each suite."""
        return self.folder / "scratch"

    def trace(self, shape: str, events: str | None = None) -> Path:
        """The anchor of a synthetic trace."""
        return self.traces.synthetic(shape, events or EVENTS[shape])

    def real_runs(self, *names: str) -> dict[str, Path]:
        """The anchors of these real runs. Those whose published trace is not at hand are left out, with a note."""
        if missing := [name for name in names if not self.traces.has_source(name)]:
            print(f"Left out, since {self.traces.published} lacks their traces (--real-traces): {', '.join(missing)}")
        return {name: self.traces.real(name) for name in names if name not in missing}

    def reference(self, trace: Path, threads: int = THREADS) -> Job:
        """The job whose time is R: libotf2 only reading the trace."""
        return Job(["reference_read", trace, str(threads)])

    def compare(self, name: str, job: Job, baseline: Job, unit: str = "x", at_most: float | None = None) -> Comparison:
        """Measures and reports the job's time as a multiple of the baseline's."""
        comparison = in_turns(job, baseline, self.rounds)
        self.report(name, comparison.ratio, unit, at_most=at_most, timing=comparison.job)
        return comparison

    def against_reference(self, name: str, job: Job, trace: Path, at_most: float | None = None) -> Comparison:
        """Measures and reports the job's time in R."""
        return self.compare(name, job, self.reference(trace), "R", at_most)

    def report(
        self,
        name: str,
        value: float,
        unit: str,
        at_most: float | None = None,
        at_least: float | None = None,
        timing: Timing | None = None,
    ) -> None:
        self.figures.append(Figure(name, value, unit, at_most, at_least, timing))
        print(self.figures[-1].line(), flush=True)
