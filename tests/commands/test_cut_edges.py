"""A cut tells the truth about its window: what crosses an edge is whole or out, and OTF2's rules hold."""

import json
import random
import re
from collections import Counter

import pytest

from support import mpi_calls as mpi
from support.archives import Archive
from support.handmade import Encoder, Raw, write_by_hand
from support.programs import SAMPLE, otfmill, run
from support.sampling import Contexts
from support.tables import convert, rows
from support.traces import real_trace

NOTE_ON_A_CUT = "otfmill: This is a cut: it lacks the waits for messages and collectives that cross its edges.\n"


def window(start, end):
    return "--from", f"{start}ns", "--to", f"{end}ns"


def cut(trace, folder, *options):
    """The new anchor, and the warnings."""
    warnings = otfmill("cut", trace, "-o", folder, *options).stderr
    run("otf2-print", "--silent", folder / "traces.otf2")
    return folder / "traces.otf2", warnings


def result(command, trace, *options):
    done = otfmill(command, trace, "--format", "json", *options)
    return json.loads(done.stdout), done.stderr


def printed(anchor, location, pattern="."):
    """The kind and the time of the events, as libotf2 reads them, and their fields."""
    text = run("otf2-print", "-L", location, anchor).stdout
    found = re.findall(r"^([A-Z][A-Z0-9_]+) +\d+ +(\d+) *(.*)", text, flags=re.MULTILINE)
    return [(kind.lower(), int(time), fields) for kind, time, fields in found if re.search(pattern, kind)]


def records(anchor, location, pattern="."):
    return [event[:2] for event in printed(anchor, location, pattern)]


def messages(trace, folder, *options):
    out = convert(trace, folder, "--tables", "messages", *options)
    return rows(out, "messages", "send_ns", "receive_ns", "sender", "receiver", "tag", "bytes")


@pytest.fixture(params=[96, 4096], ids=["many chunks", "one chunk"])
def write(request, tmp_path):
    return lambda archive: write_by_hand(archive, tmp_path / "trace", event_chunk_bytes=request.param)


def test_a_message_in_flight_at_an_edge_is_out_and_shifts_no_other(write, tmp_path):
    archive = Archive()
    sender, receiver = archive.ranks(2)
    for start in range(0, 1000, 100):
        mpi.send(sender, start + 50, start + 51, to=1, size=start)
        mpi.receive(receiver, start + 20, start + 60, source=0, size=start)
    anchor, warnings = cut(write(archive), tmp_path / "cut", *window(455, 755))
    assert "2 messages and 0 collectives" in warnings
    assert messages(anchor, tmp_path / "out") == [(550, 560, 0, 1, 0, 500), (650, 660, 0, 1, 0, 600)]
    waits, notes = result("waits", anchor)
    assert [(row["pattern"], row["count"], row["wait_ns"]) for row in waits] == [("late_sender", 2, 60)]
    assert notes == NOTE_ON_A_CUT


def test_requests_keep_the_order_of_their_posting_and_are_whole(write, tmp_path):
    """Receive 1 is posted first and completed last. Many others, all before the window, lie around it."""
    archive = Archive()
    sender, receiver = archive.ranks(2)
    for start in range(0, 200, 10):
        if start == 100:
            mpi.post_receive(receiver, start, start, request=1)
            mpi.send(sender, start, start, to=1, size=1)
        mpi.send(sender, start + 1, start + 2, to=1)
        mpi.post_receive(receiver, start + 1, start + 2, request=9)
        mpi.complete(receiver, start + 3, start + 4, receives={9: 0})
    mpi.post_receive(receiver, 290, 291, request=2)
    mpi.post_receive(receiver, 292, 293, request=3)
    mpi.post_send(sender, 310, 311, to=1, request=7, size=2)
    mpi.post_send(sender, 320, 321, to=1, request=8, size=3)
    mpi.post_send(sender, 330, 331, to=1, request=9, size=4)
    receiver.mpi_request_test(335, 1)
    receiver.mpi_request_test(336, 2)
    mpi.complete(receiver, 340, 350, receives={3: 0})
    mpi.complete(receiver, 355, 360, receives={2: 0, 1: 0})
    mpi.post_receive(receiver, 370, 371, request=4)
    mpi.complete(sender, 380, 390, sends=[7, 9])
    mpi.complete(receiver, 410, 420, receives={4: 0})
    mpi.complete(sender, 500, 510, sends=[8])
    anchor, _ = cut(write(archive), tmp_path / "cut", *window(300, 400))
    assert messages(anchor, tmp_path / "out") == [(310, 360, 0, 1, 0, 2), (320, 350, 0, 1, 0, 3)]
    requests = [
        [(kind, time, int(fields.split()[-1])) for kind, time, fields in printed(anchor, location, "MPI")]
        for location in (0, 1)
    ]
    assert requests == [
        [("mpi_isend", 310, 7), ("mpi_isend", 320, 8), ("mpi_isend_complete", 390, 7), ("mpi_isend_complete", 400, 8)],
        [
            ("mpi_irecv_request", 300, 2),
            ("mpi_irecv_request", 300, 3),
            ("mpi_request_test", 336, 2),
            ("mpi_irecv", 350, 3),
            ("mpi_irecv", 360, 2),
        ],
    ]


def test_a_cancelled_request_takes_no_place_in_the_order(write, tmp_path):
    archive = Archive()
    sender, receiver = archive.ranks(2)
    mpi.post_send(sender, 10, 11, to=1, request=1)
    sender.mpi_request_cancelled(110, 1)
    mpi.send(sender, 120, 121, to=1)
    mpi.receive(receiver, 130, 140, source=0)
    anchor, warnings = cut(write(archive), tmp_path / "cut", *window(100, 200))
    assert (records(anchor, 0, "MPI"), records(anchor, 1, "MPI")) == ([("mpi_send", 120)], [("mpi_recv", 140)])
    assert warnings == ""


@pytest.fixture
def two_threads(write):
    """Rank 1's main thread posts a receive that its worker completes, and then receives by itself."""
    archive = Archive()
    sender, receiver = archive.ranks(2)
    mpi.post_receive(receiver, 10, 11, request=1)
    mpi.send(sender, 110, 111, to=1, size=1)
    mpi.send(sender, 120, 121, to=1, size=2)
    mpi.receive(receiver, 130, 140, source=0)
    mpi.complete(archive.location("Worker", receiver.group), 150, 160, receives={1: 0})
    return write(archive)


def test_another_thread_may_complete_a_request(two_threads, tmp_path):
    anchor, _ = cut(two_threads, tmp_path / "cut", *window(100, 200))
    assert messages(anchor, tmp_path / "out") == [(110, 160, 0, 1, 0, 1), (120, 140, 0, 1, 0, 2)]


def test_a_thread_that_is_left_out_takes_its_messages_with_it(two_threads, tmp_path):
    anchor, _ = cut(two_threads, tmp_path / "cut", "--location", "Master thread")
    assert messages(anchor, tmp_path / "out") == [(120, 140, 0, 1, 0, 2)]
    assert records(anchor, 1, "MPI") == [("mpi_recv", 140)]


def test_a_matched_probe_goes_with_its_message(write, tmp_path):
    archive = Archive()
    sender, receiver = archive.ranks(2)
    number = Encoder().packed
    for message, (sent, probed, received) in enumerate([(10, 110, 120), (130, 140, 150), (160, 170, 220)]):
        mpi.send(sender, sent, sent + 1, to=1)
        probe = number(0) + number(archive.world) + number(0) + number(message, 8)
        receiver.events.append((Raw(89, probe), [], probed, None))
        receiver.events.append((Raw(90, number(message, 8) + number(8, 8)), [], received, None))
    otfmill("cut", write(archive), "-o", tmp_path / "cut", *window(100, 200))
    out = convert(tmp_path / "cut", tmp_path / "out")
    assert [rows(out, table, "time_ns") for table in ("mpi_send", "mpi_probe", "mpi_mrecv")] == [
        [(130,)],
        [(140,)],
        [(150,)],
    ]


def test_a_collective_is_kept_if_it_ends_inside_on_every_rank(write, tmp_path):
    archive = Archive()
    early, late = archive.ranks(2)
    for start in range(0, 500, 100):
        mpi.collective(early, "barrier", start + 10, start + 60)
        mpi.collective(late, "barrier", start + 50, start + 70)
    trace = write(archive)
    for name, edges, begins, waited in [("a", (165, 465), [210, 310], 80), ("b", (130, 420), [130, 210, 310], 100)]:
        anchor, _ = cut(trace, tmp_path / name, *window(*edges))
        assert records(anchor, 0, "BEGIN") == [("mpi_collective_begin", time) for time in begins]
        assert [len(records(anchor, location, "COLLECTIVE")) for location in (0, 1)] == [2 * len(begins)] * 2
        waits, notes = result("waits", anchor)
        assert ([(row["rank"], row["wait_ns"]) for row in waits], notes) == ([(0, waited)], NOTE_ON_A_CUT)


def test_an_io_operation_is_whole_or_out(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    for start in (90, 140, 190):
        thread.io_operation_begin(start, matching_id=1)
        thread.io_operation_complete(start + 20, matching_id=1)
    anchor, _ = cut(write(archive), tmp_path / "cut", *window(100, 200))
    assert records(anchor, 0) == [("io_operation_begin", 140), ("io_operation_complete", 160)]


@pytest.mark.parametrize("occurrence", ["asynchronous", "synchronous_strict"])
def test_a_sensor_keeps_three_samples_on_each_side(write, occurrence, tmp_path):
    """500 W, read every 100 ms."""
    archive = Archive(ticks_per_second=1000)
    thread = archive.location()
    meter = archive.metric("meter", unit="J", mode="accumulated_start", occurrence=occurrence)
    with thread.call("work", 0, 1000):
        for time in range(0, 1001, 100):
            thread.sample(time, meter, time / 2)
    anchor, _ = cut(write(archive), tmp_path / "cut", "--from", "310ms", "--to", "590ms")
    assert [time for _, time in records(anchor, 0, "METRIC")] == list(range(100, 801, 100))
    assert {row["name"]: row["joules"] for row in result("energy", anchor)[0]}["work"] == pytest.approx(140)
    assert "Length: 800," in run("otf2-print", "-G", anchor).stdout


def test_a_counter_starts_from_its_last_reading_and_does_not_stretch_the_cut(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    cycles = archive.metric("cycles", type="uint64", mode="accumulated_start", occurrence="synchronous_strict")
    for name, start, end in [("a", 0, 150), ("b", 160, 300)]:
        thread.sample(start, cycles, 10 * start)
        with thread.call(name, start, end):
            thread.sample(end, cycles, 10 * end)
    trace = write(archive)
    anchor, _ = cut(trace, tmp_path / "cut", *window(100, 200))
    assert [time for _, time in records(anchor, 0, "METRIC")] == [100, 150, 160]
    for profile, _ in (result("profile", anchor), result("profile", trace, *window(100, 200))):
        assert [(row["name"], row["cycles_self"]) for row in profile] == [("a", 1500), ("b", 0)]


@pytest.mark.parametrize(("edges", "kept"), [((0, 100), 2), ((0, 50), 0), ((50, 100), 0)])
def test_a_program_has_its_begin_and_its_end_or_neither(write, edges, kept, tmp_path):
    archive = Archive()
    first = archive.location()
    first.program_begin(0, "solver")
    first.leaf("main", 10, 90)
    archive.location("Last", first.group).program_end(100, 0)
    anchor, _ = cut(write(archive), tmp_path / "cut", *window(*edges))
    assert len(records(anchor, 0, "PROGRAM") + records(anchor, 1, "PROGRAM")) == kept


def test_unwind_distances_start_from_nothing_and_the_running_sample_goes_on(write, tmp_path):
    archive = Archive()
    thread, contexts = archive.location(), Contexts(archive, period_ns=50)
    thread.calling_context_enter(0, contexts["start main"], 3)
    thread.calling_context_sample(20, contexts["start main solve old"], 3, contexts.timer)
    thread.calling_context_sample(80, contexts["start main solve hot"], 2, contexts.timer)
    thread.calling_context_sample(130, contexts["start main solve hot"], 1, contexts.timer)
    thread.calling_context_enter(150, contexts["start main solve MPI_Send"], 2)
    thread.calling_context_leave(250, contexts["start main solve MPI_Send"])
    thread.calling_context_leave(300, contexts["start main"])
    trace = write(archive)

    def distances(anchor):
        found = printed(anchor, 0, "ENTER|SAMPLE")
        return [(time, int(re.search(r"Distance: (\d+)", fields)[1])) for _, time, fields in found]

    anchor, _ = cut(trace, tmp_path / "cut", *window(100, 200))
    assert distances(anchor) == [(100, 3), (100, 3), (130, 1), (150, 2)]
    times = {row["name"]: row["self_ns"] for row in result("profile", anchor)[0]}
    assert times == {"hot": 50, "MPI_Send": 50, "start": 0, "main": 0, "solve": 0}
    assert distances(cut(trace, tmp_path / "without", "--exclude-region", "main")[0])[0] == (20, 5)


def test_a_flush_that_reaches_into_the_window_keeps_its_time(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.buffer_flush(10, 150)
    thread.leaf("tiny", 10, 152)
    anchor, _ = cut(write(archive), tmp_path / "cut", *window(100, 200))
    assert {row["name"]: row["self_ns"] for row in result("profile", anchor)[0]} == {"(buffer flush)": 50, "tiny": 2}


def test_a_call_whose_leave_is_lost_ends_where_it_did_though_its_caller_is_left_out(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    with thread.call("setup", 10, 30):
        thread.enter(15, "lost")
    thread.leaf("solve", 50, 60)
    anchor, _ = cut(write(archive), tmp_path / "cut", "--exclude-region", "setup")
    assert records(anchor, 0) == [("enter", 15), ("leave", 30), ("enter", 50), ("leave", 60)]


def test_salvaging_leaves_no_program_without_its_end(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    thread.program_begin(0, "solver")
    thread.leaf("main", 10, 90)
    thread.program_end(100, 0)
    trace = write(archive)
    events = trace.with_suffix("") / "0.evt"
    events.write_bytes(events.read_bytes()[:-4])
    assert records(cut(trace, tmp_path / "cut", "--salvage")[0], 0) == [("enter", 10), ("leave", 90)]


def test_a_wild_time_stays_inside_the_window(write, tmp_path):
    archive = Archive()
    thread = archive.location()
    with thread.call("main", 0, 300):
        thread.leaf("wild", 120, 2**64 - 5)
        thread.leaf("sound", 140, 150)
    anchor, _ = cut(write(archive), tmp_path / "cut", *window(100, 200))
    assert [time for _, time in records(anchor, 0)] == [100, 120, 120, 140, 150, 200]


def test_a_cut_says_that_it_leaves_out_a_sensor_of_its_host(tmp_path):
    archive = Archive()
    threads = archive.ranks(3, hosts=["one", "one", "two"])
    for thread in threads:
        thread.leaf("work", 0, 10)
    archive.location("meter", threads[0].group, "metric").sample(0, archive.metric("power", unit="W"), 8)
    trace = archive.write(tmp_path / "trace")
    warned = ["1 location of sensors" in cut(trace, tmp_path / str(rank), "--ranks", rank)[1] for rank in range(3)]
    assert warned == [False, True, False]


def test_a_cut_says_that_samples_keep_excluded_regions(tmp_path):
    archive = Archive()
    Contexts(archive, 10).sample(archive.location(), 5, "main solve")
    trace = archive.write(tmp_path / "trace")
    assert "stay whole" in cut(trace, tmp_path / "less", "--exclude-region", "solve")[1]
    assert cut(trace, tmp_path / "all")[1] == ""


def completeness(anchor):
    text = run("otf2-print", "-I", anchor).stdout
    return dict(re.findall(r"OTF2::(\w+)_COMPLETE\s+Property value\s+(\w+)", text))


def test_the_anchor_promises_only_what_the_cut_holds(tmp_path):
    trace = real_trace("scorep1.4-mpi-cuda-jacobi")
    promised = completeness(trace)
    assert list(promised.values()) == ["true"] * 4
    assert completeness(cut(trace, tmp_path / "whole", "--exclude-paradigm", "cuda")[0]) == promised
    broken = dict.fromkeys(["MPI_COMMUNICATION", "THREAD_FORK_JOIN_EVENT", "THREAD_LOCK_EVENT"], "false")
    assert completeness(cut(trace, tmp_path / "window", "--from", "20s", "--to", "40s")[0]) == promised | broken
    assert set(completeness(cut(trace, tmp_path / "rank", "--ranks", "0")[0]).values()) == {"false"}


def random_windows(trace, folder, count):
    """Their edges lie near events, since most of a run's time may hold none."""
    times = [time for (time,) in rows(convert(trace, folder, "--tables", "calls"), "calls", "start_ns")]
    draw = random.Random(len(times))
    return [sorted(time + draw.randrange(1000) for time in draw.sample(times, 2)) for _ in range(count)]


def test_a_random_window_has_the_call_paths_of_its_cut(complete_trace, tmp_path):
    def times(trace, *options):
        nodes, _ = result("profile", trace, "--by", "path", *options)
        return sorted((n["depth"], n["name"], n["inclusive_ns"], n["self_ns"]) for n in nodes if n["inclusive_ns"] > 0)

    for number, edges in enumerate(random_windows(complete_trace, tmp_path / "calls", 3)):
        anchor, _ = cut(complete_trace, tmp_path / str(number), *window(*edges))
        assert times(anchor) == times(complete_trace, *window(*edges)) != []


def calls_with_records_left_out(source, piece, start, end):
    """The times of the source's calls in the window whose sends, receives or collectives the cut lacks in part."""
    tables = ["mpi_send", "mpi_isend", "mpi_isend_complete", "mpi_recv", "mpi_irecv", "mpi_collective_end"]
    spans = {row[:2]: row[2:] for row in rows(source, "calls", "location", "event", "start_ns", "end_ns")}
    for table in (table for table in tables if (source / table).exists()):
        kept = Counter(rows(piece, table, "location", "time_ns") if (piece / table).exists() else [])
        found = rows(source, table, "location", "time_ns", "call")
        lacking = Counter(row[:2] for row in found) - kept
        for location, time, call in found:
            entered, left = spans[location, call]
            if (location, time) in lacking and entered <= end and start <= left:
                yield entered, left


def longest_gap(spans, start, end):
    gaps = []
    for entered, left in [*sorted(spans), (end, end)]:
        gaps.append((start, entered))
        start = max(start, left)
    return max(gaps, key=lambda gap: gap[1] - gap[0])


def waits_by_location(trace, *options):
    totals = Counter()
    for row in result("waits", trace, *options)[0]:
        totals[row["location"]] += row["wait_ns"]
    return totals


@pytest.mark.parametrize(
    "name",
    [
        "sample",
        "scorep1.3-mpi-late-sender",
        "scorep1.4-mpi-cuda-jacobi",
        "scorep2.0-mpi-sstmacro",
        "scorep3.0-tracer-stencil64",
        "scorep4.0-openacc-cuda-cloverleaf",
        "scorep7.1-pingpong",
    ],
)
def test_a_random_window_has_the_messages_and_waits_of_its_cut(name, tmp_path):
    trace = SAMPLE if name == "sample" else real_trace(name)
    source, every_message = convert(trace, tmp_path / "source"), messages(trace, tmp_path / "messages")
    oddities = set(re.findall(r"[a-z]+ (without a \w+|never|not recorded|received before)", result("waits", trace)[1]))
    compared = Counter()
    for number, (start, end) in enumerate(random_windows(trace, tmp_path / "calls", 5)):
        folder = tmp_path / str(number)
        anchor, _ = cut(trace, folder / "cut", *window(start, end))
        inside = [message for message in every_message if start <= min(message[:2]) and max(message[:2]) <= end]
        assert messages(anchor, folder / "messages") == inside
        found = re.findall(r"[a-z]+ (without a \w+|never|not recorded|received before)", result("waits", anchor)[1])
        assert set(found) <= oddities
        assert waits_by_location(anchor) <= waits_by_location(trace, *window(start, end))
        # The waits are the same wherever no call has lost a record.
        lost = calls_with_records_left_out(source, convert(anchor, folder / "tables"), start, end)
        first, last = longest_gap(lost, start, end)
        waits = sorted(result("waits", trace, *window(first, last))[0], key=str) if first < last else None
        assert waits is None or sorted(result("waits", anchor, *window(first, last))[0], key=str) == waits
        compared.update(messages=len(inside), waits=len(waits or []))
    assert compared["messages"] > 0 and compared["waits"] > 0


@pytest.mark.parametrize(
    ("name", "sensor"), [("scorep9.0-hip-mi300", "*rocm_smi*"), ("lo2s1.2-rome", "elab.conway.power")]
)
def test_a_random_window_has_the_energy_of_its_cut(name, sensor, tmp_path):
    def joules(trace, *options):
        found, _ = result("energy", trace, "--sensor", sensor, *options)
        return {(row["sensor"], row["location"], row["name"]): row["joules"] for row in found if row["joules"] > 0}

    def in_calls(shares):
        return {key: value for key, value in shares.items() if not key[2].startswith("(idle")}

    trace = real_trace(name)
    for number, edges in enumerate(random_windows(trace, tmp_path / "calls", 3)):
        otfmill("cut", trace, "-o", tmp_path / str(number), *window(*edges))
        expected = joules(trace, *window(*edges))
        assert in_calls(expected)
        assert joules(tmp_path / str(number), *window(*edges)) == pytest.approx(expected, rel=1e-6)
        assert in_calls(joules(tmp_path / str(number))) == pytest.approx(in_calls(expected), rel=1e-6)
