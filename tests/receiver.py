"""A loopback server that keeps the notifications it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from serving import eventually


class Receiver(ThreadingHTTPServer):
    """It answers with `statuses` first, and with nothing until `answers` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/T0PSECRET"
        self.statuses, self.bodies, self.attempts = [], [], 0
        self.answers = threading.Event()
        self.answers.set()

    def await_events(self, *events):
        """Asserts that these have come, and no others before them. Gives the last."""
        __tracebackhide__ = True
        eventually(lambda: len(self.bodies) >= len(events))
        assert tuple(body["event"] for body in self.bodies) == events, self.bodies
        return self.bodies[-1]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.attempts += 1
        self.server.answers.wait()
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        if status == 204:
            self.server.bodies.append(body)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(project):
    project.env["no_proxy"] = "127.0.0.1"
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.answers.set()
        server.shutdown()
