"""Every function of mpi.h is wrapped, and each Fortran call is recorded once."""

import re

import pytest

from support.programs import BUILD, run
from support.recordings import MPIS, Recording, record


@pytest.mark.parametrize("mpi", MPIS)
def test_every_function_is_wrapped_but_the_clock(mpi, tmp_path):
    (tmp_path / "empty.c").write_text("#include <mpi.h>\n")
    declared = set(re.findall(r"\bP(MPI_\w+) *\(", run(f"mpicc.{mpi}", "-E", tmp_path / "empty.c").stdout))
    library = BUILD / f"lib/libotfmill-record-{mpi}.so"
    wrapped = set(re.findall(r" T (MPI_\w+)", run("nm", "-D", library).stdout))
    assert len(wrapped) > 400
    assert declared - wrapped == {"MPI_Wtime", "MPI_Wtick"}


@pytest.mark.parametrize("binding", ["mpifh", "mpi", "f08"])
@pytest.mark.parametrize("mpi", MPIS)
def test_fortran(mpi, binding, tmp_path):
    record(mpi, 2, tmp_path, f"{mpi}/fortran_{binding}")
    trace = Recording(tmp_path)
    calls = (
        "Init Comm_rank Recv Comm_split Comm_set_name Comm_get_name Irecv Isend Waitall Sendrecv Allreduce Gatherv "
        "Comm_get_attr Comm_free Finalize"
    )
    assert trace.calls(1) == [f"MPI_{name}" for name in calls.split()]
    assert trace.traffic(1) == [
        "Recv: recv from 0 tag 7 bytes 12",
        "Comm_split: create_handle 0/0",
        "Irecv: irecv_request (a)",
        "Isend: isend to 0 on [reversed] tag 8 bytes 8 (b)",
        "Waitall: irecv from 0 on [reversed] tag 8 bytes 8 (a)",
        "Waitall: isend_complete (b)",
        "Sendrecv: send to 0 on [reversed] tag 9 bytes 4",
        "Sendrecv: recv from 0 on [reversed] tag 9 bytes 4",
        "Allreduce: allreduce 4/4",
        "Gatherv: gatherv root 0 8/0",
        "Comm_free: destroy_handle on [reversed] 0/0",
    ]
