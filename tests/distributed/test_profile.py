"""Several ranks give the profile that one process does."""

import pandas as pd
import pytest

from support.compare import reference
from support.programs import SAMPLE, mpirun, otfmill
from support.traces import real_trace


def assert_same_profile(ranks, *arguments):
    alone = otfmill("profile", *arguments)
    shared = mpirun(ranks, "otfmill-mpi", "profile", *arguments)
    assert shared.stdout == alone.stdout != ""
    assert shared.stderr.replace("otfmill-mpi:", "otfmill:") == alone.stderr


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (1, []),
        (2, ["--by", "process"]),
        (3, ["--by", "path"]),
        (5, ["--by", "thread", "--bins", 7]),
        (3, ["--from", "20000ns", "--to", "70000ns", "--exclude-region", "step"]),
    ],
)
def test_a_trace_full_of_oddities(odd_trace, ranks, options):
    assert_same_profile(ranks, odd_trace, "--format", "csv", *options)


def test_the_text_of_a_real_trace():
    assert_same_profile(3, real_trace("scorep1.4-mpi-cuda-jacobi"))


def test_the_calls_are_those_that_libotf2_reads(tmp_path):
    mpirun(5, "otfmill-mpi", "profile", SAMPLE, "-o", tmp_path / "profile.parquet")
    profile = pd.read_parquet(tmp_path / "profile.parquet")
    calls, _ = reference(SAMPLE, tmp_path / "reference")
    assert dict(zip(profile.name, profile.calls, strict=True)) == calls.name.value_counts().to_dict()


def test_damage_on_one_rank_writes_no_file(odd_trace, tmp_path):
    (odd_trace.parent / "traces/1.evt").write_bytes(b"no events")
    result = mpirun(3, "otfmill-mpi", "profile", odd_trace, "-o", tmp_path / "profile.csv", status=1)
    assert result.stderr.count("1.evt") == 1
    assert not (tmp_path / "profile.csv").exists()
