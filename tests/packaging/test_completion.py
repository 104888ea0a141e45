"""The completion scripts, in real shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from support.programs import otfmill, program, run

SETUP = {
    "bash": (["--norc", "--noprofile", "-i"], "source ../script"),
    "zsh": (["-f", "-i"], "autoload -U compinit; compinit -u -D; source ../script"),
}
# What is typed before the Tab key, and what the line then holds.
COMPLETED = [
    ("otfmill conv", "otfmill convert"),
    ("otfmill --vers", "otfmill --version"),
    ("otfmill convert --exclude-p", "otfmill convert --exclude-paradigm"),
    ("otfmill convert --format pa", "otfmill convert --format parquet"),
    ("otfmill convert --layout=fa", "otfmill convert --layout=fastotf2"),
    ("otfmill convert --force my-", "otfmill convert --force my-trace.otf2"),
    ("otfmill convert x -o res", "otfmill convert x -o results"),
    ("otfmill convert x --from res", "otfmill convert x --from res"),
    ("otfmill completion z", "otfmill completion zsh"),
]


def prepared(shell, tmp_path):
    (tmp_path / "script").write_text(otfmill("completion", shell).stdout)
    (tmp_path / "work/results").mkdir(parents=True)
    (tmp_path / "work/my-trace.otf2").touch()
    return tmp_path / "work"


def read_until(terminal, pattern):
    shown = ""
    while not (found := re.search(pattern, shown)):
        assert select.select([terminal], [], [], 60)[0], f"the shell stopped after {shown!r}"
        shown += os.read(terminal, 4096).decode(errors="replace")
    return found


@pytest.mark.parametrize("shell", SETUP)
def test_the_tab_key_completes(shell, tmp_path):
    options, setup = SETUP[shell]
    terminal, its_side = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], its_side)
    environment = {"PATH": os.defpath, "TERM": "vt100", "HOME": str(tmp_path), "PS1": "ready> "}
    command = ["setsid", "--ctty", program(shell), *options]
    with subprocess.Popen(command, cwd=prepared(shell, tmp_path), env=environment, **streams) as process:
        try:
            # In the program's place, a function that shows the line.
            os.write(terminal, f'{setup}; otfmill() {{ echo "line""=otfmill $*."; }}; otfmill\n'.encode())
            read_until(terminal, r"(?s)line=otfmill \..*ready> ")
            for typed, completed in COMPLETED:
                os.write(terminal, f"{typed}\t\n".encode())
                assert read_until(terminal, r"(?s)line=(otfmill [^\r]*?)[/=]?\.\r.*ready> ")[1] == completed
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_side)


def test_fish_completes(tmp_path):
    folder = prepared("fish", tmp_path)
    for typed, completed in COMPLETED:
        script = f"source ../script; complete -C '{typed}'"
        offered = run("fish", "--no-config", "-c", script, cwd=folder, env={"HOME": tmp_path}).stdout.splitlines()
        words = [line.partition("\t")[0].rstrip("/") for line in offered]
        assert words == ([] if typed == completed else [completed.split()[-1]]), typed


def test_every_option_of_the_help_is_in_every_script():
    commands = re.findall(r"^  ([a-z-]+)  ", otfmill("--help").stdout.partition("Commands:")[2], flags=re.MULTILINE)
    assert "convert" in commands
    helps = "".join(otfmill(command, "--help").stdout for command in commands)
    names = {*commands, *re.findall(r"^  (?:-\w,)?--([a-z-]+)", helps, flags=re.MULTILINE)}
    for shell in ("bash", "zsh", "fish"):
        assert names <= set(re.findall(r"[a-z][a-z-]*", otfmill("completion", shell).stdout))
