"""`otfmill view`: how soon its answers have arrived. The browser's drawing is not counted."""

import http.client
import json
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from bench.harness import THREADS, Bench, program, suite

ZOOM_STEPS = 16


def fetch(address: str) -> bytes:
    """Asks until the answer is ready."""
    parts = urlsplit(address)
    while True:
        connection = http.client.HTTPConnection(parts.netloc)
        connection.request("GET", f"{parts.path}?{parts.query}")
        response = connection.getresponse()
        body = response.read()
        connection.close()
        if response.status == 200:
            return body
        if response.status != 202:
            raise SystemExit(f"{parts.query}: {body.decode()}")


def seconds_to_fetch(address: str) -> float:
    start = time.perf_counter()
    fetch(address)
    return time.perf_counter() - start


def session(trace: Path) -> dict[str, float]:
    """Opens the trace, waits for the analyses, and halves the window again and again, down to single calls."""
    command = [str(program("otfmill")), "view", str(trace), "--no-browser", "-j", str(THREADS)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stdout is not None
            address = viewer.stdout.readline().strip()
            page = fetch(address)
            figures = {"first picture": time.perf_counter() - start}
            fetch(address + "analyses")
            figures["analyses"] = time.perf_counter() - start

            facts = json.loads(re.findall(rb'"facts":(\{.*?\})', page)[0])
            middle = int(facts["originNs"]) + facts["durationNs"] * 3 // 7
            halves = [facts["durationNs"] // 3 >> step for step in range(ZOOM_STEPS)]
            windows = [f"from={middle - half}&to={middle + half}" for half in halves]
            figures["zoom"] = max(seconds_to_fetch(f"{address}timeline?{window}") for window in windows)
            figures["messages"] = seconds_to_fetch(f"{address}overlays?{windows[-1]}&messages=1")
            figures["kB"] = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{viewer.pid}/status").read_text())[0])
            return figures
        finally:
            viewer.kill()


@suite
def viewer(bench: Bench) -> None:
    """The viewer on LAMMPS, and on ten times LAMMPS."""

    def median(measure: Callable[[], float]) -> float:
        return statistics.median(measure() for _ in range(bench.rounds))

    traces = {"lammps": bench.traces.real("lammps"), "lammps x10": bench.traces.ten_times("lammps")}
    reads = {name: median(bench.reference(trace).seconds) for name, trace in traces.items()}
    for name, trace in traces.items():
        sessions = [session(trace) for _ in range(bench.rounds)]
        figures = {key: statistics.median(one[key] for one in sessions) for key in sessions[0]}
        bench.report(f"view {name}: first picture", figures["first picture"] / reads[name], "R", at_most=1)
        bench.report(f"view {name}: analyses", figures["analyses"] / reads[name], "R")
        bench.report(f"view {name}: slowest zoom step", figures["zoom"] / reads["lammps"], "R small", at_most=0.2)
        bench.report(f"view {name}: messages of a new place", figures["messages"] / reads["lammps"], "R small")
        bench.report(f"view {name}: peak memory", figures["kB"] * 1024 / 1e6, "MB", at_most=1000)
