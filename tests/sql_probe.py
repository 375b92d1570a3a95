"""Questions the SQL library through tests/c/sql_probe.c."""

import functools
import json
import subprocess
import tempfile

from harness import REPOSITORY


@functools.cache
def program():
    path = REPOSITORY / "build/dev/sql_probe"
    assert path.exists(), "run `make build T=sql_probe`"
    return path


def probe(requests):
    with tempfile.NamedTemporaryFile("w", suffix=".json", encoding="utf-8") as file:
        json.dump(requests, file, ensure_ascii=False)
        file.flush()
        return json.loads(subprocess.check_output([program(), file.name]))


def parse(sql, **request):
    return probe([{"sql": sql, **request}])[0]
