"""The report's curves show what the samples mean."""

import pytest

from support.archives import Archive
from support.report_page import MS, hover


def with_samples(name, samples, **declared):
    """A run of 100 ms. The samples' times are milliseconds."""
    archive = Archive()
    (thread,) = archive.ranks(1)
    thread.leaf("main", 0, 100 * MS)
    sensor = archive.location("", thread.group, type="metric")
    metric = archive.metric(name, **declared)
    for time, value in samples:
        sensor.sample(round(time * MS), metric, value)
    return archive


def readings(page, *shares):
    return [hover(page, share, 0.5, ".chart canvas").splitlines()[1].split(" · ")[0] for share in shares]


@pytest.mark.parametrize(("mode", "expected"), [("absolute_next", ["10", "20", "30"]), ("absolute_last", ["20", "30"])])
def test_a_level_holds_for_the_interval_that_its_mode_names(show, mode, expected):
    page = show(with_samples("memory", [(0, 10.0), (40, 20.0), (80, 30.0)], mode=mode))
    assert readings(page, *(0.2, 0.6, 0.9)[: len(expected)]) == expected


def test_a_long_level_is_not_averaged_with_a_burst_before_it(show):
    burst = [(10 + step / 10_000, 500.0) for step in range(20)]
    page = show(with_samples("memory", [*burst, (10.003, 7.0), (90, 0.0)], mode="absolute_next"))
    assert readings(page, 0.5) == ["7"]


@pytest.mark.parametrize(
    ("unit", "mode", "values"), [("W", "absolute_point", (9, 50, 50, 9)), ("J", "accumulated_start", (0, 1, 4, 4))]
)
def test_a_window_between_two_samples_has_their_curve(show, unit, mode, values):
    archive = with_samples("package", zip((0, 20, 80, 100), map(float, values), strict=True), unit=unit, mode=mode)
    assert readings(show(archive, "--from", "49ms", "--to", "51ms"), 0.5) == ["50 W"]


def test_totals_that_are_declared_as_increases_give_the_power_that_energy_finds(show):
    totals = [(time, 5000 + time / 10) for time in range(0, 101, 2)]
    page = show(with_samples("rapl package", totals, unit="J", mode="accumulated_last"))
    assert readings(page, 0.11, 0.51, 0.91) == ["100 W"] * 3


def test_a_failed_reading_of_an_energy_counter_makes_no_spike(show):
    totals = [(time, 0.0 if time == 50 else 5000 + time / 10) for time in range(0, 101, 2)]
    page = show(with_samples("package", totals, unit="J", mode="accumulated_start"))
    assert readings(page, 0.49, 0.51, 0.53) == ["100 W"] * 3


def test_curves_are_named_after_what_they_measure(show):
    archive = Archive()
    threads = archive.ranks(2)
    metric = archive.metric("temperature")
    recorder = archive.location("sensors", threads[0].group, type="metric")
    for thread in threads:
        thread.leaf("main", 0, MS)
        instance = archive.define("metric_instance", metric, recorder, "location_group", thread.group)
        archive.metric_types[instance] = ["double"]
        recorder.sample(0, instance, 1.0)
    archive.location("inlet", threads[1].group, type="metric").sample(0, metric, 1.0)
    assert show(archive).each(".chart .legend li") == ["MPI Rank 0", "MPI Rank 1", "MPI Rank 1, inlet"]
