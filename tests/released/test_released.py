"""What a release offered and stored keeps working. tests/packaging and tests/python run its examples."""

import json

import pytest

from support import released


@pytest.mark.parametrize("version", released.COMMITS)
def test_nothing_that_was_released_is_gone_or_changed(version, tmp_path):
    promised = json.loads((released.FOLDER / version / "surface.json").read_text())
    now = released.surface(version, tmp_path)
    assert promised
    assert [f"{key}: {item}" for key, items in promised.items() for item in items if item not in now.get(key, [])] == []
