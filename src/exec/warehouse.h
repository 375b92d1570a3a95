/* The engines as a writer sees them: what each holds, beside what the state says it should.
 * For one thread at a time, which holds the writer's lock. */
#ifndef IL_EXEC_WAREHOUSE_H
#define IL_EXEC_WAREHOUSE_H

#include "base/events.h"
#include "engine/catalog.h"
#include "plan/records.h"
#include "state/changes.h"
#include "state/lock.h"
#include "state/state.h"

typedef struct il_session {
    const il_engine_config *engine;
    il_connection *connection; /* NULL until the session is first asked for */
    il_catalog catalog;        /* as it was then */
    il_map prepared;           /* the schemas and marker tables known to exist */
    il_map taken;              /* the names that the state has recorded, lost tables' too */
} il_session;

typedef struct il_warehouse {
    il_arena *arena;
    const il_config *config;
    il_engines *engines;
    il_state *state;
    il_records *records;
    const il_cancel *cancel;
    const il_events *events;
    il_lock *lock;
    il_author author;
    const char *writer;   /* the environment that it has locked, or IL_SWEEPER */
    il_session *sessions; /* by engine index; zero it at the start */
    bool has_deployed;    /* production is whole, as this writer has published or found it */
} il_warehouse;

/* The first call for an engine reads its catalog, and marks the storages that it has lost. */
il_status il_warehouse_connect(il_warehouse *warehouse, const char *engine, il_session **session,
                               il_error *err);
/* The same, and calls `meanwhile` on this thread as the catalog is read on another. The storages
 * are marked only after that, and `meanwhile` must not use the warehouse's sessions. */
il_status il_warehouse_connect_during(il_warehouse *warehouse, const il_engine_config *engine,
                                      void (*meanwhile)(void *), void *context, il_error *err);
/* Disconnects; the warehouse can be used again, and reads its catalogs afresh. */
void il_warehouse_close(il_warehouse *warehouse);

const il_relation *il_session_find(il_arena *arena, const il_session *session,
                                   const il_table *table);
il_status il_session_ensure_schema(il_session *session, const il_table *table, il_error *err);
il_status il_session_ensure_markers(il_session *session, const char *catalog, il_error *err);

#endif
