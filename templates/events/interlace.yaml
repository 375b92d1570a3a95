streams:
  clicks:
    schema: {id: string, page: string, clicked_at: timestamp}
    # An event that is sent again within the retention is stored only once.
    idempotency_key: id
    retention: 7d
    # Events that do not fit the schema go to streams.clicks__quarantine.
    on_schema_drift: quarantine
