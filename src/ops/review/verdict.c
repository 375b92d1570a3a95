#include "ops/review/verdict.h"

#include "ops/diffing.h"

enum { SAMPLES = 5 };

static const char *verdict_of(const il_value *result) {
    const char *status = il_get_string(result, "status");
    const il_value *rows = il_get(result, "rows");
    if (il_get_bool(result, "identical")) return "same";
    if (il_equal(status, "only_left")) return "added";
    if (il_equal(status, "only_right")) return "removed";
    const bool rows_differ = il_get_int(rows, "changed", 0) || il_get_int(rows, "only_left", 0) ||
                             il_get_int(rows, "only_right", 0) ||
                             il_get_int(rows, "left", 0) != il_get_int(rows, "right", 0);
    return rows_differ ? "rows" : "columns";
}

static bool reads_outside(const il_model *model) {
    return model->unobservable || model->files.count || model->streams.count || model->changed_by;
}

/* By model index, a model whose new build may differ from the old one for another reason than the
 * change: the model itself, or one that it is made from. */
static const il_model **find_drift(il_call *call, const il_reviewed *reviewed) {
    const il_models models = call->project->models;
    const il_model **drift = IL_NEW_ARRAY(call->arena, const il_model *, models.count);
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        const il_entry *old = il_environment_entry(reviewed->before, model->name),
                       *fresh = il_environment_entry(reviewed->after, model->name);
        if (il_entry_has_view(old) && il_entry_has_view(fresh) &&
            old->build->storage == fresh->build->storage &&
            old->build->storage->kind == IL_STORED_TABLE)
            continue;
        const bool is_volatile = model->query.parsed && model->query.parsed->is_volatile;
        if (is_volatile || (!reviewed->is_built_together && reads_outside(model))) drift[i] = model;
        for (size_t j = 0; !drift[i] && j < model->upstreams.count; j++)
            drift[i] = drift[model->upstreams.items[j]->index];
    }
    return drift;
}

static il_status judge(il_call *call, const il_reviewed *reviewed, const il_model *model,
                       il_value *all, il_error *err) {
    const il_entry *fresh = il_environment_entry(reviewed->after, model->name),
                   *old = il_environment_entry(reviewed->before, model->name);
    const bool is_renamed =
        !old && model->renamed_from && il_strings_have(reviewed->removed, model->renamed_from);
    if (is_renamed) old = il_environment_entry(reviewed->before, model->renamed_from);
    const bool delivers =
        model->materialise == IL_MATERIALISE_TABLE || model->materialise == IL_MATERIALISE_FILE;
    if (!delivers && !il_entry_has_view(old) && !il_entry_has_view(fresh)) return IL_OK;
    il_value *result = il_add_object(all);
    il_put_string(result, "model", model->name);
    il_put_bool(result, "edited", !old || !il_equal(old->own_digest, model->own_digest));
    if (is_renamed && old) il_put_string(result, "renamed_from", old->model);
    if (!delivers)
        IL_TRY(il_diff_entries(call, model, fresh, old, (il_comparison){.samples = SAMPLES}, result,
                               err));
    il_put_string(result, "verdict", delivers ? "not_compared" : verdict_of(result));
    return IL_OK;
}

static bool has_heir(const il_value *all, const char *name) {
    for (size_t i = 0; i < il_size(all); i++)
        if (il_equal_nocase(il_get_string(il_at(all, i), "renamed_from"), name)) return true;
    return false;
}

il_status il_review_verdicts(il_call *call, const il_reviewed *reviewed, il_value *models,
                             il_error *err) {
    static const char *const order[] = {"rows",  "columns",      "removed",
                                        "added", "not_compared", "same"};
    const il_model **drift = find_drift(call, reviewed);
    il_value *all = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const size_t known = il_size(all);
        if (reviewed->changed[i])
            IL_TRY(judge(call, reviewed, call->project->models.items[i], all, err));
        if (drift[i] && il_equal(il_get_string(il_at(all, known), "verdict"), "rows"))
            il_put_string(il_at(all, known), "may_drift_with", drift[i]->name);
    }
    for (size_t i = 0; i < reviewed->removed.count; i++) {
        if (has_heir(all, reviewed->removed.items[i])) continue;
        il_value *result = il_add_object(all);
        il_put_string(result, "model", reviewed->removed.items[i]);
        il_put_bool(result, "edited", true);
        il_put_string(result, "verdict", "removed");
    }
    for (size_t rank = 0; rank < IL_COUNT(order); rank++)
        for (size_t i = 0; i < il_size(all); i++)
            if (il_equal(il_get_string(il_at(all, i), "verdict"), order[rank]))
                il_add(models, il_at(all, i));
    return IL_OK;
}
