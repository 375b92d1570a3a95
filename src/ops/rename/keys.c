/* Reads a model's keys as they were written, and adds to them. */
#include <string.h>

#include "base/files.h"
#include "ops/rename/renaming.h"
#include "project/loading.h"

static const char *stem_of(il_arena *arena, const char *path) {
    return il_strndup(arena, path, (size_t)(strrchr(path, '.') - path));
}

const char *il_sidecar_of(const il_renaming *work, const il_model *model) {
    static const char *const endings[] = {"yaml", "yml"};
    for (size_t i = 0; model->language != IL_LANGUAGE_PYTHON && i < IL_COUNT(endings); i++) {
        const char *path =
            il_format(work->arena, "%s.%s", stem_of(work->arena, model->location.file), endings[i]);
        if (il_path_exists(work->patch.root, path)) return path;
    }
    return NULL;
}

/* With each column's checks among the others. */
static const il_value *unfolded(il_renaming *work, const il_value *keys) {
    il_definition definition = {.keys = il_value_copy_placed(work->arena, keys)};
    if (keys) il_unfold_columns(&(il_loading){work->arena}, &definition);
    return definition.keys;
}

const il_value *il_written_keys(il_renaming *work, const il_model *model) {
    const il_config *config = work->call->config;
    for (size_t i = 0; model->is_source && i < il_size(config->sources); i++)
        if (config->sources->members.items[i].location.line == model->location.line &&
            config->sources->members.items[i].location.column == model->location.column)
            return unfolded(work, il_at(config->sources, i));
    if (model->is_source || model->language == IL_LANGUAGE_PYTHON) return NULL;
    il_loading loading = il_loading_new(work->arena, config);
    il_definition definition = {model->name, model->location, model->language,
                                .source = model->definition->source};
    const char *sidecar = il_sidecar_of(work, model);
    loading.sidecars = il_map_new_exact(work->arena);
    const il_sidecar beside = {sidecar};
    if (sidecar) il_map_put(&loading.sidecars, stem_of(work->arena, sidecar), &beside);
    if (model->language == IL_LANGUAGE_SQL) il_split_header(&loading, &definition);
    il_read_sidecar(&loading, &definition);
    il_problems_finish(&loading.problems, &work->patch.unreadable);
    return unfolded(work, definition.keys);
}

const il_value *il_all_written_keys(il_renaming *work, const il_model *model) {
    const il_value *defaults = work->call->config->defaults;
    il_value *all = il_list(work->arena);
    il_add(all, (il_value *)il_written_keys(work, model));
    for (size_t i = 0; !model->is_source && i < il_size(defaults); i++)
        if (il_starts_with(model->location.file,
                           il_format(work->arena, "%s/", defaults->members.items[i].key)))
            il_add(all, (il_value *)unfolded(work, il_at(defaults, i)));
    return all;
}

/* In a block, what follows starts in the column of what is there. A header's starts after its
 * marker. */
static void insert_line(il_renaming *work, il_patched_file *file, size_t at, const char *text) {
    size_t start = at;
    while (start && file->text[start - 1] == ' ') start--;
    il_patch_edit(&work->patch, file, at, at,
                  il_format(work->arena, "%s\n%*s", text, (int)(at - start), ""));
}

void il_add_to_mapping(il_renaming *work, const il_value *mapping, const char *key,
                       const char *yaml) {
    il_patched_file *file = il_patch_file(&work->patch, mapping->location.file);
    const size_t at = il_patch_offset(file, mapping->location);
    const char *member = il_format(work->arena, "%s: %s", key, yaml);
    if (file->text[at] == '{')
        il_patch_edit(&work->patch, file, at + 1, at + 1, il_format(work->arena, "%s, ", member));
    else
        insert_line(work, file, at, member);
}

void il_add_to_list(il_renaming *work, const il_value *list, il_strings items) {
    const char *yaml = il_join(work->arena, items, ", ");
    il_patched_file *file = il_patch_file(&work->patch, list->location.file);
    const size_t at = il_patch_offset(file, list->location);
    if (file->text[at] == '[') {
        il_patch_edit(&work->patch, file, at + 1, at + 1, il_format(work->arena, "%s, ", yaml));
    } else if (file->text[at] == '-') {
        for (size_t i = 0; i < items.count; i++)
            insert_line(work, file, at, il_format(work->arena, "- %s", items.items[i]));
    } else {
        const size_t end = at + strcspn(file->text + at, " ,}\r\n");
        il_patch_edit(&work->patch, file, at, end,
                      il_format(work->arena, "[%s, %.*s]", yaml, (int)(end - at), file->text + at));
    }
}

void il_add_key(il_renaming *work, const il_model *model, const char *key, const char *yaml) {
    const il_value *keys = il_written_keys(work, model);
    if (model->language == IL_LANGUAGE_PYTHON ||
        (keys && !il_size(keys) && !il_equal(keys->location.file, il_sidecar_of(work, model)))) {
        il_leave_unreached(work, model->location, "give \"%s\" the key %s, as %s", model->name, key,
                           yaml);
    } else if (il_size(keys)) {
        il_add_to_mapping(work, keys, key, yaml);
    } else {
        if (!il_map_get(&work->headless, model->name))
            il_map_put(&work->headless, model->name, IL_NEW(work->arena, il_strings));
        il_strings *members = il_map_get(&work->headless, model->name);
        IL_PUSH(work->arena, *members, il_format(work->arena, "%s: %s", key, yaml));
    }
}

void il_finish_headers(il_renaming *work) {
    const il_models models = work->call->project->models;
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        const il_strings *members = il_map_get(&work->headless, model->name);
        if (!members) continue;
        il_patched_file *file = il_patch_file(&work->patch, model->location.file);
        const char *text =
            il_format(work->arena, "/* interlace: {%s} */\n", il_join(work->arena, *members, ", "));
        if (model->language == IL_LANGUAGE_SEED) {
            const char *sidecar = il_sidecar_of(work, model);
            file = il_patch_file(
                &work->patch,
                sidecar ? sidecar
                        : il_format(work->arena, "%s.yaml", stem_of(work->arena, file->new_path)));
            text = il_format(work->arena, "%s\n", il_join(work->arena, *members, "\n"));
        }
        const size_t start = il_patch_offset(file, (il_location){0});
        il_patch_edit(&work->patch, file, start, start, text);
    }
}
