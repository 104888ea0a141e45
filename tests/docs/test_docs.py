"""The manual is held against the product.

`OTFMILL_UPDATE_DOCS=1 ./dev test tests/docs` rewrites the generated parts.
"""

import os
import re
from pathlib import Path

import pytest

from support.programs import otfmill, run

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MARK = "<!-- The rest is generated: see tests/docs/test_docs.py. -->\n\n"


@pytest.mark.parametrize("name", ["tables", "records"])
def test_the_generated_reference_is_current(name):
    page = ROOT / "docs" / f"{name}.md"
    written = page.read_text().split(MARK)[0]
    current = written + MARK + run("reference_pages", name, ROOT / "sample").stdout.rstrip("\n") + "\n"
    if os.environ.get("OTFMILL_UPDATE_DOCS"):
        page.write_text(current)
    assert page.read_text() == current


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_command_and_option_is_in_the_manual():
    manual = "\n".join(page.read_text() for page in PAGES)
    commands = re.findall(
        r"^  (\S+)  ", otfmill("--help").stdout.split("Commands:")[1].split("Examples:")[0], re.MULTILINE
    )
    assert "convert" in commands
    for command in commands:
        assert f"otfmill {command}" in manual
        options = re.findall(r"^  (?:-\w,)?(--[\w-]+)", otfmill(command, "--help").stdout, re.MULTILINE)
        assert [option for option in options if option not in manual] == [], command
