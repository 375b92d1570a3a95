"""Finds the engines' shared libraries inside their wheels, without importing them."""

import os
from importlib.util import find_spec

from interlace._host import Call, missing_extra
from interlace.exceptions import ConfigurationError


def _duckdb() -> str:
    spec = find_spec("_duckdb")
    if spec is None or spec.origin is None:
        raise ConfigurationError(
            "DuckDB 1.5 or later is not installed", {"hint": "pip install 'duckdb>=1.5'"}
        )
    return spec.origin


def _postgres() -> str:
    spec = find_spec("adbc_driver_postgresql")
    if spec is None or spec.origin is None:
        raise missing_extra("Postgres", "postgres")
    return os.path.join(os.path.dirname(spec.origin), "libadbc_driver_postgresql.so")


_FINDERS = {"duckdb": _duckdb, "postgres": _postgres}


def _driver(request: dict[str, str], _call: Call) -> dict[str, str]:
    return {"path": _FINDERS[request["name"]]()}


OPERATIONS = {"driver": _driver}
