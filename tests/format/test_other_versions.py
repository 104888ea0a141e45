"""Records of older and newer versions of OTF2 read as libotf2 reads them."""

import pytest

from format.records_as_text import assert_same_records, read_with_otfmill, records_of
from support import libotf2
from support.archives import Archive
from support.handmade import WITHOUT_LENGTH, Encoder, Raw, write_by_hand
from support.random_archives import RandomArchive
from support.read_back import read_back


def numbers(*values):
    return b"".join(Encoder().packed(value) for value in values)


OLDER_RECORDS = {
    "clock_properties": [Raw(5, numbers(1000, 5, 77))],
    "attribute": [Raw(11, numbers(1, 2) + b"\4")],
    "location_group": [Raw(13, numbers(1, 2) + b"\1" + numbers(3))],
    "region": [Raw(15, numbers(old, 2, 3) + bytes([old]) + numbers(4, 5, 6)) for old in range(40)],
    "group": [Raw(18, numbers(old, 2) + bytes([old]) + numbers(2, 7, 8)) for old in range(9)],
    "metric_class": [Raw(20, numbers(1) + b"\2" + numbers(7, 8) + b"\1")],
    "comm": [Raw(22, numbers(1, 2, 3, 4))],
    "rma_win": [Raw(24, numbers(1, 2, 3))],
    "system_tree_node_property": [Raw(26, numbers(1, 2, 3))],
    "location_group_property": [Raw(28, numbers(1, 2, 3))],
    "location_property": [Raw(29, numbers(1, 2, 3))],
}


@pytest.mark.parametrize("kind", OLDER_RECORDS)
def test_a_shorter_record_gets_the_defaults_of_libotf2(kind, tmp_path):
    archive = Archive()
    archive.definitions = [(record, None) for record in OLDER_RECORDS[kind]]
    anchor = write_by_hand(archive, tmp_path, version=(1, 0, 0))
    ours = read_with_otfmill(anchor, [])
    assert [record[1] for record in ours[1:]] == [kind] * len(OLDER_RECORDS[kind])
    assert_same_records(ours, records_of(read_back(anchor)))


def with_trailing_fields(function, arguments):
    """The record as a later version might store it. Those without a length cannot grow."""
    if libotf2.kind_of(function)[1] in WITHOUT_LENGTH:
        return function
    encoded = Encoder().record(function, arguments)
    return Raw(encoded[0], encoded[10 if encoded[1] == 0xFF else 2 :] + b"\3new")


def test_unknown_records_and_trailing_fields_are_skipped(tmp_path):
    expected = records_of(RandomArchive(6))
    archive = RandomArchive(6)
    archive.definitions = [(with_trailing_fields(*record), record[1]) for record in archive.definitions]
    archive.definitions[3:3] = [(Raw(200, b"short"), None), (Raw(44, b"long" * 100), None)]
    for location in archive.locations:
        location.events = [(with_trailing_fields(f, a), listed, time, a) for f, listed, time, a in location.events]
        _, attributes, time, _ = location.events[7]
        location.events[7:7] = [(Raw(93, b"short"), attributes, time, None), (Raw(250, b"long" * 100), [], time, None)]
    anchor = write_by_hand(archive, tmp_path, version=(3, 9, 0))
    ids = [location.id for location in archive.locations]
    assert_same_records(records_of(read_back(anchor, ids, as_stored=True)), expected)
    assert_same_records(read_with_otfmill(anchor, ids), expected)
