"""An emulator of Snowflake, in a network namespace that has only loopback.

Snowflake's clients ask the clouds' metadata addresses where they are. So they are told not to, and
they run inside that namespace too. The emulator is DuckDB underneath: it ignores letter case, takes
SQL that Snowflake refuses, and rolls back DDL. Tests therefore also read what it was sent. It lists
nothing of the schema MAIN, so a model that is published twice needs another.
"""

import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import pytest

from harness import REPOSITORY, Project

PYTHON = REPOSITORY / "build/snowflake-emulator/bin/python"
PORT = 8080
START_SECONDS = 120
NO_PROBES = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true", "AWS_EC2_METADATA_DISABLED": "true"}


@dataclass
class Snowflake:
    project: Project
    log: Path
    catalog: str
    type = "snowflake"

    def address(self, login="tester:made-up-password", more=""):
        place = f"host=127.0.0.1&port={PORT}&protocol=http"
        return f"snowflake://{login}@made-up/{self.catalog}?{place}{more}"

    @property
    def config(self):
        """The engine's keys in interlace.yaml."""
        return {"database": self.address()}

    def requests(self, path):
        requests = map(json.loads, self.log.read_text().splitlines())
        return [request for request in requests if request["path"].endswith(path)]

    def statements(self):
        return [request["sqlText"] for request in self.requests("query-request")]

    def misspelt(self):
        """Statements that only the emulator would take.

        In a project without quoted names, a quoted name in lower case can match nothing.
        """
        lenient = (
            r'"\w*[a-z]\w*"|EXCEPT ALL|IS (NOT )?TRUE|FILTER \(|LEADING|^BEGIN|^DELETE.* AS _t'
        )
        without_texts = (re.sub(r"'(\\.|[^'\\])*'", "''", sql) for sql in self.statements())
        return [sql for sql in without_texts if re.search(lenient, sql)]

    def forget_requests(self):
        self.log.write_text("")


@pytest.fixture(scope="session")
def snowflake_emulator(tmp_path_factory):
    """Gives the command that enters its namespace, and the file of its requests."""
    assert PYTHON.exists(), "the emulator is not installed; `make pytest` installs it"
    folder = tmp_path_factory.mktemp("snowflake")
    command = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    command += [
        PYTHON,
        Path(__file__).with_name("snowflake_server.py"),
        str(PORT),
        folder / "requests",
    ]
    with (folder / "log").open("w") as log:
        environment = os.environ | NO_PROBES | {"TMPDIR": str(folder)}
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        deadline, net = time.monotonic() + START_SECONDS, Path(f"/proc/{process.pid}/ns/net")
        while net.readlink() == Path("/proc/self/ns/net").readlink() or (
            f"0100007F:{PORT:04X} " not in Path(f"/proc/{process.pid}/net/tcp").read_text()
        ):
            assert process.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        enter = ["nsenter", f"--target={process.pid}", "--user", "--net", "--preserve-credentials"]
        yield enter, folder / "requests"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def snowflake(snowflake_emulator, project):
    """A new database. The project's commands run in the namespace; its shell scripts do not."""
    enter, log = snowflake_emulator
    project.program = [*enter, *project.program]
    project.env |= NO_PROBES
    project.command_seconds = 600
    emulator = Snowflake(project, log, f"db_{uuid4().hex[:8]}")
    emulator.forget_requests()
    return emulator
