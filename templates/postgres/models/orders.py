from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from interlace import model
from interlace.connections import connection


@model(strategy="merge", key="id", cursor="updated_at", checks=[{"not_null": "status"}])
def orders(cursor: datetime | None) -> Iterator[pa.RecordBatch]:
    """Streams the rows that changed since the newest one that is loaded; at first, all."""
    from adbc_driver_postgresql import dbapi

    # A transaction can commit after a later one. Reading an hour again costs little with merge.
    since = cursor - timedelta(hours=1) if cursor else datetime.min.replace(tzinfo=UTC)
    # With a literal in place of a parameter, the driver streams the rows through COPY.
    query = f"""
        SELECT id, status, amount::text AS amount, updated_at
        FROM sample_orders
        WHERE updated_at >= '{since.isoformat()}'
    """
    types = {"id": pa.int64(), "status": pa.string(), "amount": pa.decimal128(12, 2)}
    schema = pa.schema(types | {"updated_at": pa.timestamp("us", "UTC")})
    with dbapi.connect(connection("shop").dsn) as shop, shop.cursor() as rows:
        rows.execute(query)
        yield from rows.fetch_record_batch().cast(schema)
        yield schema.empty_table()  # gives the columns even if the source has no rows
