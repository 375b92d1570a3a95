"""A project directory, and the real command run inside it."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import duckdb

REPOSITORY = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
# The file must be called `interlace`, because shell steps find it on PATH.
EXECUTABLE = Path(os.environ.get("INTERLACE_TEST_EXECUTABLE", TOOLS / "interlace")).absolute()
WAREHOUSE = ".interlace/warehouse.duckdb"
COMMAND_SECONDS = 120
SANITIZER_REPORTS = ("ERROR: AddressSanitizer", "ERROR: LeakSanitizer", ": runtime error: ")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr

    def json(self):
        return json.loads(self.stdout)

    def says(self, *texts):
        """Asserts that each text was printed, in any letter case."""
        __tracebackhide__ = True
        for text in texts:
            assert text.lower() in self.output.lower(), f"{text!r} is not in:\n{self.output}"
        return self


class Project:
    """Commands are one string, split as a shell would, or several arguments taken as they are."""

    def __init__(self, root):
        self.root = Path(root)
        self.program = [EXECUTABLE]
        self.command_seconds = COMMAND_SECONDS
        inherited = {k: v for k, v in os.environ.items() if k not in ("INTERLACE_ENV", "NO_COLOR")}
        self.env = inherited | {
            "PATH": os.pathsep.join([str(EXECUTABLE.parent), str(TOOLS), os.environ["PATH"]]),
            "INTERLACE_NO_EXTENSION_INSTALL": "1",
        }

    def write(self, path, content):
        """Writes text without its common indentation, or bytes exactly."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        file.write_bytes(content)
        return file

    def models(self, **queries):
        for name, query in queries.items():
            self.write(f"models/{name}.sql", query)

    def run(self, *command, status=0, **options):
        """Runs `interlace`. Options: env, cwd, input. With status=None any status will do."""
        __tracebackhide__ = True
        return self.execute([*self.program, *arguments(command)], status=status, **options)

    def fail(self, *command, status=1, **options):
        __tracebackhide__ = True
        return self.run(*command, status=status, **options)

    def json(self, *command, **options):
        __tracebackhide__ = True
        return self.run(*arguments(command), "--json", **options).json()

    def shell(self, script, **options):
        __tracebackhide__ = True
        return self.execute(["bash", "-c", script], **options)

    def start(self, *command, env=None, **options):
        """Starts `interlace` in the background. The caller ends it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*self.program, *arguments(command)],
            cwd=self.root,
            env=self.env | (env or {}),
            text=True,
            **(pipes | options),
        )

    def execute(self, argv, *, status=0, env=None, cwd=".", input="", timeout=None):
        __tracebackhide__ = True
        done = subprocess.run(
            argv,
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout or self.command_seconds,
            check=False,
        )
        result = Result(done.returncode, done.stdout, done.stderr)
        crashed = any(report in result.stderr for report in SANITIZER_REPORTS)
        if crashed or status not in (None, result.status):
            shown = shlex.join(map(str, argv))
            raise AssertionError(f"{shown}\nexited {result.status}, want {status}\n{result.output}")
        return result

    def rows(self, sql, database=WAREHOUSE):
        """Executes any statement on a DuckDB file, in UTC, and returns its rows as tuples."""
        file = self.root / database
        file.parent.mkdir(parents=True, exist_ok=True)
        with duckdb.connect(str(file), config={"autoinstall_known_extensions": False}) as db:
            db.execute("SET TimeZone = 'UTC'")
            db.execute("SET file_search_path = ?", [str(self.root)])
            return db.execute(sql).fetchall()

    def value(self, sql, database=WAREHOUSE):
        [(value,)] = self.rows(sql, database)
        return value


def seeds(usual):
    """The seeds of a random test. INTERLACE_TEST_SEEDS asks for more."""
    return range(int(os.environ.get("INTERLACE_TEST_SEEDS", usual)))


def arguments(command):
    return shlex.split(command[0]) if len(command) == 1 else [str(part) for part in command]
