from collections.abc import Iterator
from datetime import datetime

import pyarrow as pa

from interlace import model
from interlace.connections import connection
from interlace.sources import LinkHeader, RestClient, batches


@model(strategy="merge", key="id", cursor="updated_at", checks=[{"not_null": "id"}])
def tickets(cursor: datetime | None) -> Iterator[pa.RecordBatch]:
    """Asks for what changed since the newest ticket that is loaded; at first, for all."""
    schema = pa.schema(
        {
            "id": pa.int64(),
            "subject": pa.string(),
            "status": pa.string(),
            "updated_at": pa.timestamp("us", "UTC"),
        }
    )
    helpdesk = connection("helpdesk")
    with RestClient(helpdesk.base_url, headers=helpdesk.headers) as api:
        pages = api.paginate(
            "/tickets", params={"since": cursor}, paginator=LinkHeader(), data_key="tickets"
        )
        yield from batches(pages, schema=schema)
