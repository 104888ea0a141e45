"""Runs Debian's hpcc, lammps, gromacs and scalapack-mpi-test on four ranks, with and without the recorder.

    python3 -m bench.recorder.applications SCRATCH_FOLDER [--stacks] [hpcc] [lammps] [gromacs] [scalapack]

It fails unless the results are the same, otf2-print accepts the trace, and every send has its receive.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from bench.harness.mpi import Command, lammps, mpirun, recorder
from bench.recorder.gromacs import gromacs

Run = Callable[[Command], str]

MESSAGE = re.compile(
    r"MPI_I?(SEND|RECV) +(\d+) +\d+ +\w+: \d+ \(.*?<(\d+)>\), Communicator: .*?<(\d+)>, Tag: (\d+), Length: (\d+)"
)
# HPL reads its input by position: one problem of 200 in blocks of 20, on a grid of 2 by 2.
HPCC_INPUT = "-|-|-|8|1|200|1|20|0|1|2|2|16.0|1|2|1|4|1|2|1|1|1|1|1|1|2|64|0|0|1|8|-|0|0|0|0|"


def lammps_results(run: Run, _: Path) -> list[str]:
    """Temperature, energies and pressure at every hundredth step."""
    return re.findall(r"^ +\d+00 .*", run(lammps(cells=4, steps=200)), re.MULTILINE)


def gromacs_results(run: Run, folder: Path) -> list[str]:
    """The final position and velocity of each atom."""
    result = folder / "confout.gro"
    result.unlink(missing_ok=True)
    run(gromacs(folder, steps=100))
    return result.read_text().splitlines()


def hpcc_results(run: Run, folder: Path) -> list[str]:
    """Its verdict, and the errors of those tests whose input does not depend on the time."""
    (folder / "hpccinf.txt").write_text(HPCC_INPUT.replace("|", "\n"))
    report = folder / "hpccoutf.txt"
    report.unlink(missing_ok=True)
    run(["hpcc"])
    return re.findall(
        r"^(?:Success|HPL_[RAXB]norm.|PTRANS_residual|MPIRandomAccess\w*Errors)=.*", report.read_text(), re.M
    )


def scalapack_results(run: Run, folder: Path) -> list[str]:
    """The LU tests' sizes and verdicts, without their times."""
    tests = next(Path("/usr/lib").glob("*/scalapack/openmpi-tests"))
    (folder / "LU.dat").write_bytes((tests / "LU.dat").read_bytes())
    rows = [line.split() for line in run([tests / "xdlu"]).splitlines() if line.startswith("WALL")]
    return [" ".join([*row[:8], row[-1]]) for row in rows]


APPLICATIONS = {
    "hpcc": hpcc_results,
    "lammps": lammps_results,
    "gromacs": gromacs_results,
    "scalapack": scalapack_results,
}


def count_messages(anchor: Path) -> tuple[Counter[tuple[str, ...]], Counter[tuple[str, ...]]]:
    """Sends and receives by sender, receiver, communicator, tag and length, as otf2-print shows them."""
    sends: Counter[tuple[str, ...]] = Counter()
    receives: Counter[tuple[str, ...]] = Counter()
    with subprocess.Popen(["otf2-print", anchor], stdout=subprocess.PIPE, text=True) as printer:
        for match in filter(None, map(MESSAGE.match, printer.stdout or [])):
            kind, location, peer, *envelope = match.groups()
            if kind == "SEND":
                sends[location, peer, *envelope] += 1
            else:
                receives[peer, location, *envelope] += 1
    return sends, receives


def check(name: str, folder: Path, flags: list[str]) -> bool:
    def runner(tool: Command) -> Run:
        return lambda command: subprocess.check_output([*mpirun(4), *tool, *command], cwd=folder, text=True)

    folder.mkdir(parents=True, exist_ok=True)
    plain = APPLICATIONS[name](runner([]), folder)
    same = bool(plain) and plain == APPLICATIONS[name](
        runner(recorder(folder / "trace", "--fold-polls", *flags)), folder
    )
    anchor = folder / "trace/traces.otf2"
    subprocess.check_output(["otf2-print", "--silent", "-Werror", anchor])
    sends, receives = count_messages(anchor)
    unmatched = (sends - receives).total() + (receives - sends).total()
    verdict = "same" if same else "DIFFERENT"
    print(f"{name}: {verdict} results ({len(plain)}), {sends.total()} sends, {unmatched} unmatched", flush=True)
    return same and bool(sends) and unmatched == 0


if __name__ == "__main__":
    names = [word for word in sys.argv[2:] if word != "--stacks"]
    if len(sys.argv) < 2 or not set(names) <= set(APPLICATIONS):
        sys.exit(__doc__)
    flags = [word for word in sys.argv[2:] if word == "--stacks"]
    verdicts = [check(name, Path(sys.argv[1]).resolve() / name, flags) for name in names or APPLICATIONS]
    sys.exit(0 if all(verdicts) else 1)
