"""Results do not depend on memory or threads, and agree with a plain matcher."""

import pytest

from support.mpi_calls import analyse, converted, rows_of
from support.programs import limit, otfmill
from support.random_traffic import Traffic

ANALYSES = [
    ["comm"],
    ["comm", "--region", "MPI_Wait"],
    ["waits", "--by", "cause"],
    ["waits", "--by", "path"],
    ["critical-path"],
    ["critical-path", "--by", "segment"],
]


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    traffic = Traffic(seed=1, ranks=3, rounds=1500)
    return traffic, traffic.archive.write(tmp_path_factory.mktemp("long"))


def assert_plain_results(traffic, anchor, folder, *options):
    messages, _ = converted("messages", anchor, folder, *options)
    assert sorted(rows_of(messages, "sender receiver tag send_ns receive_ns")) == traffic.messages()
    waits, notes = analyse("waits", anchor, *options)
    assert waits.groupby(["pattern", "rank", "peer"]).wait_ns.sum().to_dict() == traffic.waits()
    assert notes == ""
    assert analyse("waits", anchor, "--by", "cause", *options)[0].wait_ns.sum() == sum(traffic.waits().values())


@pytest.mark.parametrize("seed", range(6))
def test_random_traffic_is_matched_as_a_plain_matcher_does(tmp_path, seed):
    traffic = Traffic(seed, ranks=2 + 3 * seed, rounds=30)
    assert_plain_results(traffic, traffic.archive.write(tmp_path / "trace"), tmp_path / "out", "--memory", "1kB")


def test_a_long_run_that_spills_is_matched_likewise(long_run, tmp_path):
    assert_plain_results(*long_run, tmp_path / "out", "--memory", "10kB", "--scratch", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("command", ANALYSES, ids=" ".join)
def test_any_budget_gives_the_same_rows(long_run, command):
    roomy = otfmill(*command, long_run[1], "--format", "csv", "-j", 1).stdout
    assert otfmill(*command, long_run[1], "--format", "csv", "-j", 3, "--memory", "0B").stdout == roomy
    assert roomy.count("\n") > 2


def test_a_full_scratch_disk_is_named_and_left_empty(long_run, tmp_path):
    options = ["--memory", "1kB", "--scratch", tmp_path]
    result = otfmill("waits", long_run[1], *options, preexec_fn=limit("FSIZE", 20_000), status=1)
    assert result.stdout == ""
    assert str(tmp_path) in result.stderr and "--scratch" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_size_needs_its_unit(long_run):
    assert "'512' is not a size" in otfmill("waits", long_run[1], "--memory", "512", status=2).stderr
