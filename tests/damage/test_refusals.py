"""What is no trace, what is not supported, and what is beyond the limits: one clear line that names the file."""

import shutil
import struct

import pytest

from support.archives import Archive
from support.handmade import Encoder, Raw, write_by_hand
from support.programs import limit, otfmill
from support.tables import convert, rows

# Offsets in an anchor.
MAJOR_VERSION, EVENT_CHUNK_SIZE, DEFINITION_CHUNK_SIZE, SUBSTRATE, COMPRESSION, COUNTS = 9, 12, 20, 28, 29, 30


@pytest.fixture
def anchor(specimen_trace, tmp_path):
    return shutil.copytree(specimen_trace.parent, tmp_path / "trace") / specimen_trace.name


def patch(path, offset, replacement):
    data = path.read_bytes()
    path.write_bytes(data[:offset] + replacement + data[offset + len(replacement) :])


def refusal(trace, tmp_path, named=None):
    result = otfmill("convert", trace, "-o", tmp_path / "out", status=1)
    (line,) = result.stderr.splitlines()
    assert str(named or trace) in line
    assert not result.stdout and not (tmp_path / "out").exists()
    return line.replace(str(tmp_path), "")


@pytest.mark.parametrize("command", ["info", "check", "print"])
def test_a_missing_file(command, tmp_path):
    (line,) = otfmill(command, tmp_path / "none.otf2", status=1).stderr.splitlines()
    assert f"{tmp_path}/none.otf2" in line and "No such file" in line


def test_an_unreadable_file(tmp_path):
    # Permissions do not stop root, but a link to itself does.
    (tmp_path / "loop.otf2").symlink_to("loop.otf2")
    assert "symbolic links" in refusal(tmp_path / "loop.otf2", tmp_path)


@pytest.mark.parametrize("contents", [b"", b"OTF2", b"time,name\n" * 100])
def test_a_file_that_is_not_otf2(contents, tmp_path):
    (tmp_path / "notes.otf2").write_bytes(contents)
    assert "not an OTF2" in refusal(tmp_path / "notes.otf2", tmp_path)


@pytest.mark.parametrize("name", ["traces.def", "traces/0.def", "traces/0.evt"])
def test_another_file_of_the_archive(anchor, name, tmp_path):
    assert "anchor" in refusal(anchor.parent / name, tmp_path)


def test_a_folder_with_two_anchors_or_none(anchor, tmp_path):
    shutil.copy(anchor, anchor.with_name("other.otf2"))
    line = refusal(anchor.parent, tmp_path)
    assert "other.otf2" in line and "traces.otf2" in line
    assert "no OTF2 anchor" in refusal(anchor.parent / "traces", tmp_path)


@pytest.mark.parametrize(
    ("offset", "value", "word"), [(SUBSTRATE, 2, "SIONlib"), (COMPRESSION, 2, "compression"), (MAJOR_VERSION, 4, "4.0")]
)
def test_what_is_not_supported_is_named(anchor, offset, value, word, tmp_path):
    patch(anchor, offset, bytes([value]))
    line = refusal(anchor, tmp_path)
    assert word in line and "supported" in line


@pytest.mark.parametrize("offset", [EVENT_CHUNK_SIZE, DEFINITION_CHUNK_SIZE])
@pytest.mark.parametrize("size", [0, 2**28 + 1, 2**64 - 1])
def test_a_chunk_size_beyond_the_limit(anchor, offset, size, tmp_path):
    patch(anchor, offset, struct.pack("<Q", size))
    assert "limit" in refusal(anchor, tmp_path)


def test_a_string_beyond_the_limit(tmp_path):
    archive = Archive(chunk_bytes=32 << 20)
    archive.string(b"x" * ((16 << 20) + 1))
    anchor = write_by_hand(archive, tmp_path / "trace")
    assert "limit" in refusal(anchor, tmp_path, anchor.with_suffix(".def"))


def test_nesting_beyond_the_limit(tmp_path):
    archive = Archive()
    archive.location().enter(0, "again")
    anchor = write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=16 << 20)
    events, enter = tmp_path / "trace/traces/0.evt", b"\x0c\0"
    events.write_bytes(events.read_bytes()[:-2] + enter * 2**22 + b"\2\1")
    assert "limit" in refusal(anchor, tmp_path, events)


def test_deep_nesting_within_the_limit(tmp_path):
    archive = Archive()
    thread = archive.location()
    for time in range(20_000):
        thread.event("enter" if time < 10_000 else "leave", time, "again")
    out = convert(write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=4096), tmp_path / "out")
    assert rows(out, "calls", "depth", "self_ns") == [(depth, 2 - (depth == 10_000)) for depth in range(1, 10_001)]


def test_no_memory_is_sized_by_an_id_or_a_declared_count(tmp_path):
    archive = Archive()
    name = archive.define("string", "far", id=2**32 - 3)
    region = archive.define("region", name, name, name, source_file=name, id=2**32 - 2)
    thread = archive.location(name, archive.define("location_group", name), id=2**64 - 2, declared_events=2**63)
    thread.mapping("region", {2**32 - 3: region})
    thread.leaf(2**32 - 3, 0, 1)
    anchor = write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=2**28)
    patch(anchor, COUNTS, struct.pack("<QQ", 2**60, 2**60))
    out = convert(anchor, tmp_path / "out", "-j", 2, preexec_fn=limit("DATA", 512 << 20))
    assert rows(out, "calls", "location", "region", "name") == [(2**64 - 2, 2**32 - 2, "far")]


def test_no_memory_is_sized_by_the_length_that_a_list_claims(tmp_path):
    archive = Archive()
    group_of_billions = Raw(18, b"\0\0\0" + Encoder().packed(2**32 - 2) + b"\0")
    archive.definitions.append((group_of_billions, None))
    anchor = write_by_hand(archive, tmp_path / "trace")
    assert "corrupt" in otfmill("info", anchor, status=1, preexec_fn=limit("DATA", 512 << 20)).stderr
