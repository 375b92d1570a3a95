/* Renames a model or a column in the project's files. */
#include <string.h>

#include "ops/operation.h"
#include "ops/rename/renaming.h"

static const il_option option_old = {"old", IL_OPTION_TEXT, "The model, or MODEL.COLUMN", "OLD",
                                     .required = true},
                       option_new = {"new", IL_OPTION_TEXT,
                                     "Its new name; a model keeps its schema unless this has one",
                                     "NEW", .required = true},
                       option_dry_run = {"dry_run", IL_OPTION_FLAG,
                                         "Print the patch, and change nothing"};

typedef IL_VEC(const il_project *) variants;

/* The project as it is under each environment's variables. */
static il_status load_variants(il_call *call, variants *all, il_error *err) {
    const il_value *environments = call->config->environments;
    IL_PUSH(call->arena, *all, call->project);
    for (size_t i = 0; i < il_size(environments); i++) {
        if (!il_get(il_at(environments, i), "vars")) continue;
        il_call other = {call->arena, call->host, call->request, call->cancel,
                         .environment = environments->members.items[i].key};
        IL_TRY(il_call_project(&other, err));
        IL_PUSH(call->arena, *all, other.project);
    }
    return IL_OK;
}

static void carry_history(il_renaming *work, const il_model *model, variants all,
                          const il_entry *published) {
    il_strings fingerprints = {0};
    for (size_t i = 0; i < all.count; i++) {
        const il_model *variant = il_project_model(all.items[i], model->name);
        if (variant && !il_strings_have(fingerprints, variant->fingerprint))
            IL_PUSH(work->arena, fingerprints, variant->fingerprint);
    }
    if (published && !il_strings_have(fingerprints, published->fingerprint) &&
        !il_strings_have(model->carries_from, published->fingerprint))
        il_leave_unreached(work, model->location,
                           "prod has \"%s\" with other SQL or variables; add \"%s\" to "
                           "`carries_from` if that history should follow",
                           model->name, published->fingerprint);
    const il_value *earlier = il_get(il_written_keys(work, model), "carries_from");
    for (size_t i = 0; i < fingerprints.count; i++)
        fingerprints.items[i] = il_format(work->arena, "\"%s\"", fingerprints.items[i]);
    if (earlier)
        il_add_to_list(work, earlier, fingerprints);
    else
        il_add_key(work, model, "carries_from",
                   il_format(work->arena, "[%s]", il_join(work->arena, fingerprints, ", ")));
}

/* Every model downstream gets a new fingerprint, and so needs leave to take its history along. */
static il_status carry_histories(il_renaming *work, bool renames_model, il_error *err) {
    const il_models models = work->call->project->models;
    bool *redefined = IL_NEW_ARRAY(work->arena, bool, models.count);
    variants all = {0};
    il_environment *production = NULL;
    redefined[work->model->index] = true;
    for (size_t i = work->model->index; i < models.count; i++) {
        const il_model *model = models.items[i];
        for (size_t j = 0; j < model->upstreams.count; j++)
            redefined[i] |= redefined[model->upstreams.items[j]->index];
        if (redefined[i] && model->strategy == IL_APPEND)
            il_warn(&work->call->events,
                    "%s gets a new definition, so the next apply appends its rows to %s again",
                    model->name, il_table_label(work->arena, &model->target));
        if (!redefined[i] || !il_model_holds_history(model) || model->strategy == IL_SCD ||
            model->forward_only || (renames_model && model == work->model))
            continue;
        if (!all.count) IL_TRY(load_variants(work->call, &all, err));
        IL_TRY(il_call_environment(work->call, &production, err));
        carry_history(work, model, all, il_environment_entry(production, model->name));
    }
    return IL_OK;
}

static il_status gather_edits(il_renaming *work, il_error *err) {
    const il_project *project = work->call->project;
    const char *old = il_get_string(work->call->request, "old"),
               *fresh = il_get_string(work->call->request, "new"), *column = NULL;
    work->model = il_project_model(project, old);
    for (const char *dot = strrchr(old, '.'); dot && !work->model;
         dot = il_find_last(old, '.', (size_t)(dot - old))) {
        work->model = il_project_model(project, il_strndup(work->arena, old, (size_t)(dot - old)));
        column = dot + 1;
    }
    if (!work->model) return il_project_require(project, old, &work->model, err);
    if (work->model->is_source) {
        il_error_set(err, IL_EREFUSED, work->model->location,
                     "\"%s\" is a source, which Interlace does not make", work->model->name);
        return il_hint(err, "rename the column or the model that reads it");
    }
    if (column && strncasecmp(fresh, old, (size_t)(column - old)) == 0) fresh += column - old;
    IL_TRY(column ? il_rename_column(work, column, fresh, err) : il_rename_model(work, fresh, err));
    IL_TRY(carry_histories(work, !column, err));
    il_finish_headers(work);
    return il_patch_check(&work->patch, err);
}

static il_status load_again(il_call *call, il_error *err) {
    il_call again = {call->arena, call->host, call->request, call->cancel};
    return il_call_project(&again, err);
}

/* With nothing left for its author to do, the project must load as it did. */
static il_status edit_files(il_renaming *work, il_error *err) {
    IL_TRY(il_patch_apply(&work->patch, err));
    if (il_size(work->unreached) || load_again(work->call, err) == IL_OK) return IL_OK;
    il_patch_undo(&work->patch);
    il_error_prefix(err, "the project would no longer load");
    return il_hint(err, "--dry-run shows the edits, which you can make by hand");
}

static il_status run(il_call *call, il_error *err) {
    il_arena *arena = call->arena;
    const bool dry_run = il_get_bool(call->request, "dry_run");
    il_renaming work = {
        call, arena,
        .patch = {arena, call->host->root, call->host->drafts, .by_path = il_map_new_exact(arena)},
        .headless = il_map_new(arena)};
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_test_files_find(call, &work.tests, err));
    call->result = il_object(arena);
    il_put_bool(call->result, "dry_run", dry_run);
    il_put_list(call->result, "passed_on_by");
    work.unreached = il_put_list(call->result, "unreached");
    il_status status = gather_edits(&work, err);
    il_error_clear(&work.patch.unreadable);
    if (status == IL_OK && !dry_run && edit_files(&work, err) != IL_OK)
        status = il_error_prefix(err, "nothing was renamed");
    if (status == IL_OK)
        il_patch_describe(&work.patch, call->result);
    else
        call->result = NULL;
    return status;
}

const il_operation il_op_rename = {
    .name = "rename",
    .summary = "Rename a model or a column in all of the project's files",
    .shape =
        "{old: string, new: string, dry_run: boolean, files: [{path: string, new_path: string}], "
        "patch: string,"
        " passed_on_by: [string], unreached: [{file: string, line: integer, message: string}]}",
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&option_old, &option_new, &option_dry_run, &il_option_var, NULL},
    .run = run,
    .edits_files = true,
};
