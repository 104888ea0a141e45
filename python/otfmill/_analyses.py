"""Runs the analyses that the native module declares, with keywords in place of their command-line options."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from otfmill import _native
from otfmill._errors import UsageError
from otfmill._selection import ReadOptions, native_options
from otfmill._table import Table

_DECLARED = _native.analyses()


def _keyword(name: str) -> str:
    return name.replace("-", "_")


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def analyse(name: str, trace: _native.Trace, keywords: dict[str, Any]) -> Table:
    """The keywords that are no options of the analysis are those of `ReadOptions`."""
    traces, values = [trace], dict[str, list[str]]()
    for option, kind, _, _ in _DECLARED[name][1]:
        value = keywords.pop(_keyword(option), None)
        if value is None or value is False:
            continue
        if kind in ("trace", "traces"):
            others = _several(value)
            if not all(hasattr(other, "_trace") for other in others):
                raise UsageError("another run must be a Trace, as otfmill.open(path) gives")
            traces += [other._trace for other in others]
        values[option] = [] if kind == "flag" else [str(one) for one in _several(value)]
    read = native_options(cast("ReadOptions", keywords), can_merge=True)
    return Table(*_native.analyse(name, traces, values, read))


def _method(name: str) -> Callable[..., Table]:
    def method(self: Any, **keywords: Any) -> Table:
        return analyse(name, self._trace, keywords)

    summary, options = _DECLARED[name]
    lines = [f"{_keyword(option)}: {text}. {', '.join(choices)}".strip() for option, _, text, choices in options]
    method.__doc__ = "\n".join([f"{summary}, as `otfmill {name}` does. Besides a selection it takes:", "", *lines])
    method.__name__ = _keyword(name)
    return method


def add_analyses(cls: type) -> None:
    """Gives the class a method for each analysis that it does not spell out itself."""
    for name in _DECLARED:
        if not hasattr(cls, _keyword(name)):
            setattr(cls, _keyword(name), _method(name))
