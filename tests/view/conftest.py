import pytest

from support.archives import Archive
from support.browser import chromium
from support.programs import otfmill
from support.report_page import MS


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Opens a trace's report. Whatever the test then does must write nothing to the console, and fetch nothing."""
    path = tmp_path / "report.html"

    def opened(trace, *options):
        anchor = trace.write(tmp_path / "trace") if isinstance(trace, Archive) else trace
        otfmill("report", anchor, "-o", path, *options)
        assert path.stat().st_size < 10e6
        browser.open(path)
        assert browser.console() == []
        return browser

    yield opened
    assert browser.console() == []
    assert [url for url in browser.requests() if not url.startswith("data:")] == [path.as_uri()]


@pytest.fixture(scope="module")
def late_rank(tmp_path_factory):
    """Of 100 ms, rank 0 solves for 80 and then sends. Rank 1 solves for 20, and so waits 60."""
    archive = Archive()
    first, second = archive.ranks(2)
    with first.call("main", 0, 100 * MS):
        first.leaf("solve", 0, 80 * MS)
        with first.call("MPI_Send", 80 * MS, 81 * MS):
            first.mpi_send(80 * MS, receiver=1, communicator=archive.world, msg_tag=7, msg_length=4000)
    with second.call("main", 0, 100 * MS + 1):
        second.leaf("solve", 0, 20 * MS)
        with second.call("MPI_Recv", 20 * MS, 82 * MS):
            second.mpi_recv(82 * MS, sender=0, communicator=archive.world, msg_tag=7, msg_length=4000)
    sensor = archive.location("", first.group, type="metric")
    energy = archive.metric("package", unit="J", mode="accumulated_start")
    for time, joules in ((0, 0.0), (10, 1.0), (50, 5.0), (100, 15.0)):
        sensor.sample(time * MS, energy, joules)
    return archive.write(tmp_path_factory.mktemp("late") / "trace")
