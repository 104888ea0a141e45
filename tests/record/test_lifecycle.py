"""Starting, ending and dying: the modes of programs/lifecycle.c."""

import shlex
import shutil

import pytest

from support.programs import BUILD, otfmill, program, run
from support.recordings import MPIS, Recording, launch, quoted, record, recorded

LIFECYCLE = "openmpi/lifecycle"


def on_bad_host(command, **settings):
    return ["env", f"LD_PRELOAD={BUILD}/tools/libbad_host.so", *(f"{k}={v}" for k, v in settings.items()), *command]


def skewed(folder, mpi, host, seconds, drift, *arguments):
    command = recorded(folder, f"{mpi}/lifecycle", *arguments, flags=["--clock", "monotonic", "--host", host])
    return on_bad_host(command, CLOCK_SKEW_SECONDS=seconds, CLOCK_DRIFT=drift)


def flight_times(trace):
    """Of the messages that were received, in seconds."""
    sent = {(e.rank, int(e["Receiver"].split()[0]), e["Tag"]): e.time for e in trace.select("MPI_SEND")}
    receipts = trace.select("MPI_RECV")
    return [(e.time - sent[int(e["Sender"].split()[0]), e.rank, e["Tag"]]) / trace.ticks_per_second for e in receipts]


def warnings_in(result):
    return [line for line in result.stderr.splitlines() if line.startswith("otfmill:")]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def dead_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dead")
    record("openmpi", 2, folder, LIFECYCLE, "die", "kill", status=None)
    return folder


@pytest.fixture
def unfinished(dead_run, tmp_path):
    return shutil.copytree(dead_run, tmp_path / "copy")


DEATHS = [("openmpi", "abort"), ("openmpi", "crash"), ("mpich", "abort"), ("mpich", "term"), ("mpich", "kill")]


@pytest.mark.parametrize(("mpi", "death"), DEATHS)
def test_recovery_shows_where_each_rank_was(mpi, death, tmp_path):
    assert record(mpi, 2, tmp_path, f"{mpi}/lifecycle", "die", death, status=None).returncode != 0
    assert "rank 1 was in MPI_Ssend" in otfmill("recover", tmp_path).stdout
    trace = Recording(tmp_path)
    last_words = ("last words", "MPI_Abort") if death == "abort" else ("last words",)
    assert trace.open_calls == {0: last_words, 1: ("MPI_Ssend",)}
    assert trace.traffic(1)[-1] == "Ssend: send to 0 tag 99 bytes 0"
    assert trace.select("BUFFER_FLUSH")
    assert [trace.calls(rank).count("step") for rank in (0, 1)] == [15000, 15000]


def test_an_exit_without_finalize_is_told(tmp_path):
    [warning] = warnings_in(record("openmpi", 2, tmp_path, LIFECYCLE, "die", "exit", status=None))
    assert f"otfmill recover {tmp_path}" in warning


def test_other_commands_point_to_recover(unfinished):
    assert "otfmill recover" in otfmill("convert", unfinished, "-o", unfinished / "out", status=1).stderr
    assert "otfmill recover" in otfmill("record", "-o", unfinished, "--", "true", status=1).stderr


def test_a_failed_recovery_can_be_repeated(unfinished, dead_run, tmp_path):
    (unfinished / "traces.def").mkdir()
    assert "traces.def" in otfmill("recover", unfinished, status=1).stderr
    (unfinished / "traces.def").rmdir()
    otfmill("recover", unfinished)
    at_first_try = shutil.copytree(dead_run, tmp_path / "other")
    otfmill("recover", at_first_try)
    assert contents(unfinished) == contents(at_first_try)
    assert "finished already" in otfmill("recover", unfinished, status=1).stderr


def test_a_missing_rank_and_a_torn_journal(unfinished):
    shutil.rmtree(unfinished / "traces.unfinished/0")
    with (unfinished / "traces.unfinished/1/journal").open("a") as journal:
        journal.write("region 1")
    assert "rank 0" in otfmill("recover", unfinished).stderr
    assert Recording(unfinished).open_calls == {1: ("MPI_Ssend",)}


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("journal", lambda data: data.replace(b"version 1", b"version 2"), "needs a newer otfmill"),
        ("journal", lambda data: data + b"comm 0 99 -1 -1\n", "is corrupt"),
        ("journal", lambda data: data + b"group 0 3 1\n", "is corrupt"),
        ("0.tail", lambda data: data[:100], "truncated"),
        ("0.tail", lambda data: data[:82] + b"\x01" + data[83:], "corrupt"),
    ],
)
def test_damage_is_named(unfinished, name, damage, message):
    path = unfinished / "traces.unfinished/1" / name
    path.write_bytes(damage(path.read_bytes()))
    errors = otfmill("recover", unfinished, status=1).stderr
    assert str(path) in errors
    assert message in errors
    assert path.exists()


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
