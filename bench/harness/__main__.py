"""Runs benchmark suites. R is the time that libotf2 takes only to read the same trace, on as many threads."""

import argparse
import dataclasses
import json
import os
import shutil
from pathlib import Path

from bench.harness.measure import BUILD, ROOT
from bench.harness.session import Bench
from bench.harness.suites import Suite, discover
from bench.harness.traces import Traces


def parse_arguments(suites: dict[str, Suite]) -> argparse.Namespace:
    lines = [f"  {name:<24}{'' if s.by_default else '(only if named) '}{s.summary}" for name, s in suites.items()]
    parser = argparse.ArgumentParser(
        "./dev bench",
        description=__doc__,
        epilog="\n".join(["suites:", *lines]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE")
    parser.add_argument("--rounds", type=int, default=5, help="timed runs of each job (default: 5)")
    parser.add_argument("--trace", type=Path, help="an anchor file, for the suites that take a trace of yours")
    parser.add_argument(
        "--real-traces",
        type=Path,
        metavar="FOLDER",
        default=os.environ.get("OTFMILL_REAL_TRACES", ROOT.parent / "shared/traces"),
        help="the published traces that the real runs are made of (default: where the tests look for them)",
    )
    parser.add_argument("--folder", type=Path, default=BUILD / "benchmarks", help="for traces, output and results.json")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"no suite {', '.join(sorted(unknown))}; there are {', '.join(suites)}")
    return arguments


def main() -> None:
    suites = discover()
    arguments = parse_arguments(suites)
    folder = arguments.folder.resolve()
    traces = Traces(folder / "traces", arguments.real_traces.resolve())
    bench = Bench(folder, traces, arguments.rounds, arguments.trace and arguments.trace.resolve())
    for name in arguments.suites or [name for name, suite in suites.items() if suite.by_default]:
        print(f"\n{name}: {suites[name].summary}", flush=True)
        bench.scratch.mkdir(parents=True, exist_ok=True)
        try:
            suites[name].run(bench)
        finally:
            shutil.rmtree(bench.scratch)
    results = bench.folder / "results.json"
    results.write_text(json.dumps([dataclasses.asdict(figure) for figure in bench.figures], indent=2))
    print(f"\n{sum(figure.missed for figure in bench.figures)} targets missed. The figures are in {results}.")


main()
