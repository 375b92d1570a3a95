/* The parts of the Spark backend. Besides those of engine/hosted.h, the host has the operation
 * "spark.find_append": {table, token} -> {found}. */
#ifndef IL_ENGINE_SPARK_SPARK_H
#define IL_ENGINE_SPARK_SPARK_H

#include "engine/hosted.h"

/* types.c */
il_status il_spark_plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                               il_error *err);
il_status il_spark_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err);

#endif
