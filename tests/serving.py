"""A real daemon on a free loopback port, and a small client for it."""

from __future__ import annotations

import http.client
import json
import re
import signal
import socket
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import COMMAND_SECONDS, SANITIZER_REPORTS

REPORTS = (*SANITIZER_REPORTS, "WARNING: ThreadSanitizer")


def eventually(probe, seconds=COMMAND_SECONDS / 2):
    """The first true value that `probe` gives."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} seconds"
        time.sleep(0.05)
    return value


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.text)

    def refuses(self, status, *texts):
        """Asserts a JSON error with this status, whose message or hint has each text."""
        __tracebackhide__ = True
        assert self.status == status, self.text
        error = self.json()["error"]
        for text in texts:
            assert text in f"{error['message']} {error.get('hint')}", self.text


def read_response(response):
    return Response(response.status, response.headers, response.read().decode())


class Daemon:
    """`key`, once it is set, goes with every request that does not name another."""

    def __init__(self, project, *flags, env=None):
        self.project = project
        self.key = None
        self.log_file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = ["serve", *([] if "--port" in flags else ["--port", "0"]), *flags]
        self.process = project.start(*command, env=env, stdout=self.log_file, stderr=self.log_file)

    def await_start(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"http://127\.0\.0\.1:(\d+)", self.log)

        found = eventually(announced)
        self.url, self.port = found[0], int(found[1])
        # A trouble hides whether the start-up apply has ended, but may be found at once.
        started = ("ok", "degraded") if "--no-apply" in self.process.args else ("ok",)
        eventually(lambda: self.get("/health")["status"] in started, self.project.command_seconds)
        return self

    @property
    def log(self):
        return Path(self.log_file.name).read_text(errors="replace")

    def open(self, method, path, body=None, *, key=..., headers=None):
        """Sends bytes as they are and anything else as JSON. The response is not read yet."""
        key = self.key if key is ... else key
        headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (headers or {})
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=COMMAND_SECONDS)
        connection.request(method, path, body, {"Connection": "close"} | headers)
        return connection.getresponse()

    def request(self, method, path, body=None, **options):
        with self.open(method, path, body, **options) as response:
            return read_response(response)

    def send_raw(self, data):
        """Sends bytes that need not be a whole or valid request. Returns the socket."""
        line = socket.create_connection(("127.0.0.1", self.port), timeout=COMMAND_SECONDS)
        line.sendall(data)
        return line

    def succeed(self, method, path, body=None, **options):
        __tracebackhide__ = True
        response = self.request(method, path, body, **options)
        assert response.status in (200, 201), f"{method} {path}: {response.text}"
        return response.json()

    def get(self, path, **options):
        __tracebackhide__ = True
        return self.succeed("GET", path, **options)

    def post(self, path, body=None, **options):
        __tracebackhide__ = True
        return self.succeed("POST", path, body, **options)

    def rows(self, sql):
        return [tuple(row) for row in self.post("/query", {"sql": sql, "limit": 100_000})["rows"]]

    def await_rows(self, sql, expected):
        __tracebackhide__ = True
        seen, seconds = [], self.project.command_seconds / 2
        try:
            eventually(lambda: seen.append(self.rows(sql)) or seen[-1] == expected, seconds)
        except AssertionError as failure:
            raise AssertionError(f"{sql} gave {seen[-1:]}\n{self.log}") from failure

    def await_run(self, run, *statuses):
        eventually(lambda: self.get(f"/runs/{run}")["status"] in statuses)
        return self.get(f"/runs/{run}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Asserts a clean exit on SIGTERM, unless the daemon has already ended."""
        try:
            if self.process.poll() is None:
                self.process.send_signal(signal.SIGTERM)
                assert self.process.wait(COMMAND_SECONDS) == 0, self.log
        finally:
            self.kill()
        assert self.process.returncode in (0, -signal.SIGKILL), self.log
        assert not any(report in self.log for report in REPORTS), self.log


@pytest.fixture
def serve():
    """serve(project, *flags, env=None) starts a Daemon, which is stopped after the test."""
    started = []

    def start(project, *flags, env=None):
        started.append(Daemon(project, *flags, env=env))
        return started[-1].await_start()

    yield start
    for daemon in reversed(started):
        daemon.stop()
