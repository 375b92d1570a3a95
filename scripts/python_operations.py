"""Prints python/interlace/_operations.py from the operations' rows. `make operations` runs it."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from interlace import _library

Row = dict[str, Any]

HEAD = '''"""A typed method for each operation. `make operations` writes this file from src/ops."""

import abc
import datetime
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, overload

Result = dict[str, Any]
Handler = Callable[[dict[str, Any]], object]


class Operations(abc.ABC):
    @abc.abstractmethod
    def _perform(
        self, operation: str, options: Mapping[str, object], on_event: Handler | None,
        cancel: threading.Event | None,
    ) -> Any: ...
'''
TYPES = {"boolean": "bool", "string": "str", "integer": "int", "strings": "str | Iterable[str]"}
SPECIAL_TYPES = {"TIME": "str | datetime.date", "NAME=VALUE": "Mapping[str, object]"}
# As the command does.
DEFAULTS = {("engines", "connect"): "True"}
COMMON = ["on_event: Handler | None = None", "cancel: threading.Event | None = None"]


def parameter(row: Row, option: Row) -> str:
    kind = SPECIAL_TYPES.get(option["placeholder"], TYPES[option["type"]])
    if option["required"]:
        return f"{option['name']}: {kind}"
    if kind == "bool":
        return f"{option['name']}: bool = {DEFAULTS.get((row['name'], option['name']), False)}"
    return f"{option['name']}: {kind} | None = None"


def signature(row: Row, returns: str, first: str | None = None) -> str:
    """What the operation needs, or else the thing that it is about, may be given by position."""
    options = row["options"]
    leading = [option for option in options if option["required"]]
    if not leading and options and options[0]["name"] in ("name", "model", "id", "source"):
        leading = options[:1]
    positional = [first] if first else [parameter(row, option) for option in leading]
    named = [parameter(row, option) for option in options if option not in leading]
    return (
        f"def {row['name']}({', '.join(['self', *positional, '*', *named, *COMMON])}) -> {returns}:"
    )


def method(row: Row) -> str:
    returns = "list[Result]" if isinstance(row["result"], list) else "Result"
    lines = []
    if "single" in row:
        option = row["options"][0]
        assert option["name"] == row["single"]["option"]
        for first, result in (("None = None", returns), (TYPES[option["type"]], "Result")):
            lines += ["@overload", signature(row, result, f"{option['name']}: {first}") + " ..."]
        returns += " | Result"
    helps = [f"{o['name']}: {o['help'][0].upper()}{o['help'][1:]}" for o in row["options"]]
    described = [textwrap.fill(each, 88, subsequent_indent="    ") for each in helps]
    doc = "\n".join([f'"""{row["summary"]}.', "", *described, '"""'])
    options = ", ".join(f'"{o["name"]}": {o["name"]}' for o in row["options"])
    body = [
        doc,
        f'result: {returns} = self._perform("{row["name"]}", {{{options}}}, on_event, cancel)',
        "return result",
    ]
    lines += [signature(row, returns), textwrap.indent("\n".join(body), "    ")]
    return textwrap.indent("\n".join(lines), "    ")


def main() -> None:
    rows = json.loads(_library.load().interlace_operations())
    source = "\n\n".join([HEAD, *(method(row) for row in rows if row["name"] != "query")])
    ruff = Path(sys.executable).with_name("ruff")
    formatting = [str(ruff), "format", "--stdin-filename", "python/interlace/_operations.py"]
    subprocess.run(formatting, input=source, text=True, check=True, cwd=Path(__file__).parents[1])


if __name__ == "__main__":
    main()
