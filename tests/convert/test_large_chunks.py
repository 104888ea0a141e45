"""A large chunk is read in slices, which must not show in the result."""

import json
import shutil

import pytest

from support.archives import Archive
from support.handmade import write_by_hand
from support.programs import is_sanitized, limit, otfmill
from support.tables import convert, rows

MIB = 1 << 20
# A chunk holds its header and events of 12 bytes. The calls fill one chunk of three slices and most of a second.
CHUNK, HEADER, EVENT, CALLS = 3 * MIB, 18, 12, 230_000
IN_FIRST_CHUNK = (CHUNK - 20) // EVENT


@pytest.fixture(scope="module")
def anchor(tmp_path_factory):
    """`main` around calls of `work`. Call n, from 1, has the events 2n and 2n + 1 and lasts from 10n to 10n + 5."""
    archive = Archive()
    archive.region("unused")
    thread = archive.location()
    with thread.call("main", 0, 10 * CALLS + 10):
        for call in range(1, CALLS + 1):
            thread.leaf("work", 10 * call, 10 * call + 5)
    return write_by_hand(archive, tmp_path_factory.mktemp("large") / "trace", event_chunk_bytes=CHUNK)


def work_in(folder):
    found = rows(folder, "calls", "event", "name", "depth", "start_ns", "end_ns")
    return [(event, depth, start, end) for event, name, depth, start, end in found if name == "work"]


def work(first, last):
    return [(2 * call, 2, 10 * call, 10 * call + 5) for call in range(first, last + 1)]


@pytest.mark.threads
@pytest.mark.parametrize("threads", [1, 5])
def test_every_call_is_found_once(anchor, tmp_path, threads):
    assert work_in(convert(anchor, tmp_path / "out", "-j", threads)) == work(1, CALLS)
    assert "no damage; no anomalies" in otfmill("check", anchor, "-j", threads).stdout


@pytest.mark.parametrize("call", [50_000, 120_000, 200_000])
def test_a_window_inside_a_chunk(anchor, tmp_path, call):
    window = "--from", f"{10 * call - 1}ns", "--to", f"{10 * call + 16}ns"
    assert work_in(convert(anchor, tmp_path / "out", *window)) == work(call, call + 1)
    assert len(otfmill("print", anchor, *window).stdout.splitlines()) == 4


def test_the_last_slice_tells_the_duration(anchor):
    assert json.loads(otfmill("info", anchor, "--json").stdout)["duration_ns"] == 10 * CALLS + 10


def test_damage_in_one_slice_loses_the_rest_of_its_chunk(anchor, tmp_path):
    damaged = shutil.copytree(anchor.parent, tmp_path / "trace") / anchor.name
    sound_calls = 60_000
    with (damaged.parent / "traces/0.evt").open("r+b") as file:
        file.seek(HEADER + (1 + 2 * sound_calls) * EVENT)
        file.write(b"\4")
    assert otfmill("check", damaged, "-j", 3, status=1).stdout.count("Damage:") == 1
    salvaged = convert(damaged, tmp_path / "out", "--salvage", "-j", 3)
    assert work_in(salvaged) == work(1, sound_calls) + work(IN_FIRST_CHUNK // 2 + 1, CALLS)


def test_too_many_threads_get_a_clear_error(anchor):
    if is_sanitized():
        pytest.skip("a sanitizer cannot run under a limit of memory")

    def with_large_stacks():
        limit("STACK", 1024 * MIB)()
        limit("AS", 1536 * MIB)()

    error = otfmill("check", anchor, "-j", 4, status=1, preexec_fn=with_large_stacks).stderr
    assert "allows only 2 of 4 threads" in error
