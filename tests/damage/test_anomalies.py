"""Anomalies are counted by kind and location, and never stop a command."""

import json

import pytest

from support.archives import Archive
from support.handmade import Raw, write_by_hand
from support.programs import otfmill
from support.random_archives import RandomArchive
from support.tables import convert, read_table, rows, table_names

# Kind, location, count, first time.
EXPECTED = [
    ("duplicate_id", None, 1, None),
    ("mismatched_leave", 0, 2, 20),
    ("stray_leave", 1, 3, 1),
    ("time_backwards", 3, 1, 40),
    ("undefined_id", 4, 2, 7),
    ("unfinished_call", 2, 2, 5),
    ("unknown_record", 5, 1, 9),
    ("wrong_event_count", 6, 1, None),
]


@pytest.fixture(scope="module", params=[64, 4096], ids=["many chunks", "one chunk"])
def odd_trace(request, tmp_path_factory):
    archive = Archive()
    mismatched, stray, unfinished, backwards, undefined, unknown = archive.ranks(6)
    for start in (10, 30):
        mismatched.enter(start, "one")
        mismatched.leave(start + 10, "other")
    for time in (1, 2, 3):
        stray.leave(time, "one")
    unfinished.enter(5, "one")
    unfinished.enter(6, "other")
    backwards.leaf("one", 10, 20)
    backwards.leaf("one", 50, 40)
    undefined.leaf(999, 7, 8)
    unknown.events.append((Raw(200, b"novel"), [], 9, None))
    archive.location(declared_events=104).leaf("one", 0, 1)
    archive.define("region", "other", id=archive.region("other"))
    return write_by_hand(archive, tmp_path_factory.mktemp("odd") / "trace", event_chunk_bytes=request.param)


def test_they_get_a_table_and_one_line(odd_trace, tmp_path):
    result = otfmill("convert", odd_trace, "-o", tmp_path / "out")
    (line,) = [line for line in result.stderr.splitlines() if "anomalies" in line]
    assert all(f"{count} {kind}" in line for kind, _, count, _ in EXPECTED)
    assert rows(tmp_path / "out", "anomalies", "kind", "location", "count", "first_ns") == EXPECTED


def test_an_undefined_id_gets_a_placeholder_name(odd_trace, tmp_path):
    ((region, name),) = rows(convert(odd_trace, tmp_path / "out", "--ranks", "4"), "calls", "region", "name")
    assert region == 999 and "999" in name


@pytest.mark.parametrize("command", ["info", "print", "cut"])
def test_they_stop_no_command(odd_trace, command, tmp_path):
    otfmill(command, odd_trace, *(["-o", tmp_path / "out"] if command == "cut" else []))


def test_check_counts_them_and_fails_only_if_strict(odd_trace):
    report = json.loads(otfmill("check", odd_trace, "--json").stdout)
    assert report["damage"] == []
    found = sorted((entry["kind"], entry["location"], entry["count"]) for entry in report["anomalies"])
    assert found == [anomaly[:3] for anomaly in EXPECTED]
    text = otfmill("check", odd_trace, "--strict", status=1).stdout
    assert all(kind in text for kind, *_ in EXPECTED)


def test_a_sound_trace_has_none(specimen_trace):
    report = json.loads(otfmill("check", specimen_trace, "--strict", "--json").stdout)
    assert (report["events"], report["damage"], report["anomalies"]) == (200, [], [])


def test_no_complete_real_trace_is_damaged(complete_trace):
    assert json.loads(otfmill("check", complete_trace, "--json").stdout)["damage"] == []


def test_local_definitions_that_are_absent_for_all_locations_are_no_damage(tmp_path):
    archive = Archive()
    for thread in archive.ranks(2):
        thread.leaf("main", 0, 1)
    anchor = archive.write(tmp_path / "trace")
    for location in (0, 1):
        (tmp_path / f"trace/traces/{location}.def").unlink()
    (tmp_path / "trace/traces/77.evt").write_bytes(b"left over from an earlier run")
    out = convert(anchor, tmp_path / "out")
    assert rows(out, "anomalies", "kind") == [("no_local_definitions",)]
    assert rows(out, "calls", "location", "name") == [(0, "main"), (1, "main")]


@pytest.mark.parametrize("other_file_has", ["nothing", "a mapping", "clock offsets"])
def test_one_absent_file_of_local_definitions_is_damage_only_if_the_others_matter(other_file_has, tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    for thread in (first, second):
        thread.leaf("main", 0, 1)
    if other_file_has == "a mapping":
        first.mapping("region", {99: archive.region("main")})
    for time in (0, 100) if other_file_has == "clock offsets" else ():
        first.clock_offset(time, 5)
    anchor = archive.write(tmp_path / "trace")
    (tmp_path / "trace/traces/1.def").unlink()
    if other_file_has != "nothing":
        assert "1.def" in otfmill("convert", anchor, "-o", tmp_path / "out", status=1).stderr
        return
    out = convert(anchor, tmp_path / "out")
    assert rows(out, "anomalies", "kind", "location") == [("some_local_definitions", 1)]
    assert rows(out, "calls", "location", "name") == [(0, "main"), (1, "main")]


@pytest.mark.parametrize(
    "command",
    [
        ["convert"],
        ["convert", "--format=csv"],
        ["convert", "--format=arrow"],
        ["convert", "--layout=fastotf2"],
        ["cut"],
        ["cut", "--from=1us", "--to=1s"],
        ["convert", "--tables=call_counters,anomalies"],
        ["print"],
        ["info"],
        ["check"],
    ],
    ids=" ".join,
)
def test_random_and_extreme_values_in_every_field_stop_no_command(command, tmp_path):
    archive = RandomArchive(7)
    archive.definitions = [record for record in archive.definitions if not record[0].endswith("WriteLocation")]
    for location in archive.locations:
        archive.definitions.append(("OTF2_GlobalDefWriter_WriteLocation", [location.id, 0, 1, 0, 0]))
    output = ["-o", tmp_path / "out"] if command[0] in ("convert", "cut") else []
    result = otfmill(*command, archive.write(tmp_path / "trace"), *output)
    assert "undefined_id" in result.stdout + result.stderr
    if command in (["convert"], ["convert", "--format=arrow"]):
        for name in table_names(tmp_path / "out"):
            read_table(tmp_path / "out", name).validate(full=True)
