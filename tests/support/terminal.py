"""Running a program on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import termios

from support.programs import program


def on_terminal(*arguments, columns=120):
    """All that otfmill writes when both of its streams are a terminal."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    command = [program("otfmill"), *map(str, arguments)]
    output = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        # Linux reports the other side's end as an error.
        with contextlib.suppress(OSError):
            while data := os.read(ours, 65536):
                output += data
    os.close(ours)
    assert process.returncode == 0, output
    return output.decode()
