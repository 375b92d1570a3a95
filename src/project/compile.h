/* Turns a model's query into the SQL that its engine runs. */
#ifndef IL_PROJECT_COMPILE_H
#define IL_PROJECT_COMPILE_H

#include "project/project.h"

typedef struct il_compiler {
    il_arena *arena;
    const il_engine_config *engine; /* where the SQL will run */
    const il_host *host;            /* translates other dialects */
    /* The table that stands for `model` on that engine. Leaving it without a name inlines the
     * model's query as a CTE. */
    il_status (*resolve)(void *context, const il_model *model, il_table *table, il_error *err);
    void *context;
} il_compiler;

/* The model's own query. A seed's is for DuckDB, whatever the engine, and its file is made ready.
 */
il_status il_compile_model(const il_compiler *compiler, const il_model *model, il_sql **sql,
                           il_error *err);
/* A query for the model's rows as a consumer sees them: its table, or its query if inlined. */
il_status il_compile_read(const il_compiler *compiler, const il_model *model, il_sql **sql,
                          il_error *err);
/* Any linked query in the engine's dialect, such as a check's. */
il_status il_compile_query(const il_compiler *compiler, const il_linked_query *query, il_sql **sql,
                           il_error *err);

#endif
