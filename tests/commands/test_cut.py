"""`cut` writes archives that libotf2 reads."""

import pytest

from support import libotf2
from support.archives import Archive
from support.compare import compare, reference
from support.programs import otfmill, run
from support.read_back import read_back
from support.tables import assert_same_tables, convert, read_table, rows, snapshot


def cut(trace, folder, *options):
    otfmill("cut", trace, "-o", folder, *options)
    run("otf2-print", "--silent", folder / "traces.otf2")
    return folder / "traces.otf2"


def without_declared_counts(folder):
    return read_table(folder, "locations").drop_columns("number_of_events")


def test_with_no_selection_it_gives_the_tables_of_its_source(complete_trace, tmp_path):
    copy = convert(cut(complete_trace, tmp_path / "cut"), tmp_path / "copy")
    source = convert(complete_trace, tmp_path / "source")
    assert_same_tables(copy, source, without=["anomalies", "locations"])
    # The copy declares the true numbers of events, which is all that it may mend.
    assert without_declared_counts(copy) == without_declared_counts(source)
    mended = ("wrong_event_count", "wrong_definition_count", "no_local_definitions")
    columns = read_table(source, "anomalies").column_names
    assert rows(copy, "anomalies", *columns) == [r for r in rows(source, "anomalies", *columns) if r[0] not in mended]


def test_libotf2_reads_every_kind_of_record_in_the_copy_as_in_the_source(specimen_trace, tmp_path):
    copy, source = read_back(cut(specimen_trace, tmp_path / "cut")), read_back(specimen_trace)
    assert copy.global_definitions() == source.global_definitions()
    assert copy.markers == source.markers
    assert [location.events for location in copy.locations] == [location.events for location in source.locations]


def events_of(anchor):
    locations = read_back(anchor).locations
    return {at.id: [(libotf2.kind_of(event[0])[1], event[2], *event[3][:1]) for event in at.events] for at in locations}


@pytest.fixture
def two_ranks(tmp_path):
    archive = Archive()
    main, early, long, late = (archive.region(name) for name in ("main", "early", "long", "late"))
    for thread in archive.ranks(2):
        with thread.call(main, 0, 100):
            thread.leaf(early, 5, 10)
            with thread.call(long, 20, 50):
                thread.mpi_request_test(25, 1)
                thread.mpi_request_test(40, 2)
            thread.leaf(late, 55, 90)
    return archive.write(tmp_path / "trace")


def test_calls_that_cross_the_edges_of_a_window_are_balanced(two_ranks, tmp_path):
    anchor = cut(two_ranks, tmp_path / "cut", "--from", "30ns", "--to", "60ns")
    run("otf2-print", "--silent", "-Werror", anchor)
    assert events_of(anchor)[1] == [
        ("enter", 30, 0),
        ("enter", 30, 2),
        ("mpi_request_test", 40, 2),
        ("leave", 50, 2),
        ("enter", 55, 3),
        ("leave", 60, 3),
        ("leave", 60, 0),
    ]
    otfmill("check", anchor, "--strict")


def test_ranks_and_regions_are_selected(two_ranks, tmp_path):
    anchor = cut(two_ranks, tmp_path / "cut", "--ranks", "1", "--exclude-region", "l*")
    run("otf2-print", "--silent", "-Werror", anchor)
    events = events_of(anchor)
    assert not events.get(0)
    assert [event[1] for event in events[1]] == [0, 5, 10, 25, 40, 100]
    otfmill("check", anchor, "--strict")


@pytest.mark.threads
def test_a_window_over_several_chunks_keeps_its_calls_and_their_depths(long_trace, tmp_path):
    start, end = 200 * 10**6, 500 * 10**6
    anchor = cut(long_trace, tmp_path / "cut", "--from", f"{start}ns", "--to", f"{end}ns", "-j", 3)
    otfmill("check", anchor, "--strict")
    piece = convert(anchor, tmp_path / "piece")
    assert compare(reference(anchor, tmp_path / "reference"), piece)[0] > 50_000
    window = convert(long_trace, tmp_path / "window", "--from", f"{start}ns", "--to", f"{end}ns")
    assert rows(piece, "calls", "event", "depth", "name")[0][1:] == (1, "main")
    in_event_order = (read_table(out, "calls").sort_by("event").select(["depth", "name"]) for out in (piece, window))
    assert next(in_event_order).equals(next(in_event_order))


def test_it_never_overwrites_an_archive_unasked_nor_its_source(two_ranks, tmp_path):
    cut(two_ranks, tmp_path / "cut")
    before = snapshot(tmp_path)
    assert "--force" in otfmill("cut", two_ranks, "-o", tmp_path / "cut", "--to", "5ns", status=1).stderr
    otfmill("cut", two_ranks, "-o", two_ranks.parent, "--to", "5ns", "--force", status=2)
    assert snapshot(tmp_path) == before
    assert len(events_of(cut(two_ranks, tmp_path / "cut", "--to", "4ns", "--force"))[0]) == 2
