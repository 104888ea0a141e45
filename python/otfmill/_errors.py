"""The exceptions and the warning. The native module raises them by name."""

import sys
import warnings


class Error(Exception):
    """The base of otfmill's exceptions. The message names the file and the cause."""


class FileError(Error, OSError):
    """A file cannot be opened, read or written."""


class FormatError(Error):
    """The input is no OTF2 archive."""


class DamageError(Error):
    """A file of the archive is missing, empty, truncated or corrupt. `salvage=True` reads what is sound."""


class UnsupportedError(Error):
    """The archive is valid, but uses a feature or a version that otfmill does not read."""


class LimitError(Error):
    """The input is beyond one of the documented limits."""


class SelectionError(Error, LookupError):
    """A name or rank that was asked for matches nothing in the trace."""


class UsageError(Error, ValueError):
    """An argument is wrong, whatever the trace holds."""


class TraceWarning(UserWarning):
    """The trace has anomalies, or salvaging left a part of it out."""


def warn(message: str) -> None:
    """Warns at the line of the user's that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TraceWarning, stacklevel=level)
