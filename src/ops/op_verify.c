/* Compares what is published with a build from nothing, and fails if they differ. With `repair` it
 * redoes what differs instead. */
#include "ops/planning.h"
#include "ops/verify/repair.h"

enum { MOST_NAMES_IN_A_HINT = 5 };

static const il_option option_repair = {"repair", IL_OPTION_FLAG,
                                        "Redo what differs, and what is made from it"},
                       option_force = {"force", IL_OPTION_FLAG,
                                       "Let a repair remove history that the source no longer has"};

static void describe_mismatches(il_value *model, const il_step *step, const il_finding *finding) {
    il_arena *arena = model->arena;
    il_value *windows = il_list(arena);
    int64_t missing = 0, extra = 0;
    for (size_t i = 0; i < finding->mismatches.count; i++) {
        const il_mismatch *found = &finding->mismatches.items[i];
        missing += found->missing;
        extra += found->extra;
        if (step->model->strategy != IL_INCREMENTAL_BY_TIME) continue;
        il_value *window = il_add_object(windows);
        il_put_string(window, "start", il_time_format(arena, found->window.start));
        il_put_string(window, "end", il_time_format(arena, found->window.end));
        il_put_int(window, "missing", found->missing);
        il_put_int(window, "extra", found->extra);
    }
    il_put_int(model, "missing", missing);
    il_put_int(model, "extra", extra);
    il_put(model, "windows", windows);
}

static void describe_finding(il_value *model, const il_step *step, const il_finding *finding) {
    static const char *const names[] = {
        [IL_FOUND_LIVE] = "live",           [IL_FOUND_SAME] = "identical",
        [IL_FOUND_DIFFERENT] = "different", [IL_FOUND_UNJUDGED] = "not_judged",
        [IL_FOUND_FAILED] = "failed",       [IL_FOUND_REPAIRED] = "repaired"};
    il_arena *arena = model->arena;
    il_put_string(model, "name", step->model->name);
    il_put_string(model, "status", names[finding->kind]);
    describe_mismatches(model, step, finding);
    il_put(model, "missing_columns", il_string_list(arena, finding->missing_columns));
    il_put(model, "extra_columns", il_string_list(arena, finding->extra_columns));
    il_put_bool(model, "table_gone", finding->is_gone);
    il_put_int(model, "lost_rows", finding->lost);
    il_put(model, "not_judged", il_string_list(arena, finding->unjudged));
}

static void describe_survey(il_value *result, const il_survey *survey) {
    const bool *follows = il_survey_downstream(survey);
    il_value *models = il_put_list(result, "models"),
             *downstream = il_put_list(result, "downstream");
    for (size_t i = 0; i < survey->plan->count; i++) {
        const il_step *step = &survey->plan->steps[i];
        const il_finding *finding = &survey->findings[i];
        if (finding->kind) describe_finding(il_add_object(models), step, finding);
        if (follows[i] && finding->kind != IL_FOUND_DIFFERENT)
            il_add_string(downstream, step->model->name);
    }
}

static void gather_failures(const il_survey *survey, il_error *err) {
    for (size_t i = 0; i < survey->plan->count; i++) {
        il_error failure = {0};
        if (!survey->findings[i].error) continue;
        il_error_from_value(&failure, survey->findings[i].error, IL_EENGINE);
        il_error_append(err, &failure);
    }
}

/* The flags that make another command look at the same models, other than those of the shell. */
static const char *same_scope(const il_call *call, const il_survey *survey, il_strings differing) {
    il_buf flags = il_buf_new(call->arena);
    if (!il_plan_in_production(survey->plan))
        il_buf_printf(&flags, " -e %s", survey->plan->request.environment->name);
    const bool selects = il_get(call->request, "select") || il_get(call->request, "exclude");
    if (selects && differing.count <= MOST_NAMES_IN_A_HINT)
        il_buf_printf(&flags, " -s %s", il_join(call->arena, differing, ","));
    return flags.text;
}

static il_status report_differences(const il_call *call, const il_survey *survey, il_error *err) {
    il_strings names = {0};
    for (size_t i = 0; i < survey->plan->count; i++)
        if (survey->findings[i].kind == IL_FOUND_DIFFERENT)
            IL_PUSH(call->arena, names, survey->plan->steps[i].model->name);
    if (!names.count) return IL_OK;
    il_error_set(err, IL_EDATA, (il_location){0}, "%s in %s differ%s from a build from nothing",
                 il_counted(call->arena, (int64_t)names.count, "model"),
                 survey->plan->request.environment->name, names.count == 1 ? "s" : "");
    const int64_t lost = il_survey_gated_rows(survey);
    const char *scope = same_scope(call, survey, names);
    if (!lost) return il_hint(err, "`interlace verify --repair%s` redoes what differs", scope);
    return il_hint(
        err,
        "`interlace verify --repair --force%s` redoes what differs, and gives up %s of history",
        scope, il_counted(call->arena, lost, "row"));
}

/* From here on the call sees the published definitions, so that no edit on disk is evaluated. */
static il_status use_published_project(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    il_value *request =
        call->request ? il_value_copy(call->arena, call->request) : il_object(call->arena);
    il_put_bool(request, "published_only", true);
    call->request = request;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_existing_environment(call, "environment", &environment, err));
    il_planning planning = {.selected =
                                IL_NEW_ARRAY(call->arena, bool, call->project->models.count)};
    IL_TRY(il_call_plan(call, &planning, err));
    call->project = planning.plan->request.project;
    return IL_OK;
}

static il_status repair(il_call *call, il_survey *survey, il_error *err) {
    bool *allowed = NULL;
    il_call unselective = *call;
    il_value *request = il_value_copy(call->arena, call->request);
    il_replace(request, "select", il_list(call->arena));
    unselective.request = request;
    IL_TRY(il_call_selection(&unselective, &allowed, err));
    return il_repair_models(&(il_repairing){call, allowed, survey, il_get(call->result, "runs")},
                            err);
}

static il_status run(il_call *call, il_error *err) {
    const bool repairs = il_get_bool(call->request, "repair");
    if (il_get_bool(call->request, "force") && !repairs)
        return il_fail(err, IL_EUSAGE, "--force goes with --repair");
    bool *selected = NULL;
    il_survey survey = {0};
    IL_TRY(use_published_project(call, err));
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(il_survey_models(call, selected, &survey, err));

    il_value *result = call->result = il_object(call->arena);
    il_put_string(result, "environment", survey.plan->request.environment->name);
    const il_value *runs = il_put_list(result, "runs");
    const char *outcome = NULL;
    if (!repairs)
        outcome = report_differences(call, &survey, err) == IL_OK ? "identical" : "different";
    else if (repair(call, &survey, err) != IL_OK)
        outcome = err->status == IL_EREFUSED ? "refused" : "failed";
    else
        outcome = il_size(runs) ? "repaired" : "identical";
    il_error failures = {0};
    gather_failures(&survey, &failures);
    il_put_string(result, "status", failures.status ? "failed" : outcome);
    describe_survey(result, &survey);
    return il_error_append(err, &failures);
}

const il_operation il_op_verify = {
    .name = "verify",
    .summary = "Compare what is published with a build from nothing",
    .shape = "{environment: string, status: string, downstream: [string], runs: [object], "
             "models: [{name: string, status: string, missing: integer, extra: integer, "
             "windows: [object], lost_rows: integer, not_judged: [string]}]}",
    .effect = IL_READS_WAREHOUSE,
    .options =
        (const il_option *const[]){&il_option_environment, &il_option_select, &il_option_exclude,
                                   &option_repair, &option_force, &il_option_parallelism,
                                   &il_option_var, &il_option_wait, NULL},
    .run = run,
    .writes_with = &option_repair,
};
