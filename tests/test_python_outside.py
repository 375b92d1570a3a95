"""Which Python models are trusted to read only their parameters, and what they connect to."""

import textwrap

# name: (what stands above the function, its body)
COMPUTING = {
    "arrow": ("import pyarrow.compute as pc", "pc.sum(u.reader().read_all()['n'])"),
    "frames": ("import pandas as pd, polars as pl", "pd.DataFrame({'a': [1]}), pl.col('a')"),
    "constant": ("from math import sqrt\nRATES = {'a': sqrt(2)}", "RATES['a'] * sqrt(3)"),
    "logged": ("import logging\nlog = logging.getLogger('m')", "log.debug('x'); print(1)"),
    "helped": ("from _shared import double", "double(1)"),
    "classy": (
        "import dataclasses, enum\nclass Size(enum.Enum):\n    S = 1\n"
        "@dataclasses.dataclass\nclass Box:\n    size: Size",
        "Box(Size.S)",
    ),
}
OUTSIDE = {
    "opened": ("", "open('n.csv').close()"),
    "pathed": ("from pathlib import Path\nFILE = Path('n.csv')", "FILE.stat()"),
    "framed": ("import pandas as pd", "pd.read_csv('n.csv')"),
    "renamed": ("from pandas import read_csv as fetch", "fetch('n.csv')"),
    "preloaded": ("import pandas as pd\nRATES = pd.read_csv('n.csv')", "len(RATES)"),
    "environment": ("from os import environ", "environ.get('X')"),
    "late_import": ("", "import os; os.getpid()"),
    "clock": ("import datetime", "datetime.date.today()"),
    "chance": ("import numpy as np", "np.random.default_rng()"),
    "indirect": ("from _shared import size", "size()"),
    "late_helper": ("", "import _shared; _shared.size()"),
    "queried": ("import duckdb", "duckdb.connect().close()"),
}


def test_only_models_that_compute_are_left_alone(project):
    project.write("n.csv", "n\n1\n")
    project.write("models/u.sql", "SELECT 1 AS n")
    project.write(
        "models/_shared.py",
        "import os\ndef double(n): return 2 * n\ndef size(): return os.path.getsize('n.csv')\n",
    )
    for name, (above, body) in (COMPUTING | OUTSIDE).items():
        function = f"""
            import pyarrow as pa
            from interlace import model
            @model(depends_on=["u"])
            def {name}(u):
                {body}
                open_rows = pa.table({{"n": [1]}})
                return open_rows
        """
        project.write(f"models/{name}.py", above + textwrap.dedent(function))
    project.run("apply")
    unjudged = {m["name"] for m in project.json("verify")["models"] if m["status"] == "not_judged"}
    assert unjudged == set(OUTSIDE)


def test_a_plan_of_edited_files_leaves_the_connections_of_queued_runs(project, serve):
    config = "connections: {{api: {{type: http, base_url: 'http://127.0.0.1/{}'}}}}"
    project.write("interlace.yaml", config.format("published"))
    project.write(
        "models/p.py",
        """
        from concurrent.futures import ThreadPoolExecutor
        import pyarrow as pa
        from interlace import model
        from interlace.connections import connection
        @model
        def p():
            with ThreadPoolExecutor() as pool:
                aside = pool.submit(connection, "api").result()
            return pa.table({"url": [connection("api").base_url, aside.base_url]})
        """,
    )
    daemon = serve(project)
    project.write("interlace.yaml", config.format("edited"))
    daemon.get("/plan")
    run = daemon.post("/runs", {"select": ["p"]})
    daemon.await_run(run["id"], "succeeded")
    assert daemon.rows("SELECT DISTINCT url FROM p") == [("http://127.0.0.1/published",)]
