"""Whole-process wall times, taken in turns so that a busy moment hurts both sides alike."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


def program(name: str) -> Path:
    """The path of a built program, or else of an installed one."""
    found = shutil.which(name, path=os.pathsep.join([str(BUILD / "bin"), str(BUILD / "tools"), *os.get_exec_path()]))
    if found is None:
        raise SystemExit(f"{name} is neither built nor installed")
    return Path(found)


def files_in(path: Path) -> list[Path]:
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]


def bytes_in(path: Path) -> int:
    return sum(file.stat().st_size for file in files_in(path))


@dataclass(frozen=True)
class Job:
    """A command. `output` is the file or folder that it writes: its removal, and `prepare`, are not timed."""

    command: Sequence[str | Path]
    output: Path | None = None
    prepare: Callable[[], None] | None = None
    folder: Path | None = None
    environment: Mapping[str, str] = field(default_factory=dict)

    def remove_output(self) -> None:
        if self.output is not None and self.output.is_dir():
            shutil.rmtree(self.output)
        elif self.output is not None:
            self.output.unlink(missing_ok=True)

    def seconds(self, wrapper: Sequence[str | Path] = ()) -> float:
        """Runs it once."""
        self.remove_output()
        if self.prepare is not None:
            self.prepare()
        command = [*wrapper, program(str(self.command[0])), *self.command[1:]]
        environment = {**os.environ, **self.environment}
        start = time.perf_counter()
        result = subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
        return seconds

    def footprint(self) -> tuple[int, int | None]:
        """Runs it once, for its peak memory and the size of its output in bytes."""
        # Through GNU time, because a child of this process would start with this process's peak.
        with tempfile.NamedTemporaryFile("r") as report:
            self.seconds(wrapper=[program("time"), "--format=%M", f"--output={report.name}"])
            return int(report.read()) * 1024, None if self.output is None else bytes_in(self.output)


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    output_bytes: int | None


@dataclass(frozen=True)
class Comparison:
    ratio: float
    job: Timing
    baseline: Timing


def in_turns(job: Job, baseline: Job, rounds: int) -> Comparison:
    """The median ratio of the two jobs' times. An untimed run of each comes first, and warms the page cache."""
    footprints = job.footprint(), baseline.footprint()
    pairs = []
    for _ in range(rounds):
        # Or the baseline would share the machine with the writing back of the job's output.
        job.remove_output()
        baseline_seconds = baseline.seconds()
        baseline.remove_output()
        pairs.append((job.seconds(), baseline_seconds))
    timings = [Timing(statistics.median(pair[side] for pair in pairs), *footprints[side]) for side in (0, 1)]
    return Comparison(statistics.median(first / second for first, second in pairs), *timings)
