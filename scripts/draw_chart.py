"""Draws the README's chart from the results of `./dev bench real-runs`.

./dev python scripts/draw_chart.py build/benchmarks/results.json docs/images/speed.svg
"""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

REFERENCE = "libotf2, only reading"
SHOWN = {
    "geometric mean: CSV, fastotf2 layout": "otfmill, to CSV in FastOTF2's layout",
    "geometric mean: Parquet, fastotf2 layout": "otfmill, to Parquet in FastOTF2's layout",
    "geometric mean: Parquet, tables layout": "otfmill, all tables to Parquet",
    "geometric mean: check": "otfmill, only reading",
}


def draw(results: Path, chart: Path) -> None:
    measured = {figure["name"]: figure["value"] for figure in json.loads(results.read_text())}
    times = {REFERENCE: 1.0} | {label: measured[name] for name, label in SHOWN.items()}

    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams["svg.fonttype"] = "none"
    matplotlib.rcParams["svg.hashsalt"] = "otfmill"
    figure = Figure(figsize=(7.5, 2.4), layout="constrained")
    axes = figure.subplots()
    colours = ["#9aa0a6" if label == REFERENCE else "#1f6feb" for label in times]
    axes.bar_label(axes.barh(list(times), list(times.values()), color=colours, height=0.65), fmt="%.2f", padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xticks([])
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Time on two threads relative to libotf2: the mean of six real runs", fontsize=11)
    figure.savefig(chart, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    draw(Path(sys.argv[1]), Path(sys.argv[2]))
