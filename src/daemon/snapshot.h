/* A loaded project that the daemon's threads share. It is immutable, and goes with its last holder,
 * so an apply can replace it while requests and runs still use it. */
#ifndef IL_DAEMON_SNAPSHOT_H
#define IL_DAEMON_SNAPSHOT_H

#include "project/project.h"
#include "state/state.h"

typedef struct il_snapshot {
    atomic_int holders;
    il_arena *arena;
    const il_config *config;
    const il_project *project; /* NULL while only the configuration is loaded */
    struct il_snapshot *files; /* of a published snapshot, the one that was read from the disk */
    il_models published;
    int64_t deployment; /* as il_last_deployment_load gave it */
} il_snapshot;

/* Reads the configuration. The caller may then load the project into it, before sharing it. */
il_status il_snapshot_open(const char *root, const char *environment, il_strings var_overrides,
                           il_snapshot **snapshot, il_error *err);
il_status il_snapshot_load_project(il_snapshot *snapshot, const il_host *host, il_error *err);

/* `files`, with each model that `environment` has as it is published there. A Python function that
 * `files` no longer has is taken from `previous`, which may be NULL. */
il_status il_snapshot_publish(il_snapshot *files, const il_snapshot *previous, il_state *state,
                              const char *environment, il_snapshot **snapshot, il_error *err);

il_snapshot *il_snapshot_hold(il_snapshot *snapshot);
void il_snapshot_release(il_snapshot *snapshot); /* takes NULL */

/* Refuses a configuration that names other databases than those the daemon has open. */
il_status il_snapshot_check_databases(const il_snapshot *snapshot, const il_config *opened,
                                      il_error *err);

#endif
