"""How each tool wants a project written and run."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from _workloads import GENERATOR, REQUIRED, SCORE, Checked

OURS = Path(sys.executable).parent
PEERS = Path(__file__).resolve().parent.parent / "build/peers"
WAREHOUSE = "state/warehouse.duckdb"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
}

GENERATOR_MODEL = f"""{SCORE}
from interlace import model

@model(depends_on=["events"])
def scored(events):
    yield from map(score, events.reader())
"""
GENERATOR_BY_HAND = f"""{SCORE}
batches = db.cursor().sql("FROM events").to_arrow_reader(65536)
columns = pa.schema([(name, pa.int64()) for name in ("id", "user_id", "amount")])
scores = pa.RecordBatchReader.from_batches(columns, map(score, batches))
db.execute("CREATE TABLE scored AS FROM scores")
"""
NULLS = " + ".join(f"count(*) - count({name})" for name in REQUIRED)
CHECKS_BY_HAND = f"""
assert db.execute("SELECT count(id) - count(DISTINCT id) + {NULLS} FROM NAME").fetchall() == [(0,)]
"""
CHECKS = {name: ["not_null", *["unique"] * (name == "id")] for name in REQUIRED}


@dataclass(frozen=True)
class Tool:
    executable: Path
    distribution: str
    commands: dict[str, str]
    config: dict[str, str] = field(default_factory=dict)
    reference: str = r"\1"
    header: str = ""
    checked_header: str = ""  # in its place, for a Checked query
    checks_file: str = ""  # or a YAML file beside that query
    schema: str = "main"
    serves: bool = False  # a daemon runs beside its commands


INTERLACE = Tool(
    OURS / "interlace",
    "interlace-c",
    {"build": "apply", "plan": "plan", "edit": "apply --force", "validate": "validate"},
    {"interlace.yaml": f"name: race\ndatabase: {WAREHOUSE}\nstate_path: state/state.db\n"},
    checked_header="/* interlace:\n  checks:\n    - unique: id\n"
    + "".join(f"    - not_null: {name}\n" for name in REQUIRED)
    + "*/\n",
)
TOOLS = {
    "interlace": INTERLACE,
    "with-daemon": replace(INTERLACE, serves=True),
    "by-hand": Tool(OURS / "python", "duckdb", {"build": "by_hand.py"}),
    "sqlbuild": Tool(
        PEERS / "sqlbuild/bin/sqb",
        "sqlbuild",
        {"build": "build --concurrency 4", "plan": "plan", "edit": "build --select answer"},
        {
            "sqlbuild_project.toml": f"""
                name = "race"
                adapter = "duckdb"
                default_target = "prod"
                connections.local.database = "{WAREHOUSE}"
                targets.prod = {{ connection = "local", schema = "race" }}
                """
        },
        reference=r'__ref("\1")',
        header='MODEL (description "NAME", materialized table);\n',
        checked_header='MODEL (description "NAME", materialized table, columns ('
        + ", ".join(f"{name} (audits [{', '.join(kinds)}])" for name, kinds in CHECKS.items())
        + "));\n",
        schema="race",
    ),
    "interlaced": replace(
        INTERLACE, executable=PEERS / "interlaced/bin/interlace", distribution="interlaced"
    ),
    "dbt": Tool(
        PEERS / "dbt/bin/dbt",
        "dbt-core",
        {
            "build": "build --target-path state/built",
            "plan": "ls --select state:modified+ --state state/built",
            "edit": "build --select state:modified+ --state state/built",
        },
        {
            "dbt_project.yml": "{name: race, profile: race, models: {+materialized: table}}",
            "profiles.yml": f"""
                race:
                  target: prod
                  outputs:
                    prod: {{type: duckdb, path: {WAREHOUSE}, threads: 4}}
                """,
        },
        reference=r"{{ ref('\1') }}",
        checks_file="models: [{name: NAME, columns: ["
        + ", ".join(f"{{name: {name}, data_tests: {kinds}}}" for name, kinds in CHECKS.items())
        + "]}]\n",
    ),
    "sqlmesh": Tool(
        PEERS / "sqlmesh/bin/sqlmesh",
        "sqlmesh",
        {
            "build": "plan --no-prompts --auto-apply",
            "plan": "plan --no-prompts",
            "edit": "plan --no-prompts --auto-apply",
        },
        {
            "config.yaml": f"""
                model_defaults: {{dialect: duckdb}}
                gateways:
                  local:
                    connection: {{type: duckdb, database: {WAREHOUSE}}}
                """
        },
        reference=r"race.\1",
        header="MODEL (name race.NAME, kind FULL);\n",
        checked_header="MODEL (name race.NAME, kind FULL, audits (unique_values(columns := (id)),"
        f" not_null(columns := ({', '.join(REQUIRED)}))));\n",
        schema="race",
    ),
}


class Project:
    """One tool's copy of a pipeline."""

    def __init__(self, tool, root, models):
        self.tool, self.root = tool, root
        self.edits = 0  # each adds 1 to the answer
        (root / "models").mkdir(parents=True)
        for name, text in tool.config.items():
            (root / name).write_text(textwrap.dedent(text))
        script = ["import duckdb", f"db = duckdb.connect({WAREHOUSE!r})"]
        for name, definition in models.items():
            if definition is GENERATOR:
                (root / f"models/{name}.py").write_text(GENERATOR_MODEL)
                script.append(GENERATOR_BY_HAND)
                continue
            sql = re.sub(r"@(\w+)", tool.reference, textwrap.dedent(definition).strip())
            is_checked = isinstance(definition, Checked)
            header = tool.checked_header if is_checked else tool.header
            (root / f"models/{name}.sql").write_text(f"{header.replace('NAME', name)}{sql}\n")
            script.append(f'db.execute("""CREATE TABLE {name} AS {sql}""")')
            if is_checked:
                script.append(CHECKS_BY_HAND.replace("NAME", name))
            if is_checked and tool.checks_file:
                (root / f"models/{name}.yml").write_text(tool.checks_file.replace("NAME", name))
        if tool is TOOLS["by-hand"]:
            (root / "by_hand.py").write_text("\n".join([*script, "db.close()"]))

    def prepare(self, action):
        if action == "build":
            shutil.rmtree(self.root / "state", ignore_errors=True)
            (self.root / "state").mkdir()
        elif action == "edit":
            self.edits += 1
            last = self.root / "models/answer.sql"
            last.write_text(re.sub(r"\+ (\d+)", lambda n: f"+ {int(n[1]) + 1}", last.read_text()))

    def measure(self, action):
        """The wall-clock seconds and the peak resident megabytes of one command."""
        self.prepare(action)
        command = [str(self.tool.executable), *shlex.split(self.tool.commands[action])]
        log = self.root.with_suffix(".log")
        with log.open("w") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=os.environ | NO_TELEMETRY,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        if process.returncode:
            sys.exit(f"{shlex.join(command)} failed:\n{log.read_text()[-2000:]}")
        return seconds, round(usage.ru_maxrss / 1024)

    @contextmanager
    def serving(self):
        """Keeps a daemon running, which has started by the time this yields."""
        log = self.root.with_suffix(".daemon")
        command = [self.tool.executable, "serve", "--no-apply", "--port", "0"]
        with log.open("w") as output:
            daemon = subprocess.Popen(command, cwd=self.root, stdout=output, stderr=output)
        try:
            while "http://" not in log.read_text():
                if daemon.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.05)
            yield
        finally:
            daemon.terminate()
            daemon.wait()

    def answer(self):
        query = f"FROM {self.tool.schema}.answer"
        code = f"import duckdb; print(*duckdb.connect({WAREHOUSE!r}).sql({query!r}).fetchall()[0])"
        return int(in_python_of(self.tool, code, self.root))


def in_python_of(tool, code, directory=None):
    """A tool's own DuckDB must read its warehouse, because an older one may not."""
    python = tool.executable.with_name("python")
    return subprocess.check_output([python, "-c", code], cwd=directory, text=True).strip()


def describe(tool):
    code = "from importlib.metadata import version; print(version({!r}))"
    own, duckdb = (in_python_of(tool, code.format(name)) for name in (tool.distribution, "duckdb"))
    return f"{tool.distribution} {own}, DuckDB {duckdb}"
