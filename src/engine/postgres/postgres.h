/* The parts of the Postgres backend. */
#ifndef IL_ENGINE_POSTGRES_POSTGRES_H
#define IL_ENGINE_POSTGRES_POSTGRES_H

#include "engine/backend.h"

/* session.c */
il_status il_postgres_open(il_connection *connection, il_error *err);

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

/* objects.c */
extern const il_object_backend il_postgres_objects;

/* readers.c */
il_status il_postgres_views_prepare(il_connection *connection, il_arena *arena,
                                    const il_view_change *changes, size_t count,
                                    const il_events *events, il_error *err);
/* Inside a transaction, which then has all of the views alone. They are taken in order. */
il_status il_postgres_lock_views(il_connection *connection, il_arena *arena, il_strings views,
                                 il_error *err);

/* grants.c. What a dropped view had is kept in the warehouse until a view of its name returns. */
il_status il_postgres_keep_grants(il_connection *connection, il_arena *arena, const il_table *view,
                                  il_error *err);
il_status il_postgres_kept_grants(il_connection *connection, il_arena *arena, il_map *views,
                                  il_error *err);
il_status il_postgres_restore_grants(il_connection *connection, il_arena *arena, const char *view,
                                     il_error *err);
il_status il_postgres_change_readers(il_connection *connection, il_arena *arena,
                                     const il_view_change *change, il_error *err);
/* Gives `table` the grants of the table that `view` shows now. */
il_status il_postgres_pass_grants_on(il_connection *connection, il_arena *arena, const char *view,
                                     const char *table, il_error *err);

/* views.c */
const char *il_postgres_quoted(il_arena *arena, const il_table *table);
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
