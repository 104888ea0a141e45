"""The programs without MPI notice a launcher, but not a mere allocation."""

import shutil

import pytest

from support.programs import SAMPLE, mpirun, otfmill, program, run

ALLOCATION = {"SLURM_JOB_ID": 7, "SLURM_NTASKS": 64, "SLURM_NPROCS": 64, "SLURM_PROCID": 0}
STEP = ALLOCATION | {"SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 4}
SHELL = STEP | {"SLURM_PTY_PORT": 40000, "SLURM_TASK_PID": 1, "PMI_SIZE": 4}


def hydra(ranks, name, *arguments, **options):
    launcher = ["mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-n", ranks]
    return run(*launcher, program(name), *arguments, **options)


@pytest.mark.parametrize("launch", [mpirun, hydra])
def test_otfmill_as_several_ranks_points_to_otfmill_mpi(tmp_path, launch):
    result = launch(2, "otfmill", "convert", SAMPLE, "-o", tmp_path / "out", status=2)
    assert "started as 2 ranks" in result.stderr and "otfmill-mpi" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_task_of_srun_is_refused_even_if_srun_was_typed_into_a_shell(tmp_path):
    arguments = ["convert", SAMPLE, "-o", tmp_path / "out"]
    assert "started as 4 ranks" in otfmill(*arguments, env=STEP, status=2).stderr
    as_the_task = ["-c", 'SLURM_TASK_PID=$$ exec "$@"', "sh", program("otfmill")]
    assert "started as 4 ranks" in run("sh", *as_the_task, *arguments, env=SHELL, status=2).stderr


@pytest.mark.parametrize(
    "environment",
    [
        pytest.param(ALLOCATION, id="batch script"),
        pytest.param(STEP | {"SLURM_STEP_NUM_TASKS": 1}, id="srun -n 1"),
        pytest.param(SHELL, id="shell of srun -n 4 --pty"),
        pytest.param(STEP | {"OMPI_COMM_WORLD_SIZE": 1}, id="mpirun -n 1 in an allocation"),
        pytest.param(STEP | {"OTFMILL_INDEPENDENT_RANKS": 1}, id="a job for each rank"),
    ],
)
def test_a_single_run_is_not_refused(tmp_path, environment):
    otfmill("convert", SAMPLE, "-o", tmp_path / "out", env=environment)
    assert (tmp_path / "out/calls").is_dir()


def test_fastotf2converter_as_several_ranks_refuses_a_strategy_for_one(tmp_path):
    result = run("FastOTF2Converter", SAMPLE, "--strategy=locgroup_block", "--outputDir", tmp_path, env=STEP, status=2)
    assert "--strategy=locgroup_dist_block" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_fastotf2converter_with_a_job_for_each_rank_works_alone(tmp_path):
    alone = shutil.copy(program("FastOTF2Converter"), tmp_path)
    run(alone, SAMPLE, cwd=tmp_path, env=STEP | {"OTFMILL_INDEPENDENT_RANKS": 1})
    assert len(list(tmp_path.glob("*_callgraph.csv"))) == 4


def test_fastotf2converter_without_its_sibling(tmp_path):
    alone = shutil.copy(program("FastOTF2Converter"), tmp_path)
    result = run(alone, SAMPLE, "--strategy=locgroup_dist_block", cwd=tmp_path, env=STEP, status=1)
    assert "FastOTF2Converter-mpi: the program is missing" in result.stderr


def test_the_launcher_of_another_mpi_is_noticed(tmp_path):
    loopback = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_ess_singleton_isolated": 1}
    result = hydra(2, "otfmill-mpi", "convert", SAMPLE, "-o", tmp_path / "out", env=loopback, status=2)
    assert "MPI sees only one" in result.stderr
    assert not (tmp_path / "out").exists()


def test_the_help_is_shown_once():
    assert mpirun(3, "otfmill-mpi", "convert", "--help").stdout == run("otfmill-mpi", "convert", "--help").stdout != ""
