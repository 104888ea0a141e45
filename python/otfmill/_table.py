"""Tables, and their ways into other libraries."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from otfmill import _native

if TYPE_CHECKING:
    import pandas
    import pyarrow


@dataclass(frozen=True)
class _Batch:
    schema: object
    array: object

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.schema, self.array


class Table:
    """Rows from a `Trace`. `pyarrow.table(t)`, `polars.DataFrame(t)` and DuckDB's `FROM t` take them without a copy.

    An analysis holds its rows. A table from `Trace.table` holds none: each use reads the trace again, in batches.
    """

    def __init__(self, rows: _native.Rows, notes: Sequence[str] = (), text: str | None = None) -> None:
        """Not for users: the methods of `Trace` make tables."""
        self._rows = rows
        self._notes = tuple(notes)
        self._text = text

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [name for name, _, _ in self._rows.columns()]

    @property
    def notes(self) -> tuple[str, ...]:
        """What an analysis assumed or left out."""
        return self._notes

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """The rows in pieces, of which only a few are in memory at a time. There is at least one. Needs pyarrow."""
        import pyarrow

        reader = self._rows.read()
        while (array := reader.next()) is not None:
            yield pyarrow.record_batch(_Batch(self._rows.schema(), array))

    def to_arrow(self) -> pyarrow.Table:
        """All rows as a pyarrow table."""
        import pyarrow

        return pyarrow.Table.from_batches(self.batches())

    def to_pandas(self, **options: Any) -> pandas.DataFrame:
        """All rows as a data frame, with text as categories. `options` go to `pyarrow.Table.to_pandas`."""
        return self.to_arrow().to_pandas(**options)

    def __arrow_c_schema__(self) -> object:
        """The schema, by the Arrow PyCapsule protocol."""
        return self._rows.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new stream of the rows, by the Arrow PyCapsule protocol, which lets it ignore the requested schema."""
        return self._rows.stream()

    def _repr_html_(self) -> str:
        """The first rows of an analysis, with units. A table of the trace is not read just to be shown."""
        if self._text is None:
            return f"<pre>{html.escape(repr(self))}</pre>"
        rows = self._text.replace("--top 0 shows all", "to_pandas() has all") if self._rows.count() else ""
        text = "\n".join([rows, *self._notes])
        return f"<pre>{html.escape(text)}</pre>"

    def __repr__(self) -> str:
        count = self._rows.count()
        size = "read on demand" if count is None else f"{count:,} row{'' if count == 1 else 's'}"
        # Counters lend their names to columns, so these may be text from the trace.
        columns = [(name if name.isprintable() else repr(name), type, doc) for name, type, doc in self._rows.columns()]
        name_width, type_width = (max(len(column[part]) for column in columns) for part in (0, 1))
        lines = [f"  {name:<{name_width}}  {type:<{type_width}}  {doc}".rstrip() for name, type, doc in columns]
        return "\n".join([f"<otfmill.Table {self._rows.name()!r}, {size}>", *lines, *self._notes])
