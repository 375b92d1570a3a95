/* The rows for which checks refused a build. That build is dropped or rolled back, so they are
 * copied to a DuckDB file beside the state, which lasts until the model is next deployed. */
#ifndef IL_EXEC_REFUSED_H
#define IL_EXEC_REFUSED_H

#include "exec/checks.h"

enum { IL_MOST_REFUSED_ROWS = 1000000 }; /* of one check */

typedef struct il_refused {
    il_arena *arena;
    const il_host *host;
    const il_config *config;
    const char *environment;
    const il_events *events;
} il_refused;

/* An il_checking.on_refusal, whose context is an il_refused. */
void il_refused_keep(const il_checking *checking, const il_check *check, const il_sql *rows);

/* Leaves `connection` NULL if that check has none. */
il_status il_refused_open(const il_refused *refused, const il_model *model, const il_check *check,
                          il_connection **connection, const il_sql **rows, il_error *err);

bool il_refused_any(const il_refused *refused);
/* With NULL, those of all models. */
void il_refused_forget(const il_refused *refused, const il_model *model);

/* In all environments, those that were kept before an instant. */
void il_refused_expire(il_arena *arena, const il_config *config, int64_t until);

#endif
