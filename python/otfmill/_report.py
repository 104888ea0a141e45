"""The HTML report."""

import html
import os

from otfmill import _native
from otfmill._selection import AnyPath


class Report:
    """The page that `otfmill report` writes. A notebook shows it."""

    def __init__(self, page: str, trace: _native.Trace) -> None:
        """Not for users: `Trace.report` makes one."""
        self._page = page
        # While a trace is open, no result can be written over its files.
        self._trace = trace

    @property
    def html(self) -> str:
        """The whole page, which needs no other file."""
        return self._page

    def save(self, path: AnyPath) -> None:
        """Writes the page, whole or not at all."""
        _native.write_result(os.fsencode(path), self._page)

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page has no access to the notebook.
        frame = 'title="otfmill report" sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self._page)}"></iframe>'

    def __repr__(self) -> str:
        return f"<otfmill.Report of {os.fsdecode(self._trace.path())!r}>"
