"""A daemon with one stream and one reader, and wrk to load it."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from _tools import NO_TELEMETRY

STREAM = """
from interlace import stream

SCHEMA = {"id": "string", "user_id": "int", "page": "string", "amount": "double"}

@stream("clicks", schema=SCHEMA, idempotency_key="id", retention="%s")
def clicks(event):
    return event
"""
READER = "SELECT count(*) AS events FROM streams.clicks"
# Each event has a key of its own. The rest of the text is made once, to keep wrk's share small.
LOAD = """
local parts, sent = {}, 0
for i = 1, %d do
  parts[i] = '{"id":"%s-@-' .. i .. '","user_id":' .. i * 7919 ..
             ',"page":"/products/' .. i .. '","amount":19.99}'
end
local body = #parts == 1 and parts[1] or "[" .. table.concat(parts, ",") .. "]"
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
function request()
  sent = sent + 1
  return wrk.format(nil, nil, nil, (body:gsub("@", sent)))
end
"""


class Daemon:
    def __init__(self, process, port, root):
        self.process, self.url, self.root = process, f"http://127.0.0.1:{port}", root

    def call(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            self.url + path, data, {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def await_start(self):
        """`interlaced` listens before it takes events, so this sends one."""
        while self.process.poll() is None:
            try:
                return self.call("/streams/clicks", {"id": "first"})
            except OSError:
                time.sleep(0.1)
        sys.exit((self.root / "log").read_text())

    def await_reader(self):
        """Waits until the model has counted every event that the stream's log has taken."""
        head = self.call("/streams/clicks")["head"]
        while self.call("/query", {"sql": "SELECT events FROM totals"})["rows"] != [[head]]:
            time.sleep(0.01)

    def load(self, batch, connections, seconds):
        """Events acknowledged a second."""
        script = self.root / "load.lua"
        script.write_text(LOAD % (batch, os.urandom(4).hex()))
        flags = f"-t1 -c{connections} -d{seconds}s --timeout 30s".split()
        command = ["wrk", *flags, "-s", script, f"{self.url}/streams/clicks"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        refused = re.search(r"Non-2xx or 3xx responses: (\d+)", report)
        answered = int(re.search(r"(\d+) requests in", report)[1])
        return (answered - (int(refused[1]) if refused else 0)) * batch / seconds


@contextmanager
def serving(executable, retention="7d", config="", models=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        root = Path(scratch)
        (root / "models").mkdir()
        (root / "interlace.yaml").write_text(f"name: ingest\n{config}\n")
        (root / "models/clicks.py").write_text(STREAM % retention)
        (root / "models/totals.sql").write_text(READER)
        for name, text in (models or {}).items():
            (root / "models" / name).write_text(text)
        command = [executable, "serve", "--host", "127.0.0.1", "--port", str(port)]
        process = subprocess.Popen(
            command, cwd=root, env=os.environ | NO_TELEMETRY, stdout=log, stderr=log
        )
        try:
            daemon = Daemon(process, port, root)
            daemon.await_start()
            yield daemon
        except OSError as failure:
            failure.add_note(f"exit status {process.poll()}; log:\n{(root / 'log').read_text()}")
            raise
        finally:
            process.kill()
            process.wait()
