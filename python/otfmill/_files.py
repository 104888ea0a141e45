"""Writing a trace to files: as tables, as a smaller archive, or for another viewer."""

import os
from dataclasses import dataclass
from typing import Literal, Unpack

from otfmill import _native
from otfmill._selection import AnyPath, Names, ReadOptions, Time, chosen, nanoseconds, native_options
from otfmill._trace import Trace


@dataclass(frozen=True)
class ConvertResult:
    """The events that a conversion read, and the rows, files and bytes that it wrote."""

    events: int
    rows: int
    files: int
    bytes: int


def convert(
    trace: Trace | AnyPath,
    output: AnyPath,
    *,
    format: Literal["parquet", "csv", "arrow"] = "parquet",
    layout: Literal["tables", "fastotf2"] = "tables",
    tables: Names | None = None,
    force: bool = False,
    raw_text: bool = False,
    compression: Literal["none", "zstd"] = "none",
    encoding: Literal["auto", "plain"] = "auto",
    **options: Unpack[ReadOptions],
) -> ConvertResult:
    """Writes a trace's tables into the folder `output`, whole or not at all, as `otfmill convert` does.

    `tables` are names, globs or "default". `force` replaces the tables that the folder holds. With `raw_text`, CSV has
    no apostrophe before a name that starts like a spreadsheet formula. `compression` and `encoding` are for Parquet;
    "plain" suits readers without delta encoding. It needs no other Python package.
    """
    read = native_options(options)
    names = chosen("tables", tables)
    counts = _native.convert(
        _opened(trace),
        os.fsencode(output),
        format,
        layout,
        names,
        bool(force),
        bool(raw_text),
        compression,
        encoding,
        read,
    )
    return ConvertResult(*counts)


@dataclass(frozen=True)
class CutResult:
    """The events and locations that a cut wrote."""

    events: int
    locations: int


def cut(trace: Trace | AnyPath, output: AnyPath, *, force: bool = False, **options: Unpack[ReadOptions]) -> CutResult:
    """Writes the selection as the archive `output`/traces.otf2, as `otfmill cut` does. `force` replaces one."""
    read = native_options(options)
    return CutResult(*_native.cut(_opened(trace), os.fsencode(output), bool(force), read))


@dataclass(frozen=True)
class ExportResult:
    """The slices, counter samples, flows and bytes that an export wrote."""

    slices: int
    samples: int
    flows: int
    bytes: int


def export(
    trace: Trace | AnyPath,
    output: AnyPath,
    *,
    format: Literal["pftrace", "json"] | None = None,
    min_duration: Time = 0,
    counters: bool = True,
    flows: bool = True,
    attributes: bool = True,
    copies: bool = True,
    **options: Unpack[ReadOptions],
) -> ExportResult:
    """Writes a file for Perfetto or Chrome's trace viewer, as `otfmill export` does.

    The file's extension tells the format, unless `format` does. Calls shorter than `min_duration` are left out.
    """
    read = native_options(options, can_merge=True)
    shortest = nanoseconds("min_duration", min_duration) or 0
    wanted = bool(counters), bool(flows), bool(attributes), bool(copies)
    return ExportResult(*_native.export(_opened(trace), os.fsencode(output), format or "", shortest, *wanted, read))


def _opened(trace: Trace | AnyPath) -> _native.Trace:
    return (trace if isinstance(trace, Trace) else Trace(trace))._trace
