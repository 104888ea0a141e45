"""What grows with the number of ranks, by counting the file operations of each."""

import re

import pytest

from support.programs import otfmill
from support.recordings import Recording, launch, record, recorded

LIFECYCLE = "openmpi/lifecycle"


def file_operations(ranks, folder, *arguments):
    """For each rank of a run that replaces a dead one, the system calls that name or list a path in the folder."""
    output = folder / "trace"
    record("openmpi", ranks, output, LIFECYCLE, "stop", status=None)
    command = recorded(output, LIFECYCLE, *arguments, flags=["--force"])
    strace = ["strace", "--seccomp-bpf", "-f", "-qq", "-y", "-e", "trace=%file,getdents64", "-o"]
    launch("openmpi", *[(1, [*strace, folder / f"{rank}.log", *command]) for rank in range(ranks)])
    assert len(Recording(output).defined("LOCATION")) == ranks
    logs = [(folder / f"{rank}.log").read_text().splitlines() for rank in range(ranks)]
    # The heartbeat goes by the time, and not by the size of the job.
    return [[line for line in log if str(output) in line and "heartbeat" not in line] for log in logs]


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    return file_operations(2, tmp_path_factory.mktemp("few"), "work", 30_000)


def test_no_rank_does_more_in_a_larger_job(few, tmp_path):
    many = file_operations(12, tmp_path, "work", 30_000)
    assert 10 < len(few[1]) < 100
    # Whichever rank comes first makes the archive's folder.
    assert max(map(len, many[1:])) <= len(few[1]) + 3
    assert len(many[0]) <= len(few[0]) + 3
    for rank, operations in enumerate(many[1:], 1):
        folders = {int(number) for line in operations for number in re.findall(r"unfinished/(\d+)", line)}
        assert folders == {0, rank}


def test_a_flush_opens_nothing(few, tmp_path):
    longer = file_operations(2, tmp_path, "work", 120_000)
    assert len(longer[1]) <= len(few[1]) + 3


def test_only_the_anchor_is_moved(few):
    [move] = [line for operations in few for line in operations if re.match(r"\d+ +rename", line)]
    assert "traces.otf2" in move


def test_recovery_of_more_ranks_than_it_takes_at_once(tmp_path):
    record("openmpi", 20, tmp_path, LIFECYCLE, "stop", status=None)
    assert " events of 20 ranks" in otfmill("recover", tmp_path).stdout
    trace = Recording(tmp_path)
    assert [trace.calls(rank).count("step") for rank in range(20)] == [10] * 20
