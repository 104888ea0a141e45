"""The findings name the cause, and the commands beside them run."""

import json
import shlex

import pytest

from support.archives import Archive
from support.mpi_calls import collective, receive, send
from support.programs import SAMPLE, otfmill
from support.traces import PARTIAL_TRACE, real_trace

MS = 1_000_000


def summary(trace, *options):
    return json.loads(otfmill("summary", trace, "--json", *options).stdout)


def said(trace, *options):
    return {row["topic"]: row["finding"] for row in summary(trace, *options)}


def overloaded(folder, name="barrier_option_pricing"):
    """All ranks solve for 50 ms. Ranks 1 and 2 then need 40 more, for which 0 and 3 wait."""
    archive = Archive()
    for rank, location in enumerate(archive.ranks(4)):
        location.leaf("solve", 0, 50 * MS)
        if rank in (1, 2):
            location.leaf(name, 50 * MS, 90 * MS)
        collective(location, "barrier", (90 if rank in (1, 2) else 50) * MS, 90 * MS)
    return archive.write(folder)


def test_an_imbalance_is_blamed_on_the_busy_ranks_and_their_function(tmp_path):
    rows = summary(overloaded(tmp_path / "trace"))
    assert [row["topic"] for row in rows] == ["Efficiency", "Waiting", "Critical path", "Largest cost"]
    assert rows[0]["finding"] == (
        "Parallel efficiency is 78% on 4 threads over 90.0 ms. "
        "Its weakest factor is load balance, 78%: ranks 1-2 work for up to 90.0 ms, 1.29 times the mean."
    )
    assert "80.0 ms in all. 100% of that is caused by the time in barrier_option_pricing on rank" in rows[1]["finding"]
    # Not solve, which is longer on the path.
    assert rows[2]["finding"].startswith("barrier_option_pricing takes 40.0 ms on the critical path, 20.0 ms more")
    assert [round(row["share_percent"], 1) for row in rows[:3]] == [22.2] * 3


def test_poor_load_balance_is_named_though_transfer_is_worse(tmp_path):
    archive = Archive()
    for location, work in zip(archive.ranks(4), (20, 20, 1, 1), strict=True):
        location.leaf("solve", 0, work * MS)
        collective(location, "barrier", work * MS, 100 * MS)
    finding = said(archive.write(tmp_path))["Efficiency"]
    assert "weakest factor is transfer, 20%" in finding
    assert "ranks 0-1 work for up to 20.0 ms, 1.90 times the mean" in finding


def test_waiting_for_an_unselected_rank_is_not_called_serialisation(tmp_path):
    finding = said(overloaded(tmp_path / "trace"), "--ranks", "0,3")["Efficiency"]
    assert "weakest factor is communication, 56%" in finding and "not selected" in finding


def test_the_largest_cost_is_not_the_start_of_mpi():
    assert said(SAMPLE)["Largest cost"].startswith("MPI_Waitall takes")


@pytest.mark.parametrize("start", ["MPI_Init", "MPI_Init()", "MPI_Init_thread() C", "mpi_init_"])
def test_the_start_of_mpi_is_known_however_it_is_spelled(tmp_path, start):
    archive = Archive()
    (rank,) = archive.ranks(1)
    rank.leaf(start, 0, 75 * MS)
    rank.leaf("solve", 75 * MS, 100 * MS)
    assert said(archive.write(tmp_path))["Largest cost"] == (
        "solve takes 25.0 ms of self time in 1 call, 25% of the profile. 75% is MPI's start or end."
    )


def test_names_that_differ_only_in_numbers_get_a_hint_to_merge_them():
    assert "--merge 'LoadWorker (*)'" in said(real_trace("lo2s1.2-rome"))["Largest cost"]


def test_a_balanced_window_has_no_weak_factor(tmp_path):
    found = said(overloaded(tmp_path / "trace"), "--to", "50ms")
    assert "weakest" not in found.get("Efficiency", "")
    assert "Waiting" not in found


def test_each_command_runs_with_the_same_trace_and_selection(tmp_path):
    trace = overloaded(tmp_path / "it's a trace")
    rows = summary(trace, "--from", "10ms", "--ranks", "0-2", "--exclude-region", "s*")
    assert len(rows) > 2
    for row in rows:
        program, *words = shlex.split(row["command"])
        assert (program, words[1]) == ("otfmill", str(trace))
        assert words[-3:] == ["--from=10000000ns", "--ranks=0-2", "--exclude-region=s*"]
        assert otfmill(*words).stdout


def test_skewed_clocks_come_before_any_figure(tmp_path):
    archive = Archive()
    early, late = archive.ranks(2)
    receive(early, 0, 10, source=1)
    send(late, 60, 61, to=0)
    first = summary(archive.write(tmp_path / "trace"))[0]
    assert (first["topic"], first["finding"]) == (
        "Caution",
        "1 message received before being sent: the clocks may differ",
    )


def test_skewed_clocks_show_in_collectives_too(tmp_path):
    archive = Archive()
    for location, offset in zip(archive.ranks(2), (0, 300), strict=True):
        collective(location, "allreduce", offset, offset + 10, sent=8, received=8)
    first = summary(archive.write(tmp_path / "trace"))[0]
    assert first["finding"].startswith("1 collective ended on one rank before another entered: the clocks may differ")


def test_a_cause_inside_mpi_is_named_where_the_program_has_hardly_any():
    assert "the time in MPI_Init on rank" in said(real_trace("scorep2.0-mpi-sstmacro"))["Waiting"]


def test_names_cannot_steer_the_terminal(tmp_path):
    text = otfmill("summary", overloaded(tmp_path / "trace", "a\x1b[2J\nb")).stdout
    assert "\x1b" not in text
    assert r"a\x1b[2J" in text


def test_idle_workers_and_devices_of_a_real_run():
    found = said(real_trace("scorep1.4-mpi-cuda-jacobi"))
    assert "2 devices busy for 0.8%" in found["GPUs"]
    assert "6 worker threads are idle for 95%" in found["Threads"]


def test_losses_come_first_and_energy_is_of_all_sensors():
    found = said(real_trace(PARTIAL_TRACE), "--salvage")
    assert list(found)[:2] == ["Lost events", "Damage"]
    assert "uses the most: 20.9 kJ" in found["Energy"]


def test_losses_are_ranked_and_shares_are_shares(complete_trace):
    shares = [row["share_percent"] for row in summary(complete_trace) if row["topic"] != "Efficiency"]
    shares = [share for share in shares if share is not None]
    assert shares == sorted(shares, reverse=True)
    assert all(0 <= share <= 100 for share in shares)
