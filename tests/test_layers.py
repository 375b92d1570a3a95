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
