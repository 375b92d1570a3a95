"""Input past a stated limit is refused within a cap on memory and processor time."""

import os

import pytest

CAPPED = "ulimit -v 400000 -t 10; interlace plan"
DEEP = 2_000_000


@pytest.mark.parametrize(
    ("path", "text", "limit"),
    [
        ("models/a.sql", "select " + "(" * DEEP + "1" + ")" * DEEP, "1,000"),
        ("models/a.sql", "select " + "case when true then " * 500_000 + "1", "1,000"),
        ("models/a.sql", "/* interlace: {tags: " + "[" * DEEP + "} */ select 1", "64"),
        ("interlace.yaml", "vars: " + "{a: " * DEEP, "64"),
    ],
    ids=["brackets", "case", "header", "config"],
)
def test_deep_nesting_is_refused(project, path, text, limit):
    project.models(b="select 1")
    project.write(path, text.encode())
    project.shell(CAPPED, status=1).says(path, limit)


@pytest.mark.parametrize("path", ["models/a.sql", "models/a.csv", "interlace.yaml"])
def test_a_huge_file_is_refused_unread(project, path):
    project.models(b="select 1")
    os.truncate(project.write(path, b""), 8 << 30)
    project.shell(CAPPED, status=1).says(path, "16 MiB")


def test_too_many_models_are_refused(project):
    for folder in range(201):
        first = project.write(f"models/s{folder}/m0.sql", "select 1")
        for number in range(1, 1000):
            os.link(first, f"{first.parent}/m{number}.sql")
    project.shell(CAPPED, status=1).says("200,000")


def test_aliases_cannot_blow_up_a_small_file(project):
    levels = [f"  v{n}: &v{n} [{', '.join([f'*v{n - 1}'] * 10)}]" for n in range(1, 12)]
    project.write("interlace.yaml", "\n".join(["vars:", "  v0: &v0 [1]", *levels]))
    project.shell(CAPPED, status=1).says("interlace.yaml", "alias")
