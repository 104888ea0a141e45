"""Headless Firefox, driven through its own protocol, Marionette: Debian has no geckodriver."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time

from support.browser import address_of
from support.programs import program

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
START_SECONDS = 120


@contextlib.contextmanager
def firefox(profile_folder):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile_folder / "user.js").write_text("".join(lines))
    command = [program("firefox-esr"), "--headless", "--offline", "--no-remote", "--marionette"]
    command += ["--window-size=1400,1200", "--profile", profile_folder]
    # Reading the console needs the system access.
    environment = os.environ | {"HOME": str(profile_folder), "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            port = profile_folder / "MarionetteActivePort"
            deadline = time.monotonic() + START_SECONDS
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), START_SECONDS) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            os.killpg(process.pid, signal.SIGKILL)


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("WebDriver:NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1).strip(b":"), b""))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result

    def open(self, page):
        self.send("WebDriver:Navigate", url=address_of(page))

    def run(self, script, *arguments):
        return self.send("WebDriver:ExecuteScript", script=script, args=arguments)["value"]

    def each(self, selector, expression="e.innerText"):
        read = f"[...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.run(f"return new Promise((go) => requestAnimationFrame(go)).then(() => {read})", selector)

    def type(self, selector, text):
        (element,) = self.send("WebDriver:FindElement", using="css selector", value=selector)["value"].values()
        self.send("WebDriver:ElementSendKeys", id=element, text=text)

    def errors(self, page):
        """What the console holds about this page: errors of its scripts, and of its security policy."""
        self.send("Marionette:SetContext", value="chrome")
        messages = self.run("return Services.console.getMessageArray().map((message) => message.message)")
        self.send("Marionette:SetContext", value="content")
        return [message for message in messages if address_of(page) in message]
