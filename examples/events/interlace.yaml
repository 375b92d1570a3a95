name: events
streams:
  rides:
    schema: {ride_id: int, station: string, started_at: timestamp, minutes: double}
    idempotency_key: ride_id
    retention: 7d
    on_schema_drift: quarantine
