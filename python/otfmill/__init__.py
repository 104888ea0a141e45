"""Reads, converts and analyses OTF2 traces.

    trace = otfmill.open("run/traces.otf2")
    calls = trace.table("calls", ranks="0-3").to_pandas()
    profile = trace.profile().to_pandas()
    otfmill.convert(trace, "tables")

Tables speak the Arrow PyCapsule protocol, so pyarrow, Polars and DuckDB take them as they are.
"""

from otfmill import _native
from otfmill._errors import (
    DamageError,
    Error,
    FileError,
    FormatError,
    LimitError,
    SelectionError,
    TraceWarning,
    UnsupportedError,
    UsageError,
)
from otfmill._files import ConvertResult, CutResult, ExportResult, convert, cut, export
from otfmill._report import Report
from otfmill._selection import ReadOptions
from otfmill._table import Table
from otfmill._trace import Sensor, Trace, open, table_names

__version__: str = _native.version

__all__ = [
    "ConvertResult",
    "CutResult",
    "DamageError",
    "Error",
    "ExportResult",
    "FileError",
    "FormatError",
    "LimitError",
    "ReadOptions",
    "Report",
    "SelectionError",
    "Sensor",
    "Table",
    "Trace",
    "TraceWarning",
    "UnsupportedError",
    "UsageError",
    "convert",
    "cut",
    "export",
    "open",
    "table_names",
]

# Tracebacks and help() should show the names that users type.
for _name in __all__:
    globals()[_name].__module__ = __name__
