/* A model's rows as its file now has it, before anything is built. */
#include "ops/planning.h"
#include "ops/preview.h"
#include "ops/rows.h"

enum { USUAL_ROWS = 20 };

static const il_option option_model = {"model", IL_OPTION_TEXT, "The model", "MODEL",
                                       .required = true},
                       option_cte = {"cte", IL_OPTION_TEXT, "Show this CTE of its query instead",
                                     "NAME"};

static il_status cut_at_cte(il_arena *arena, il_model *model, const char *name, il_error *err) {
    il_strings names = {0};
    const il_sql *cut = model->language == IL_LANGUAGE_SQL
                            ? il_query_until_cte(arena, model->query.parsed, name, &names)
                            : NULL;
    il_query *parsed = NULL;
    if (cut) {
        IL_TRY(il_query_parse(arena, cut, &parsed, err));
        model->query.parsed = parsed;
        return IL_OK;
    }
    il_error_set(err, IL_ENOTFOUND, model->location,
                 "the outermost WITH of \"%s\" has no CTE \"%s\"", model->name, name);
    if (names.count) il_hint(err, "choose from: %s", il_join(arena, names, ", "));
    return IL_ENOTFOUND;
}

static il_status run(il_call *call, il_error *err) {
    const il_model *named = NULL;
    int64_t limit = 0;
    IL_TRY(il_requested_limit(call, USUAL_ROWS, &limit, err));
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_project_require(call->project, il_get_string(call->request, "model"), &named, err));
    bool *selected = IL_NEW_ARRAY(call->arena, bool, call->project->models.count);
    selected[named->index] = true;
    il_planning planning = {.request = {.removes = true}, .selected = selected};
    IL_TRY(il_call_plan(call, &planning, err));
    il_model model = *il_project_model(planning.request.project, named->name);
    const char *cte = il_get_string(call->request, "cte");
    if (cte) IL_TRY(cut_at_cte(call->arena, &model, cte, err));

    IL_TRY(il_call_engines(call, err));
    il_preview *preview = il_preview_open(call, planning.plan);
    il_connection *connection = NULL;
    const il_sql *query = NULL;
    il_status status = il_preview_model(preview, &model, &connection, &query, err);
    if (status == IL_OK) status = il_answer_rows(call, connection, query, limit, false, err);
    il_preview_close(preview);
    if (status == IL_EENGINE) il_model_hint_reference(planning.request.project, &model, err);
    return status == IL_OK ? IL_OK : il_error_locate(err, model.location);
}

const il_operation il_op_show = {
    .name = "show",
    .summary = "Run a model as its file is now, and build nothing",
    .shape = "{" IL_ROWS_FIELDS "}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&option_model, &option_cte, &il_option_rows,
                                          &il_option_environment, &il_option_var, NULL},
    .run = run,
    .gives_rows = true,
};
