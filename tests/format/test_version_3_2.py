"""What OTF2 3.1 and 3.2 added. The installed libotf2 is older, so the records are spelled out byte by byte.

libotf2 3.2 writes these very bytes for these arguments, and its otf2-print reads them back so.
"""

import pytest

from support.archives import Archive
from support.handmade import Raw, write_by_hand
from support.programs import otfmill
from support.tables import assert_same_tables, convert, read_table, rows

KERNEL, CANCEL, OPENMP_TARGET, COMM_LOCATION_GROUPS = 40, 39, 25, 7
# The time, the record, its table, and its fields.
EVENTS = [
    (20, Raw(89, bytes.fromhex("0101 0101 0107 ff")), "mpi_probe", (1, 1, 7, None)),
    (30, Raw(89, bytes.fromhex("0101 0101 020001 050200000001")), "mpi_probe", (1, 1, 256, 2**32 + 2)),
    (40, Raw(90, bytes.fromhex("050200000001 020010")), "mpi_mrecv", (2**32 + 2, 4096)),
    (50, Raw(91, bytes.fromhex("0103 050500000002")), "mpi_imrecv_request", (3, 2**33 + 5)),
    (60, Raw(92, bytes.fromhex("050500000002 0140")), "mpi_imrecv", (2**33 + 5, 64)),
]
FIELDS = {
    "mpi_probe": ["sender", "communicator", "tag", "message_id"],
    "mpi_mrecv": ["message_id", "msg_length"],
    "mpi_imrecv_request": ["message_id", "request_id"],
    "mpi_imrecv": ["request_id", "msg_length"],
}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    """Two ranks that are whole processes. Rank 0 is the second process, and its second thread probes."""
    archive = Archive()
    sender, receiver = archive.location(id=5), archive.location(id=8)
    prober = archive.location("OMP thread 1", receiver.group, id=9)
    archive.define("group", group_type=COMM_LOCATION_GROUPS, paradigm="mpi", members=[receiver.group, sender.group])
    archive.communicator("reversed", [1, 0])
    world = archive.communicator("world", [0, 1])
    archive.region("saxpy", region_role=KERNEL, paradigm=OPENMP_TARGET)
    archive.region("give up", region_role=CANCEL, paradigm="openmp")
    sender.mpi_send(10, 0, world, 256, 4096)
    prober.events += [(record, [], time, None) for time, record, _, _ in EVENTS]
    return write_by_hand(archive, tmp_path_factory.mktemp("trace"), version=(3, 2, 0))


@pytest.fixture(scope="module")
def tables(trace, tmp_path_factory):
    return convert(trace, tmp_path_factory.mktemp("tables") / "out")


@pytest.mark.parametrize("table", FIELDS)
def test_each_probe_record_has_a_table_of_its_fields(tables, table):
    expected = [(time, 9, *fields) for time, _, name, fields in EVENTS if name == table]
    assert rows(tables, table, "time_ns", "location", *FIELDS[table]) == expected
    assert read_table(tables, "anomalies").num_rows == 0


def test_the_new_enumerators_have_names(tables):
    assert rows(tables, "regions", "name", "region_role", "paradigm") == [
        ("give up", "cancel", "openmp"),
        ("saxpy", "kernel", "openmp_target"),
    ]
    assert ("comm_location_groups",) in rows(tables, "groups", "group_type")


def test_a_rank_may_be_a_whole_process(tables):
    assert rows(tables, "locations", "location", "rank") == [(5, 1), (8, 0), (9, 0)]
    assert rows(tables, "mpi_send", "peer_location") == [(8,)]
    assert rows(tables, "mpi_probe", "peer_location") == [(5,), (5,)]


def test_a_cut_keeps_the_records_and_the_version(trace, tables, tmp_path):
    otfmill("cut", trace, "-o", tmp_path / "cut")
    assert_same_tables(convert(tmp_path / "cut", tmp_path / "out"), tables)
    assert "3.2.0" in otfmill("info", tmp_path / "cut").stdout
