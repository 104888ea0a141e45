"""A failure on one rank ends all, with one message and no result."""

import contextlib
import os
import shutil
import signal
import subprocess
import time

import pytest

from support.programs import SAMPLE, mpirun, mpirun_options, otfmill, program, run


def messages(result):
    return [line for line in result.stderr.splitlines() if line.startswith("otfmill-mpi:")]


def two_ranks(first, second, **options):
    """Each with a command line of its own."""
    return run("mpirun.openmpi", *mpirun_options(1), *first, ":", "-np", 1, *second, **options)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("layout", ["tables", "fastotf2"])
def test_damage_on_one_rank_keeps_the_old_result(odd_trace, tmp_path, layout):
    arguments = ["convert", odd_trace, "-o", tmp_path / "out", "--layout", layout, "--force"]
    otfmill(*arguments)
    before = snapshot(tmp_path / "out")
    events = odd_trace.parent / "traces/1.evt"
    events.write_bytes(events.read_bytes()[:-700])

    result = mpirun(3, "otfmill-mpi", *arguments, status=1)
    (message,) = messages(result)
    assert message.startswith(f"otfmill-mpi: rank {2 if layout == 'tables' else 1} on ")
    assert f"{events}: truncated" in message and "--salvage" in message
    assert result.stdout == ""
    assert snapshot(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [(["--ranks", "99"], 1, "99"), (["--no-such-flag"], 2, "--no-such-flag"), (["--tables", "cals"], 2, "calls")],
)
def test_a_mistake_that_all_ranks_see_is_told_once(tmp_path, options, status, words):
    result = mpirun(3, "otfmill-mpi", "convert", SAMPLE, "-o", tmp_path / "out", *options, status=status)
    (message,) = messages(result)
    assert words in message
    assert not (tmp_path / "out").exists()


def test_an_output_folder_that_is_not_shared(tmp_path):
    commands = []
    for machine in ("first", "second"):
        (tmp_path / machine).mkdir()
        commands.append(["-wdir", tmp_path / machine, program("otfmill-mpi"), "convert", SAMPLE, "-o", "out"])
    (message,) = messages(two_ranks(*commands, status=1))
    assert "rank 1" in message and "must share" in message
    assert list(tmp_path.glob("*/*")) == []


def test_ranks_with_different_arguments(tmp_path):
    command = [program("otfmill-mpi"), "convert", SAMPLE, "-o", tmp_path / "out"]
    (message,) = messages(two_ranks(command, [*command, "--format", "csv"], status=2))
    assert "arguments differ" in message


def test_a_rank_that_cannot_write(single_trace, tmp_path):
    command = [program("otfmill-mpi"), "convert", single_trace, "-o", tmp_path / "out", "--format", "csv"]
    # Above the 4 MiB of Open MPI's shared memory, and below the rank's part of the calls.
    (message,) = messages(two_ranks(command, ["prlimit", "--fsize=6000000", *command], status=1))
    assert "rank 1" in message and "too large" in message
    assert not (tmp_path / "out").exists()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def job_under_way(folder, layout):
    """Two ranks that have staged some files of `out`, and have far to go. Each leaves its process id in `pid-RANK`."""
    shutil.copytree(SAMPLE.parent, folder / "trace")
    # A hole takes no space, but salvaging must read through it.
    os.truncate(folder / "trace/traces/3.evt", 2**40)
    note_pid = ["sh", "-c", 'echo $$ > "pid-$OMPI_COMM_WORLD_RANK"; exec "$@"', "sh"]
    command = [program("otfmill-mpi"), "convert", "trace", "-o", "out", "--layout", layout, "--salvage", "-j", "1"]
    command = ["mpirun.openmpi", *mpirun_options(2), *note_pid, *command]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as job:
        try:
            wait_for(lambda: list(folder.glob("out/.*/*call*")) or job.poll() is not None)
            assert job.poll() is None
            yield job
        finally:
            job.terminate()


@pytest.mark.parametrize(("layout", "victim"), [("tables", 0), ("fastotf2", 1)])
def test_killing_a_rank_leaves_no_result(tmp_path, layout, victim):
    with job_under_way(tmp_path, layout) as job:
        os.kill(int((tmp_path / f"pid-{victim}").read_text()), signal.SIGKILL)
        assert job.wait(30) != 0
    assert list(tmp_path.glob("out/[!.]*")) == []

    mpirun(2, "otfmill-mpi", "convert", SAMPLE, "-o", tmp_path / "out", "--layout", layout)
    assert list(tmp_path.glob("out/*call*")) != []
    assert list(tmp_path.glob("out/.*")) == []


def test_a_rank_that_is_told_to_end_stops_the_others(tmp_path):
    with job_under_way(tmp_path, "fastotf2") as job:
        os.kill(int((tmp_path / "pid-1").read_text()), signal.SIGTERM)
        assert job.wait(30) != 0
    assert list(tmp_path.glob("out/[!.]*")) == []
