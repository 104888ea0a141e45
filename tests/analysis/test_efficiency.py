"""The POP efficiencies, against arithmetic on paper, a plain replay, and SQL on real traces."""

import pytest

from support.archives import Archive
from support.mpi_calls import collective, receive, send
from support.programs import otfmill
from support.random_traffic import Traffic
from support.results import analysed, cells, database
from support.tables import convert
from support.threads import team
from support.traces import real_trace

FACTORS = (
    "parallel_efficiency",
    "load_balance",
    "communication_efficiency",
    "serialisation_efficiency",
    "transfer_efficiency",
    "thread_efficiency",
)


def factors(trace, *options):
    (row,) = analysed("efficiency", trace, *options)
    return [row[name] for name in FACTORS]


def relay(folder, scale=1):
    """Rank 0 works for 40 and sends. Rank 1 works for 10, gets the message at 48, and works for 32 more."""
    archive = Archive()
    first, second = archive.ranks(2)
    for location, start in ((first, 0), (second, 60)):
        location.leaf("MPI_Init", start, 100)
    first.leaf("produce", 100, 100 + 40 * scale)
    send(first, 100 + 40 * scale, 100 + 44 * scale, to=1)
    first.leaf("MPI_Finalize", 100 + 44 * scale, 900)
    receive(second, 100 + 10 * scale, 100 + 48 * scale, source=0)
    second.leaf("MPI_Finalize", 100 + 80 * scale, 900)
    return archive.write(folder)


def with_barrier(folder, *work):
    archive = Archive()
    for location, time in zip(archive.ranks(len(work)), work, strict=True):
        location.leaf("solve", 0, time)
        collective(location, "barrier", time, max(work) + 10)
    return archive.write(folder)


def test_a_relay_loses_time_to_serialisation_and_transfer(tmp_path):
    trace = relay(tmp_path / "trace")
    assert factors(trace) == pytest.approx([41 / 80, 41 / 42, 42 / 80, 42 / 72, 72 / 80, 1])
    assert cells(analysed("efficiency", trace), "runtime_ns", "ideal_runtime_ns", "useful_ns") == [(80, 72, 82)]
    by_process = analysed("efficiency", trace, "--by", "process")
    assert cells(by_process, "rank", "work_ns", "mpi_ns", "idle_ns") == [(1, 42, 38, 0), (0, 40, 40, 0)]


def test_waiting_at_a_barrier_is_imbalance_and_not_serialisation(tmp_path):
    trace = with_barrier(tmp_path / "trace", 90, 30, 30)
    assert factors(trace) == pytest.approx([50 / 100, 50 / 90, 90 / 100, 1, 90 / 100, 1])
    assert factors(trace, "--ranks", "1-2")[:5] == pytest.approx([0.3, 1, 0.3, None, 0.9])


def test_waiting_in_a_scan_is_not_transfer(tmp_path):
    archive = Archive()
    first, second = archive.ranks(2)
    first.leaf("produce", 0, 50)
    collective(first, "scan", 50, 52)
    collective(second, "scan", 0, 52)
    second.leaf("consume", 52, 100)
    assert factors(archive.write(tmp_path / "trace"))[3:5] == pytest.approx([50 / 98, 98 / 100])


def test_a_window_is_the_runtime(tmp_path):
    # Rank 0 works for 20 of it. Rank 1 can then work for its 12.
    found = factors(relay(tmp_path / "trace"), "--from", "120ns", "--to", "160ns")
    assert found == pytest.approx([16 / 40, 16 / 20, 20 / 40, 20 / 32, 32 / 40, 1])


def test_an_empty_window_has_the_columns_that_were_asked_for(tmp_path):
    result = otfmill("efficiency", relay(tmp_path / "trace"), "--by", "process", "--from", "1s", "--format", "csv")
    assert result.stdout == "rank,process,work_ns,threads,useful_ns,mpi_ns,barrier_ns,idle_ns\n"


def test_a_chain_of_messages_in_one_instant_is_followed(tmp_path):
    archive = Archive()
    last, middle, first = archive.ranks(3)
    first.leaf("produce", 0, 50)
    send(first, 50, 50, to=1)
    receive(middle, 0, 50, source=2)
    send(middle, 50, 50, to=0)
    receive(last, 0, 50, source=1)
    last.leaf("consume", 50, 70)
    assert cells(analysed("efficiency", archive.write(tmp_path / "trace")), "ideal_runtime_ns") == [(70,)]


def test_a_message_from_the_future_makes_no_run_longer_than_it_was(tmp_path):
    archive = Archive()
    early, late = archive.ranks(2)
    receive(early, 0, 10, source=1)
    early.leaf("consume", 10, 100)
    late.leaf("produce", 0, 60)
    send(late, 60, 61, to=0)
    trace = archive.write(tmp_path / "trace")
    assert factors(trace)[4] == 1
    assert "the clocks may differ" in otfmill("efficiency", trace).stdout


def test_idle_workers_and_barriers_are_thread_efficiency(tmp_path):
    archive = Archive()
    team(archive, setup=20, solving=[60, 30, 30], end=100)
    trace = archive.write(tmp_path / "trace")
    assert factors(trace) == pytest.approx([160 / 300, 1, 1, 1, 1, 160 / 300])
    by_process = analysed("efficiency", trace, "--by", "process")
    assert cells(by_process, "threads", "useful_ns", "barrier_ns", "idle_ns") == [(3, 160, 60, 80)]


def test_scaling_is_against_the_first_run(tmp_path):
    runs = with_barrier(tmp_path / "two", 90, 90), with_barrier(tmp_path / "four", 60, 60, 60, 60)
    columns = "run", "processes", "computation_scaling", "global_efficiency"
    assert cells(analysed("efficiency", *runs), *columns) == [
        (str(runs[0]), 2, 1, 0.9),
        (str(runs[1]), 4, 0.75, pytest.approx(0.75 * 60 / 70)),
    ]
    assert cells(analysed("efficiency", *runs, "--weak"), "computation_scaling") == [(1,), (1.5,)]
    lines = [line.split() for line in otfmill("efficiency", *runs, runs[0]).stdout.splitlines()]
    assert ["processes", "2", "4", "2"] in lines
    assert ["computation_scaling", "100.0%", "75.0%", "100.0%"] in lines
    assert "takes one trace" in otfmill("efficiency", *runs, "--by", "process", status=2).stderr


def test_what_cannot_be_known_is_null_with_a_note(tmp_path):
    archive = Archive()
    for location, time in zip(archive.ranks(2), (10, 30), strict=True):
        location.leaf("solve", 0, time)
    plain = archive.write(tmp_path / "plain")
    assert factors(plain) == [None] * 6
    assert "work cannot be told from waiting" in otfmill("efficiency", plain).stdout

    archive = Archive()
    for location, time in zip(archive.ranks(2), (10, 30), strict=True):
        location.leaf("solve", 0, time)
        location.leaf("MPI_Barrier", time, 40)
    without_records = archive.write(tmp_path / "calls")
    assert factors(without_records) == [0.5, pytest.approx(2 / 3), 0.75, None, None, 1]
    assert "transfer cannot be told" in otfmill("efficiency", without_records).stdout


@pytest.mark.threads
@pytest.mark.parametrize("seed", range(4))
def test_the_ideal_run_is_that_of_a_plain_replay(seed, tmp_path):
    traffic = Traffic(seed, ranks=3 + seed, rounds=60)
    trace = traffic.archive.write(tmp_path / "trace")
    (row,) = analysed("efficiency", trace, "-j", "3")
    assert (row["ideal_runtime_ns"], row["useful_ns"]) == (traffic.ideal_runtime(), sum(traffic.work()))
    assert analysed("efficiency", trace, "-j", "1", "--memory", "1kB") == [row]


@pytest.mark.parametrize("name", ["casita-mpi-tags", "scorep2.0-mpi-sstmacro", "scorep4.0-openacc-cuda-cloverleaf"])
def test_real_runs_agree_with_sql(name, tmp_path):
    runtime, mean_work, most_work = (
        database(convert(real_trace(name), tmp_path / "tables"))
        .sql("""
            WITH run AS (SELECT max(end_ns) FILTER (starts_with(name, 'MPI_Init')) AS first,
                                max(start_ns) FILTER (name = 'MPI_Finalize') AS last FROM calls),
                 work AS (SELECT last - first AS runtime,
                                 runtime - sum(greatest(least(end_ns, last) - greatest(start_ns, first), 0)) AS time
                          FROM calls, run WHERE starts_with(name, 'MPI_') GROUP BY location, first, last)
            SELECT max(runtime), avg(time), max(time) FROM work""")
        .fetchone()
    )
    (row,) = analysed("efficiency", real_trace(name))
    assert row["runtime_ns"] == runtime
    assert row["load_balance"] == pytest.approx(mean_work / most_work)
    assert row["communication_efficiency"] == pytest.approx(most_work / runtime)
    assert most_work <= row["ideal_runtime_ns"] <= runtime
