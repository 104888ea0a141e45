"""Recording under a real Slurm, and the manual's batch scripts."""

import os
import re

import pytest

from support.programs import ROOT, SAMPLE, otfmill, program
from support.recordings import Recording, recorded, warnings_in
from support.slurm import slurm_cluster, wait_until
from support.tables import rows

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Slurm's daemons and their namespace need root")

LIFECYCLE = "openmpi/lifecycle"
ONE_NODE = ["--nodes=1", "--ntasks-per-node=2", "--cpus-per-task=1"]


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    with slurm_cluster(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


def submit(slurm, page, folder, *arguments, flags=("--wait",), **options):
    """Submits the page's batch script, and returns the job's id."""
    [script] = re.findall(r"```sh\n(#!/bin/bash\n#SBATCH.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (folder / "job.sbatch").write_text(script)
    command = ["sbatch", "--parsable", *ONE_NODE, *flags, "job.sbatch", *arguments]
    return slurm.run(*command, cwd=folder, **options).stdout.strip()


def test_srun_records(slurm, tmp_path):
    assert not warnings_in(slurm.run("srun", "-n", 3, *recorded(tmp_path, LIFECYCLE, "ping-pong")))
    assert len(Recording(tmp_path).select("MPI_RECV")) == 20


def test_a_refusal_is_printed_once(slurm, tmp_path):
    command = recorded(tmp_path, LIFECYCLE, "plain", flags=["--clock", "x"])
    assert len(warnings_in(slurm.run("srun", "-n", 3, "--kill-on-bad-exit", *command, status=None))) == 1


def test_the_script_for_recording(slurm, tmp_path):
    job = submit(slurm, "recording-at-scale.md", tmp_path, program(LIFECYCLE), "ping-pong")
    assert len(Recording(tmp_path / f"run-{job}").select("MPI_RECV")) == 10


def test_the_script_recovers_a_run_that_dies(slurm, tmp_path):
    job = submit(slurm, "recording-at-scale.md", tmp_path, program(LIFECYCLE), "die", "crash", status=None)
    assert "rank 1 was in MPI_Ssend" in (tmp_path / f"slurm-{job}.out").read_text()
    assert Recording(tmp_path / f"run-{job}").calls(0).count("step") == 15000


def test_a_cancelled_job_is_recovered(slurm, tmp_path):
    job = submit(slurm, "recording-at-scale.md", tmp_path, program(LIFECYCLE), "die", "never", flags=())
    output, trace = tmp_path / f"slurm-{job}.out", tmp_path / f"run-{job}"
    wait_until(lambda: output.exists() and "hanging" in output.read_text())
    assert "still running" in otfmill("recover", trace, status=1).stderr
    slurm.cancel_all()
    assert "rank 1 was in MPI_Ssend" in otfmill("recover", trace).stdout
    assert Recording(trace).open_calls == {0: ("last words",), 1: ("MPI_Ssend",)}


def test_the_script_for_converting(slurm, tmp_path):
    submit(slurm, "many-machines.md", tmp_path, SAMPLE, "tables")
    assert rows(tmp_path / "tables", "calls", "name").count(("time_step",)) == 200
