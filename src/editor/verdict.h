/* What the engines say of a sketch's models. DuckDB is asked in memory, and the warehouse stays
 * closed. */
#ifndef IL_EDITOR_VERDICT_H
#define IL_EDITOR_VERDICT_H

#include "project/project.h"

typedef struct il_judgement {
    il_map valid;    /* the names of the models that bind */
    il_value *types; /* {model: {column: type}} */
    il_error errors; /* the owner clears them */
} il_judgement;

/* `focus` is by model index. It reads the project only, so it may run beside other readers. */
il_judgement il_ask_engines(il_arena *arena, const il_project *project, const il_host *host,
                            const bool *focus, const il_cancel *cancel);

#endif
