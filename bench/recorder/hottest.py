"""Holds the hottest functions of LAMMPS and GROMACS under `record --stacks` against those that perf finds.

    python3 -m bench.recorder.hottest SCRATCH_FOLDER

Both tools watch the same run of one rank, each with its own timer and its own reading of the symbols.
"""

import math
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from bench.harness.mpi import Command, lammps, mpirun, recorder
from bench.recorder.gromacs import gromacs

FUNCTIONS = 3


def recorded_samples(anchor: Path) -> Counter[str]:
    """By symbol, as otf2-print shows them."""
    definitions = subprocess.check_output(["otf2-print", "-G", anchor], text=True)
    symbols = dict(re.findall(r'^REGION +(\d+) .*?\(Aka\. "(.*?)"', definitions, re.MULTILINE))
    regions = dict(re.findall(r'^CALLING_CONTEXT +(\d+) +Region: ".*?" <(\d+)>', definitions, re.MULTILINE))
    events = subprocess.check_output(["otf2-print", anchor], text=True)
    contexts = re.findall(r"^CALLING_CONTEXT_SAMPLE .*?<(\d+)>, Unwind", events, re.MULTILINE)
    return Counter(symbols[regions[context]] for context in contexts)


def perf_samples(data: Path) -> Counter[str]:
    lines = subprocess.check_output(["perf", "script", "-i", data, "--no-demangle", "-F", "ip,sym"], text=True)
    return Counter(line.split()[1] for line in lines.splitlines())


def compare(name: str, command: Command, folder: Path) -> bool:
    data = folder / "perf.data"
    perf: Command = ["perf", "record", "--quiet", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", "997", "-o", data]
    job = [*mpirun(1), *perf, *recorder(folder / name, "--stacks"), *command]
    subprocess.run(job, cwd=folder, capture_output=True, check=True)
    ours, theirs = recorded_samples(folder / name / "traces.otf2"), perf_samples(data)
    # Neither tool has names for the functions that a stripped library keeps to itself.
    named = [symbol for symbol, _ in theirs.most_common() if symbol != "[unknown]"][:FUNCTIONS]
    agree = ours.most_common(1)[0][0] == named[0]
    for symbol in named:
        own, other = ours[symbol] / ours.total(), theirs[symbol] / theirs.total()
        # Four standard deviations, and a little for the start, which only perf sees.
        agree &= abs(own - other) < 4 * math.sqrt(other * (1 - other) / ours.total()) + 0.05 * other
        print(f"{name}: {own:5.1%} of {ours.total()} samples, perf {other:5.1%}  {symbol}")
    print(f"{name}: {'agrees' if agree else 'DIFFERS'}", flush=True)
    return agree


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    scratch = Path(sys.argv[1]).resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    commands = {"lammps": lammps(cells=12, steps=2000), "gromacs": gromacs(scratch, steps=1500)}
    verdicts = [compare(name, command, scratch) for name, command in commands.items()]
    sys.exit(0 if all(verdicts) else 1)
