"""Commands that start and record MPI programs."""

import os
from pathlib import Path

from bench.harness.measure import ROOT, program

Command = list[str | Path]


def mpirun(ranks: int) -> Command:
    """Open MPI on shared memory and loopback alone."""
    command: Command = ["mpirun.openmpi", "-np", str(ranks), "--oversubscribe", "--bind-to", "none"]
    command += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
    return [*command, "--allow-run-as-root"] if os.geteuid() == 0 else command


def recorder(trace: Path, *flags: str) -> Command:
    return [program("otfmill"), "record", "-o", trace, "--force", *flags, "--"]


def lammps(cells: int, steps: int) -> Command:
    script = ROOT / "bench/recorder/melt.lammps"
    return ["lmp", "-in", script, "-log", "none", "-var", "cells", str(cells), "-var", "steps", str(steps)]
