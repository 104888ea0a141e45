"""Writing a trace's tables to files."""

import os
from dataclasses import dataclass
from typing import Literal, Unpack

from otfmill import _native
from otfmill._selection import Names, ReadOptions, chosen, native_options
from otfmill._trace import AnyPath, Trace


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
    opened = trace if isinstance(trace, Trace) else Trace(trace)
    names = chosen("tables", tables)
    counts = _native.convert(
        opened._trace,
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
