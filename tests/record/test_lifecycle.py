"""Starting and ending: the modes of programs/lifecycle.c."""

import shlex
import shutil

import pytest

from support.programs import BUILD, otfmill, program, run
from support.recordings import MPIS, Recording, contents, launch, on_bad_host, quoted, record, recorded, warnings_in

LIFECYCLE = "openmpi/lifecycle"


def skewed(folder, mpi, host, seconds, drift, *arguments):
    command = recorded(folder, f"{mpi}/lifecycle", *arguments, flags=["--clock", "monotonic", "--host", host])
    return on_bad_host(command, CLOCK_SKEW_SECONDS=seconds, CLOCK_DRIFT=drift)


def flight_times(trace):
    """Of the messages that were received, in seconds."""
    sent = {(e.rank, int(e["Receiver"].split()[0]), e["Tag"]): e.time for e in trace.select("MPI_SEND")}
    receipts = trace.select("MPI_RECV")
    return [(e.time - sent[int(e["Sender"].split()[0]), e.rank, e["Tag"]]) / trace.ticks_per_second for e in receipts]


@pytest.mark.parametrize("mpi", MPIS)
def test_callbacks_in_finalize_may_communicate(mpi, tmp_path):
    record(mpi, 2, tmp_path, f"{mpi}/lifecycle", "callback")
    trace = Recording(tmp_path)
    assert [event.stack for event in trace.select("MPI_SEND")] == [("MPI_Finalize", "MPI_Send")]
    assert len(flight_times(trace)) == 1


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("first_call", ["ping-pong", "duplicate"])
def test_a_job_that_is_partly_recorded_ends_with_one_message(mpi, first_call, tmp_path):
    name = f"{mpi}/lifecycle"
    groups = [(1, [program(name), first_call]), (2, recorded(tmp_path, name, first_call, flags=["--start-timeout", 2]))]
    result = launch(mpi, *groups, status=None)
    assert result.returncode != 0
    [message] = warnings_in(result)
    assert "not all ranks are being recorded" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mpi", MPIS)
def test_skewed_clocks_are_aligned(mpi, tmp_path):
    hosts = [("a", 1000, 0), ("b", 5, 0.01)] + [("c", 1e6, -0.01)] * (mpi == "openmpi")
    launch(mpi, *[(1, skewed(tmp_path, mpi, *host, "ping-pong")) for host in hosts])
    trace = Recording(tmp_path)
    assert [quoted(fields["Name"]) for _, fields in trace.defined("SYSTEM_TREE_NODE")][1:] == [h[0] for h in hosts]
    assert len(flight_times(trace)) == 10 * (len(hosts) - 1)
    assert all(0 <= seconds < 5 for seconds in flight_times(trace))


def test_the_lone_offset_of_a_dead_run_is_applied(tmp_path):
    groups = [(1, skewed(tmp_path, "mpich", *host, "die", "kill")) for host in [("a", 0, 0), ("b", 1000, 0)]]
    launch("mpich", *groups, status=None)
    otfmill("recover", tmp_path)
    assert all(0 <= seconds < 5 for seconds in flight_times(Recording(tmp_path)))
    offsets = run("otf2-print", "--silent", "-C", tmp_path / "traces.otf2").stdout
    first, second = [line.split("Offset: ")[1] for line in offsets.splitlines() if line.startswith("CLOCK_OFFSET")]
    assert first == second


def test_a_full_disk_stops_the_recording_and_not_the_program(tmp_path):
    result = launch("openmpi", (2, on_bad_host(recorded(tmp_path, LIFECYCLE, "work", 50000), DISK_FULL_AT=2**18)))
    assert result.stdout.count("grew by") == 2
    [warning] = warnings_in(result)
    assert "No space left" in warning
    otfmill("recover", tmp_path)
    trace = Recording(tmp_path)
    # Two chunks of 256 KiB, at no more than 24 bytes a call.
    assert 21000 < trace.calls(0).count("step") < 50000
    assert [event.kind for event in trace.select(rank=0)[-2:]] == ["MEASUREMENT_ON_OFF", "PROGRAM_END"]


def test_a_disk_that_is_full_from_the_start(tmp_path):
    result = launch("openmpi", (2, on_bad_host(recorded(tmp_path, LIFECYCLE, "work", 10), DISK_FULL_AT_START=1)))
    assert result.stdout.count("grew by") == 2
    [warning] = warnings_in(result)
    assert warning.endswith("No space left on device; nothing is recorded")
    assert not list(tmp_path.iterdir())


def test_memory_does_not_grow_with_the_trace(tmp_path):
    output = record("openmpi", 1, tmp_path, LIFECYCLE, "work", 2_000_000).stdout
    assert (tmp_path / "traces/0.evt").stat().st_size > 20e6
    assert int(output.split()[2]) < 2000
    run("otf2-print", "--silent", "-Werror", tmp_path / "traces.otf2")


def test_events_before_mpi_starts_are_kept(tmp_path):
    record("openmpi", 2, tmp_path, LIFECYCLE, "early")
    assert Recording(tmp_path).calls(1)[:15001] == ["step"] * 15000 + ["MPI_Init"]


def test_the_exit_status_is_the_programs(tmp_path):
    record("mpich", 2, tmp_path, "mpich/lifecycle", "fail", status=3)
    Recording(tmp_path)


def test_children_leave_the_trace_alone(tmp_path):
    # A rank's child has the launcher's variables, which would get it refused as one of several ranks.
    recover = shlex.join(["env", "OTFMILL_INDEPENDENT_RANKS=1", str(program("otfmill")), "recover", str(tmp_path)])
    command = f"{program(LIFECYCLE)} no-mpi; {recover} 2>&1 | grep -q 'still running'"
    result = record("openmpi", 2, tmp_path, LIFECYCLE, "children", command)
    assert not warnings_in(result)
    assert Recording(tmp_path).calls(0) == ["MPI_Init", "MPI_Comm_rank", "MPI_Comm_size", "parent", "MPI_Finalize"]


def test_a_program_that_never_starts_mpi_is_told(tmp_path):
    result = otfmill("record", "-o", tmp_path, "--", program(LIFECYCLE), "no-mpi", status=4)
    assert "never started MPI" in result.stderr
    assert not list(tmp_path.iterdir())
    assert "links no MPI" in otfmill("record", "-o", tmp_path, "--", "true").stderr


def test_a_trace_is_replaced_only_with_force(tmp_path):
    record("openmpi", 3, tmp_path, LIFECYCLE, "plain")
    before = contents(tmp_path)
    assert "--force" in otfmill(*recorded(tmp_path, LIFECYCLE, "plain")[1:], status=1).stderr
    linked = launch("openmpi", (2, [program("openmpi/linked"), "plain"]), env={"OTFMILL_OUTPUT": tmp_path})
    assert len(warnings_in(linked)) == 1
    assert contents(tmp_path) == before

    (tmp_path / "traces/notes.txt").write_text("mine")
    record("openmpi", 2, tmp_path, LIFECYCLE, "plain", flags=["--force"])
    assert len(Recording(tmp_path).defined("LOCATION")) == 2
    assert sorted(path.name for path in (tmp_path / "traces").iterdir()) == [
        "0.def",
        "0.evt",
        "1.def",
        "1.evt",
        "notes.txt",
    ]


@pytest.mark.parametrize("mpi", MPIS)
def test_a_linked_recorder(mpi, tmp_path):
    launch(mpi, (2, [program(f"{mpi}/linked"), "ping-pong"]), env={"OTFMILL_OUTPUT": tmp_path})
    assert len(flight_times(Recording(tmp_path))) == 10


@pytest.mark.parametrize("mpi", MPIS)
def test_a_script_gets_the_recorder_of_its_launcher(mpi, tmp_path):
    script = f"cd /; {program(f'{mpi}/lifecycle')} ping-pong; true"
    result = record(mpi, 2, "trace", "bash", "-c", script, cwd=tmp_path)
    assert "never started" not in result.stderr
    assert len(flight_times(Recording(tmp_path / "trace"))) == 10


def test_the_wrong_mpi_is_refused(tmp_path):
    wrong = ["record", "-o", tmp_path, "--mpi-library", "mpich", "--"]
    assert "links openmpi" in otfmill(*wrong, program(LIFECYCLE), "plain", status=2).stderr
    assert "--mpi-library openmpi" in otfmill(*wrong, "env", program(LIFECYCLE), "plain", status=1).stderr


@pytest.mark.parametrize(
    "flags",
    [["--trace", "mpi,all,x"], ["--sample", "0"], ["--mpi", "all,internal"], ["--exclude", "x"], ["--clock", "x"]],
)
def test_wrong_options_are_refused(flags, tmp_path):
    assert flags[0] in otfmill("record", "-o", tmp_path, *flags, "--", "true", status=2).stderr


def test_a_missing_program_or_recording_is_named(tmp_path):
    assert "no-such-program" in otfmill("record", "-o", tmp_path, "--", "no-such-program", status=1).stderr
    assert "no unfinished recording" in otfmill("recover", tmp_path, status=1).stderr


def test_the_recorder_is_found_beside_a_moved_program(tmp_path):
    for part in ("bin/otfmill", "lib/libotfmill-record-openmpi.so"):
        (tmp_path / part).parent.mkdir()
        shutil.copy(BUILD / part, tmp_path / part)
    command = ["record", "-o", tmp_path / "trace", "--mpi-library"]
    shown = run(tmp_path / "bin/otfmill", *command, "openmpi", "--", "printenv", "LD_PRELOAD")
    assert shown.stdout == f"{tmp_path}/lib/libotfmill-record-openmpi.so\n"
    assert "no recorder for mpich" in run(tmp_path / "bin/otfmill", *command, "mpich", "--", "true", status=1).stderr
