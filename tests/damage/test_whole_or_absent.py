"""A full disk, Ctrl-C or a kill leaves no file under a final name, and harms no earlier result."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.programs import limit, otfmill, program
from support.tables import assert_same_tables, convert, snapshot, table_names
from support.traces import make_trace

JOBS = {
    "parquet": ["convert", "--force"],
    "csv": ["convert", "--force", "--format", "csv"],
    "arrow": ["convert", "--force", "--format", "arrow"],
    "fastotf2": ["convert", "--layout", "fastotf2", "--format", "csv"],
    "cut": ["cut", "--force"],
}


@pytest.fixture(scope="module")
def slow_trace(tmp_path_factory):
    return make_trace("single", "8e6", tmp_path_factory.mktemp("slow") / "trace")


@pytest.fixture(params=JOBS)
def job(request):
    return JOBS[request.param]


@pytest.fixture(params=["new folder", "earlier result"])
def out(request, job, specimen_trace, tmp_path):
    if request.param == "earlier result":
        otfmill(*job, specimen_trace, "-o", tmp_path / "out")
    return tmp_path / "out"


def visible(folder):
    """Readers of tables pass over names that start with a dot, and so do shells."""
    return {name: data for name, data in snapshot(folder).items() if "/." not in "/" + name}


def test_a_full_disk(job, out, long_trace):
    quota = limit("FSIZE", 300_000)
    before = snapshot(out.parent)
    (line,) = otfmill(*job, long_trace, "-o", out, "-j", 3, preexec_fn=quota, status=1).stderr.splitlines()
    assert str(out) in line and "File too large" in line
    assert snapshot(out.parent) == before


def bytes_written(process):
    counters = Path(f"/proc/{process.pid}/io").read_text().splitlines()
    return int(dict(line.split(": ") for line in counters)["wchar"])


@contextlib.contextmanager
def stopped_while_writing(*arguments, is_writing=lambda process: bytes_written(process) >= 1_000_000):
    """Lets the program run in short steps, so that it cannot finish unseen however busy the machine is."""

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [program("otfmill"), *map(str, arguments), "-j1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=interruptible) as process:
        while not is_writing(process):
            process.send_signal(signal.SIGCONT)
            time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            assert process.poll() is None, process.stderr.read()
        try:
            yield process
        finally:
            process.send_signal(signal.SIGCONT)
            process.communicate()


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_trace_of_the_run(job, out, slow_trace, interruption):
    before = snapshot(out.parent)
    with stopped_while_writing(*job, slow_trace, "-o", out) as process:
        process.send_signal(interruption)
    assert process.returncode in (-interruption, 128 + interruption)
    assert snapshot(out.parent) == before


def test_a_kill_leaves_nothing_that_looks_finished_and_the_next_run_clears_up(job, out, slow_trace, specimen_trace):
    before = visible(out.parent)
    with stopped_while_writing(*job, slow_trace, "-o", out) as process:
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert visible(out.parent) == before
    otfmill(*job, specimen_trace, "-o", out)
    assert sum(map(len, snapshot(out.parent).values())) < 500_000


@pytest.mark.parametrize("command", ["report", "export"])
def test_a_partial_file_is_cleared_away_once_its_writer_is_dead(command, slow_trace, specimen_trace, tmp_path):
    def partial_files(_process=None):
        return list(tmp_path.glob(".otfmill-partial-*/*"))

    with stopped_while_writing(command, slow_trace, "-o", tmp_path / "a.json", is_writing=partial_files) as process:
        otfmill(command, specimen_trace, "-o", tmp_path / "b.json")
        process.kill()
    assert len(partial_files()) == 1
    otfmill(command, specimen_trace, "-o", tmp_path / "b.json")
    assert [path.name for path in tmp_path.iterdir()] == ["b.json"]


def test_a_folder_that_holds_tables_is_refused_without_force(specimen_trace, tmp_path):
    out = convert(specimen_trace, tmp_path / "out")
    before = snapshot(out)
    for options in ([], ["--format", "csv"], ["--tables", "mpi_send"]):
        (line,) = otfmill("convert", specimen_trace, "-o", out, *options, status=1).stderr.splitlines()
        assert str(out) in line and "--force" in line
    assert snapshot(out) == before


def test_force_replaces_our_tables_and_nothing_else(specimen_trace, long_trace, tmp_path):
    out = convert(specimen_trace, tmp_path / "out", "--format", "csv")
    (out / "calls/part-00007.csv").write_text("from a run with more parts")
    mine = {"notes.txt": b"mine", "plots/part-00000.csv": b"mine too", "calls/README": b"and this"}
    (out / "plots").mkdir()
    for name, data in mine.items():
        (out / name).write_bytes(data)

    convert(long_trace, out, "--force")
    assert mine.items() <= snapshot(out).items()
    assert [str(path.relative_to(out)) for path in out.rglob("*.csv")] == ["plots/part-00000.csv"]
    assert "io_seek" not in table_names(out)
    assert_same_tables(out, convert(long_trace, tmp_path / "fresh"), without=["plots"])


def test_two_runs_into_one_folder_do_not_mix(slow_trace, specimen_trace, tmp_path):
    out = tmp_path / "out"
    with stopped_while_writing("convert", slow_trace, "-o", out, "--force") as first:
        otfmill("convert", specimen_trace, "-o", out, "--force", status=None, timeout=60)
    assert first.returncode == 0
    fresh = convert(slow_trace, tmp_path / "fresh", "-j1")
    assert snapshot(out) == snapshot(fresh)


def test_an_output_that_cannot_be_a_folder(specimen_trace, tmp_path):
    (tmp_path / "file").write_text("mine")
    for out in (tmp_path / "file", tmp_path / "file/below"):
        (line,) = otfmill("convert", specimen_trace, "-o", out, "--force", status=1).stderr.splitlines()
        assert os.fspath(tmp_path / "file") in line
    assert snapshot(tmp_path) == {"file": b"mine"}
