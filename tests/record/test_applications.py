"""Real applications under the recorder, and the bundled sample."""

import platform
import sys

import pytest

from support.programs import ROOT, SAMPLE, run
from support.recordings import Recording


def test_lammps_is_unchanged_and_its_messages_match(tmp_path):
    output = run(sys.executable, "-m", "bench.recorder.applications", tmp_path, "lammps", cwd=ROOT).stdout
    assert "lammps: same results" in output


@pytest.mark.skipif(platform.machine() != "x86_64", reason="--stacks needs x86-64")
class TestWithStacks:
    @pytest.mark.parametrize("name", ["lammps", "gromacs"])
    def test_it_is_unchanged(self, name, tmp_path):
        output = run(sys.executable, "-m", "bench.recorder.applications", tmp_path, "--stacks", name, cwd=ROOT).stdout
        assert f"{name}: same results" in output
        assert "CALLING_CONTEXT_SAMPLE" in run("otf2-print", tmp_path / name / "trace/traces.otf2").stdout

    def test_the_hottest_functions_are_those_of_perf(self, tmp_path):
        if run("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode != 0:
            pytest.skip("this user may not use perf")
        result = run(sys.executable, "-m", "bench.recorder.hottest", tmp_path, cwd=ROOT, status=None)
        assert result.stdout.count(": agrees") == 2, result.stdout + result.stderr


def test_the_sample_is_a_recording_of_the_heat_example():
    trace = Recording(SAMPLE.parent)
    assert [trace.calls(rank).count("time_step") for rank in range(4)] == [50] * 4
    assert len(trace.select("MPI_ISEND")) == len(trace.select("MPI_IRECV")) == 50 * 6
