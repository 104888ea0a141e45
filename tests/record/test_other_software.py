"""The recorder beside other tools, and with MPI libraries that it does not expect."""

import re
import shutil
from pathlib import Path

import pytest

from support.programs import BUILD, otfmill, program, run
from support.recordings import MPIS, Recording, launch, record, recorded, warnings_in


def library(mpi, name):
    return BUILD / "tools" / mpi / f"lib{name}.so"


def compile_c(source, output, *flags):
    output.with_suffix(".c").write_text(source)
    run("cc", output.with_suffix(".c"), "-o", output, *flags)
    return output


def stand_in_mpi(folder, name):
    """A program that is linked with a library of this name, which has MPI_Init and nothing else."""
    source = "int PMPI_Init(void* c, void* v) { return 0; } int MPI_Init(void* c, void* v) { return 0; }"
    mpi = compile_c(source, folder / name, "-shared", "-fPIC", f"-Wl,-soname,{name}")
    source = "int MPI_Init(void*, void*); int main(void) { return MPI_Init(0, 0); }"
    return compile_c(source, folder / "app", mpi, f"-Wl,-rpath,{folder}")


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", ["behind", "in front"])
def test_another_pmpi_tool_works_too(mpi, place, tmp_path):
    tool = library(mpi, "other_tool")
    if place == "behind":
        command = ["env", f"LD_PRELOAD={tool}", *recorded(tmp_path, f"{mpi}/lifecycle", "ping-pong")]
    else:
        script = f"LD_PRELOAD={tool}:$LD_PRELOAD exec {program(f'{mpi}/lifecycle')} ping-pong"
        command = recorded(tmp_path, "sh", "-c", script, flags=["--mpi-library", mpi])
    result = launch(mpi, (2, command))
    assert result.stdout == "the tool saw 10 sends\n" * 2
    assert not warnings_in(result)
    turns = ["MPI_Send", "MPI_Recv"] * 5
    assert Recording(tmp_path).calls(0) == ["MPI_Init", "MPI_Comm_rank", "MPI_Comm_size", *turns, "MPI_Finalize"]


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("scope", ["local", "global"])
def test_a_plugin_keeps_its_own_mpi(mpi, scope, tmp_path):
    plugin = shutil.copy(library(mpi, "plugin"), tmp_path)
    installed = Path(re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", run("ldd", plugin).stdout)[1])
    own = shutil.copy(installed, tmp_path)
    result = record(mpi, 2, tmp_path / "trace", "plugin_host", plugin, scope)
    assert result.stdout == f"{own}\n" * 2
    [warning] = warnings_in(result)
    assert "links no MPI" in warning
    assert Recording(tmp_path / "trace").calls(1) == ["MPI_Init", "MPI_Barrier", "MPI_Finalize"]


@pytest.mark.parametrize("mpi", MPIS)
def test_a_library_may_start_mpi_before_main_and_end_it_after(mpi, tmp_path):
    plugin = library(mpi, "plugin")
    app = compile_c("int main(void) { return 0; }", tmp_path / "app", "-Wl,--no-as-needed", plugin)
    assert not warnings_in(record(mpi, 2, tmp_path / "trace", app))
    assert Recording(tmp_path / "trace").calls(1) == ["MPI_Init", "MPI_Barrier", "MPI_Finalize"]


def test_the_standard_abi_is_refused(tmp_path):
    app = stand_in_mpi(tmp_path, "libmpi_abi.so.0")
    command = ["record", "-o", tmp_path / "trace", "--"]
    assert "libmpi_abi" in otfmill(*command, app, status=2).stderr
    assert "libmpi_abi" in otfmill(*command, "env", app, status=1).stderr


def test_an_unknown_mpi_is_refused(tmp_path):
    app = stand_in_mpi(tmp_path, "libmpi_other.so.1")
    errors = otfmill("record", "-o", tmp_path / "trace", "--", app, status=1).stderr
    assert "libmpi_other.so.1, which is neither Open MPI nor MPICH" in errors


@pytest.mark.parametrize("name", ["libmpi_gnu_123.so.12", "libmpi_cray.so.12", "libmpich_intel.so.3"])
def test_crays_libraries_are_mpich(name, tmp_path):
    command = ["record", "-o", tmp_path / "trace", "--mpi-library", "openmpi", "--", stand_in_mpi(tmp_path, name)]
    assert "links mpich" in otfmill(*command, status=2).stderr


def test_a_refusal_is_printed_once(tmp_path):
    for command in (["true", "--clock", "x"], ["env", "--mpi-library", "mpich"]):
        words = recorded(tmp_path, command[0], program("openmpi/lifecycle"), "plain", flags=command[1:])
        result = launch("openmpi", (4, words), status=None)
        assert result.returncode != 0
        assert len(warnings_in(result)) == 1


def test_a_program_with_address_sanitizer(tmp_path):
    app = compile_c("int main(void) { return 7; }", tmp_path / "app", "-fsanitize=address")
    otfmill("record", "-o", tmp_path / "trace", "--", app, status=7)
