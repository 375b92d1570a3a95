/* The parts of the Snowflake backend. DDL commits at once there, so each statement stands alone. */
#ifndef IL_ENGINE_SNOWFLAKE_SNOWFLAKE_H
#define IL_ENGINE_SNOWFLAKE_SNOWFLAKE_H

#include "engine/backend.h"

/* session.c */
il_status il_snowflake_open(il_connection *connection, il_error *err);

/* driver.c */
extern const il_driver il_snowflake_driver;
extern const il_witnesses il_snowflake_witnesses;
il_status il_snowflake_append_find(il_connection *connection, il_arena *arena,
                                   const il_table *table, const char *label, bool *found,
                                   il_error *err);

/* load.c */
il_status il_snowflake_ingest(il_connection *connection, const il_table *table, bool append,
                              struct ArrowArrayStream *stream, il_error *err);

/* types.c */
il_status il_snowflake_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                                il_columns *columns, il_error *err);
il_status il_snowflake_describe_table(il_connection *connection, il_arena *arena,
                                      const il_table *table, il_columns *columns, il_error *err);
il_status il_snowflake_plan_exports(il_connection *connection, il_arena *arena,
                                    il_column_export *exports, size_t count, il_error *err);
il_status il_snowflake_plan_import(il_connection *connection, il_arena *arena,
                                   il_column_import *import, il_error *err);

#endif
