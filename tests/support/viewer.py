"""Running `otfmill view`, and asking it for things."""

import contextlib
import http.client
import itertools
import json
import os
import subprocess
import time
from urllib.parse import urlencode, urlsplit

from support.programs import program

PATIENCE_SECONDS = 240


class Viewer:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()
        self.port, self.root = urlsplit(self.address).port, urlsplit(self.address).path

    def send(self, path, method="GET", **options):
        """Starts a request, and returns its connection."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request(method, path, **options)
        return connection

    def ask(self, path, method="GET", **options):
        """The status and the text of the answer."""
        with contextlib.closing(self.send(path, method, **options)) as connection:
            response = connection.getresponse()
            return response.status, response.read().decode()

    def data(self, name, parameters=()):
        status = 202
        while status == 202:
            status, text = self.ask(f"{self.root}{name}?{urlencode(dict(parameters))}")
        assert status == 200, text
        return json.loads(text)


@contextlib.contextmanager
def viewing(trace, *options, env=None):
    """There is no desktop, and so no browser starts, unless `env` names one."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")} | (env or {})
    command = [program("otfmill"), "view", trace, *map(str, options)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield Viewer(process)
        finally:
            process.kill()


def calls_of(timeline, origin=0):
    """By row: each call's start, end, depth and name."""

    def of_row(row):
        numbers = json.loads(f"[{row['calls']}]")
        columns = zip(itertools.accumulate(numbers[::4]), numbers[1::4], numbers[2::4], numbers[3::4], strict=True)
        names = [function["name"] for function in timeline["functions"]]
        return [(origin + start, origin + start + length, depth, names[what]) for start, length, depth, what in columns]

    return [of_row(row) for row in timeline["rows"]]


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def settled(page):
    """Waits until the page has all that it asked for, and returns it."""
    wait_until(lambda: not page.each("#status", "e.textContent")[0].startswith("Reading"))
    return page
