"""Headless Chromium, driven through ChromeDriver's WebDriver protocol."""

import base64
import contextlib
import http.client
import json
import os
import re
import signal
import subprocess

from support.programs import program

KEYS = {"ctrl": "\ue009", "enter": "\ue007", "tab": "\ue004", "right": "\ue014", "down": "\ue015", "up": "\ue013"}
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


def address_of(page):
    """Of a file, or else the address itself."""
    return page if isinstance(page, str) else page.as_uri()


@contextlib.contextmanager
def chromium(profile_folder):
    arguments = ["--headless", "--disable-gpu", "--no-first-run", "--window-size=1400,1200", *OFFLINE]
    arguments += [f"--user-data-dir={profile_folder}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    capabilities = {
        "goog:chromeOptions": {"binary": str(program("chromium")), "args": arguments},
        "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
    }
    command = [program("chromedriver"), "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as driver:
        try:
            port = next(match[1] for line in driver.stdout if (match := re.search(r"successfully on port (\d+)", line)))
            browser = Browser(int(port), capabilities)
            yield browser
            browser.send("", method="DELETE")
        finally:
            os.killpg(driver.pid, signal.SIGKILL)


class Browser:
    def __init__(self, port, capabilities):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.session = "/session"
        self.session += "/" + self.send("", capabilities={"alwaysMatch": capabilities})["sessionId"]

    def send(self, path, method="POST", **parameters):
        self.connection.request(method, self.session + path, json.dumps(parameters) if method == "POST" else None)
        response = self.connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def open(self, page):
        self.send("/url", url="about:blank")
        self.console(), self.requests()
        self.send("/url", url=address_of(page))

    def console(self):
        """The messages since the last call."""
        return [entry["message"] for entry in self.send("/se/log", type="browser")]

    def requests(self):
        """The addresses that were asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.send("/se/log", type="performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def evaluate(self, expression, *arguments):
        """The value of JavaScript, once what is due has been drawn."""
        script = f"return new Promise(requestAnimationFrame).then(() => {expression})"
        return self.send("/execute/sync", script=script, args=arguments)

    def each(self, selector, expression="e.innerText"):
        return self.evaluate(f"[...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector)

    def text(self, selector):
        (text,) = self.each(selector)
        return text

    def element(self, selector):
        (reference,) = self.send("/element", using="css selector", value=selector).values()
        return f"/element/{reference}"

    def click(self, selector):
        self.send(self.element(selector) + "/click")

    def type(self, selector, *keys):
        """Each of `keys` is text, or a name in `KEYS`."""
        self.send(self.element(selector) + "/value", text="".join(KEYS.get(key, key) for key in keys))

    def clear(self, selector):
        self.send(self.element(selector) + "/clear")

    def press(self, key):
        """In whatever has the focus. Unlike `type`, this scrolls nothing into view."""
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self.send("/actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def corner(self, selector):
        """Scrolls an element into view, and returns its left, top, width and height."""
        self.each(selector, "e.scrollIntoView({block: 'center'})")
        box = self.each(selector, "e.getBoundingClientRect().toJSON()")[0]
        return box["x"], box["y"], box["width"], box["height"]

    def mouse(self, *steps):
        """Each step is "down", "up", or a point in the window."""
        actions = [
            {"type": f"pointer{step.title()}", "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1])}
            for step in steps
        ]
        self.send("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def devtools(self, command, **parameters):
        return self.send("/goog/cdp/execute", cmd=command, params=parameters)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("/screenshot", method="GET")))
