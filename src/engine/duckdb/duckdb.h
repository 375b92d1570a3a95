/* The parts of the DuckDB and DuckLake backends. */
#ifndef IL_ENGINE_DUCKDB_DUCKDB_H
#define IL_ENGINE_DUCKDB_DUCKDB_H

#include "engine/backend.h"

#define IL_DUCKDB_FATAL "database has been invalidated"

il_status il_duckdb_open(il_connection *connection, il_error *err);
il_status il_ducklake_open(il_connection *connection, il_error *err);
il_status il_duckdb_explain(il_arena *arena, const il_value *report, const il_sql *sql,
                            il_error *err);
/* The parser of 1.5, which gives no "location", counts its `position` in characters. */
void il_duckdb_blame(const il_sql *sql, const char *position, bool in_characters, il_error *err);
il_status il_duckdb_confine(il_connection *connection, il_arena *arena, const il_sql *query,
                            il_error *err);
il_status il_duckdb_copy(il_connection *connection, il_arena *arena, const char *to, il_error *err);

/* See il_adbc_library. */
const void *il_duckdb_direct_find(il_arena *arena, void *library);
void il_duckdb_direct_run(const void *found, struct AdbcConnection *connection, const char *text,
                          struct ArrowArrayStream *stream);
void il_duckdb_cut_to_groups(struct ArrowArrayStream *stream);

extern const il_object_backend il_duckdb_objects;
/* Drops our indexes, under which no type can change. The run makes them again. */
il_status il_duckdb_column_retype(il_connection *connection, il_arena *arena, const il_table *table,
                                  const il_column *column, il_error *err);

#endif
