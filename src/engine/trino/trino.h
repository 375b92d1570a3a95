/* The parts of the Trino backend. Besides those of engine/hosted.h, the host has these operations:
 *
 *   "trino.submit"  {sql} -> {query}   the statement gets its id, and does not start yet
 *   "trino.start"   {} -> {rows?}      runs the statement that was submitted
 *   "trino.end"     {query}            returns when nothing of that statement runs any more
 *
 * "trino.describe" gives each type as Iceberg would store it. */
#ifndef IL_ENGINE_TRINO_TRINO_H
#define IL_ENGINE_TRINO_TRINO_H

#include "engine/hosted.h"

/* appends.c */
extern const il_witnesses il_trino_witnesses;
il_status il_trino_append_find(il_connection *connection, il_arena *arena, const il_table *table,
                               const char *label, bool *found, il_error *err);

/* types.c */
il_status il_trino_make_storable(il_connection *connection, il_arena *arena, const char *failure,
                                 const il_sql **query, il_error *err);
il_status il_trino_plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                               il_error *err);
il_status il_trino_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err);

#endif
