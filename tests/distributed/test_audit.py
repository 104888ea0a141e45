"""Several ranks give the efficiencies and the findings that one process does."""

import pytest

from support.programs import SAMPLE, mpirun, otfmill
from support.random_traffic import Traffic
from support.traces import real_trace


def assert_same_rows(ranks, *arguments):
    alone = otfmill(*arguments, "--format", "csv").stdout
    assert mpirun(ranks, "otfmill-mpi", *arguments, "--format", "csv").stdout == alone
    assert alone.count("\n") > 2


@pytest.mark.parametrize("ranks", [3, 5])
def test_efficiency(ranks, tmp_path):
    assert_same_rows(ranks, "efficiency", Traffic(1, ranks=7, rounds=50).archive.write(tmp_path / "trace"), SAMPLE)


@pytest.mark.parametrize("name", ["scorep1.4-mpi-cuda-jacobi", "scorep9.0-hip-mi300"])
def test_summary(name):
    assert_same_rows(3, "summary", real_trace(name))
