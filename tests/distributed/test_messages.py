"""Several ranks match messages as one process does."""

import pandas as pd
import pytest

from support.mpi_calls import rows_of
from support.odd_ranks import with_lost_barrier
from support.programs import mpirun, otfmill
from support.random_traffic import Traffic
from support.traces import real_trace


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    traffic = Traffic(seed=7, ranks=7, rounds=200)
    return traffic, traffic.archive.write(tmp_path_factory.mktemp("traffic"))


def assert_same_text(ranks, *arguments):
    alone = otfmill(*arguments, "--top", 0)
    assert mpirun(ranks, "otfmill-mpi", *arguments, "--top", 0, "--memory", "50kB").stdout == alone.stdout != ""


@pytest.mark.parametrize(
    ("ranks", "command"),
    [
        (1, ["waits", "--by", "cause"]),
        (3, ["comm"]),
        (5, ["comm", "--region", "MPI_Wait"]),
        (3, ["waits"]),
        (5, ["waits", "--by", "cause"]),
        (3, ["waits", "--by", "path"]),
        (5, ["critical-path"]),
        (3, ["critical-path", "--by", "segment"]),
    ],
    ids=str,
)
def test_analyses_of_random_traffic(run, ranks, command):
    assert_same_text(ranks, *command, run[1])


@pytest.mark.parametrize("command", [["critical-path"], ["waits", "--level", "all", "--by", "cause"]], ids=str)
def test_a_real_trace_with_threads_and_devices(command):
    assert_same_text(3, *command, real_trace("scorep1.4-mpi-cuda-jacobi"))


@pytest.mark.parametrize("command", ["waits", "comm"])
def test_a_barrier_that_one_rank_lacks(command, tmp_path):
    assert_same_text(3, command, with_lost_barrier().write(tmp_path))


@pytest.mark.parametrize("ranks", [1, 3, 5])
def test_the_messages_are_those_of_a_plain_matcher(run, tmp_path, ranks):
    mpirun(ranks, "otfmill-mpi", "convert", run[1], "-o", tmp_path, "--tables", "messages")
    messages = pd.read_parquet(tmp_path / "messages")
    assert sorted(rows_of(messages, "sender receiver tag send_ns receive_ns")) == run[0].messages()


def test_a_scratch_folder_that_is_missing_fails_all_ranks_once(run, tmp_path):
    result = mpirun(3, "otfmill-mpi", "waits", run[1], "--memory", "0B", "--scratch", tmp_path / "gone", status=1)
    assert result.stderr.count("gone") == 1
