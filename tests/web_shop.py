"""The small project that the browser tests look at."""

import pytest

from harness import Project
from serving import Daemon, eventually

MODELS = ["raw.orders", "raw.people", "orders", "people", "revenue", "report", "lonely"]


def write_shop(project):
    project.write(
        "interlace.yaml",
        """
        default_engine: main_db
        engines:
          main_db: {type: duckdb, database: .interlace/warehouse.duckdb}
          far_db: {type: duckdb, database: .interlace/far.duckdb}
        streams:
          clicks: {schema: {id: int, page: string}}
        """,
    )
    project.write("models/raw/orders.csv", "id,person,amount\n1,1,10\n2,1,20\n3,2,5\n")
    project.write("models/raw/people.csv", "person,name,email\n1,Ada,ada@example.com\n2,Bo,\n")
    project.models(
        orders="""
            /* interlace: {strategy: merge, key: id, tags: core, checks: [{unique: id}]} */
            SELECT id, person, amount FROM raw.orders""",
        people="""
            /* interlace: {tags: core, checks: [{type: not_null, column: email, severity: warn}]} */
            SELECT person, name, email FROM raw.people""",
        revenue="""
            /* interlace: {description: What each person spent., owner: finance} */
            SELECT name, sum(amount) AS total
            FROM orders JOIN people USING (person)
            GROUP BY name""",
        report="/* interlace: {engine: far_db} */ SELECT max(total) AS best FROM revenue",
        lonely="/* interlace: {schedule: {every: 30d}} */ SELECT 1 AS one",
    )
    return project


def edit(project, model, old, new):
    file = project.root / f"models/{model}.sql"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


GATE = """
    import pathlib, time, pyarrow
    from interlace import model

    @model(depends_on=["tally"])
    def gate(tally):
        while pathlib.Path({hold!r}).exists():
            time.sleep(0.02)
        return pyarrow.table({{"n": [1]}})
    """


def start_held_run(daemon, hold, **request):
    """It lasts until the file is removed."""
    hold.touch()
    run = daemon.post("/runs", request)["id"]
    started = {"run": run, "model": "gate"}.items()
    eventually(lambda: any(started <= e["payload"].items() for e in daemon.get("/events")))
    return run


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A daemon on that project, for tests that change neither files nor models."""
    daemon = Daemon(write_shop(Project(tmp_path_factory.mktemp("shop"))), "--no-scheduler")
    try:
        yield daemon.await_start()
    finally:
        daemon.stop()
