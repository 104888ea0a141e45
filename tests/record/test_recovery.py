"""`otfmill recover` on runs that died, also with damaged files."""

import os
import re
import shutil
import threading
import time

import pytest

from support.programs import otfmill, program
from support.recordings import Recording, contents, launch, on_bad_host, record, recorded, warnings_in

LIFECYCLE = "openmpi/lifecycle"
STEPS = 15000


@pytest.fixture(scope="module")
def dead_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dead")
    record("openmpi", 2, folder, LIFECYCLE, "die", "kill", status=None)
    return folder


@pytest.fixture
def unfinished(dead_run, tmp_path):
    return shutil.copytree(dead_run, tmp_path / "copy")


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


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


def test_a_newer_journal_is_refused(unfinished):
    path = unfinished / "traces.unfinished/1/journal"
    edit(path, lambda data: data.replace(b"version 3", b"version 4"))
    assert f"{path}: this recording has version 4" in otfmill("recover", unfinished, status=1).stderr
    assert path.exists()


def test_version_1_recovers(unfinished):
    for folder in (unfinished / "traces.unfinished").glob("[01]"):
        edit(folder / "journal", lambda data: re.sub(rb"version 3\nprocess .*\n", b"version 1\n", data))
        edit(folder / "0.tail", lambda data: data[:24] + bytes(40) + data[64:])
    (unfinished / "traces.unfinished/0/heartbeat").unlink()
    result = otfmill("recover", unfinished)
    assert not result.stderr
    assert "rank 1 was in MPI_Ssend" in result.stdout
    assert Recording(unfinished).calls(1).count("step") == STEPS


def cut_before(word):
    return lambda data: data[: data.index(word)]


# A call of `step` takes from 4 to 24 bytes, so a chunk of 256 KiB has more than 10,000.
@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize(
    ("name", "damage", "cause", "kept"),
    [
        ("journal", lambda data: b"", "truncated", range(1)),
        ("journal", lambda data: bytes(len(data)), "truncated", range(1)),
        ("journal", cut_before(b"\tstep"), "truncated", range(1)),
        ("journal", cut_before(b"\tMPI_Recv"), "truncated", [STEPS]),
        ("journal", lambda data: data + b"comm 0 99 -1 -1\n", "is corrupt", [STEPS]),
        ("journal", lambda data: data + b"group 0 3 1\n", "is corrupt", [STEPS]),
        ("0.tail", lambda data: b"", "truncated", range(10000, STEPS)),
        ("0.tail", lambda data: data[:1000], "truncated", range(10000, STEPS)),
        ("0.tail", lambda data: data[:82] + b"\x01" + data[83:], "corrupt", range(10000, STEPS)),
        ("0.chunks", lambda data: b"", "truncated", range(1)),
        ("0.chunks", lambda data: data[:24000], "truncated", range(900, 6000)),
    ],
)
def test_damage_costs_only_what_it_hit(unfinished, rank, name, damage, cause, kept):
    path = unfinished / f"traces.unfinished/{rank}" / name
    edit(path, damage)
    damaged = path.read_bytes()
    [loss, where] = warnings_in(otfmill("recover", unfinished))
    assert loss.startswith(f"otfmill: warning: {path}: ")
    assert cause in loss
    assert f"; rank {rank} " in loss
    assert where.endswith(f"traces/damaged-{rank}")
    assert (unfinished / f"traces/damaged-{rank}" / name).read_bytes() == damaged
    trace = Recording(unfinished)
    assert trace.calls(rank).count("step") in kept
    assert trace.calls(1 - rank).count("step") == STEPS
    assert trace.open_calls[1 - rank] == [("MPI_Ssend",), ("last words",)][rank]


def test_stale_starts_are_cleared_away(unfinished, tmp_path):
    for folder in (unfinished, tmp_path / "new"):
        (folder / ".starting-node-12").mkdir(parents=True)
        (folder / ".starting-node-12/journal").write_text("version 1\n")
    otfmill("recover", unfinished)
    record("openmpi", 2, tmp_path / "new", LIFECYCLE, "plain")
    assert not list(tmp_path.glob("*/.starting-*"))


def test_a_file_system_without_mappings_locks_or_links(tmp_path):
    def run_there(folder, *arguments, **options):
        return launch("openmpi", (2, on_bad_host(recorded(folder, LIFECYCLE, *arguments), PLAIN_FILES=1)), **options)

    assert not warnings_in(run_there(tmp_path / "ended", "work", STEPS))
    assert Recording(tmp_path / "ended").calls(1).count("step") == STEPS
    run_there(tmp_path / "killed", "die", "kill-later", status=None)
    result = otfmill("recover", tmp_path / "killed")
    assert "2 of the ranks had no shared mapping" in result.stderr
    assert "rank 1 was in MPI_Ssend" in result.stdout
    assert Recording(tmp_path / "killed").calls(1).count("step") == STEPS


def test_a_running_job_is_known_without_locks(tmp_path):
    clean = f"env -i {program('otfmill')}"
    attempts = [f"{clean} recover {tmp_path}", f"{clean} record -o {tmp_path} --force -- /bin/true"]
    command = " && ".join(f"{attempt} 2>&1 | grep -q 'still running'" for attempt in attempts)
    launch("openmpi", (1, on_bad_host(recorded(tmp_path, LIFECYCLE, "children", command), PLAIN_FILES=1)))
    assert "parent" in Recording(tmp_path).calls(0)


def test_a_job_on_another_host_is_known_by_its_heartbeat(unfinished):
    for journal in unfinished.glob("traces.unfinished/*/journal"):
        edit(journal, lambda data: re.sub(rb"(process \d+ \d+\t).", rb"\1?", data))
    heartbeat = unfinished / "traces.unfinished/0/heartbeat"
    before = {path: data for path, data in contents(unfinished).items() if path.name != "heartbeat"}
    died = threading.Event()

    def beat():
        while not died.wait(0.2):
            with os.fdopen(os.open(heartbeat, os.O_WRONLY), "w") as file:
                file.write(f"{time.time():.0f}\n")

    host = threading.Thread(target=beat)
    host.start()
    try:
        assert "still running" in otfmill("recover", unfinished, status=1).stderr
        linked = (3, [program("openmpi/linked"), "plain"])
        [warning] = warnings_in(launch("openmpi", linked, env={"OTFMILL_OUTPUT": unfinished, "OTFMILL_FORCE": 1}))
        assert "still running" in warning
    finally:
        died.set()
        host.join()
    assert before.items() <= contents(unfinished).items()
    heartbeat.write_text(f"{time.time() - 3600:.0f}\n")
    otfmill("recover", unfinished)
