/* Builds what the files change in a sandbox of its own, and tells what that does to the data. A
 * git revision is built in the same sandbox first, so that the change then goes as a deployment. */
#include "base/files.h"
#include "base/hash.h"
#include "base/json.h"
#include "exec/drop.h"
#include "ops/deploy.h"
#include "ops/planning.h"
#include "ops/review/verdict.h"
#include "plan/places.h"
#include "project/environments.h"
#include "project/git.h"
#include "state/load.h"

static const il_option option_base = {"base", IL_OPTION_TEXT,
                                      "Compare with a build of this git revision", "REVISION"},
                       option_against = {
                           "against", IL_OPTION_TEXT,
                           "The environment whose settings and data are taken (default: prod)",
                           "ENV"};

typedef struct reviewing {
    il_call *call;
    const char *sandbox, *folder;
    const il_project *base; /* or NULL */
    const il_plan *plan;    /* what `apply` would do; or NULL */
    il_reviewed reviewed;
} reviewing;

static il_value *request_in(const reviewing *work, const char *environment) {
    il_value *request = il_object(work->call->arena);
    il_put_string(request, "environment", environment);
    il_put(request, "parallelism", il_get(work->call->request, "parallelism"));
    return request;
}

static il_status load_base(reviewing *work, const char *revision, il_error *err) {
    il_call *call = work->call;
    const char *commit = NULL;
    il_config *config = NULL;
    il_project *project = NULL;
    IL_TRY(il_git_export(call->arena, call->host->root, revision, work->folder, &commit, err));
    il_put_string(call->result, "base_commit", commit);
    if (il_config_load_revision(call->arena, call->config, work->folder,
                                il_get_strings(call->arena, call->request, "var"), &config,
                                err) != IL_OK ||
        il_project_load(call->arena, config, call->host, &project, err) != IL_OK)
        return il_error_prefix(err, "the project does not load as %s has it", revision);
    work->base = project;
    return IL_OK;
}

static bool differs(const reviewing *work, const il_model *model) {
    const il_model *old = work->base ? il_project_model(work->base, model->name) : NULL;
    const il_entry *entry =
        work->base ? NULL : il_environment_entry(work->reviewed.before, model->name);
    if (old)
        return !il_equal(old->fingerprint, model->fingerprint) ||
               !il_equal(old->checks_digest, model->checks_digest);
    return !entry || !il_equal(entry->fingerprint, model->fingerprint) ||
           !il_entry_has_checks(entry, model->checks_digest);
}

/* A variable or a helper is no part of a function's definition, but its next run reads it. */
static void warn_of_unreviewed(const reviewing *work, const il_model *model) {
    il_call *call = work->call;
    if (model->language != IL_LANGUAGE_PYTHON) return;
    const il_model *old = work->base ? il_project_model(work->base, model->name) : NULL;
    const il_entry *entry = il_environment_entry(work->reviewed.before, model->name);
    const char *moved = NULL;
    if (old && strstr(model->python.source, "var(") &&
        !il_equal(il_json(call->arena, work->base->config->vars),
                  il_json(call->arena, call->config->vars)))
        moved = "a variable";
    if (!old && work->plan)
        moved = il_moved_place(call->arena, il_plan_step(work->plan, model), entry->build);
    if (!il_equal(old ? old->python.helpers : entry->build->helpers, model->python.helpers))
        moved = "code or a value that it uses";
    if (moved)
        il_warn(&call->events,
                "%s is not compared, though %s changed and its next run may give other rows; "
                "bump its `version` to review and deploy that",
                model->name, moved);
}

static void find_changes(reviewing *work) {
    const il_project *project = work->call->project;
    const il_environment *before = work->reviewed.before;
    bool *changed = IL_NEW_ARRAY(work->call->arena, bool, project->models.count);
    for (size_t i = 0; i < project->models.count; i++) {
        changed[i] = differs(work, project->models.items[i]);
        if (!changed[i]) warn_of_unreviewed(work, project->models.items[i]);
    }
    work->reviewed.changed = changed;
    for (size_t i = 0; i < (work->base ? work->base->models.count : before->entries.count); i++) {
        const char *name =
            work->base ? work->base->models.items[i]->name : before->entries.items[i]->model;
        const bool has_rows =
            work->base ? work->base->models.items[i]->materialise != IL_MATERIALISE_EPHEMERAL
                       : before->entries.items[i]->build != NULL;
        if (has_rows && !il_project_model(project, name))
            IL_PUSH(work->call->arena, work->reviewed.removed, name);
    }
}

/* Gives the sandbox as it is afterwards. */
static il_status deploy(const reviewing *work, const il_project *project, const bool *selected,
                        const il_environment **sandbox, il_value **result, il_error *err) {
    il_call *call = work->call;
    il_call part = il_call_part(call, request_in(work, work->sandbox));
    part.config = project->config;
    part.project = project;
    const il_status status = il_deploy_selected(
        &part, "review", (il_plan_request){.removes = true, .rechecks = project == call->project},
        selected, err);
    il_call_close(&part);
    *result = part.result;
    IL_TRY(status);
    IL_TRY(il_records_load(call->state, call->arena, &call->records, err));
    *sandbox = il_records_environment(call->arena, call->records, work->sandbox);
    return IL_OK;
}

static il_status build_base(reviewing *work, il_error *err) {
    const il_models models = work->call->project->models;
    bool *selected = IL_NEW_ARRAY(work->call->arena, bool, work->base->models.count);
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i], *old = il_project_model(work->base, model->name);
        if (!old && model->renamed_from) old = il_project_model(work->base, model->renamed_from);
        if (old && work->reviewed.changed[i]) selected[old->index] = true;
    }
    il_value *result = NULL;
    if (deploy(work, work->base, selected, &work->reviewed.before, &result, err) == IL_OK ||
        err->status == IL_ECANCELLED)
        return err->status;
    return il_error_prefix(err, "%s does not build", il_get_string(work->call->result, "base"));
}

static il_status build_and_compare(reviewing *work, il_error *err) {
    il_call *call = work->call;
    const il_models models = call->project->models;
    if (work->base) IL_TRY(build_base(work, err));
    bool *selected = IL_NEW_ARRAY(call->arena, bool, models.count);
    for (size_t i = 0; i < models.count; i++)
        selected[i] =
            work->reviewed.changed[i] ||
            (work->base && il_environment_entry(work->reviewed.before, models.items[i]->name));
    il_value *built = NULL;
    const il_status status =
        deploy(work, call->project, selected, &work->reviewed.after, &built, err);
    if (il_get(built, "checks")) il_replace(call->result, "checks", il_get(built, "checks"));
    IL_TRY(status);
    /* Both sides come from one reading of the state, so that a table which they share is one. */
    il_strings dropped = {0};
    il_environment *before =
        il_records_environment(call->arena, call->records, work->reviewed.before->name);
    if (work->base)
        IL_TRY(il_generation_load(call->state, call->arena, call->records, work->sandbox,
                                  work->reviewed.before->generation, &before, &dropped, err));
    work->reviewed.before = before;
    IL_TRY(il_review_verdicts(call, &work->reviewed, il_get(call->result, "models"), err));
    il_replace(call->result, "compared", il_bool(call->arena, true));
    return IL_OK;
}

static il_status run_tests(const reviewing *work, il_error *err) {
    il_call *call = work->call;
    il_call part = il_call_part(call, il_object(call->arena));
    const il_status status = il_perform(il_operation_find("test"), &part, err);
    if (part.result) il_replace(call->result, "tests", il_get(part.result, "tests"));
    if (status == IL_ENOTFOUND && !err->location.file) il_error_clear(err); /* there are none */
    return err->status;
}

/* The models for which `apply` would ask. */
static il_status find_gated(reviewing *work, const il_environment *target, il_error *err) {
    il_call part = il_call_part(work->call, request_in(work, target->name));
    il_planning planning = {0};
    part.writes = false;
    part.lock = NULL;
    const il_status status = il_call_plan(&part, &planning, err);
    il_call_close(&part);
    IL_TRY(status);
    const il_plan *plan = work->plan = planning.plan;
    int64_t lost = 0;
    for (size_t i = 0; i < plan->count; i++) lost += plan->steps[i].rows_left_behind;
    for (size_t i = 0; i < plan->removals.count; i++)
        lost += plan->removals.items[i].rows_left_behind;
    il_replace(work->call->result, "needs_force", il_bool(part.arena, plan->needs_force));
    il_put_int(work->call->result, "rows_left_behind", lost);
    return IL_OK;
}

/* Also after Ctrl-C. What even this leaves behind expires. */
static void clean_up(const reviewing *work) {
    il_call *call = work->call;
    il_error err = {0};
    il_remove_tree(il_path_join(call->arena, call->host->root, work->folder));
    il_warehouse_close(call->warehouse);
    call->warehouse->cancel = NULL;
    if (il_records_load(call->state, call->arena, &call->warehouse->records, &err) == IL_OK)
        il_drop_environment(
            call->warehouse,
            il_records_environment(call->arena, call->warehouse->records, work->sandbox), &err);
    if (err.status)
        il_warn(&call->events, "the sandbox %s was not dropped: %s", work->sandbox,
                il_redact(call->arena, call->config, err.message));
    il_error_clear(&err);
}

static il_status review(reviewing *work, const il_environment *target, il_error *err) {
    const char *revision = il_get_string(work->call->request, "base");
    if (revision && load_base(work, revision, err) != IL_OK) {
        work->call->result = NULL;
        return err->status;
    }
    work->reviewed = (il_reviewed){target, .is_built_together = revision != NULL};
    if (target->generation) IL_TRY(find_gated(work, target, err));
    find_changes(work);
    il_error failure = {0};
    if (build_and_compare(work, err) != IL_ECANCELLED) run_tests(work, &failure);
    return il_error_append(err, &failure);
}

static il_status run(il_call *call, il_error *err) {
    il_arena *arena = call->arena;
    const char *revision = il_get_string(call->request, "base"),
               *against = il_get_string(call->request, "against");
    reviewing work = {call, il_format(arena, IL_REVIEW_PREFIX "%s", il_random_token(arena))};
    work.folder = il_format(arena, ".interlace/%s", work.sandbox);
    call->writer = work.sandbox;
    il_environment *target = NULL;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_records(call, err));
    il_lock_end_turn(call->lock);
    if (revision && !against)
        target = il_records_environment(arena, call->records, IL_PRODUCTION);
    else if (il_call_named_environment(call, against, &target, err) != IL_OK)
        return against
                   ? err->status
                   : il_hint(err,
                             "compare with a build of a git revision instead, as in --base main");
    call->result = il_object(arena);
    il_put_string(call->result, "base", revision ? revision : target->name);
    il_put_bool(call->result, "compared", false);
    il_put_bool(call->result, "needs_force", false);
    il_put_list(call->result, "models");
    il_put_list(call->result, "checks");
    il_put_list(call->result, "tests");
    const il_status status = review(&work, target, err);
    clean_up(&work);
    for (il_error *each = err; each; each = each->next)
        if (each->location.file && il_starts_with(each->location.file, work.folder))
            each->location.file = il_format(each->arena, "%s:%s", revision,
                                            each->location.file + strlen(work.folder) + 1);
    if (status != IL_OK && call->result)
        il_put(call->result, "error", il_error_to_value(arena, err));
    return status;
}

const il_operation il_op_review = {
    .name = "review",
    .summary = "Build what a branch changes, and report what that does to the data",
    .shape =
        "{base: string, compared: boolean, needs_force: boolean, checks: [object], tests: [object],"
        " models: [{model: string, verdict: string, edited: boolean}]}",
    .effect = IL_WRITES,
    .scope = IL_LOCKS_CHOSEN,
    .options = (const il_option *const[]){&option_base, &option_against, &il_option_parallelism,
                                          &il_option_var, &il_option_wait, NULL},
    .run = run,
    .keeps_to_sandbox = true,
    .environment_in = &option_against,
};
