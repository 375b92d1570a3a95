from collections.abc import Iterator

import pyarrow as pa

from interlace import RelationHandle, model


@model(
    "staging.streaks",
    description="Each leg, with how many late departures in a row its aircraft had before it.",
    depends_on="staging.legs",
    columns={"left_late": "BOOLEAN", "late_before": "INTEGER"},
    checks=[{"not_null": "late_before"}],
)
def streaks(staging_legs: RelationHandle) -> Iterator[pa.RecordBatch]:
    """Holds one batch at a time. A streak ends with the day, and can span two batches."""
    current, streak = None, 0
    for batch in staging_legs.reader():
        late_before = []
        aircraft = batch["tail_number"].to_pylist()
        days = batch["flight_date"].cast(pa.int32()).to_pylist()
        for tail_number, day, late in zip(
            aircraft, days, batch["left_late"].to_pylist(), strict=True
        ):
            if (tail_number, day) != current:
                current, streak = (tail_number, day), 0
            late_before.append(streak)
            streak = streak + 1 if late else 0
        yield batch.append_column("late_before", pa.array(late_before, pa.int32()))
