"""The example that counts events on many ranks."""

import pytest

from support.programs import SAMPLE, mpirun, run
from support.traces import real_trace


@pytest.mark.parametrize(("ranks", "name"), [(5, None), (3, "scorep9.0-hip-mi300")])
def test_it_counts_what_otf2_print_shows(ranks, name):
    trace = real_trace(name) if name else SAMPLE
    lines = run("otf2-print", trace).stdout.partition("-----\n")[2].splitlines()
    kinds = [line.split()[0] for line in lines if line[:1].isupper()]
    expected = f"{len(kinds)} events, {kinds.count('ENTER')} enters, {kinds.count('METRIC')} metric samples\n"
    assert mpirun(ranks, "examples/distributed_count", trace).stdout == expected
