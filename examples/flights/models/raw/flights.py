from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
from _nycflights import read_flights

from interlace import model


@model(
    "raw.flights",
    description="Departures from New York in 2013. Each run loads four more months.",
    strategy="merge",
    key=["time_hour", "carrier", "flight"],
    cursor="month",
    columns={
        **dict.fromkeys(["year", "month", "day", "hour", "minute", "flight"], "BIGINT"),
        **dict.fromkeys(["dep_time", "dep_delay", "arr_delay", "distance"], "BIGINT"),
        **dict.fromkeys(["carrier", "tailnum", "origin", "dest"], "VARCHAR"),
        "time_hour": "TIMESTAMPTZ",
    },
    checks=[
        {"not_null": ["time_hour", "carrier", "flight"]},
        {"type": "accepted_values", "column": "origin", "values": ["EWR", "JFK", "LGA"]},
    ],
)
def flights(cursor: int | None) -> Iterator[pa.RecordBatch]:
    loaded = cursor or 0
    wanted = (pc.field("month") > loaded) & (pc.field("month") <= loaded + 4)
    for batch in read_flights():
        yield batch.filter(wanted)
