"""The tutorial, the docstrings and the types."""

import inspect
import re
import sys

import matplotlib.image
import pytest

import otfmill
from support import released
from support.programs import BUILD, ROOT, SAMPLE, run


@pytest.mark.parametrize("version", ["current", *released.COMMITS])
def test_the_tutorial_runs_and_draws_its_plot(version, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", released.source_text(version, "docs/python.md"), flags=re.DOTALL)
    (tmp_path / "sample").symlink_to(SAMPLE.parent)
    environment = {"PYTHONPATH": BUILD / "python", "MPLBACKEND": "agg"}
    script = "\n".join([*blocks, "print(len(arrow_table), len(frame), len(axes.get_xticks()))"])
    output = run(sys.executable, "-c", script, cwd=tmp_path, env=environment).stdout
    calls = run("otf2-print", SAMPLE).stdout.count("\nENTER ")
    assert "MPI_Allreduce" in output
    assert output.splitlines()[-1] == f"{calls} {calls} 4"
    assert matplotlib.image.imread(tmp_path / "time-by-rank.png").std() > 0.1


def test_all_that_is_public_has_a_docstring():
    for name in otfmill.__all__:
        public = getattr(otfmill, name)
        members = [
            m for n, m in vars(public).items() if n[0] != "_" and (inspect.isfunction(m) or isinstance(m, property))
        ]
        assert all(thing.__doc__ for thing in [public, *members]), name


def test_the_version_is_the_program_s():
    assert run("otfmill", "--version").stdout == f"otfmill {otfmill.__version__}\n"


def test_a_type_checker_sees_the_keywords(tmp_path):
    (tmp_path / "user.py").write_text(
        "import otfmill\n"
        "trace = otfmill.open('run')\n"
        "trace.profile(by='path', ranks=range(4), start='1s').columns[0].upper()\n"
        "trace.profile(by='colour')\n"
        "trace.table('calls', rank=1)\n"
    )
    options = ["--strict", "--ignore-missing-imports", "--no-site-packages", "--cache-dir=/dev/null"]
    result = run(
        sys.executable, "-m", "mypy", *options, "user.py", cwd=tmp_path, env={"MYPYPATH": ROOT / "python"}, status=1
    )
    assert re.findall(r"^(\S+): error", result.stdout, flags=re.MULTILINE) == ["user.py:4", "user.py:5"]
