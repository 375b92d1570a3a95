/* Moves an environment's views and records the generation, all or nothing. */
#ifndef IL_EXEC_PUBLISH_H
#define IL_EXEC_PUBLISH_H

#include "exec/warehouse.h"
#include "state/changes.h"

typedef struct il_publication {
    const il_environment *before;
    il_environment *after; /* shares the entries that stay; gets its generation number */
    const char *command;
    int64_t restores;
    bool starts_afresh;     /* a full refresh is a deployment, though no definition changes */
    const il_changes *also; /* stored with the generation; or NULL */
} il_publication;

il_status il_publish(il_warehouse *warehouse, const il_publication *publication, il_error *err);

/* For a commit that failed without saying which way it went. Returns the error's status. */
il_status il_hint_unsettled(il_error *err);

#endif
