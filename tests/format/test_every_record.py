"""The decoder and the encoder against libotf2: every kind of record, field for field, matched by the fields' names."""

import pytest

from format.records_as_text import assert_same_records, read_with_otfmill, records_of, write_with_otfmill
from support import libotf2
from support.handmade import write_by_hand
from support.random_archives import RandomArchive
from support.read_back import read_back


# The last is long enough to fill several chunks of events and of definitions.
@pytest.fixture(scope="module", params=[(1, 4), (2, 4), (3, 4), (4, 40)], ids=lambda p: f"seed{p[0]}")
def archive(request):
    return RandomArchive(*request.param)


def ids_of(archive):
    return [location.id for location in archive.locations]


def test_the_random_archives_hold_every_kind():
    kinds = {}
    for file, kind, _ in records_of(RandomArchive(1)):
        kinds.setdefault(file, set()).add(kind)
    assert {file: len(kinds[file]) for file in ("/0.evt", ".def", "/0.def", ".marker")} == {
        "/0.evt": 79,
        ".def": 38,
        "/0.def": len(libotf2.functions("OTF2_DefWriter_Write")),
        ".marker": 2,
    }


def test_otfmill_reads_what_libotf2_writes(archive, tmp_path):
    anchor = archive.write(tmp_path / "trace")
    assert_same_records(read_with_otfmill(anchor, ids_of(archive)), records_of(archive))


def test_libotf2_reads_what_otfmill_writes(archive, tmp_path):
    anchor = write_with_otfmill(records_of(archive), tmp_path)
    assert_same_records(records_of(read_back(anchor, ids_of(archive), as_stored=True)), records_of(archive))


@pytest.mark.parametrize("order", ["little", "big"])
def test_both_read_either_byte_order(order, tmp_path):
    archive = RandomArchive(5, repeats=8)
    anchor = write_by_hand(archive, tmp_path, order)
    assert_same_records(records_of(read_back(anchor, ids_of(archive), as_stored=True)), records_of(archive))
    assert_same_records(read_with_otfmill(anchor, ids_of(archive)), records_of(archive))
