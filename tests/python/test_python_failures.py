"""Exceptions, warnings, Ctrl-C and the GIL."""

import os
import shutil
import sys
import threading
import warnings

import duckdb
import pyarrow
import pytest

import otfmill
from support.archives import Archive
from support.programs import BUILD, SAMPLE, run
from support.traces import make_trace


@pytest.fixture
def truncated(tmp_path):
    folder = shutil.copytree(SAMPLE.parent, tmp_path / "trace")
    os.truncate(folder / "traces/2.evt", 5000)
    return folder


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A gigabyte of events that takes no room: all locations have links to one file."""
    folder = tmp_path_factory.mktemp("large")
    events = max(
        make_trace("single", "19e3", folder / "single").parent.rglob("*.evt"), key=lambda file: file.stat().st_size
    )
    archive = Archive(chunk_bytes=2**20)
    threads = [archive.location() for _ in range(5000)]
    anchor = archive.write(folder / "trace")
    for thread in threads:
        (folder / f"trace/traces/{thread.id}.evt").unlink()
        (folder / f"trace/traces/{thread.id}.evt").hardlink_to(events)
    return anchor


def test_a_missing_file_and_a_file_of_another_kind(tmp_path):
    with pytest.raises(otfmill.FileError, match="absent") as raised:
        otfmill.open(tmp_path / os.fsdecode(b"absent\xff.otf2"))
    assert isinstance(raised.value, OSError)
    (tmp_path / "text.otf2").write_text("no trace at all, but long enough to be read as one")
    with pytest.raises(otfmill.FormatError, match=r"text\.otf2"):
        otfmill.open(tmp_path / "text.otf2")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.table("cals"), otfmill.UsageError, "calls"),
        (lambda t: t.table("mpi_*"), otfmill.UsageError, "one table"),
        (lambda t: t.table("calls", region="absent"), otfmill.SelectionError, "absent"),
        (lambda t: t.table("calls", ranks=99), otfmill.SelectionError, "99"),
        (lambda t: t.table("calls", ranks=-1), otfmill.UsageError, "ranks"),
        (lambda t: t.table("calls", region=[]), otfmill.UsageError, "empty"),
        (lambda t: t.table("calls", start=1.5), otfmill.UsageError, "unit"),
        (lambda t: t.table("calls", end="15"), otfmill.UsageError, "unit"),
        (lambda t: t.table("calls", threads=-1), otfmill.UsageError, "threads"),
        (lambda t: t.table("calls", rank=1), TypeError, "'rank'"),
        (lambda t: t.profile(by="colour"), otfmill.UsageError, "name, process"),
        (lambda t: t.comm(by="handler"), otfmill.UsageError, "handler"),
        (lambda t: otfmill.convert(t, "out\0"), otfmill.UsageError, "null"),
    ],
)
def test_wrong_arguments_are_refused_at_once(call, error, message):
    with pytest.raises(error, match=message):
        call(otfmill.open(SAMPLE))


def test_damage_is_an_error_however_the_table_is_read(truncated, tmp_path):
    trace = otfmill.open(truncated)
    for read in (
        lambda: trace.table("calls").to_pandas(),
        trace.profile,
        lambda: otfmill.convert(trace, tmp_path / "out"),
    ):
        with pytest.raises(otfmill.DamageError, match=r"2\.evt"):
            read()
    calls = trace.table("calls")
    with pytest.raises((otfmill.DamageError, OSError), match=r"2\.evt"):
        pyarrow.table(calls)
    with pytest.raises((otfmill.DamageError, duckdb.Error), match=r"2\.evt"):
        duckdb.sql("SELECT count(*) FROM calls").fetchall()


def assert_loss_then_file(caught):
    assert "incomplete: rank 2;" in str(caught[0].message)
    assert "2.evt" in str(caught[1].message)


def test_salvaging_warns_however_the_table_is_read(truncated, tmp_path):
    trace = otfmill.open(truncated, salvage=True)
    calls = trace.table("calls")
    for read in (
        calls.to_arrow,
        trace.profile,
        lambda: pyarrow.table(calls),
        lambda: otfmill.convert(trace, tmp_path / "out"),
    ):
        with pytest.warns(otfmill.TraceWarning) as caught:
            read()
        assert_loss_then_file(caught)
        assert {warning.filename for warning in caught} == {__file__}
    with pytest.warns(otfmill.TraceWarning) as caught:
        duckdb.sql("SELECT count(*) FROM calls").fetchall()
    assert_loss_then_file(caught)


def test_an_anomaly_is_a_warning_that_can_be_made_an_error(tmp_path):
    archive = Archive()
    archive.location().leave(5, "never entered")
    calls = otfmill.open(archive.write(tmp_path / "trace")).table("calls")
    with warnings.catch_warnings(action="error"):
        otfmill.open(SAMPLE).table("calls").to_arrow()
        with pytest.raises(otfmill.TraceWarning, match="stray_leave"):
            calls.to_arrow()


@pytest.mark.filterwarnings("ignore::otfmill.TraceWarning")
def test_other_threads_run_meanwhile(large):
    """With so long a switch interval, the waiting thread gets the GIL only if the work gives it up."""
    trace, go, ran = otfmill.open(large), threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(100):
            if not ran:
                trace.profile(location=0, threads=1)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


# The signal comes from another thread, as soon as the reading has begun. Python alone would also raise
# KeyboardInterrupt, but only after the work: so this compares the bytes that the process read with the trace's size.
INTERRUPTED = """
import os, pathlib, signal, sys, threading, time, otfmill, pyarrow
trace, output = otfmill.open(sys.argv[1]), sys.argv[2]
calls = trace.table("calls", threads=1)
pyarrow.table(trace.table("locations"))
trace.table("locations").to_arrow()

def bytes_read():
    return int(pathlib.Path("/proc/self/io").read_text().split()[1])

def interrupt():
    while bytes_read() < before + 2e6:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
before = bytes_read()
threading.Thread(target=interrupt).start()
try:
    try:
        {work}
    except OSError:
        time.sleep(1)  # pyarrow's own error comes first.
except KeyboardInterrupt:
    print(bytes_read() - before)
"""


@pytest.mark.parametrize(
    "work",
    [
        "calls.to_arrow()",
        "pyarrow.table(calls)",
        "trace.profile(threads=1)",
        "otfmill.convert(trace, output, threads=1)",
    ],
)
def test_ctrl_c_stops_the_work(work, large, tmp_path):
    script = INTERRUPTED.format(work=work)
    result = run(
        sys.executable, "-c", script, large, tmp_path / "out", env={"PYTHONPATH": BUILD / "python"}, timeout=60
    )
    assert 0 < int(result.stdout) < sum(file.stat().st_size for file in large.parent.rglob("*.evt")) / 2
    assert not list(tmp_path.rglob("*.parquet"))
