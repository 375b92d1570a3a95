import re

from harness import REPOSITORY

LAYERS = [
    "base",
    "sql",
    "project",
    "plan",
    "engine",
    "state",
    "exec",
    "ops",
    "workspace",
    "daemon",
    "http",
    "rpc",
    "editor",
    "lsp",
    "mcp",
    "cli",
    "native",
]
INCLUDE = re.compile(r'^\s*#\s*include\s+["<]([^/">]+)/.*', re.MULTILINE)


def includes_from_above(layer, text):
    forbidden = ["..", *LAYERS[LAYERS.index(layer) + 1 :]]
    return [include[0].strip() for include in INCLUDE.finditer(text) if include[1] in forbidden]


def test_a_layer_includes_only_the_layers_before_it():
    source = REPOSITORY / "src"
    offences = [
        f"{path.relative_to(REPOSITORY)}: {include}"
        for path in sorted(source.rglob("*.[ch]"))
        for include in includes_from_above(path.relative_to(source).parts[0], path.read_text())
    ]
    assert offences == []


def test_an_include_of_a_later_layer_is_noticed():
    text = '#include <sys/stat.h>\n#include "base/map.h"\n#include "exec/a.h"\n#include "../b.h"'
    assert includes_from_above("plan", text) == ['#include "exec/a.h"', '#include "../b.h"']


def test_only_one_file_asks_which_system_it_is_on():
    asks = re.compile(r"__APPLE__|__linux__|__GLIBC__|/proc/")
    source = REPOSITORY / "src"
    files = {p.name for p in source.rglob("*.[ch]") if asks.search(p.read_text())}
    assert files == {"system.c", "system.h"}


def test_only_an_engines_own_folder_names_it():
    """DuckDB is also the product's scratch engine, and the state speaks Postgres's SQL."""
    named = re.compile(
        r"\b(?:il_(?:postgres|spark|trino|snowflake)(?:_engine)?|IL_\w+_NUMBER_(?:postgres|spark|trino|snowflake))\b"
    )
    source = REPOSITORY / "src"
    files = {
        str(p.relative_to(source)) for p in source.rglob("*.[ch]") if named.search(p.read_text())
    }
    folders = tuple(f"engine/{name}/" for name in ("postgres", "spark", "trino", "snowflake"))
    assert {file for file in files if not file.startswith(folders)} == {
        "project/config.c",
        "project/config_keys.c",
        "state/advisory.c",
        "state/changes.c",
        "state/state.c",
    }
