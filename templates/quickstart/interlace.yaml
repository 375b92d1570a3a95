# The warehouse: a DuckDB file, or a postgresql:// address.
database: .interlace/warehouse.duckdb

# SQL reads these as var('name'). Override one with --var name=value.
vars:
  smallest_order: 0
