"""Damage stops a command, unless it is told to salvage; then it keeps all that is sound and nothing else."""

import json
import os
import re

import pytest

from support.archives import Archive
from support.compare import compare, reference
from support.handmade import write_by_hand
from support.programs import otfmill, run
from support.tables import convert, rows
from support.traces import PARTIAL_TRACE, real_trace

# A chunk holds its header (18 bytes), 40 events of 12 bytes, and room for the end marks.
CHUNK, HEADER, EVENT = 500, 18, 12


@pytest.fixture
def anchor(tmp_path):
    """Each of two locations has `main` around 99 calls of `work`: 200 events in five chunks.

    Each has a mapping table, so that neither can do without its local definitions.
    """
    archive = Archive()
    unused = archive.region("unused")
    for thread in archive.ranks(2):
        thread.mapping("region", {99: unused})
        with thread.call("main", 0, 1000):
            for start in range(10, 1000, 10):
                thread.leaf("work", start, start + 5)
    return write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=CHUNK)


def overwrite(offset, data):
    def change(path):
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(data)

    return change


def work(first, last):
    return [("work", 2, 10 * call, 10 * call + 5) for call in range(first, last + 1)]


OPEN_MAIN = [("main", 1, 0, None)]
# The file, what happens to it, what is reported, at which byte, and the calls of its location that are sound.
DAMAGE = {
    "no events": ("1.evt", os.remove, "missing", None, []),
    "empty events": ("1.evt", lambda path: os.truncate(path, 0), "empty", None, []),
    "no local definitions": ("1.def", os.remove, "missing", None, []),
    "short local definitions": ("1.def", lambda path: os.truncate(path, 10), "truncated", 10, []),
    "cut in the second chunk": (
        "1.evt",
        lambda path: os.truncate(path, CHUNK + HEADER + 3 * EVENT + 5),
        "truncated",
        CHUNK + HEADER + 3 * EVENT + 5,
        OPEN_MAIN + work(1, 21),
    ),
    "cut between chunks": (
        "1.evt",
        lambda path: os.truncate(path, CHUNK),
        "truncated",
        CHUNK,
        [*OPEN_MAIN, *work(1, 19), ("work", 2, 200, None)],
    ),
    "a chunk of zeros": (
        "1.evt",
        overwrite(CHUNK, bytes(CHUNK)),
        "corrupt",
        CHUNK,
        [*OPEN_MAIN, *work(1, 19), ("work", 2, 200, None), *work(41, 99)],
    ),
    "an impossible number": (
        "1.evt",
        overwrite(CHUNK + HEADER + 3 * EVENT + 10, b"\x77"),
        "corrupt",
        CHUNK + HEADER + 3 * EVENT + 11,
        OPEN_MAIN + work(1, 21) + work(41, 99),
    ),
}


@pytest.fixture(params=DAMAGE)
def damage(request, anchor):
    name, change, *rest = DAMAGE[request.param]
    change(anchor.with_suffix("") / name)
    return str(anchor.with_suffix("") / name), *rest


def calls_of(out, location):
    calls = rows(out, "calls", "location", "event", "name", "depth", "start_ns", "end_ns")
    return [call[2:] for call in calls if call[0] == location]


@pytest.mark.parametrize("command", ["convert", "cut", "info", "print"])
def test_damage_stops_a_command_and_leaves_nothing(anchor, damage, command, tmp_path):
    path, kind, *_ = damage
    output = ["-o", tmp_path / "out"] if command in ("convert", "cut") else []
    (line,) = otfmill(command, anchor, *output, status=1).stderr.splitlines()
    assert path in line and kind in line and "--salvage" in line
    assert not (tmp_path / "out").exists()


def test_check_names_the_file_and_the_byte(anchor, damage):
    path, kind, offset, _ = damage
    text = otfmill("check", anchor, status=1).stdout
    assert path in text and kind in text and (offset is None or f"byte {offset}" in text)
    (found,) = json.loads(otfmill("check", anchor, "--json", status=1).stdout)["damage"]
    assert (found["file"], found["kind"], found["offset"] or None) == (path, kind, offset)


def test_salvage_keeps_every_sound_call_and_says_what_was_lost(anchor, damage, tmp_path):
    path, _, _, sound_calls = damage
    result = otfmill("convert", anchor, "-o", tmp_path / "out", "--salvage")
    assert any(path in line and "lost" in line.lower() for line in result.stderr.splitlines())
    assert calls_of(tmp_path / "out", 0) == [("main", 1, 0, 1000), *work(1, 99)]
    assert calls_of(tmp_path / "out", 1) == sound_calls


def test_a_salvaged_cut_is_an_archive_that_libotf2_reads(anchor, damage, tmp_path):
    otfmill("cut", anchor, "-o", tmp_path / "cut", "--salvage")
    mended = tmp_path / "cut/traces.otf2"
    run("otf2-print", "--silent", "-Werror", mended, timeout=60)
    otfmill("check", mended)
    out = convert(mended, tmp_path / "out")
    compare(reference(mended, tmp_path / "reference"), out)
    ended = {(name, start, end) for name, _, start, end in damage[3] if end is not None}
    assert ended <= {(name, start, end) for name, _, start, end in calls_of(out, 1)}


def test_check_reports_all_damage_at_once(anchor):
    files = [anchor.with_suffix("") / name for name in ("0.evt", "1.evt")]
    os.truncate(files[0], 100)
    files[1].unlink()
    report = json.loads(otfmill("check", anchor, "--json", status=1).stdout)
    assert [found["file"] for found in report["damage"]] == list(map(str, files))


@pytest.mark.parametrize("command", ["check", "profile", "print"])
def test_swapping_the_first_two_chunks_is_damage(anchor, command):
    path = anchor.parent / "traces/1.evt"
    data = path.read_bytes()
    path.write_bytes(data[CHUNK : 2 * CHUNK] + data[:CHUNK] + data[2 * CHUNK :])
    result = otfmill(command, anchor, status=1)
    assert re.search(r"1\.evt.*a chunk starts at event 1, where 81 is due", result.stdout + result.stderr)


def test_damage_outside_the_selection_does_not_matter(anchor, tmp_path):
    (anchor.with_suffix("") / "1.evt").unlink()
    assert len(calls_of(convert(anchor, tmp_path / "out", "--ranks", "0"), 0)) == 100


@pytest.mark.parametrize("size", [None, 0, 60])
def test_without_the_global_definitions_nothing_is_made_up(anchor, size, tmp_path):
    definitions = anchor.with_suffix(".def")
    definitions.unlink() if size is None else os.truncate(definitions, size)
    assert str(definitions) in otfmill("check", anchor, status=1).stdout
    assert str(definitions) in otfmill("convert", anchor, "-o", tmp_path / "out", "--salvage", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_partial_frontier_trace_is_refused_with_its_missing_files(tmp_path):
    anchor = real_trace(PARTIAL_TRACE)
    message = otfmill("convert", anchor, "-o", tmp_path / "out", status=1).stderr
    assert sorted(re.findall(r"\b\d+\.evt", message)) == [f"{location}.evt" for location in range(8)]
    assert "--salvage" in message


@pytest.mark.threads
def test_the_partial_frontier_trace_is_salvaged_as_libotf2_reads_it(tmp_path):
    anchor = real_trace(PARTIAL_TRACE)
    out = convert(anchor, tmp_path / "out", "--salvage", "-j", 4)
    assert compare(reference(anchor, tmp_path / "reference"), out) == (199_425, 691_044)


def test_a_salvaged_cut_of_the_frontier_trace_is_read_by_otf2_print(tmp_path):
    otfmill("cut", real_trace(PARTIAL_TRACE), "-o", tmp_path / "cut", "--salvage")
    run("otf2-print", "--silent", tmp_path / "cut/traces.otf2")
    otfmill("check", tmp_path / "cut")
