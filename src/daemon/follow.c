/* Follows the deployments that other checkouts make. */
#include "daemon/duties.h"
#include "daemon/job.h"
#include "state/load.h"

/* The published Python models whose code the daemon does not have. */
static il_strings lacking_code(il_arena *arena, const il_snapshot *snapshot) {
    il_strings names = {0};
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const il_model *model = snapshot->published.items[i];
        if (model->language == IL_LANGUAGE_PYTHON && !model->python.function)
            IL_PUSH(arena, names, il_strdup(arena, model->name));
    }
    return names;
}

/* The state has SQL, but Python code and streams must have come to this checkout's files. */
static il_status republish_from_disk(il_daemon *daemon, il_error *err) {
    il_snapshot *files = NULL;
    IL_TRY(il_snapshot_open(daemon->opened->config->root, daemon->options.environment,
                            daemon->options.vars, &files, err));
    il_status status = il_snapshot_check_databases(files, daemon->opened->config, err);
    if (status == IL_OK)
        status = il_snapshot_load_project(files, &daemon->options.workspace->host, err);
    if (status == IL_OK) status = il_daemon_republish(daemon, files, err);
    il_snapshot_release(files);
    return status;
}

/* In the writer's turn, so the published snapshot stays. */
static il_status follow(il_daemon *daemon, il_arena *arena, il_error *err) {
    il_error stale = {0};
    if (republish_from_disk(daemon, &stale) != IL_OK) {
        il_daemon_report(daemon, &stale);
        IL_TRY(il_daemon_republish(daemon, NULL, err));
    }
    il_daemon_notice(daemon, "Following a deployment to %s from another checkout.",
                     daemon->options.environment);
    il_daemon_record(daemon, il_event_new(arena, "deployment_followed"));
    const il_strings lacking = lacking_code(arena, daemon->published);
    if (lacking.count)
        il_daemon_notice(daemon,
                         "This checkout lacks the published code of %s, which is not refreshed "
                         "until you update the files here and run `interlace apply`.",
                         il_join(arena, lacking, ", "));
    return IL_OK;
}

il_status il_runner_follow(il_runner *runner, il_arena *arena, il_error *err) {
    il_daemon *daemon = runner->daemon;
    il_state *state = NULL;
    int64_t latest = 0;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(
        daemon, il_last_deployment_load(state, arena, daemon->options.environment, &latest, err)));
    if (latest == runner->followed) return IL_OK;
    il_job turn = {0};
    il_status status = il_job_enter(daemon, &turn, true, err);
    /* One that cannot be followed is reported once, and the runs go on. */
    il_error failure = {0};
    if (status == IL_OK && latest != daemon->published->deployment &&
        follow(daemon, arena, &failure) != IL_OK)
        il_daemon_report(daemon, &failure);
    il_job_leave(&turn);
    if (status == IL_OK) runner->followed = latest;
    return status;
}
