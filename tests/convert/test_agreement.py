"""Conversions agree row for row with libotf2, in both layouts, in all formats and on any number of threads."""

import random

import pyarrow.parquet
import pytest

from support.archives import Archive
from support.compare import Mismatch, compare, compare_samples, reference
from support.handmade import write_by_hand
from support.programs import limit
from support.replay import events_of, printed_events_by_location, replay
from support.specimen import specimen
from support.tables import assert_same_tables, convert, in_order, read_files, rows, table_names
from support.traces import COMPLETE_TRACES, make_trace, real_trace

# Large enough for calls that span chunks in cluster and single.
SHAPES = {"cluster": "450e3", "single": "250e3", "counters": "40e3", "wide": "40e3"}
LAYOUTS = ["tables", "fastotf2"]
ODDLY_NESTED = "scorep3.0-tracer-stencil64"


@pytest.fixture(scope="module", params=[*COMPLETE_TRACES, *SHAPES])
def judged_trace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("judged")
    name = request.param
    anchor = make_trace(name, SHAPES[name], folder / "trace") if name in SHAPES else real_trace(name)
    return anchor, reference(anchor, folder / "reference")


def paired_by_names(anchor, calls, samples):
    """The reference ends the innermost call, as FastOTF2 does. This gives its calls the ends that the tables have."""
    calls = calls.sort_values(["location", "start_ns", "depth"], ignore_index=True)
    replayed = [call for _, events in sorted(printed_events_by_location(anchor).items()) for call in replay(events)[0]]
    for column in ("depth", "end_ns", "self_ns"):
        calls[column] = [getattr(call, column) for call in replayed]
    return calls.assign(duration_ns=calls.end_ns - calls.start_ns), samples


def file_groups(folder):
    """The files of each table, or of each of the two kinds in the fastotf2 layout."""
    groups = {name: sorted((folder / name).iterdir()) for name in table_names(folder)}
    groups |= {kind: sorted(folder.glob(f"*_{kind}.*")) for kind in ("callgraph", "metrics") if not groups}
    return {name: files for name, files in groups.items() if files}


def csv_lines(files):
    """One header, and the rows of all the files."""
    contents = [file.read_bytes().splitlines(keepends=True) for file in files]
    assert len({lines[0] for lines in contents}) == 1
    return [contents[0][0], *(line for lines in contents for line in lines[1:])]


def contents(folder):
    return {
        name: sorted(csv_lines(files)) if files[0].suffix == ".csv" else in_order(read_files(files))
        for name, files in file_groups(folder).items()
    }


def has_many_files(folder):
    return len(list(folder.iterdir())) > 1000


def in_few_files(folder):
    """pandas takes too long over ten thousand files, so those of the fastotf2 layout are joined first."""
    if not has_many_files(folder):
        return folder
    joined = folder.with_name(folder.name + "-joined")
    joined.mkdir()
    for kind, files in file_groups(folder).items():
        if files[0].suffix == ".csv":
            (joined / f"all_{kind}.csv").write_bytes(b"".join(csv_lines(files)))
        else:
            pyarrow.parquet.write_table(read_files(files), joined / f"all_{kind}.parquet")
    return joined


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_format_agrees_on_1_2_and_7_threads_with_64_files(judged_trace, layout, tmp_path):
    anchor, expected = judged_trace
    if layout == "tables" and anchor.parent.name == ODDLY_NESTED:
        expected = paired_by_names(anchor, *expected)

    def converted(file_format, threads):
        options = "--layout", layout, "--format", file_format, "-j", threads
        return convert(anchor, tmp_path / f"{file_format}-{threads}", *options, preexec_fn=limit("NOFILE", 64))

    parquet, text = converted("parquet", 7), converted("csv", 2)
    for folder in (parquet, text):
        assert sum(compare(expected, in_few_files(folder))) > 0
    others = [("arrow", 1)]
    # Making ten thousand files takes seconds, so there each format gets one number of threads.
    if not has_many_files(parquet):
        others += [("arrow", 2), ("arrow", 7), ("parquet", 1), ("parquet", 2), ("csv", 1), ("csv", 7)]
    for judged, formats in ((parquet, ("parquet", "arrow")), (text, ("csv",))):
        judged_contents = contents(judged)
        for other in others:
            assert other[0] not in formats or contents(converted(*other)) == judged_contents, other


@pytest.mark.parametrize(("layout", "counts"), [("fastotf2", (40, 19_722)), ("tables", (40, 72_584))])
def test_the_sample_of_fastotf2_has_its_known_rows(layout, counts, tmp_path):
    anchor = real_trace("scorep9.0-hip-mi300")
    assert compare(reference(anchor, tmp_path / "r"), convert(anchor, tmp_path / "out", "--layout", layout)) == counts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_big_endian_archive_agrees(layout, tmp_path):
    anchor = write_by_hand(specimen(), tmp_path / "trace", "big")
    out = convert(anchor, tmp_path / "out", "--layout", layout)
    assert compare(reference(anchor, tmp_path / "reference"), out)[0] == 33


def test_both_byte_orders_give_the_same_tables(specimen_trace, tmp_path):
    big_endian = write_by_hand(specimen(), tmp_path / "trace", "big")
    assert_same_tables(convert(big_endian, tmp_path / "big"), convert(specimen_trace, tmp_path / "little"))


def test_the_comparison_notices_a_wrong_row(specimen_trace, tmp_path):
    calls, samples = reference(specimen_trace, tmp_path / "reference")
    calls.loc[5, "start_ns"] += 2
    with pytest.raises(Mismatch):
        compare((calls, samples), convert(specimen_trace, tmp_path / "out"))


def wandering_stacks(seed):
    """Stacks that climb and fall far, with stray Leaves, calls that never end, and samples that repeat."""
    draw = random.Random(seed)
    archive = Archive()
    metric = archive.metric("level", "phase", type="int64")
    for location in archive.ranks(3):
        time, climbing = 0, 0.4
        for _ in range(3000):
            time += draw.randrange(3)
            climbing = draw.choice([0.1, 0.5, 0.9]) if draw.random() < 0.02 else climbing
            if draw.random() < 0.2:
                location.sample(time, metric, draw.randrange(-1, 1), time // 500)
            else:
                location.event("enter" if draw.random() < climbing else "leave", time, f"f{draw.randrange(9)}")
    return archive


@pytest.mark.threads
@pytest.mark.parametrize("chunk_bytes", [64, 1000])
@pytest.mark.parametrize("seed", [1, 2])
def test_calls_pair_across_any_number_of_chunks(seed, chunk_bytes, tmp_path):
    archive = wandering_stacks(seed)
    expected = reference(archive.write(tmp_path / "one-chunk"), tmp_path / "reference")
    anchor = write_by_hand(archive, tmp_path / "many-chunks", event_chunk_bytes=chunk_bytes)
    compare(expected, convert(anchor, tmp_path / "fastotf2", "--layout", "fastotf2", "-j", 7))
    # Here libotf2's reference ends the innermost call, as FastOTF2 does, and the tables go by names.
    out = convert(anchor, tmp_path / "tables", "-j", 7)
    compare_samples(out, expected[1])
    columns = ["event", "depth", "start_ns", "end_ns", "self_ns", "parent", "end_event"]
    expected_calls, expected_samples = [], []
    for location in archive.locations:
        events = events_of(location)
        calls, call_of = replay(events)
        expected_calls += [(location.id, *(getattr(call, column) for column in columns), call.name) for call in calls]
        expected_samples += [(location.id, at, call_of[at]) for at, e in enumerate(events, 1) if e.kind == "metric"]
    assert rows(out, "calls", "location", *columns, "region") == expected_calls
    assert rows(out, "metrics", "location", "event", "call") == sorted(2 * expected_samples)


@pytest.mark.threads
@pytest.mark.parametrize("file_format", ["parquet", "arrow", "csv"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_threads_that_share_one_location_give_the_rows_of_one_thread(long_trace, layout, file_format, tmp_path):
    options = "--layout", layout, "--format", file_format, "-j"
    one, many = (contents(convert(long_trace, tmp_path / str(n), *options, n)) for n in (1, 4))
    assert many == one
