"""Makes the traces that the suites measure: real runs of about 200 MB, and synthetic shapes."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.harness.measure import Job
from bench.harness.mpi import lammps, mpirun, recorder

EVENTS = {
    "cluster": "16.6e6",
    "single": "16.6e6",
    "counters": "8e6",
    "wide": "5e6",
    "halo": "12e6",
    "tasks": "1e6",
    "comms": "1e5",
    "files": "12e6",
}


@dataclass(frozen=True)
class Published:
    """Another project's trace, which is repeated until it is long enough. docs/performance.md says where it is."""

    folder: str
    times: int


PUBLISHED = {
    "jacobi": Published("scorep1.4-mpi-cuda-jacobi", 64),
    "cloverleaf": Published("scorep4.0-openacc-cuda-cloverleaf", 100),
    "sstmacro": Published("scorep2.0-mpi-sstmacro", 700),
    "mi300": Published("scorep9.0-hip-mi300", 120),
    "lo2s": Published("lo2s1.2-rome", 8),
}
REAL_RUNS = [*PUBLISHED, "lammps"]


@dataclass(frozen=True)
class Traces:
    """Gives anchors. A trace is made when it is first asked for, and kept in `folder` for later runs."""

    folder: Path
    published: Path

    def synthetic(self, shape: str, events: str) -> Path:
        return self._kept(f"{shape}-{events}", lambda folder: Job(["make_trace", shape, events, folder]))

    def has_source(self, run: str) -> bool:
        return run not in PUBLISHED or self._source(run).is_file()

    def real(self, run: str) -> Path:
        if run in PUBLISHED:
            return self._repeated(run, self._source(run), PUBLISHED[run].times)
        return self._kept(run, lambda folder: Job([*mpirun(4), *recorder(folder), *lammps(cells=4, steps=55_000)]))

    def ten_times(self, run: str) -> Path:
        return self._repeated(f"{run}-x10", self.real(run), 10)

    def _source(self, run: str) -> Path:
        return self.published / PUBLISHED[run].folder / "traces.otf2"

    def _repeated(self, name: str, source: Path, times: int) -> Path:
        return self._kept(name, lambda folder: Job(["repeat_trace", source, str(times), folder]))

    def _kept(self, name: str, making: Callable[[Path], Job]) -> Path:
        folder = self.folder / name
        if not (folder / "traces.otf2").exists():
            shutil.rmtree(folder, ignore_errors=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            making(folder).seconds()
            os.sync()
        return folder / "traces.otf2"
