"""Whether code may read anything but its arguments: files, servers, the clock, chance.

Only what is known to compute is trusted. A wrong "yes" costs a run of the model; a wrong "no"
serves stale rows.
"""

import ast
import re
from collections.abc import Callable

_COMPUTING = {
    "__future__", "_decimal", "_operator", "abc", "array", "base64", "binascii", "bisect",
    "builtins", "calendar", "cmath", "collections", "contextlib", "copy", "dataclasses", "datetime",
    "decimal", "difflib", "enum", "fractions", "functools", "hashlib", "heapq", "html", "interlace",
    "ipaddress", "itertools", "json", "logging", "math", "numbers", "numpy", "operator", "pandas",
    "polars", "pyarrow", "re", "statistics", "string", "struct", "textwrap", "types", "typing",
    "unicodedata", "warnings", "zlib", "zoneinfo",
}  # fmt: skip
_OPEN_BUILTINS = {
    "__builtins__",
    "__import__",
    "eval",
    "exec",
    "getattr",
    "globals",
    "input",
    "open",
}

# The doors that those packages have, by the names of their modules, functions and methods.
_DOOR = re.compile(
    r"(read|scan|open|load|sink)(_.*)?|.*(File|Store|Catalog|DataSource)(System)?|.*random.*"
    r"|loadtxt|genfromtxt|fromfile|fromregex|memmap|memory_map|input_stream|deserialize"
    r"|io|fs|dataset|parquet|feather|orc|flight|acero|substrait|ctypeslib|os|sys"
    r"|sql|SQLContext|sample|shuffle|now|utcnow|today|connections?|sources"
    r"|__(globals|builtins|dict|subclasses)__"
)
_READS_A_HANDLE = {"read_all", "read_next_batch", "read_pandas"}


def _is_door(name: str) -> bool:
    return name not in _READS_A_HANDLE and _DOOR.fullmatch(name) is not None


def only_computes(module: str | None, name: str = "") -> bool:
    """For an installed module, or something that it defines."""
    parts = [*(module or "").split("."), name]
    return parts[0] in _COMPUTING and not any(map(_is_door, parts)) and name not in _OPEN_BUILTINS


def looks_outside(tree: ast.AST, is_ours: Callable[[str], bool]) -> bool:
    """By its text alone. What its global names and the project's modules do is judged apart."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) if _is_door(name):
                return True
            case ast.Name(id=name) if name in _OPEN_BUILTINS:
                return True
            case ast.Constant(value="now" | "today"):  # as pandas and NumPy read them
                return True
            case ast.Import(names=aliases):
                if not all(only_computes(a.name) or is_ours(a.name) for a in aliases):
                    return True
            case ast.ImportFrom(module=str(module), names=aliases, level=0):
                if not (all(only_computes(module, a.name) for a in aliases) or is_ours(module)):
                    return True
    return False
