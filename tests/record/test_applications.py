"""A real application under the recorder, and the bundled sample."""

import sys

from support.programs import ROOT, SAMPLE, run
from support.recordings import Recording


def test_lammps_is_unchanged_and_its_messages_match(tmp_path):
    output = run(sys.executable, "-m", "bench.recorder.applications", tmp_path, "lammps", cwd=ROOT).stdout
    assert "lammps: same results" in output


def test_the_sample_is_a_recording_of_the_heat_example():
    trace = Recording(SAMPLE.parent)
    assert [trace.calls(rank).count("time_step") for rank in range(4)] == [50] * 4
    assert len(trace.select("MPI_ISEND")) == len(trace.select("MPI_IRECV")) == 50 * 6
