"""The keyword arguments that everything which reads events shares."""

import operator
import os
import sys
from collections.abc import Iterable
from datetime import timedelta
from typing import SupportsIndex, TypedDict

from otfmill import _native
from otfmill._errors import UsageError

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Time = str | SupportsIndex | timedelta
Names = str | Iterable[str]
Places = str | SupportsIndex | Iterable[str | SupportsIndex]


class ReadOptions(TypedDict, total=False):
    """A part of a trace, and the threads that read it. What is left out, or None, selects everything.

    start, end
        The time window: text with a unit such as "1.5s", whole nanoseconds, or a timedelta.
    ranks
        MPI ranks: 3, range(4), [0, 8] or "0-3,8".
    process, location, metric, region, exclude_region, exclude_paradigm
        A name or several. Each is taken exactly or, failing that, as a glob. A location may be an id.
    merge
        In analyses, the regions that match one of these globs count as one.
    threads
        By default one for each CPU that the process may use.
    memory, scratch
        The room for messages and waits, in bytes or as text such as "2GB", and the folder for the rest of them.
    progress
        Whether long work shows a bar on standard error. By default it does in a terminal or a notebook.
    """

    start: Time | None
    end: Time | None
    ranks: Places | None
    process: Names | None
    location: Places | None
    metric: Names | None
    region: Names | None
    exclude_region: Names | None
    exclude_paradigm: Names | None
    merge: Names | None
    threads: int | None
    memory: str | SupportsIndex | None
    scratch: str | os.PathLike[str] | None
    progress: bool | None


def whole_number(argument: str, value: SupportsIndex, allowed: range) -> int:
    number = operator.index(value)
    if number not in allowed:
        raise UsageError(f"{argument}: {number} is not between {allowed[0]} and {allowed[-1]}")
    return number


def words(values: Places | None) -> list[str]:
    """One value or several, as text."""
    if values is None:
        return []
    if isinstance(values, bytes):
        raise TypeError(f"{values!r} is bytes, not text")
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [value if isinstance(value, str) else str(operator.index(value)) for value in several]


def chosen(argument: str, values: Places | None) -> list[str]:
    """Like `words`, where none would stand for all: an empty list cannot have meant that."""
    listed = words(values)
    if values is not None and not listed:
        raise UsageError(f"{argument}: the list is empty; None selects everything")
    return listed


def nanoseconds(argument: str, time: Time | None) -> int | None:
    if time is None:
        return None
    if isinstance(time, str):
        return _native.parse_time(time)
    if isinstance(time, timedelta):
        # A pandas.Timedelta has nanoseconds too.
        time = time // timedelta(microseconds=1) * 1000 + getattr(time, "nanoseconds", 0)
    if not isinstance(time, SupportsIndex):
        raise UsageError(f"{argument}: {time!r} is not a time; give text with a unit, such as '1.5s', or whole ns")
    return whole_number(argument, time, range(-(2**63), 2**63))


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def native_options(options: ReadOptions, *, can_merge: bool = False) -> _native.ReadOptions:
    for keyword in options:
        if keyword not in ReadOptions.__annotations__:
            raise TypeError(f"unexpected keyword {keyword!r}; a selection has {', '.join(ReadOptions.__annotations__)}")
    if options.get("merge") and not can_merge:
        raise UsageError("merge: only analyses merge regions; tables keep the recorded names")
    ranks, memory, progress = options.get("ranks"), options.get("memory"), options.get("progress")
    return _native.ReadOptions(
        from_ns=nanoseconds("start", options.get("start")),
        to_ns=nanoseconds("end", options.get("end")),
        ranks=None if ranks is None else ",".join(chosen("ranks", ranks)),
        names=[
            chosen("process", options.get("process")),
            chosen("location", options.get("location")),
            chosen("metric", options.get("metric")),
            chosen("region", options.get("region")),
            words(options.get("exclude_region")),
            words(options.get("exclude_paradigm")),
            words(options.get("merge")),
        ],
        threads=whole_number("threads", options.get("threads") or 0, range(2**32)),
        memory=memory if memory is None or isinstance(memory, str) else f"{operator.index(memory)}B",
        scratch=os.fspath(options.get("scratch") or ""),
        progress=_is_watched() if progress is None else bool(progress),
    )
