#include "editor/remarks.h"

#include "base/suggest.h"

enum { MOST_FOR_A_MODEL = 100 };

static bool is_expanded_from(const il_model *model, const il_map *files) {
    const il_sql *text = model->query.parsed ? model->query.parsed->text : NULL;
    for (size_t i = 0; text && text->segments.count > 1 && i < text->segments.count; i++) {
        const char *file = text->segments.items[i].source->start.file;
        if (file && il_map_get(files, file)) return true;
    }
    return false;
}

bool *il_models_in_focus(il_arena *arena, const il_project *project, il_strings files) {
    const il_models models = project->models;
    bool *focus = IL_NEW_ARRAY(arena, bool, models.count),
         *spreads = IL_NEW_ARRAY(arena, bool, models.count);
    il_map by_file = il_map_new_exact(arena);
    for (size_t i = 0; i < files.count; i++) {
        const il_model *model = il_model_in_file(project, files.items[i]);
        if (model) spreads[model->index] = true;
        il_map_put(&by_file, files.items[i], files.items[i]);
    }
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        spreads[i] |= (model->location.file && il_map_get(&by_file, model->location.file)) ||
                      is_expanded_from(model, &by_file) ||
                      (focus[i] && model->query.parsed && !model->query.parsed->output_names.count);
        focus[i] |= spreads[i];
        for (size_t j = 0; spreads[i] && j < model->downstreams.count; j++)
            focus[model->downstreams.items[j]->index] = true;
    }
    return focus;
}

static void add(il_inquiry *inquiry, il_remark remark, const char *hint, il_remarks *remarks) {
    const il_extent place = remark.extent;
    for (size_t i = 0; place.file && i < remarks->count; i++) {
        const il_remark *other = &remarks->items[i];
        if (other->is_warning == remark.is_warning && other->extent.end == place.end &&
            il_equal(other->extent.file, place.file))
            return;
    }
    if (!place.file) remark.extent.file = IL_CONFIG_FILE;
    if (hint) remark.message = il_format(inquiry->arena, "%s\n%s", remark.message, hint);
    remark.message = il_redact(inquiry->arena, inquiry->project->config, remark.message);
    IL_PUSH(inquiry->arena, *remarks, remark);
}

void il_remark_errors(il_inquiry *inquiry, const il_error *errors, il_remarks *remarks) {
    for (const il_error *err = errors; err && err->status; err = err->next) {
        const char *message = err->detail
                                  ? il_format(inquiry->arena, "%s\n%s", err->message, err->detail)
                                  : err->message;
        add(inquiry, (il_remark){il_extent_at(inquiry, err->location, true), message}, err->hint,
            remarks);
    }
}

void il_remark_loading(il_inquiry *inquiry, il_remarks *remarks) {
    il_remark_errors(inquiry, &inquiry->sketch->errors, remarks);
    for (size_t i = 0; i < inquiry->project->warnings.count; i++) {
        const il_warning *warning = &inquiry->project->warnings.items[i];
        add(inquiry,
            (il_remark){il_extent_at(inquiry, warning->location, true), warning->message, true},
            warning->hint, remarks);
    }
}

static const char *asking(il_inquiry *inquiry, const char *nearest) {
    return nearest ? il_format(inquiry->arena, "did you mean \"%s\"?", nearest) : NULL;
}

/* A name with a schema is most likely a table from outside. */
static void remark_table(il_inquiry *inquiry, const il_model *model, const il_reference *reference,
                         il_remarks *remarks) {
    const il_models models = inquiry->project->models;
    il_suggestion nearest = {.typed = il_table_label(inquiry->arena, &reference->table)};
    bool schema_has_models = !reference->table.schema;
    for (size_t i = 0; i < models.count; i++) {
        if (models.items[i] != model) il_suggest(&nearest, models.items[i]->name);
        schema_has_models |= !models.items[i]->is_source &&
                             il_equal_nocase(models.items[i]->schema, reference->table.schema);
    }
    if (nearest.best && schema_has_models)
        add(inquiry,
            (il_remark){il_extent_in_query(inquiry, model, reference->start, true),
                        il_format(inquiry->arena, "\"%s\" is no model, and no declared source",
                                  nearest.typed),
                        true},
            asking(inquiry, nearest.best), remarks);
}

void il_remark_names(il_inquiry *inquiry, const il_model *model, il_remarks *remarks) {
    const il_query *query = model->query.parsed;
    if (!query || model->is_source || model->language != IL_LANGUAGE_SQL) return;
    const il_name_list mentions = il_inquiry_names(inquiry, model)->mentions;
    for (size_t i = 0, found = 0; i < mentions.count && found < MOST_FOR_A_MODEL; i++) {
        const il_name *name = &mentions.items[i];
        if (!name->is_unknown) continue;
        found++;
        add(inquiry,
            (il_remark){il_extent_in_query(inquiry, model, name->start, false),
                        il_format(inquiry->arena, "model \"%s\": there is no column \"%s\"",
                                  model->name, name->text)},
            asking(inquiry, name->nearest), remarks);
    }
    for (size_t i = 0; i < query->references.count && i < MOST_FOR_A_MODEL; i++)
        if (!model->query.targets[i])
            remark_table(inquiry, model, &query->references.items[i], remarks);
}
