"""`otfmill view` as a server: its answers, and its guards."""

import contextlib
import os
import re
import shutil
import signal
import socket
from pathlib import Path

import pytest

from support.archives import Archive
from support.programs import SAMPLE, otfmill
from support.traces import make_trace
from support.viewer import calls_of, viewing, wait_until


@pytest.fixture(scope="module")
def viewer():
    with viewing(SAMPLE) as started:
        yield started


def test_it_listens_on_loopback_alone_with_a_new_token(viewer):
    sockets = [line.split() for table in ("tcp", "tcp6") for line in Path("/proc/net", table).read_text().splitlines()]
    listening = [local for _, local, _, state, *_ in sockets if state == "0A" and local.endswith(f":{viewer.port:04X}")]
    assert listening == [f"0100007F:{viewer.port:04X}"]
    with viewing(SAMPLE) as other:
        assert re.fullmatch("/[0-9a-f]{32}/", other.root) and other.root != viewer.root


def test_a_request_needs_the_token(viewer):
    almost = viewer.root[:-2] + "x/"
    for path in ("/", "/timeline", almost, almost + "timeline", viewer.root[:-2]):
        status, text = viewer.ask(path)
        assert status == 403 and "sample" not in text and viewer.root[1:-1] not in text
    assert viewer.ask(viewer.root)[0] == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("127.0.0.1", 200),
        ("[::1]:1", 200),
        ("example.org", 403),
        ("localhost.example.org:80", 403),
        ("", 403),
    ],
)
def test_the_host_header_must_name_loopback(viewer, host, status):
    assert viewer.ask(viewer.root, headers={"Host": host})[0] == status


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("timeline?from=soon", 400),
        ("timeline?from=9&to=1", 400),
        ("timeline?to=99999999999999999999", 400),
        ("timeline?ranks=3-x", 400),
        ("charts?ranks=4000", 400),
        ("timeline?first=4000000", 400),
        ("timeline?from=-9223372036854775808&to=-9223372036854775808", 200),
        ("overlays?from=9223372036854775807&messages=1", 200),
        ("traces.otf2", 404),
        ("../traces.def", 404),
        pytest.param("timeline?page=" + "x" * 9000, 414, id="long"),
    ],
)
def test_bad_requests_get_an_error(viewer, path, status):
    viewer.data("analyses")
    assert viewer.ask(viewer.root + path)[0] == status
    assert viewer.data("timeline")["rows"]


def test_a_body_is_refused_before_it_is_read(viewer):
    assert viewer.ask(viewer.root, "POST", headers={"Content-Length": str(10**12)})[0] == 405
    assert viewer.ask(viewer.root, headers={"Range": "bytes=999999999-"})[0] in (400, 416)


def test_an_endless_header_ends_the_connection(viewer):
    with socket.create_connection(("127.0.0.1", viewer.port), 60) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\nLong: " + b"x" * (64 << 20))
    assert viewer.ask(viewer.root)[0] == 200


def test_a_port_that_is_taken_and_a_wrong_selection_are_errors(viewer):
    result = otfmill("view", SAMPLE, "--no-browser", "--port", viewer.port, status=1)
    assert (result.stdout, "already in use" in result.stderr) == ("", True)
    assert "65535" in otfmill("view", SAMPLE, "--no-browser", "--port", 65536, status=2).stderr
    assert otfmill("view", SAMPLE, "--no-browser", "--ranks", 99, status=1).stdout == ""


def test_ctrl_c_ends_it():
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background ignores it.
    try:
        with viewing(SAMPLE) as viewer:
            viewer.data("timeline")
            viewer.process.send_signal(signal.SIGINT)
            assert viewer.process.wait(60) == -signal.SIGINT
    finally:
        signal.signal(signal.SIGINT, handler)


def test_the_browser_gets_the_token_through_a_private_file(tmp_path):
    opener, seen = tmp_path / "xdg-open", tmp_path / "seen"
    opener.write_text(f'#!/bin/sh\necho "$@" >{seen}.part && mv {seen}.part {seen}\n')
    opener.chmod(0o755)
    desktop = {"DISPLAY": "none", "PATH": f"{tmp_path}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    with viewing(SAMPLE, "--no-browser", env=desktop) as viewer:
        viewer.data("analyses")
        assert list(tmp_path.iterdir()) == [opener]
    with viewing(SAMPLE, env=desktop) as viewer:
        wait_until(seen.exists)
        file = Path(seen.read_text().strip())
        assert viewer.address in file.read_text() and file.stat().st_mode & 0o077 == 0
        viewer.ask(viewer.root)
        assert not file.exists()


@pytest.mark.parametrize("change", [lambda file: os.truncate(file, 300_000), lambda file: shutil.rmtree(file.parent)])
def test_a_trace_that_changes_gives_a_message(tmp_path, change):
    with viewing(make_trace("single", 300_000, tmp_path / "trace")) as viewer:
        viewer.data("analyses")
        change(tmp_path / "trace/traces/0.evt")
        status, text = viewer.ask(viewer.root + "timeline?from=1000000&to=1001000")
        assert status == 410 and "0.evt has changed" in text
        assert viewer.process.poll() is None


def test_a_later_request_of_a_page_replaces_its_earlier_ones(tmp_path):
    with viewing(make_trace("cluster", 2e6, tmp_path / "trace")) as viewer, contextlib.ExitStack() as stack:
        viewer.data("analyses")
        pages = ["other", *["same"] * 12]
        sent = [stack.enter_context(contextlib.closing(viewer.send(f"{viewer.root}tables?page={p}"))) for p in pages]
        other, *same = (connection.getresponse().status for connection in sent)
        assert other == 200 and set(same) == {200, 409}


def test_a_window_after_odd_events_in_earlier_chunks_has_its_true_stack(tmp_path):
    """A stray Leave and a flush come first, `outer` spans several chunks, and `main` never ends."""
    archive = Archive()
    thread = archive.location()
    thread.leave(0, "stray")
    thread.enter(0, "main")
    thread.buffer_flush(1, 5)
    with thread.call("outer", 7, 900_000):
        for start in range(10, 500_000, 10):
            thread.leaf("step", start, start + 4)
    thread.leaf("last", 900_010, 900_020)
    anchor = archive.write(tmp_path / "trace")
    assert (tmp_path / "trace/traces/0.evt").stat().st_size > 4 * archive.chunk_bytes
    around = [(0, 900_020, 1, "main"), (7, 900_000, 2, "outer")]
    with viewing(anchor) as viewer:
        for start in range(10, 490_000, 9_990):
            steps = [(time, time + 4, 3, "step") for time in range(start, start + 10_001, 10)]
            assert calls_of(viewer.data("timeline", {"from": start + 2, "to": start + 10_000})) == [around + steps]
        assert calls_of(viewer.data("timeline", {"from": 600_000, "to": 600_001})) == [around]
