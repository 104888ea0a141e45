"""Fixtures for the tests of all areas. The functions that tests import are in support/."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import programs, specimen, traces  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--programs", type=Path, help="prefer the programs in this folder, such as build-tsan/bin")


def pytest_configure(config):
    if folder := config.getoption("--programs"):
        assert (folder / "otfmill").is_file(), f"{folder} holds no otfmill"
        programs.SEARCH_PATH.insert(0, folder.resolve())
        for sanitizer in ("ASAN", "UBSAN", "TSAN"):
            os.environ[f"{sanitizer}_OPTIONS"] = f"exitcode={programs.SANITIZER_STATUS}:print_stacktrace=1"


@pytest.fixture(scope="module", params=traces.COMPLETE_TRACES)
def complete_trace(request):
    """The anchor of each undamaged real trace in turn."""
    return traces.real_trace(request.param)


@pytest.fixture(scope="session")
def specimen_trace(tmp_path_factory):
    """The anchor of a small archive that holds every kind of record."""
    return specimen.specimen().write(tmp_path_factory.mktemp("specimen") / "trace")


@pytest.fixture(scope="session")
def long_trace(tmp_path_factory):
    """The anchor of an archive whose one location has seven chunks, with calls that span them."""
    return traces.make_trace("single", "550e3", tmp_path_factory.mktemp("long") / "trace")
