"""The small tables, which are loaded whole."""

import pyarrow as pa
from _nycflights import read_table

from interlace import model


def declare(name: str, key: list[str], columns: dict[str, str]) -> None:
    @model(f"raw.{name}", tags="reference", columns=columns, checks=[{"unique": key}])
    def extract() -> pa.Table:
        return read_table(name)


declare("airlines", key=["carrier"], columns={"carrier": "VARCHAR", "name": "VARCHAR"})
declare("airports", key=["faa"], columns={"faa": "VARCHAR", "name": "VARCHAR"})
declare(
    "weather",
    key=["origin", "time_hour"],
    columns={
        "origin": "VARCHAR",
        "time_hour": "TIMESTAMPTZ",
        **dict.fromkeys(["temp", "precip", "visib", "wind_speed"], "DOUBLE"),
    },
)
