"""The small tables, which are loaded whole."""

import pyarrow as pa
from _nycflights import read_table

from interlace import model


def declare(name: str, key: list[str]) -> None:
    @model(f"raw.{name}", tags="reference", checks=[{"unique": key}])
    def extract() -> pa.Table:
        return read_table(name)


declare("airlines", key=["carrier"])
declare("airports", key=["faa"])
declare("weather", key=["origin", "time_hour"])
