/* The log of runs, and the latest results of each model's checks. */
#ifndef IL_STATE_RUNS_H
#define IL_STATE_RUNS_H

#include "state/changes.h"
#include "state/state.h"

/* Marks the queued run `*id` as running, or if that is 0 adds a run. */
il_status il_run_start(il_state *state, const char *environment, const char *command,
                       il_author author, int64_t *id, il_error *err);
/* `status` is "succeeded", "failed" or "cancelled". `report` is {models, checks, warnings}. */
il_status il_run_finish(il_state *state, int64_t id, const char *status, const il_value *error,
                        const il_value *report, il_error *err);
/* Fails the runs that a dead process left running. Only a writer calls it, before its own begins.
 */
il_status il_runs_abandon(il_state *state, il_error *err);

/* Newest first: [{id, environment, command, status, trigger, attempts, queued_at, started_at,
 * seconds, error, user, commit}]. */
il_status il_runs_list(il_state *state, il_arena *arena, int64_t limit, il_value **runs,
                       il_error *err);
/* Those in which a model took part, each with its entry in the report as "model". */
il_status il_runs_of_model(il_state *state, il_arena *arena, const char *model, int64_t limit,
                           il_value **runs, il_error *err);
/* One of those, with its report's members. */
il_status il_run_load(il_state *state, il_arena *arena, int64_t id, il_value **run, il_error *err);

/* A draft is a definition that is not published, such as one that a check has refused. Its results
 * are kept apart, so that those of the published one are still there once an edit is undone. */
typedef enum il_result_kind { IL_OF_PUBLISHED, IL_OF_DRAFT } il_result_kind;

/* `results` is a list as exec/checks.h makes it, with each model's results together. */
il_status il_check_results_store(il_state *state, const char *environment, il_result_kind kind,
                                 const il_value *results, il_error *err);
/* Forgets a model's, once they are about rows that the environment no longer has. */
void il_check_results_forget(il_changes *changes, const char *environment, const char *model);
/* The stored list, with "checked_at" in each. */
il_status il_check_results_load(il_state *state, il_arena *arena, const char *environment,
                                il_result_kind kind, il_value **results, il_error *err);

#endif
