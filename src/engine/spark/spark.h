/* The parts of the Spark backend. Spark Connect's client is in Python, behind these operations of
 * the host. Each but the first takes the `connection` that "spark.connect" gave, and interrupts its
 * statement on the server when the call is cancelled.
 *
 *   "spark.open"        {uri, settings, notes?} -> {session}
 *   "spark.connect"     {session} -> {connection}
 *   "spark.execute"     {sql} -> {rows?}
 *   "spark.find_append" {table, token} -> {found}
 *   "spark.describe"    {sql} -> {columns: [{name, type}]}
 *   "spark.query"       {sql} -> a stream with the schema and no rows
 *   "spark.next"        {} -> a stream of one batch, or none at the end
 *   "spark.finish"      {}
 *   "spark.ingest"      {table, format}, and a stream
 *   "spark.disconnect"  {}
 *   "spark.close"       {session}
 *
 * A statement outlives a client that is killed, and could commit much later. So a writer notes its
 * session in the folder `notes`, and first ends those whose processes have died.
 *
 * What the server refuses comes back as {failure: {message, condition?, offset?}}. */
#ifndef IL_ENGINE_SPARK_SPARK_H
#define IL_ENGINE_SPARK_SPARK_H

#include "engine/backend.h"

/* driver.c */
extern const il_driver il_spark_driver;
il_status il_spark_open(il_connection *connection, il_error *err);
il_status il_spark_connect(il_connection *connection, il_error *err);
il_status il_spark_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                            il_columns *columns, il_error *err);
il_status il_spark_append_find(il_connection *connection, il_arena *arena, const il_table *table,
                               const char *token, bool *found, il_error *err);

/* types.c */
il_status il_spark_plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                               il_error *err);
il_status il_spark_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err);

#endif
