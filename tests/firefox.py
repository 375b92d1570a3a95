"""Debian's Firefox, headless, driven over Marionette: each message is its length, ":" and JSON."""

import contextlib
import json
import os
import shutil
import socket
import subprocess

from harness import COMMAND_SECONDS
from serving import eventually

# It picks its own port, and looks up no host.
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


class Firefox:
    def __init__(self, line):
        self.line = line
        self.receive()
        self.call("NewSession")
        self.call("SetTimeouts", implicit=int(COMMAND_SECONDS * 500))

    def receive(self):
        length = b"".join(iter(lambda: self.line.read(1) or b":", b":"))
        return json.loads(self.line.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.line.write(b"%d:%s" % (len(message), message))
        self.line.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def visit(self, url):
        self.call("Navigate", url=url)

    def find(self, xpath):
        """Waits for the element."""
        [element] = self.call("FindElement", using="xpath", value=xpath)["value"].values()
        return element

    def click(self, xpath):
        self.call("ElementClick", id=self.find(xpath))

    def type(self, xpath, text):
        self.call("ElementSendKeys", id=self.find(xpath), text=text)

    def shows(self, text):
        __tracebackhide__ = True
        try:
            self.find(f'//main[contains(., "{text}")]')
        except AssertionError:
            seen = self.call("GetElementText", id=self.find("//body"))["value"]
            raise AssertionError(f"{text!r} is not in {seen!r}") from None


@contextlib.contextmanager
def firefox(profile):
    program = shutil.which("firefox-esr")
    assert program, "firefox-esr is not on PATH; `make setup` installs it"
    profile.mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    process = subprocess.Popen(
        [program, "--headless", "--marionette", "--no-remote", "--profile", profile],
        env=os.environ | {"HOME": str(profile)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        announced = profile / "MarionetteActivePort"
        port = eventually(lambda: announced.exists() and announced.read_text())
        with (
            socket.create_connection(("127.0.0.1", int(port)), COMMAND_SECONDS) as connection,
            connection.makefile("rwb") as line,
        ):
            yield Firefox(line)
    finally:
        process.kill()
        process.wait()
