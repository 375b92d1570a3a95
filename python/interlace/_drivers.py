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


def _adbc(name: str, title: str, extra: str) -> str:
    spec = find_spec(f"adbc_driver_{name}")
    if spec is None or spec.origin is None:
        raise missing_extra(title, extra)
    return os.path.join(os.path.dirname(spec.origin), f"libadbc_driver_{name}.so")


def _postgres() -> str:
    return _adbc("postgresql", "Postgres", "postgres")


def _snowflake() -> str:
    # As it loads, the driver would otherwise ask the clouds' metadata addresses where it is.
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    return _adbc("snowflake", "Snowflake", "snowflake")


_FINDERS = {"duckdb": _duckdb, "postgres": _postgres, "snowflake": _snowflake}


def _driver(request: dict[str, str], _call: Call) -> dict[str, str]:
    return {"path": _FINDERS[request["name"]]()}


OPERATIONS = {"driver": _driver}
