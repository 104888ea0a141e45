"""Traces that are mostly definitions, whose tables span several batches. bench/make_trace.cpp says what they hold."""

import json

import pyarrow.compute
import pytest

from support.programs import limit, otfmill
from support.tables import convert, read_table, rows
from support.traces import make_trace

TASKS, OTHER_REGIONS = 140_000, 677


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    return make_trace("tasks", 2 * TASKS, tmp_path_factory.mktemp("tasks") / "trace")


@pytest.fixture(scope="module")
def comms(tmp_path_factory):
    return make_trace("comms", "1e4", tmp_path_factory.mktemp("comms") / "trace")


@pytest.mark.parametrize("file_format", ["parquet", "arrow"])
def test_every_task_keeps_its_own_name(tasks, tmp_path, file_format):
    out = convert(tasks, tmp_path / "out", "--format", file_format, "-j", 2)
    named = [(id, f"task {id} of solver::factorise_tile") for id in range(OTHER_REGIONS, OTHER_REGIONS + TASKS)]
    assert rows(out, "calls", "region", "name") == named
    assert rows(out, "regions", "region", "name")[OTHER_REGIONS:] == named
    ids, texts = zip(*rows(out, "strings", "string", "text"), strict=True)
    assert list(ids) == list(range(len(ids)))
    assert [text for text in texts if text.startswith("task ")] == [name for _, name in named]


def test_every_communicator_keeps_its_members(comms, tmp_path):
    groups = read_table(convert(comms, tmp_path / "out", "--tables", "groups"), "groups").sort_by("group_id")
    assert groups["group_id"].to_pylist() == list(range(10_001))
    assert set(pyarrow.compute.list_value_length(groups["members"]).to_pylist()) == {1000}
    # The groups follow in the order of permutations, and the 5,040th reverses the last seven ranks.
    assert groups["members"][5040].as_py() == [*range(993), *range(999, 992, -1)]


def test_many_communicators_open_in_a_few_times_their_size(comms):
    most = 4 * comms.with_suffix(".def").stat().st_size
    info = json.loads(otfmill("info", comms, "--json", "-j", 1, preexec_fn=limit("DATA", most)).stdout)
    assert info["locations"] == 1000
