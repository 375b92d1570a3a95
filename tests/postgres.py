"""A Postgres server on loopback, and an empty database in it for each test."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psycopg
import pytest

START_SECONDS = 60


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Postgres:
    port: int
    password: str
    user: str = "interlace"
    database: str = "postgres"
    type = "postgres"

    @property
    def catalog(self):
        return self.database

    @property
    def uri(self):
        return f"postgresql://{self.user}:{self.password}@127.0.0.1:{self.port}/{self.database}"

    @property
    def config(self):
        """The engine's keys in interlace.yaml."""
        return {"type": "postgres", "database": self.uri}

    def connect(self):
        return psycopg.connect(self.uri, autocommit=True, options="-c TimeZone=UTC")

    def rows(self, sql):
        """Executes any statement, and returns its rows as tuples."""
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def value(self, sql):
        [(value,)] = self.rows(sql)
        return value

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.rows(f"CREATE DATABASE {name}")
        return replace(self, database=name)


def program(name):
    """Debian keeps the server's programs off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debian[-1] if debian else shutil.which(name)
    assert found, f"{name} is not installed; `make setup` installs Postgres"
    return found


def unprivileged(directory):
    """Options for subprocess. Postgres refuses to run as root."""
    if os.geteuid():
        return {"cwd": directory}
    nobody = pwd.getpwnam("nobody")
    os.chown(directory, nobody.pw_uid, nobody.pw_gid)
    return {"cwd": directory, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def wait_until_ready(server, process, log):
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return server.rows("SELECT 1")
        except psycopg.OperationalError:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)


class Cluster:
    """A server's files, and its process while it runs."""

    def __init__(self, directory):
        self.server = Postgres(free_port(), secrets.token_hex(8))
        self.log = directory / "log"
        self.options = unprivileged(directory)
        (directory / "password").write_text(self.server.password)
        initdb = "-D data -U interlace -A scram-sha-256 --pwfile password -E UTF8 --locale C -N"
        subprocess.run(
            [program("initdb"), *initdb.split()],
            check=True,
            stdout=subprocess.DEVNULL,
            **self.options,
        )

    def start(self):
        settings = f"-D data -h 127.0.0.1 -p {self.server.port} -F -c unix_socket_directories="
        settings += " -c TimeZone=Asia/Tokyo"  # so that a session outside UTC shows
        settings += " -c wal_level=logical -c max_replication_slots=50"
        with self.log.open("w") as output:
            self.process = subprocess.Popen(
                [program("postgres"), *settings.split()], stderr=output, **self.options
            )
        wait_until_ready(self.server, self.process, self.log)

    def crash(self):
        """Without a checkpoint, so that the next start recovers."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="interlace-postgres-") as name:
        cluster = Cluster(Path(name))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.crash()


@contextmanager
def running_postgres():
    with running_cluster() as cluster:
        yield cluster.server


@pytest.fixture
def cluster():
    """A server of the test's own."""
    with running_cluster() as own:
        yield own


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres(postgres_server):
    return postgres_server.new_database()
