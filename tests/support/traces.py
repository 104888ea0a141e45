"""Traces that other people's tools wrote, and the synthetic ones of the benchmarks."""

import os
from pathlib import Path

import pytest

from support.programs import ROOT, run

REAL_TRACES = Path(os.environ.get("OTFMILL_REAL_TRACES", ROOT.parent / "shared/traces"))

COMPLETE_TRACES = [
    "casita-mpi-tags",
    "scorep1.3-mpi-late-sender",
    "scorep1.3-xeonphi-jacobi",
    "scorep1.4-cuda-simple",
    "scorep1.4-mpi-cuda-jacobi",
    "scorep2.0-mpi-sstmacro",
    "scorep3.0-tracer-stencil64",
    "scorep4.0-ompt-nested",
    "scorep4.0-openacc-cuda-cloverleaf",
    "scorep7.1-pingpong",
    "scorep7.1-pingpong-papi",
    "scorep9.0-hip-mi300",
]
PARTIAL_TRACE = "scorep9.0-frontier-hpl-partial"


def real_trace(name):
    """The anchor of a real trace. Without the traces the test is skipped, or under CI it fails."""
    if not REAL_TRACES.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the real traces are not in {REAL_TRACES}")
    (anchor,) = (REAL_TRACES / name).glob("*.otf2")
    return anchor


def make_trace(shape, events, folder):
    """The anchor of a new trace of a shape that bench/make_trace.cpp lists."""
    run("make_trace", shape, events, folder)
    return folder / "traces.otf2"
