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
