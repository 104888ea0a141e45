"""Finds the suites: the marked functions in the modules of bench/."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass

from bench.harness.measure import ROOT
from bench.harness.session import Bench

Function = Callable[[Bench], None]
HEADLINE = "real_runs"


@dataclass(frozen=True)
class Suite:
    run: Function
    by_default: bool

    @property
    def summary(self) -> str:
        return (self.run.__doc__ or "").partition("\n")[0]


def suite(function: Function) -> Suite:
    """A suite with the function's name, which `./dev bench` runs unless it is told to run others."""
    return Suite(function, by_default=True)


def opt_in_suite(function: Function) -> Suite:
    """A suite that runs only when it is named."""
    return Suite(function, by_default=False)


def discover() -> dict[str, Suite]:
    names = sorted((path.stem for path in (ROOT / "bench").glob("*.py")), key=lambda name: (name != HEADLINE, name))
    modules = [importlib.import_module(f"bench.{name}") for name in names]
    members = [member for module in modules for member in vars(module).items()]
    return {name.replace("_", "-"): value for name, value in members if isinstance(value, Suite)}
