"""The tables of all other kinds of record, against libotf2 and otf2-print."""

import re
from collections import Counter

import pytest

from format.records_as_text import FIELD_NAMES
from support import libotf2
from support.archives import UNDEFINED, Archive
from support.printed import event_counts
from support.programs import otfmill, run
from support.read_back import read_back
from support.tables import convert, in_order, read_table, rows, table_names


@pytest.fixture(scope="module")
def specimen_tables(specimen_trace, tmp_path_factory):
    return convert(specimen_trace, tmp_path_factory.mktemp("tables") / "out")


def plural(kind):
    return re.sub(r"(?<=[^aeiou])y$", "ie", kind) + ("es" if kind.endswith("ss") else "s")


def test_rows_per_kind_are_those_of_otf2_print(complete_trace, tmp_path):
    events = run("otf2-print", complete_trace).stdout
    counts = event_counts(events)
    expected = {"calls": counts.pop("enter", 0), "metrics": sum(map(int, re.findall(r", (\d+) Values?:", events)))}
    expected |= {kind: count for kind, count in counts.items() if kind not in ("leave", "metric")}
    if attributes := len(re.findall(r'\("[^"]*" <\d+>; ', "".join(re.findall("ADDITIONAL ATTRIBUTES.*", events)))):
        expected["attribute_values"] = attributes
    definitions = run("otf2-print", "-G", complete_trace).stdout
    expected["metric_members"] = 0
    expected |= Counter(plural(kind.lower()) for kind in re.findall(r"^([A-Z_]+)  ", definitions, flags=re.MULTILINE))
    expected["clock_properties"] = expected.pop("clock_propertiess")

    out = convert(complete_trace, tmp_path / "out")
    assert {name: read_table(out, name).num_rows for name in table_names(out) if name != "anomalies"} == expected


def shown_as(kind, value, strings):
    """What a table may show for one argument of libotf2's callback."""
    if kind == "char*":
        return value.decode()
    if kind.endswith("*"):
        return [shown_as(kind[:-1], element, strings) for element in value]
    if kind.endswith("Ref"):
        return None if value == 256 ** libotf2.size_of(kind) - 1 else strings[value] if "String" in kind else value
    return value


def assert_row_shows(row, function, arguments, strings):
    record_kind = libotf2.kind_of(function)[1]
    for (kind, name), value in zip(libotf2.record_parameters(function), arguments, strict=True):
        column = FIELD_NAMES.get((record_kind, name), FIELD_NAMES.get(name, name))
        if name == "self":
            assert next(iter(row.values())) == value
        elif column not in row:
            assert name.startswith("number_of_") or kind.endswith(("*", "TimeStamp")) or name == "type", (name, row)
        elif kind == "OTF2_AttributeValue":
            assert strings[value % 2**32] in row.values()
        elif kind.startswith("OTF2_") and not kind.endswith(("Ref", "*")):
            word = {"float64": "double", "yes": "true", "no": "false"}.get(row[column], row[column])
            assert word == word.lower() and libotf2.enumerator(kind, word) == value, (function, name)
        elif (record_kind, name) != ("clock_properties", "realtime_timestamp") and record_kind != "io_paradigm":
            assert row[column] == shown_as(kind, value, strings), (function, name)


@pytest.fixture(scope="module")
def specimen_records(specimen_trace):
    archive = read_back(specimen_trace)
    strings = {a[0]: a[1].decode() for function, a in archive.global_definitions() if function.endswith("WriteString")}
    return archive, strings


def test_every_kind_of_event_has_a_table_of_its_fields(specimen_records, specimen_tables):
    archive, strings = specimen_records
    seen = {"enter", "leave", "metric"}
    for position, (function, _, time, arguments) in enumerate(archive.locations[0].events, start=1):
        if (kind := libotf2.kind_of(function)[1]) not in seen:
            seen.add(kind)
            (row,) = read_table(specimen_tables, kind).to_pylist()
            assert list(row.items())[:3] == [("location", 0), ("event", position), ("time_ns", time - 100)]
            assert_row_shows(row, function, arguments, strings)
    assert len(seen) == 79
    assert rows(specimen_tables, "buffer_flush", "time_ns", "stop_time_ns") == [(840, 845)]


def test_every_kind_of_definition_has_a_table_of_its_fields(specimen_records, specimen_tables):
    archive, strings = specimen_records
    by_function = {}
    for function, arguments in archive.global_definitions():
        by_function.setdefault(function, []).append(arguments)
    assert len(by_function) == 38
    for function, records in by_function.items():
        kind = libotf2.kind_of(function)[1]
        table = in_order(read_table(specimen_tables, kind if kind == "clock_properties" else plural(kind)))
        for row, arguments in zip(table.to_pylist(), sorted(records), strict=True):
            assert_row_shows(row, function, arguments, strings)


def test_attribute_lists_name_their_event_and_their_call(specimen_tables):
    got = read_table(specimen_tables, "attribute_values").to_pylist()
    expected = {"reason": (1, "start"), "size": (1, 300), "share": (1, 0.25), "code": (78, -1)}
    assert sorted(row["name"] for row in got) == sorted(expected)
    for row in got:
        event, value = expected[row["name"]]
        assert (row["location"], row["event"], row["call"]) == (0, event, 1)
        assert value in [cell for column, cell in row.items() if "value" in column]


def test_markers_have_tables(specimen_tables):
    assert rows(specimen_tables, "markers", "marker", "text") == [(0, "look here")]
    assert rows(specimen_tables, "marker_definitions", "marker_category", "severity") == [("category", "low")]


def test_tables_picks_and_adds(specimen_trace, specimen_tables, tmp_path):
    assert not {"mapping_tables", "clock_offsets"} & set(table_names(specimen_tables))
    out = convert(specimen_trace, tmp_path / "out", "--tables", "MPI_Send,clock_offsets,mapping_tables")
    assert {"mpi_send", "clock_offsets", "mapping_tables"} <= set(table_names(out))
    assert "mpi_recv" not in table_names(out)
    assert read_table(out, "mpi_send") == read_table(specimen_tables, "mpi_send")
    assert [20, 90] in [column.to_pylist() for column in read_table(out, "clock_offsets").columns]


def test_an_unknown_table_is_refused_with_the_nearest_name(specimen_trace, tmp_path):
    result = otfmill("convert", specimen_trace, "-o", tmp_path / "out", "--tables", "mpi_sned", status=2)
    assert "mpi_send" in result.stderr
    assert not (tmp_path / "out").exists()


def test_peers_are_found_through_their_communicators(tmp_path):
    archive = Archive()
    # The ids are in another order than the ranks.
    threads = [archive.location(id=id) for id in (40, 10, 30, 20)]
    archive.define("group", group_type="comm_locations", paradigm="mpi", members=threads)
    world = archive.communicator("world", range(4))
    odd = archive.communicator("odd, reversed", [3, 1])
    alone = archive.define("comm", "self", archive.define("group", group_type="comm_self", paradigm="mpi"))
    bridge = archive.define("inter_comm", "bridge", archive.rank_group([0, 2]), archive.rank_group([3, 1]), world)
    in_world_ranks = archive.define("group", "", "comm_group", "mpi", "global_members", members=[1, 3])
    flagged = archive.define("comm", "global members", in_world_ranks)
    # The sender's rank in the world, the communicator, the receiver's rank in that, and the receiver's location.
    sends = [(1, world, 2, 30), (1, odd, 0, 20), (3, odd, 1, 10), (2, alone, 0, 30), (0, bridge, 0, 20)]
    sends += [(3, bridge, 1, 30), (1, flagged, 3, 20), (0, world, 4, None), (0, world, UNDEFINED, None)]
    for time, (rank, communicator, receiver, _) in enumerate(sends):
        threads[rank].mpi_send(time, receiver, communicator)
    threads[1].rma_put(20, archive.define("rma_win", "window", odd), remote=0)
    threads[1].mpi_collective_end(21, "bcast", odd, root=1)
    archive.location("OMP thread 1", threads[0].group, id=50).mpi_recv(22, 1, bridge)

    out = convert(archive.write(tmp_path / "trace"), tmp_path / "out")
    assert rows(out, "mpi_send", "time_ns", "peer_location") == [(time, send[3]) for time, send in enumerate(sends)]
    assert rows(out, "mpi_send", "time_ns", "receiver")[-1] == (8, None)
    assert rows(out, "rma_put", "peer_location") == [(20,)]
    assert rows(out, "mpi_collective_end", "peer_location") == [(10,)]
    assert rows(out, "mpi_recv", "location", "peer_location") == [(50, 10)]


def test_an_enumerator_of_a_later_version_is_shown_as_its_number(tmp_path):
    archive = Archive()
    archive.region("novel", region_role=41)
    assert rows(convert(archive.write(tmp_path / "trace"), tmp_path / "out"), "regions", "region_role") == [("41",)]
