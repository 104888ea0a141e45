"""Reading and pointing at a report that is open in a browser."""

# ruff: noqa: RUF001 (the page has real multiplication signs)

import re

GUTTER = 230
MS = 1_000_000
UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9, "B": 1, "kB": 1e3, "MB": 1e6, "J": 1, "kJ": 1e3, "mJ": 1e-3, "": 1}


def figure(text):
    number, _, unit = text.partition(" ")
    return float(number.replace(",", "").strip("<×%")) * UNITS[unit]


def shown_rows(page, table):
    """Each cell is its text, and what hovering over it shows."""
    keys = page.each(f"[data-table={table}] th", "e.dataset.column")
    cells = "[...e.cells].map((c) => [c.innerText, (c.querySelector('[title]') ?? c).title])"
    return [dict(zip(keys, row, strict=True)) for row in page.each(f"[data-table={table}] tbody tr", cells)]


def findings(page):
    return dict(zip(page.each(".findings dt"), page.each(".findings dd"), strict=True))


def facts(page):
    return dict(zip(page.each(".facts dt"), page.each(".facts dd"), strict=True))


def window(page):
    """In milliseconds."""
    return [figure(text) / MS for text in re.match(r"(.*) to (.*) \(", page.text("#window")).groups()]


def point(page, across, down, selector="#lanes"):
    """Both are shares of the part that shows time."""
    left, top, width, height = page.corner(selector)
    return left + GUTTER + across * (width - GUTTER), top + down * height


def hover(page, across, down, selector="#lanes"):
    page.mouse(point(page, across, down, selector))
    return page.text("#tooltip")


def colour_at(page, across, down):
    """Reads from a copy, since Chromium warns of a canvas that is read often."""
    read = f"""{{
        const copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(e, -Math.round({GUTTER} + {across} * (e.width - {GUTTER})), -Math.round({down} * e.height));
        return `rgb(${{copy.getImageData(0, 0, 1, 1).data.slice(0, 3).join(', ')}})`;
    }}"""
    return page.each("#lanes", read)[0]


def legend(page):
    return dict(page.each("#timeline-legend li", "[e.innerText, e.firstChild.style.background]"))
