"""`info` says what a trace holds."""

import json
import re

import pytest

from support.archives import Archive
from support.printed import event_counts
from support.programs import otfmill, run


def test_events_by_kind_are_those_of_otf2_print(complete_trace):
    expected = event_counts(run("otf2-print", complete_trace).stdout)
    info = json.loads(otfmill("info", complete_trace, "--json").stdout)
    assert (info["events_by_kind"], info["events"]) == (expected, expected.total())


@pytest.fixture
def trace(tmp_path):
    """Two ranks on two hosts; the second has another thread, a GPU with two streams, and a sensor."""
    archive = Archive(ticks_per_second=1000, creator="Recorder 1.2")
    first, second = archive.ranks(2, hosts=["alpha", "beta"])
    gpu = archive.process("context", "beta", creator=second.group)
    streams = [archive.location(f"stream {index}", gpu, "accelerator_stream") for index in range(2)]
    for location in [first, second, archive.location("worker", second.group), *streams]:
        location.leaf("work", 0, 2500)
    sensor, power = archive.location("", second.group, "metric"), archive.metric("power", unit="W")
    for time in (0, 1000, 2000):
        sensor.sample(time, power, 90.0)
    return archive.write(tmp_path / "trace")


def test_json(trace):
    info = json.loads(otfmill("info", trace, "--json").stdout)
    expected = {"producer": "Recorder 1.2", "duration_ns": 2_500_000_000, "events": 13}
    expected |= {"hosts": 2, "processes": 2, "threads": 3, "devices": 1, "streams": 2, "sensors": 1}
    assert {key: info[key] for key in expected} == expected
    assert info["version"] == re.search(r"Version +(\S+)", run("otf2-print", "-I", trace).stdout)[1]
    assert [(metric["name"], metric["unit"], metric["samples"]) for metric in info["metrics"]] == [("power", "W", 3)]


def test_text(trace):
    text = otfmill("info", trace).stdout
    lines = ["Producer +Recorder 1.2", "Duration +2.50 s", "Processes +2", "Threads +3", "Devices +1", "5 +enter"]
    for line in [*lines, "3 +W .* power"]:
        assert re.search(line, text), line


def test_it_counts_the_selection(trace):
    info = json.loads(otfmill("info", trace, "--json", "--ranks", "1", "--from", "1s", "--to", "2s").stdout)
    assert (info["processes"], info["events_by_kind"]) == (1, {"metric": 2})
