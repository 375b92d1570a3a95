import pyarrow as pa

from interlace import RelationHandle, model


@model(depends_on=["customers"], checks=[{"not_null": "tier"}])
def customer_tiers(customers: RelationHandle) -> pa.Table:
    """Each customer's loyalty tier."""
    table = customers.table().sort_by("customer_id")
    tiers = [
        "gold" if spent >= 200 else "silver" if spent >= 100 else "bronze"
        for spent in table["spent"].to_pylist()
    ]
    return table.append_column("tier", pa.array(tiers, pa.string()))
