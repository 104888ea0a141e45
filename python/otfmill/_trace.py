"""An opened trace, with its tables and analyses."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

from otfmill import _native
from otfmill._analyses import add_analyses, analyse
from otfmill._report import Report
from otfmill._selection import AnyPath, Names, Places, ReadOptions, chosen, native_options, whole_number, words
from otfmill._table import Table


@dataclass(frozen=True)
class Sensor:
    """Chooses the sensors whose metric has this name, or else matches it as a glob, and overrides what is assumed.

    `kind` is what the samples say. `scale` is joules, or watts, for each unit of a sample. `wrap` is where a counter
    starts again from 0. `covers` names the threads whose calls share the energy.
    """

    name: str
    kind: Literal["counter", "interval", "interval_next", "power", "power_last", "power_next"] | None = None
    scale: float | None = None
    wrap: float | None = None
    covers: Places | None = None


Sensors = str | Sensor | Iterable[str | Sensor]


class Trace:
    """An opened OTF2 archive. It keeps no file open, and any thread may use it.

    Every method that reads events takes the keywords of `ReadOptions`, such as `start="1.5s"` or `ranks=range(4)`.
    """

    def __init__(self, path: AnyPath, *, salvage: bool = False) -> None:
        """The same as `otfmill.open`."""
        # Absolute, because events are read later, when the current folder may be another.
        self._trace = _native.Trace(bytes(Path(os.fsdecode(path)).absolute()), bool(salvage))

    @property
    def path(self) -> Path:
        """The anchor file."""
        return Path(os.fsdecode(self._trace.path()))

    @property
    def producer(self) -> str:
        """The tool that wrote the trace, such as "Score-P 9.0"."""
        return self._trace.producer()

    def info(self, **options: Unpack[ReadOptions]) -> dict[str, Any]:
        """What `otfmill info --json` prints: "duration_ns", "events", "events_by_kind", "metrics" and more."""
        return dict(json.loads(self._trace.info(native_options(options))))

    def check(self, **options: Unpack[ReadOptions]) -> dict[str, Any]:
        """What `otfmill check --json` prints: "events", and the lists "damage" and "anomalies". Neither raises."""
        return dict(json.loads(_native.check(self._trace, native_options(options))))

    def report(self, **options: Unpack[ReadOptions]) -> Report:
        """The HTML report, to show in a notebook or to save."""
        return Report(_native.report(self._trace, native_options(options, can_merge=True)), self._trace)

    def table(self, name: str, *, columns: Names | None = None, **options: Unpack[ReadOptions]) -> Table:
        """One of the tables that `convert` writes, such as "calls", "metrics" or "locations"; see `table_names`.

        With `columns` it has only those, in that order, which saves time and memory.
        """
        return Table(self._trace.table(name, chosen("columns", columns), native_options(options)))

    def summary(self, **options: Unpack[ReadOptions]) -> Table:
        """What matters most about the run, in sentences. Each comes with the command that shows more."""
        return analyse("summary", self._trace, {**options})

    def efficiency(
        self,
        *others: "Trace",
        weak: bool = False,
        by: Literal["run", "process"] = "run",
        **options: Unpack[ReadOptions],
    ) -> Table:
        """The POP efficiencies of this run and of the others, with their scaling against this one."""
        return analyse("efficiency", self._trace, {"runs": others or None, "weak": weak, "by": by, **options})

    def profile(
        self,
        *,
        by: Literal["name", "process", "thread", "path"] = "name",
        bins: int = 0,
        compare: "Trace | None" = None,
        each: str | None = None,
        outside: bool = False,
        **options: Unpack[ReadOptions],
    ) -> Table:
        """Where the time went. `bins` splits it into equal parts, and `compare` sets another run beside this one.

        `each` gives a row for each call of that region. `outside` adds a row for the time outside any call.
        """
        bins = whole_number("bins", bins, range(2**32))
        keywords = {"by": by, "bins": bins, "against": compare, "each": each, "outside": outside}
        return analyse("profile", self._trace, {**keywords, **options})

    def comm(
        self,
        *,
        by: Literal["pair", "size", "operation", "handler"] = "pair",
        level: Literal["mpi", "async"] = "mpi",
        **options: Unpack[ReadOptions],
    ) -> Table:
        """Who sends how much to whom: MPI messages, or with `level="async"` active messages."""
        return analyse("comm", self._trace, {"by": by, "level": level, **options})

    def waits(
        self,
        *,
        by: Literal["pair", "rank", "pattern", "peer", "path", "cause"] = "pair",
        level: Literal["mpi", "threads", "gpu", "all"] = "mpi",
        **options: Unpack[ReadOptions],
    ) -> Table:
        """Who waits for whom in MPI, for threads or for devices; with `by="cause"`, where the delays began."""
        return analyse("waits", self._trace, {"by": by, "level": level, **options})

    def gpu(self, *, by: Literal["device", "kernel", "transfer"] = "device", **options: Unpack[ReadOptions]) -> Table:
        """How busy the GPUs are, with their kernels and copies."""
        return analyse("gpu", self._trace, {"by": by, **options})

    def io(self, *, by: Literal["file", "rank", "layer"] = "file", **options: Unpack[ReadOptions]) -> Table:
        """What is read and written, and how fast. Do not add layers up."""
        return analyse("io", self._trace, {"by": by, **options})

    def critical_path(self, *, by: Literal["name", "segment"] = "name", **options: Unpack[ReadOptions]) -> Table:
        """What to speed up so that the run gets shorter: the path's time in each region, or its segments."""
        return analyse("critical-path", self._trace, {"by": by, **options})

    def energy(self, *, sensors: Sensors = (), **options: Unpack[ReadOptions]) -> Table:
        """Where the energy went. Unless `sensors` chooses some, each device gets its best one."""
        read = native_options(options, can_merge=True)
        return Table(*_native.energy(self._trace, _sensor_fields(sensors), False, read))

    def energy_sensors(self, *, sensors: Sensors = (), **options: Unpack[ReadOptions]) -> Table:
        """The sensors that `energy` uses, with what it assumes of each and the threads that each covers."""
        read = native_options(options, can_merge=True)
        return Table(*_native.energy(self._trace, _sensor_fields(sensors), True, read))

    def __repr__(self) -> str:
        count = self._trace.location_count()
        locations = f"{count:,} location{'' if count == 1 else 's'}"
        return f"<otfmill.Trace {str(self.path)!r}, {locations}, by {self.producer!r}>"


add_analyses(Trace)


def _sensor_fields(sensors: Sensors) -> list[tuple[str, str | None, float | None, float | None, list[str]]]:
    several = [sensors] if isinstance(sensors, str | Sensor) else sensors
    described = [Sensor(sensor) if isinstance(sensor, str) else sensor for sensor in several]
    return [(sensor.name, sensor.kind, sensor.scale, sensor.wrap, words(sensor.covers)) for sensor in described]


def open(path: AnyPath, *, salvage: bool = False) -> Trace:
    """Opens an anchor file, or a folder that holds exactly one, and reads its global definitions.

    With `salvage`, a damaged archive gives what is sound in it and a `TraceWarning`, in place of a `DamageError`.
    """
    return Trace(path, salvage=salvage)


def table_names() -> list[str]:
    """All names that `Trace.table` takes. A table of a kind of record that a trace lacks has no rows."""
    return _native.table_names()
