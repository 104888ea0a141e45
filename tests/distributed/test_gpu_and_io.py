"""Several ranks give the rows that one process does."""

import pytest

from support.handmade import write_by_hand
from support.offloading import random_gpus, random_io
from support.programs import SAMPLE, mpirun, otfmill
from support.tables import assert_same_tables, convert
from support.traces import make_trace


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    archives = {"gpu": random_gpus(0)[0], "io": random_io(0)}
    return {
        name: write_by_hand(one, tmp_path_factory.mktemp(name) / "trace", event_chunk_bytes=256)
        for name, one in archives.items()
    }


@pytest.mark.parametrize(
    ("ranks", "trace", "command"),
    [
        (5, "gpu", "gpu"),
        (2, "gpu", "gpu --by kernel --merge [ab]"),
        (3, "gpu", "gpu --by transfer --from 2000ns"),
        (5, "gpu", "profile --each a"),
        (2, "io", "io"),
        (5, "io", "io --by rank"),
    ],
)
def test_analyses(traces, ranks, trace, command):
    arguments = *command.split(), traces[trace], "--format", "csv"
    alone = otfmill(*arguments).stdout
    assert mpirun(ranks, "otfmill-mpi", *arguments).stdout == alone
    assert alone.count("\n") > 2


@pytest.mark.parametrize(("trace", "table"), [("gpu", "transfers"), ("io", "io_operations")])
def test_no_operation_is_split_between_ranks(traces, tmp_path, trace, table):
    mpirun(5, "otfmill-mpi", "convert", traces[trace], "--tables", table, "-o", tmp_path / "shared")
    assert_same_tables(tmp_path / "shared", convert(traces[trace], tmp_path / "alone", "--tables", table))


def test_the_gate_ends_the_job_with_its_status(tmp_path):
    short = make_trace("single", "100", tmp_path)
    result = mpirun(2, "otfmill-mpi", "profile", SAMPLE, "--against", short, "--fail-above", "5%", status=3)
    assert result.stdout == otfmill("profile", SAMPLE, "--against", short, "--fail-above", "5%", status=3).stdout
