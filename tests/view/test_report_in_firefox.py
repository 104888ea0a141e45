"""The report opens and works in Firefox too."""

import pytest

from support.browser import KEYS
from support.busy_specimen import busy_specimen
from support.firefox import firefox
from support.programs import SAMPLE, otfmill
from support.traces import make_trace

TRACES = {
    "sample": lambda _: SAMPLE,
    "every section": lambda folder: busy_specimen().write(folder),
    "summary": lambda folder: make_trace("cluster", 700_000, folder),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as started:
        yield started


def test_an_error_would_be_seen(page, tmp_path):
    path = tmp_path / "broken.html"
    path.write_text("<!doctype html><meta charset=utf-8><script type=module>missing()</script>")
    page.open(path)
    assert page.each("script", "e.type") == ["module"]
    assert any("missing is not defined" in error for error in page.errors(path))


@pytest.mark.parametrize("name", TRACES)
def test_the_report_opens_and_zooms_without_errors(page, name, tmp_path):
    path = tmp_path / "report.html"
    otfmill("report", TRACES[name](tmp_path / "trace"), "-o", path)
    page.open(path)
    assert page.each("nav a")[:4] == ["Summary", "Timeline", "Flame graph", "Profile"]
    whole = page.each("#window")
    page.type("#plot", "+" + KEYS["down"] + KEYS["enter"])
    assert page.each("#window") != whole
    assert page.each("#tooltip") == page.each("#picked") != [""]
    page.type("#flame input", "a")
    assert page.each("[data-table=callers] tbody tr")
    assert page.errors(path) == []
