/* The parts of the Postgres backend. */
#ifndef IL_ENGINE_POSTGRES_POSTGRES_H
#define IL_ENGINE_POSTGRES_POSTGRES_H

#include "engine/backend.h"

/* backend.c */
/* Runs `question` while the view pg_temp.interlace_probe stands for `query`, which does not run. */
il_status il_postgres_probe(il_connection *connection, il_arena *arena, const il_sql *query,
                            const il_sql *question, il_rows *rows, il_error *err);

/* errors.c */
il_status il_postgres_explain(il_arena *arena, const il_value *report, const il_sql *sql,
                              il_error *err);
/* An expression that is `value`, or fails the statement with `complaint` where `condition` holds.
 */
const char *il_postgres_guard(il_arena *arena, const char *value, const char *condition,
                              const char *complaint);

/* types.c */
il_status il_postgres_plan_export(il_connection *connection, il_arena *arena,
                                  il_column_export *export, il_error *err);
il_status il_postgres_plan_import(il_connection *connection, il_arena *arena,
                                  il_column_import *import, il_error *err);

/* views.c */
il_status il_postgres_views_publish(il_connection *connection, il_arena *arena,
                                    const il_view_change *changes, size_t count, il_error *err);
il_status il_postgres_column_add(il_connection *connection, il_arena *arena, const il_table *table,
                                 const il_column *column, il_error *err);
il_status il_postgres_column_retype(il_connection *connection, il_arena *arena,
                                    const il_table *table, const il_column *column, il_error *err);

/* confine.c */
il_status il_postgres_confine(il_connection *connection, il_arena *arena, const il_sql *query,
                              il_error *err);

#endif
