/* Finds models by name, and the nearest one to a name that is none. */
#include <ctype.h>
#include <string.h>

#include "base/suggest.h"
#include "project/loading.h"

const il_model *il_project_model(const il_project *project, const char *name) {
    return il_map_get(&project->models_by_name, il_canonical_name(name));
}

/* One with the same last segment is nearer than any other spelling. */
static const char *nearest_model(il_models models, const char *name) {
    const char *dot = strrchr(name, '.');
    il_suggestion nearest = {.typed = il_canonical_name(name)};
    for (size_t i = 0; i < models.count; i++) {
        if (il_equal_nocase(models.items[i]->name, nearest.typed)) continue;
        if (il_equal_nocase(models.items[i]->table, dot ? dot + 1 : name))
            return models.items[i]->name;
        il_suggest(&nearest, models.items[i]->name);
    }
    return nearest.best;
}

il_status il_hint_model(const il_project *project, const char *name, il_error *err) {
    const char *nearest = nearest_model(project->models, name);
    return il_hint_suggestion(err, &(il_suggestion){.best = nearest});
}

il_status il_project_require(const il_project *project, const char *name, const il_model **model,
                             il_error *err) {
    *model = il_project_model(project, name);
    if (*model) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "unknown model \"%s\"", name);
    il_hint(err, "`interlace models` lists them");
    il_hint_model(project, name, err);
    return IL_ENOTFOUND;
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static bool mentions(const char *message, const char *name) {
    for (const char *at = strcasestr(message, name); at && *at; at = strcasestr(at + 1, name))
        if ((at == message || !is_name_character(at[-1])) && !is_name_character(at[strlen(name)]))
            return true;
    return false;
}

/* As the engines word it. */
bool il_misses_table(const char *message) {
    return ((strstr(message, "Table with name") || strstr(message, "relation \"") ||
             strstr(message, "Table '") || strstr(message, "Schema '") ||
             strstr(message, "Object '")) &&
            strstr(message, "does not exist") && !strstr(message, "column \"")) ||
           strstr(message, "TABLE_OR_VIEW_NOT_FOUND") ||
           strstr(message, "Schema must be specified");
}

static bool hint_from_query(const il_project *project, const il_model *model, il_error *err) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++) {
        const il_reference *reference = &query->references.items[i];
        if (model->query.targets[i] || !mentions(err->message, reference->table.name)) continue;
        il_sql_blame(query->text, reference->start, err);
        const char *nearest =
            nearest_model(project->models, il_table_label(err->arena, &reference->table));
        if (nearest && !il_equal(nearest, model->name))
            il_hint(err, "did you mean the model \"%s\"?", nearest);
        return true;
    }
    return false;
}

il_status il_model_hint_reference(const il_project *project, const il_model *model, il_error *err) {
    if (!il_misses_table(err->message) || hint_from_query(project, model, err)) return err->status;
    for (size_t i = 0; i < model->index; i++) {
        const il_model *inlined = project->models.items[i];
        if (il_equal(inlined->location.file, err->location.file) &&
            hint_from_query(project, inlined, err))
            break;
    }
    return err->status;
}
