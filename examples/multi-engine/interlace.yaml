name: multi-engine

# The default engine is a DuckDB file.
engines:
  postgres: {type: postgres, database: "${POSTGRES_URL}"}
  spark: {type: spark, database: "${SPARK_URL}"}
