/* The one registration of engines. The folder src/engine/<name> defines, for its names below,
 * the dialect il_<name>, the type il_<name>_engine and the backend il_<name>_backend. */
#ifndef IL_SQL_REGISTRY_H
#define IL_SQL_REGISTRY_H

#define IL_DIALECTS(X) X(duckdb) X(postgres) X(spark) X(trino) X(snowflake)
#define IL_ENGINE_TYPES(X) X(duckdb) X(ducklake) X(postgres) X(spark) X(trino) X(snowflake)

#define IL_KNOWN_ENGINES "the engines are duckdb, ducklake, postgres, spark, trino and snowflake"

#endif
