import collections
import json
import math
import random

import pytest

from support.archives import Archive
from support.programs import otfmill
from support.traces import PARTIAL_TRACE, real_trace


def energy(trace, *options):
    return json.loads(otfmill("energy", trace, "--format", "json", *options).stdout)


def by_name(rows, *columns):
    assert len({(row["sensor"], row["location"]) for row in rows}) == 1
    figures = {row["name"]: tuple(row[column] for column in columns) for row in rows}
    return {name: pytest.approx(values if len(columns) > 1 else values[0]) for name, values in figures.items()}


class Machine:
    """One process, whose ticks are seconds."""

    def __init__(self, **options):
        self.archive = Archive(**{"ticks_per_second": 1} | options)
        self.process = self.archive.process("Process")

    def thread(self, name="Thread"):
        return self.archive.location(name, self.process)

    def stream(self, name):
        context = self.archive.process("Context", creator=self.process)
        return self.archive.location(name, context, type="accelerator_stream")

    def sensor(self, name, samples, **declared):
        metric = self.archive.metric(name, **{"unit": "J", "mode": "accumulated_start"} | declared)
        recorder = self.archive.location("", self.process, type="metric")
        for time, value in samples.items():
            recorder.sample(time, metric, value)


@pytest.mark.parametrize(("second_watts", "warns"), [(50, True), (51, False)])
def test_two_packages_with_the_very_same_total_get_a_caution(second_watts, warns, tmp_path):
    machine = Machine()
    machine.thread().leaf("work", 0, 100)
    for package, watts in enumerate((50, second_watts)):
        machine.sensor(f"AMD RAPL PCKG[{package}]", {time: watts * time for time in range(101)})
    assert ("read twice" in otfmill("summary", machine.archive.write(tmp_path), "--json").stdout) == warns


def test_a_counter_is_interpolated_and_bounded_by_its_samples(tmp_path):
    machine = Machine()
    machine.thread().leaf("work", 5, 32)
    machine.sensor("meter", {0: 1000, 10: 1100, 20: 1300, 30: 1700, 40: 2500})
    rows = energy(machine.archive.write(tmp_path))
    assert by_name(rows, "calls", "seconds", "joules", "watts", "low_joules", "high_joules") == {
        "work": (1, 27, 50 + 200 + 400 + 160, 30, 600, 1500),
        "(idle)": (0, 13, 50 + 640, 690 / 13, 0, 900),
    }


@pytest.mark.parametrize(
    "unit, mode, exponent, in_call, total",
    [
        ("W", "absolute_point", 0, 125 + 175, 200 + 400),
        ("W", "absolute_last", 0, 150 + 250, 300 + 500),
        ("W", "absolute_next", 0, 50 + 150, 100 + 300),
        ("J", "accumulated_last", 0, 15 + 25, 30 + 50),
        ("J", "accumulated_next", 0, 5 + 15, 10 + 30),
        ("mJ", "accumulated_start", 1, 0.2, 0.4),
    ],
)
def test_declared_modes(tmp_path, unit, mode, exponent, in_call, total):
    machine = Machine()
    machine.thread().leaf("work", 5, 15)
    machine.sensor("meter", {0: 10, 10: 30, 20: 50}, unit=unit, mode=mode, exponent=exponent)
    rows = energy(machine.archive.write(tmp_path))
    assert by_name(rows, "joules") == {"work": in_call, "(idle)": total - in_call}


@pytest.fixture(scope="module")
def shared_sensor(tmp_path_factory):
    """10 W for 100 s. `inner` runs inside `outer`, and for half of its time beside `other`."""
    machine = Machine()
    first = machine.thread("First")
    with first.call("outer", 10, 60):
        first.leaf("inner", 20, 40)
    machine.thread("Second").leaf("other", 30, 80)
    machine.sensor("meter", {time: 10 * time for time in range(0, 101, 10)})
    return machine.archive.write(tmp_path_factory.mktemp("shared"))


def test_calls_that_run_at_once_share_equally(shared_sensor):
    assert by_name(energy(shared_sensor), "seconds", "joules", "low_joules", "high_joules") == {
        "outer": (30, 200, 200, 200),
        "inner": (20, 150, 150, 150),
        "other": (50, 350, 350, 350),
        "(idle)": (30, 300, 300, 300),
    }


def test_a_selection_changes_no_share(shared_sensor):
    rest = {"(not selected)": 350, "(idle)": 300}
    assert by_name(energy(shared_sensor, "--location", "First"), "joules") == {"outer": 200, "inner": 150} | rest
    assert by_name(energy(shared_sensor, "--region", "other"), "joules") == {"other": 350} | rest


def test_window(shared_sensor):
    rows = energy(shared_sensor, "--from", "45s", "--to", "70s")
    assert by_name(rows, "calls", "joules", "low_joules", "high_joules") == {
        "outer": (1, 75, 50, 100),
        "other": (1, 175, 150, 200),
        "(idle)": (0, 0, 0, 0),
    }


def test_covers_overrides_the_threads(shared_sensor):
    rows = energy(shared_sensor, "--sensor", "meter", "--covers", "Sec*")
    assert by_name(rows, "joules") == {"other": 500, "(idle)": 500}
    assert "'Second'" in otfmill("energy", shared_sensor, "--sensor", "meter", "--covers", "Secnd", status=1).stderr


@pytest.mark.parametrize(
    "top, options, note",
    [(2**32, [], "wrapped round 1 time"), (2**64, [], ""), (262_143_328_850, ["--wrap", "262143328850"], "wrapped")],
)
def test_wrap_around(tmp_path, top, options, note):
    machine = Machine()
    machine.thread().leaf("work", 10, 20)
    machine.sensor("meter", {0: top - 130, 10: top - 30, 20: 90, 30: 200}, type="uint64")
    result = otfmill("energy", machine.archive.write(tmp_path), "--format", "json", "--sensor", "meter", *options)
    assert by_name(json.loads(result.stdout), "joules") == {"work": 120, "(idle)": 210}
    assert note in result.stderr


def test_rapl_increases_are_summed_unless_they_are_totals(tmp_path):
    machine = Machine()
    machine.sensor("AMD RAPL PCKG[0]", {time: 5 + time % 2 for time in range(41)}, mode="accumulated_last")
    machine.sensor("AMD RAPL PCKG[1]", {time: 5 + time for time in range(41)}, mode="accumulated_last")
    trace = machine.archive.write(tmp_path)
    assert [(row["kind"], row["joules"]) for row in energy(trace, "--mapping")] == [("interval", 220), ("counter", 40)]
    assert energy(trace, "--mapping", "--sensor", "AMD RAPL PCKG[1]", "--kind", "interval")[0]["joules"] == 1020


def test_a_reset_is_not_taken_for_a_wrap(tmp_path):
    machine = Machine()
    machine.thread().leaf("work", 10, 20)
    machine.sensor("meter", {0: 600_000, 10: 600_100, 20: 40, 30: 140})
    result = otfmill("energy", machine.archive.write(tmp_path), "--format", "json")
    assert by_name(json.loads(result.stdout), "joules") == {"work": 40, "(idle)": 200}
    assert "fell 1 time" in result.stderr


def work_on(folder, values, name="meter", *options, **declared):
    """The joules and bounds of a call that spans readings 10 s apart, and the notes."""
    machine = Machine()
    machine.thread().leaf("work", 0, 10 * len(values))
    machine.sensor(name, {10 * i: value for i, value in enumerate(values)}, **declared)
    result = otfmill("energy", machine.archive.write(folder), "--format", "json", *options)
    return by_name(json.loads(result.stdout), "joules", "low_joules", "high_joules")["work"], result.stderr


@pytest.mark.parametrize(
    "start, failed, joules",
    [
        (300_000_000, {4: 0}, 5000),
        (2**32 - 5001, {9: 0}, 5000),
        (0, {3: 0}, 5000),
        (300_000_000, {4: 0, 5: 0, 6: 0}, 5000),
        (300_000_000, {1: 0, 3: 0, 5: 0, 7: 0, 9: 0}, 5000),
        (300_000_000, {4: 299_999_000}, 5000),
        (300_000_000, {4: 2**32 - 1, 6: 2**32 - 1, 7: 2**32 - 1}, 5000),
        (300_000_000, {2: math.nan, 7: math.inf}, 5000),
        (300_000_000, {0: 0}, 4500),
        (300_000_000, {10: 2**32 - 1}, 4500),
        (1_000_000, {0: 0}, 4500),
        (1_000_000, {0: 7}, 4500),
        (1_000_000, {9: 2**32 - 1, 10: 2**32 - 1}, 4000),
    ],
)
def test_a_failed_reading_is_no_wrap(tmp_path, start, failed, joules):
    figures, notes = work_on(tmp_path, [failed.get(i, start + 500 * i) for i in range(11)])
    assert figures == (joules, joules, joules)
    assert f"Left out {len(failed)} failed reading" in notes and "wrapped" not in notes and "guessed" not in notes


@pytest.mark.parametrize("code", [2**32 - 1, -1000])
def test_an_absurd_power_is_a_failed_reading(tmp_path, code):
    figures, notes = work_on(tmp_path, [100, 100, code, 100, 100], unit="W", mode="absolute_point")
    # The two intervals beside it are interpolated: between 0 and 4 times 100 W for 20 s.
    assert figures == (4000, 2000, 10_000)
    assert "Left out 1 failed reading" in notes


def test_a_cut_beside_a_failed_reading_has_the_energy_of_its_window(tmp_path):
    work_on(tmp_path / "whole", [0 if i == 4 else 300_000_000 + 500 * i for i in range(11)])
    otfmill("cut", tmp_path / "whole", "--from", "45s", "--to", "55s", "-o", tmp_path / "cut")
    assert by_name(energy(tmp_path / "cut"), "joules") == {"work": pytest.approx(500), "(idle)": 0}


@pytest.mark.parametrize("step", [100, 400, 700])
def test_a_counter_that_wraps_often_has_no_failed_readings(tmp_path, step):
    values = [step * i % 1024 for i in range(41)]
    figures, notes = work_on(tmp_path, values, "meter", "--sensor", "meter", "--wrap", 1024)
    assert figures == (40 * step,) * 3
    assert "failed" not in notes


@pytest.mark.parametrize(
    "values, figures",
    [
        ([800, 900, 1000, 76, 176], (400, 376, 700)),  # A wrap at 1,024, or 76 J since a reset.
        ([600_000, 600_100, 40, 140], (240, 240, 600)),  # Up to 4 times 100 J in the interval of the reset.
        ([600_000, 600_100, 600_200, 0], (200, 200, 600)),
        ([3000, 3100, 4, 104], (204, 204, 1200)),  # A wrap at 4,096 would be a burst of 1,000 J.
    ],
)
def test_bounds_hold_a_guessed_wrap_or_reset(tmp_path, values, figures):
    found, notes = work_on(tmp_path, values)
    assert found == figures
    assert "1 interval between samples is guessed" in notes


@pytest.mark.parametrize("top", [262_143_328_850, 65_532_610_987])
def test_the_range_of_powercap_is_known(tmp_path, top):
    values = [(top - 9_900_000_000 + 2_000_000_000 * i) % top for i in range(11)]
    figures, notes = work_on(tmp_path, values, "powercap:::ENERGY_UJ:ZONE0", type="uint64")
    assert figures == (20_000, 18_100, 26_000)
    assert "wrapped round 1 time" in notes and "may contain" not in notes


def test_one_powercap_zone_may_contain_another(tmp_path):
    machine = Machine()
    for zone in ("ZONE0", "ZONE0_SUBZONE0", "ZONE1"):
        machine.sensor(f"powercap:::ENERGY_UJ:{zone}", {0: 1, 1: 2})
    trace = machine.archive.write(tmp_path)
    assert [row["sensor"][-5:] for row in energy(trace, "--mapping")] == ["ZONE0", "ZONE1"]
    assert "zone may contain another" in otfmill("energy", trace).stdout


@pytest.mark.parametrize(
    "unit, mode, values, spoiled",
    [
        ("J", "accumulated_last", [math.nan, 100, math.nan, 300, math.nan], (100, 0, 1200)),
        ("J", "accumulated_next", [100, math.inf, 300, math.nan, 0], (100, 0, 1200)),
        ("W", "absolute_last", [0, 10, math.nan, 30], (100, 0, 1200)),
        ("W", "absolute_next", [10, math.nan, 30, math.nan], (100, 0, 1200)),
        ("W", "absolute_point", {0: 10, 10: 10, 15: math.nan, 20: 30, 30: 30, 40: math.nan}, (200, 0, 1200)),
    ],
)
def test_a_nan_spoils_only_its_own_interval(tmp_path, unit, mode, values, spoiled):
    machine = Machine()
    thread = machine.thread()
    for start, name in ((0, "before"), (10, "spoiled"), (20, "after")):
        thread.leaf(name, start, start + 10)
    samples = values if isinstance(values, dict) else {10 * i: value for i, value in enumerate(values)}
    machine.sensor("meter", samples, unit=unit, mode=mode)
    rows = energy(machine.archive.write(tmp_path))
    assert by_name(rows, "joules", "low_joules", "high_joules") == {
        "before": (100, 100, 100),
        "spoiled": spoiled,
        "after": (300, 300, 300),
        "(idle)": (0, 0, 0),
    }


def test_watts_are_said_to_be_for_each_thread(shared_sensor):
    assert by_name(energy(shared_sensor), "watts")["other"] == 350 / 50
    assert "Watts are for each thread" in otfmill("energy", shared_sensor).stdout


@pytest.mark.parametrize(
    "name, kind, scale, part",
    [
        ("A2rocm_smi:::energy_count:device=0", "counter", 1e-6, "gpu"),
        ("rocm_smi:::current_socket_power:device=0", "power", 1e-6, "gpu"),
        ("nvml:::Tesla_V100:device_0:total_energy_consumption", "counter", 1e-3, "gpu"),
        ("nvml:::Tesla_K20m:power", "power", 1e-3, "gpu"),
        ("A3coretemp:::craypm:accel0_energy", "counter", 1, "gpu"),
        ("A3coretemp:::craypm:power", "power", 1, "node"),
        ("rapl:::PACKAGE_ENERGY:PACKAGE0", "counter", 1e-9, "cpu"),
        ("rapl:::DRAM_ENERGY:PACKAGE0", "counter", 1e-9, "memory"),
        ("powercap:::ENERGY_UJ:ZONE0", "counter", 1e-6, "cpu"),
    ],
)
def test_sensors_are_known_by_name(tmp_path, name, kind, scale, part):
    machine = Machine()
    machine.sensor(name, {0: 1, 1: 2}, unit="#")
    (row,) = energy(machine.archive.write(tmp_path), "--mapping")
    assert (row["kind"], row["scale"], row["part"]) == (kind, scale, part)


def test_each_device_gets_its_best_sensor(tmp_path):
    machine = Machine()
    machine.thread()
    machine.stream("CUDA[0:7]")
    machine.stream("CUDA[1:7]")
    for name in ("node_energy", "gpu0_energy", "cpu_energy", "core3_energy"):
        machine.sensor(name, {0: 0, 1: 5})
    for name in ("gpu0_power", "gpu1_power"):
        machine.sensor(name, {0: 5, 1: 6, 2: 7}, unit="W", mode="absolute_point")
    trace = machine.archive.write(tmp_path)
    assert {row["sensor"]: row["covers"] for row in energy(trace, "--mapping")} == {
        "cpu_energy": "Process: Thread",
        "gpu0_energy": "Process: CUDA[0:7]",
        "gpu1_power": "Process: CUDA[1:7]",
    }
    assert "do not add them up" in otfmill("energy", trace, "--sensor", "node*", "--sensor", "gpu0_energy").stdout
    rows = energy(
        trace, "--mapping", "--sensor", "gpu0_e*", "--sensor", "gpu1*", "--covers", "CUDA?1*", "--covers", "CUDA?0*"
    )
    assert [row["covers"] for row in rows] == ["Process: CUDA[1:7]", "Process: CUDA[0:7]"]


def test_a_sensor_that_several_ranks_read_counts_once_on_each_host(tmp_path):
    archive = Archive(ticks_per_second=1)
    metric = archive.metric("rapl:::PACKAGE_ENERGY:PACKAGE0", mode="accumulated_start")
    for rank, thread in enumerate(archive.ranks(3, hosts=["a", "a", "b"])):
        thread.sample(0, metric, 0)
        with thread.call(f"work{rank}", 0, 10):
            thread.sample(10, metric, 100e9)
    rows = energy(archive.write(tmp_path))
    shares = {(row["host"], row["name"]): row["joules"] for row in rows if row["calls"]}
    assert shares == pytest.approx({("a", "work0"): 50, ("a", "work1"): 50, ("b", "work2"): 100})


def test_an_unknown_metric_needs_its_kind(tmp_path):
    machine = Machine()
    machine.thread().leaf("work", 0, 10)
    machine.sensor("meter", {0: 2000, 10: 2000}, unit="#")
    trace = machine.archive.write(tmp_path)
    assert energy(trace) == [] and "No sensor" in otfmill("energy", trace).stdout
    assert "give its kind" in otfmill("energy", trace, "--sensor", "meter", status=1).stderr
    assert by_name(energy(trace, "--sensor", "meter", "--kind", "Power", "--scale", "1e-3"), "joules")["work"] == 20
    for wrong in (["--kind", "gauge"], ["--scale", "0"], ["--scale", "1x"], ["--wrap", "nan"]):
        otfmill("energy", trace, "--sensor", "meter", *wrong, status=2)
    assert "needs --sensor" in otfmill("energy", trace, "--kind", "power", status=2).stderr


@pytest.mark.threads
def test_threads_of_many_chunks_against_counting_tick_by_tick(tmp_path):
    draw = random.Random(1)
    ticks, period = 72_000, 8
    machine = Machine()
    running = [[] for _ in range(ticks)]
    for longest in (2, 3, 900):
        thread, time = machine.thread(), 0
        while (end := time + draw.randint(1, longest)) < ticks:
            name = draw.choice("abc")
            thread.leaf(name, time, end)
            for tick in range(time, end):
                running[tick].append(name)
            time = end + draw.randint(0, longest)
    increases = [draw.randint(0, 50) for _ in range(ticks // period)]
    machine.sensor("meter", {period * i: joules for i, joules in enumerate([0, *increases])}, mode="accumulated_last")
    trace = machine.archive.write(tmp_path)
    assert (tmp_path / "traces/0.evt").stat().st_size > 2 * machine.archive.chunk_bytes

    expected = collections.defaultdict(lambda: [0, 0, 0])
    for i, joules in enumerate(increases):
        moments = [names or ["(idle)"] for names in running[period * i : period * (i + 1)]]
        for name in ("a", "b", "c", "(idle)"):
            parts = [names.count(name) / len(names) for names in moments]
            for place, part in enumerate((sum(parts) / period, min(parts), max(parts))):
                expected[name][place] += joules * part
    rows = energy(trace, "-j", "3")
    assert by_name(rows, "joules", "low_joules", "high_joules") == {
        name: tuple(sums) for name, sums in expected.items()
    }
    assert rows == energy(trace, "-j", "1")


@pytest.mark.parametrize(
    "kernel, device, figures, total",
    [
        ("heavy_kernel", 0, (1842.496, 1840.804, 1843.223), 2237.380),
        ("light_kernel", 1, (1119.270, 1114.811, 1119.612), 1874.190),
    ],
)
def test_mi300(kernel, device, figures, total):
    trace = real_trace("scorep9.0-hip-mi300")
    rows = energy(trace)
    (row,) = (row for row in rows if kernel in row["name"])
    assert row["sensor"] == f"A2rocm_smi:::energy_count:device={device}"
    assert (row["joules"], row["low_joules"], row["high_joules"]) == pytest.approx(figures, abs=1e-3)
    assert sum(other["joules"] for other in rows if other["sensor"] == row["sensor"]) == pytest.approx(total, abs=1e-3)
    assert f"{total:.3f} J) covers Process: HIP[{device}:0]" in otfmill("energy", trace).stdout


def test_on_frontier_two_devices_share_each_sensor():
    rows = energy(real_trace(PARTIAL_TRACE), "--salvage", "--mapping")
    sensors = {row["sensor"].split(":")[-1]: row for row in rows if row["host"] == "frontier03801"}
    assert sorted(sensors) == ["AMD RAPL PCKG[0]", "device=0", "device=2", "device=4", "device=6"]
    # Declared as increases, which would add up to 67 kW, but recorded as totals.
    assert sensors["AMD RAPL PCKG[0]"]["kind"] == "counter" and 5000 < sensors["AMD RAPL PCKG[0]"]["joules"] < 8000
    # The differences of the first and last samples, as libotf2 reads them. Only the first two GPUs were at work.
    for name, joules, devices in [
        ("device=0", 16982.076, "01"),
        ("device=2", 16894.100, "23"),
        ("device=4", 4394.269, ""),
    ]:
        assert sensors[name]["joules"] == pytest.approx(joules, abs=1e-3)
        assert "".join(device for device in "0123" if f"HIP[{device}:" in sensors[name]["covers"]) == devices
