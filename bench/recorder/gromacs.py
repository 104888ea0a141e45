"""A box of water for Debian's GROMACS."""

import subprocess
from pathlib import Path

from bench.harness.mpi import Command

TOPOLOGY = """
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spc.itp"
[ system ]
water
[ molecules ]
"""
PARAMETERS = """
integrator = md
dt = 0.002
nsteps = {steps}
nstenergy = 100
nstlog = 100
coulombtype = PME
rcoulomb = 0.9
rvdw = 0.9
gen-vel = yes
gen-seed = 2024
"""


def gromacs(folder: Path, steps: int) -> Command:
    """Prepares the run in the folder, and returns the command that does it there, the same way each time."""
    (folder / "water.top").write_text(TOPOLOGY)
    (folder / "water.mdp").write_text(PARAMETERS.format(steps=steps))
    for step in ("solvate -cs spc216 -box 3.8 -o water -p water", "grompp -f water -c water -p water -o water"):
        subprocess.run(
            ["gmx", "-nobackup", *step.split(), *["-maxwarn", "1"] * ("grompp" in step)],
            cwd=folder,
            capture_output=True,
            check=True,
        )
    return ["gmx_mpi", "-quiet", "-nobackup", "mdrun", "-s", "water", "-ntomp", "1", "-reprod", "-dlb", "no"]
