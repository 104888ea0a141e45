"""All commands have the same hosts and processes."""

import json

import pytest

from support.archives import Archive
from support.programs import otfmill
from support.traces import real_trace


def hosts_and_processes(trace):
    info = json.loads(otfmill("info", trace, "--json").stdout)
    return info["hosts"], info["processes"]


def profile(trace, *options):
    return json.loads(otfmill("profile", trace, "--format", "json", *options).stdout)


@pytest.mark.parametrize("declares_domains", [True, False])
def test_sockets_and_cores_are_no_hosts(declares_domains, tmp_path):
    archive = Archive(ticks_per_second=1)

    def node(name, kind, domain, parent=None):
        defined = archive.define("system_tree_node", name, kind, parent)
        if declares_domains:
            archive.define("system_tree_node_domain", defined, domain)
        return defined

    host = node("quarry", "node", "shared_memory", node("cluster", "machine", "machine"))
    sockets = [node(f"socket {number}", "socket", "socket", host) for number in range(2)]
    for number, parent in enumerate([host, sockets[0], node("core 0", "core", "core", sockets[1])]):
        thread = archive.location(process=archive.define("location_group", f"Process {number}", "process", parent))
        thread.leaf("work", 0, 10)
    meter = archive.metric("craypm:power", unit="W")
    for time in (10, 20):
        thread.sample(time, meter, 30)
    trace = archive.write(tmp_path)
    assert hosts_and_processes(trace) == (1, 3)
    (sensor,) = json.loads(otfmill("energy", trace, "--mapping", "--format", "json").stdout)
    assert (sensor["host"], sensor["threads"]) == ("quarry", 3)


def test_a_deep_system_tree_of_one_machine_is_one_host():
    assert hosts_and_processes(real_trace("lo2s1.2-rome"))[0] == 1


def test_a_spawned_process_is_one_of_its_own_but_a_gpu_context_is_not(tmp_path):
    archive = Archive()
    parent = archive.process("parent")
    archive.location(process=parent).leaf("work", 0, 10)
    archive.location("stream", archive.process("context", creator=parent), "accelerator_stream").leaf("work", 0, 5)
    for number in (1, 2):
        child = archive.define("location_group", f"child {number}", "process", archive.host(), parent)
        archive.location(process=child).leaf("work", 0, 100 * number)
    trace = archive.write(tmp_path)
    assert hosts_and_processes(trace) == (1, 3)
    times = {row["process"]: row["self_ns"] for row in profile(trace, "--by", "process")}
    assert times == {"parent": 15, "child 1": 100, "child 2": 200}


def test_four_ranks_in_one_location_group_are_four_processes(tmp_path):
    archive = Archive()
    group = archive.process("job")
    threads = [archive.location(f"rank {rank}", group) for rank in range(4)]
    archive.define("group", group_type="comm_locations", paradigm="mpi", members=threads)
    archive.communicator("MPI_COMM_WORLD", range(4))
    for rank, thread in enumerate(threads):
        thread.leaf("work", 0, 10 * (rank + 1))
    trace = archive.write(tmp_path)
    assert hosts_and_processes(trace) == (1, 4)
    assert {row["rank"]: row["self_ns"] for row in profile(trace, "--by", "process")} == {0: 10, 1: 20, 2: 30, 3: 40}
    assert [(row["mean_ns"], row["imbalance"]) for row in profile(trace)] == [(25, 1.6)]
    assert [row["self_ns"] for row in profile(trace, "--ranks", "2")] == [30]
