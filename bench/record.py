"""What recording costs a program."""

import shutil
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Mapping

from bench.harness import Bench, Job, in_turns, program, suite
from bench.harness.mpi import Command, lammps, mpirun, recorder

MPI_LOOPS = {"iprobe": "MPI_Iprobe", "allreduce": "MPI_Allreduce", "exchange": "Irecv + Isend + Waitall"}
EVENTS_IN_A_TURN = 4


def loop_times(bench: Bench, tools: Mapping[str, Command], *loops: str) -> dict[tuple[str, str], float]:
    """The median nanoseconds for a turn of each loop under each tool. The tools take turns."""
    times = defaultdict(list)
    for _ in range(bench.rounds):
        for name, tool in tools.items():
            command = [*mpirun(1), *tool, program("recorder_loops"), *loops]
            result = subprocess.run(command, capture_output=True, text=True, check=True)
            shutil.rmtree(bench.scratch / "trace", ignore_errors=True)
            for _, loop, nanoseconds in (
                line.split() for line in result.stdout.splitlines() if line.startswith("loop ")
            ):
                times[name, loop].append(float(nanoseconds))
    return {key: statistics.median(values) for key, values in times.items()}


def report_slowdown_of_lammps(bench: Bench, flags: list[str], at_most: float) -> None:
    trace = bench.scratch / "trace"
    melt = lammps(cells=12, steps=1000)
    recorded = Job([*mpirun(2), *recorder(trace, *flags), *melt], trace)
    result = in_turns(recorded, Job([*mpirun(2), *melt]), bench.rounds)
    name = " ".join(["LAMMPS on two ranks", *flags])
    bench.report(f"{name}: slowdown", 100 * (result.ratio - 1), "%", at_most=at_most, timing=result.job)


@suite
def record(bench: Bench) -> None:
    """The time that recording adds to MPI calls, against EZTrace, and to LAMMPS."""
    trace = bench.scratch / "trace"
    tools: dict[str, Command] = {
        "none": [],
        "otfmill": recorder(trace),
        "eztrace": [program("eztrace"), "-t", "openmpi", "-o", trace],
    }
    times = loop_times(bench, tools, *MPI_LOOPS)
    for loop, name in MPI_LOOPS.items():
        ours, theirs = (times[tool, loop] - times["none", loop] for tool in ("otfmill", "eztrace"))
        bench.report(f"{name}: added by otfmill", ours, "ns")
        bench.report(f"{name}: added by EZTrace", theirs, "ns")
        bench.report(f"{name}: otfmill against EZTrace", ours / theirs, "x", at_most=0.5)
    report_slowdown_of_lammps(bench, [], at_most=3)


@suite
def record_stacks(bench: Bench) -> None:
    """What --stacks adds to an MPI call, by the depth of its stack, and to LAMMPS."""
    trace = bench.scratch / "trace"
    depths = {"iprobe": "2 frames", "deep_iprobe": "20 frames"}
    times = loop_times(bench, {"none": [], "stacks": recorder(trace, "--stacks")}, *depths)
    for loop, name in depths.items():
        bench.report(f"MPI_Iprobe below {name}: added with --stacks", times["stacks", loop] - times["none", loop], "ns")
    report_slowdown_of_lammps(bench, ["--stacks"], at_most=5)


@suite
def record_active_messages(bench: Bench) -> None:
    """The cost of one event of an active message, with tracing on, off and absent."""
    trace = bench.scratch / "trace"
    tools = {"absent": [], "off": recorder(trace, "--trace", "mpi"), "on": recorder(trace)}
    times = loop_times(bench, tools, "active_message", "clock")
    cost = {name: times[name, "active_message"] / EVENTS_IN_A_TURN for name in tools}
    bench.report("reading the recorder's clock", times["on", "clock"], "ns")
    bench.report("an active message's event", cost["on"], "ns")
    bench.report("an active message's event, in clock readings", cost["on"] / times["on", "clock"], "x", at_most=4)
    bench.report("the same call with its level off", cost["off"], "ns")
    bench.report("the same call without a recorder", cost["absent"], "ns")
