"""A Trino server with an Iceberg catalog on loopback. `make pytest` installs it.

Run as a script, it serves until Ctrl-C: `python tests/trino_server.py`.
"""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
import trino

from harness import REPOSITORY
from postgres import free_port

PREFIX = REPOSITORY / "build/trino"
HOME = PREFIX / "opt/trino-server"
START_SECONDS = 300
COMMAND_SECONDS = 900

JAVA_OPTIONS = [
    "-Xmx2G",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=512m",
    "-Djdk.attach.allowAttachSelf=true",
    "-Duser.timezone=Asia/Tokyo",  # so that a session outside UTC shows
]


@dataclass
class Trino:
    port: int
    type = "trino"
    catalog = "lake"

    def address(self, catalog=catalog):
        return f"trino://tester@127.0.0.1:{self.port}/{catalog}"

    @property
    def config(self):
        """The engine's keys in interlace.yaml."""
        return {"database": self.address()}

    def rows(self, sql):
        """Executes any statement, and returns its rows as tuples."""
        with trino.dbapi.connect(
            "127.0.0.1", self.port, "tester", catalog=self.catalog, timezone="UTC", max_attempts=1
        ) as connection:
            return [tuple(row) for row in connection.cursor().execute(sql).fetchall()]

    def schemas(self):
        return {name for (name,) in self.rows("SHOW SCHEMAS")} - {"information_schema"}

    def empty(self):
        for schema in self.schemas():
            self.rows(f'DROP SCHEMA "{schema}" CASCADE')


def lay_out(folder, port):
    settings = {
        "etc/config.properties": {
            "coordinator": "true",
            "node.environment": "test",
            "node.id": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "http-server.log.enabled": "false",
            "discovery.uri": f"http://127.0.0.1:{port}",
            "catalog.management": "dynamic",  # so that tests can add catalogs
            "catalog.store": "memory",
            "task.concurrency": 2,
            "web-ui.enabled": "false",
        },
    }
    for path, values in settings.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("".join(f"{key}={value}\n" for key, value in values.items()))
    (folder / "plugin").mkdir()
    for plugin in ("iceberg", "blackhole"):
        (folder / "plugin" / plugin).symlink_to(HOME / "plugin" / plugin)


def add_lake(server, folder, process):
    deadline = time.monotonic() + START_SECONDS
    while True:
        with suppress(trino.exceptions.Error, trino.exceptions.HttpError):
            server.rows(
                f"""CREATE CATALOG IF NOT EXISTS {server.catalog} USING iceberg WITH (
                "iceberg.catalog.type" = 'TESTING_FILE_METASTORE',
                "hive.metastore.catalog.dir" = 'file://{folder}/lake')"""
            )
            server.schemas()
            return
        assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
        time.sleep(0.5)


@contextmanager
def running_trino():
    assert HOME.exists(), "Trino is not installed; `make pytest` installs it"
    server = Trino(free_port())
    command = ["nice", "-n5", PREFIX / "bin/java", *JAVA_OPTIONS, "-cp", f"{HOME}/lib/*"]
    command += ["-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"]
    with tempfile.TemporaryDirectory(prefix="interlace-trino-") as directory:
        folder = Path(directory)
        lay_out(folder, server.port)
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            add_lake(server, folder, process)
            yield server
        finally:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def trino_server():
    """INTERLACE_TEST_TRINO is the port of a server that this script runs. The tests empty it."""
    port = os.environ.get("INTERLACE_TEST_TRINO")
    with nullcontext(Trino(int(port))) if port else running_trino() as server:
        yield server


@pytest.fixture(name="trino")
def empty_trino(trino_server, project):
    project.command_seconds = COMMAND_SECONDS
    trino_server.empty()
    return trino_server


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_trino() as running:
        print(running.port, flush=True)
        signal.pause()
