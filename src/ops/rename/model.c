/* Renames a model: its files, and all that names it. */
#include <string.h>

#include "ops/rename/renaming.h"
#include "project/loading.h"

typedef struct moving {
    il_renaming *work;
    il_table to; /* with a schema only if that changes */
    const char *name;
} moving;

static bool *references_to(const moving *self, const il_linked_query *query, bool *any) {
    bool *renamed = IL_NEW_ARRAY(self->work->arena, bool, query->parsed->references.count);
    for (size_t i = 0; i < query->parsed->references.count; i++) {
        renamed[i] = query->targets[i] == self->work->model &&
                     !il_equal(query->parsed->references.items[i].table.name, "_table_");
        *any |= renamed[i];
    }
    return renamed;
}

static void edit_query(const moving *self, const il_model *reader) {
    il_renaming *work = self->work;
    bool any = false;
    const bool *renamed = references_to(self, &reader->query, &any);
    if (any && !il_edit_query(
                   work, reader,
                   il_rename_table(work->arena, reader->query.parsed, renamed, &self->to), true))
        il_leave_unreached(work, reader->location,
                           "\"%s\" reads it in a way that could not be edited", reader->name);
    for (size_t i = 0; i < reader->query.parsed->quoted.count; i++) {
        const il_quoted_query *quoted = &reader->query.parsed->quoted.items[i];
        if (strcasestr(quoted->text, work->model->table))
            il_leave_unreached(work, il_sql_locate(reader->query.parsed->text, quoted->start),
                               "this string may name it");
    }
}

static void edit_names(const moving *self, const il_model *holder, const il_value *value) {
    il_renaming *work = self->work;
    for (size_t i = 0; i < il_size(value); i++) edit_names(self, holder, il_at(value, i));
    il_table table;
    bool by_last_segment = false;
    if (!il_text(value) || !il_parse_table(work->arena, value->text, &table) ||
        il_resolve(work->call->project, holder, &table, &by_last_segment) != work->model)
        return;
    if (!il_edit_name(work, value->location, value->text, 0, self->name))
        il_leave_unreached(work, value->location, "this names it");
}

static void edit_keys(const moving *self, const il_model *holder, const il_value *keys) {
    il_renaming *work = self->work;
    const il_value *lists[] = {il_get(keys, "checks"), il_get(keys, "constraints")};
    edit_names(self, holder, il_get(keys, "depends_on"));
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        for (size_t j = 0; j < il_size(lists[i]); j++) {
            const il_value *check = il_at(lists[i], j), *arguments = il_get(check, "arguments");
            edit_names(self, holder, il_get(check, "to"));
            edit_names(self, holder, il_get(arguments, "to"));
            edit_names(self, holder, il_get(arguments, "than"));
            for (size_t k = 0; k < il_size(arguments); k++)
                if (il_equal_nocase(il_text(il_at(arguments, k)), work->model->name) &&
                    !il_is_one_of(arguments->members.items[k].key,
                                  (const char *const[]){"to", "than", NULL}))
                    il_leave_unreached(work, il_at(arguments, k)->location,
                                       "this argument may name it");
        }
    const il_key_queries queries = il_key_queries_of(work, holder, keys);
    for (size_t i = 0; i < queries.count; i++) {
        const il_key_query *query = &queries.items[i];
        bool any = false;
        const bool *renamed = references_to(self, &query->linked, &any);
        if (any && !il_edit_key_query(
                       work, query,
                       il_rename_table(work->arena, query->linked.parsed, renamed, &self->to)))
            il_leave_unreached(work, query->scalar->location, "this SQL reads it");
    }
}

static bool is_among(il_models models, const il_model *model) {
    for (size_t i = 0; i < models.count; i++)
        if (models.items[i] == model) return true;
    return false;
}

static void edit_reader(const moving *self, const il_model *reader) {
    il_renaming *work = self->work;
    if (reader->language == IL_LANGUAGE_SQL) edit_query(self, reader);
    if (reader != work->model && !is_among(reader->upstreams, work->model) &&
        !is_among(reader->check_upstreams, work->model))
        return;
    if (reader->language == IL_LANGUAGE_PYTHON)
        il_leave_unreached(work, reader->location,
                           reader == work->model ? "the Python model \"%s\" gets its name here"
                                                 : "the Python model \"%s\" names it",
                           reader->name);
    const il_value *all = il_all_written_keys(work, reader);
    for (size_t i = 0; i < il_size(all); i++) edit_keys(self, reader, il_at(all, i));
}

/* Returns whether the file is named after the model's table. */
static bool move_file(const moving *self, const char *path) {
    il_renaming *work = self->work;
    const char *ending = path ? strrchr(path, '.') : NULL;
    const size_t length = strlen(work->model->table);
    if (!ending || (size_t)(ending - path) <= length) return false;
    const char *start = ending - length;
    if (strncasecmp(start, work->model->table, length) != 0 || !strchr("/.", start[-1]))
        return false;
    il_patch_file(&work->patch, path)->new_path =
        il_format(work->arena, "%.*s%s%s", (int)(start - path), path, self->to.name, ending);
    return true;
}

static void move_test_file(const moving *self, const il_map *paths, const char *folder) {
    const char *path = il_map_get(paths, self->work->model->name);
    if (path && (self->to.schema || !move_file(self, path)))
        il_patch_file(&self->work->patch, path)->new_path =
            il_format(self->work->arena, "%s/%s.csv", folder, self->name);
}

static void give_name(const moving *self) {
    il_renaming *work = self->work;
    const il_model *model = work->model;
    const il_value *keys = il_written_keys(work, model), *name = il_get(keys, "name"),
                   *schema = il_get(keys, "schema");
    const bool sets_schema = self->to.schema && !il_text(schema);
    const char *whole = sets_schema
                            ? il_format(work->arena, "%s.%s", self->to.schema, self->to.name)
                            : self->to.name;
    bool done = true;
    if (move_file(self, model->location.file)) move_file(self, il_sidecar_of(work, model));
    if (self->to.schema && !sets_schema)
        done = il_edit_name(work, schema->location, schema->text, 0, self->to.schema);
    if (name)
        done &= il_edit_name(work, name->location, name->text,
                             sets_schema ? 0 : strlen(name->text) - strlen(model->table), whole);
    else if (sets_schema)
        il_add_key(work, model, "name", whole);
    if (!done) il_leave_unreached(work, model->location, "its name is given here");
}

/* After two renamings in a row, the history is still under the first name. */
static il_status keep_history(const moving *self, il_error *err) {
    il_renaming *work = self->work;
    const il_model *model = work->model;
    const il_value *former = il_get(il_written_keys(work, model), "renamed_from");
    il_environment *production = NULL;
    IL_TRY(il_call_environment(work->call, &production, err));
    if (il_environment_entry(production, self->name) &&
        !il_equal_nocase(model->renamed_from, self->name)) {
        il_error_set(err, IL_EREFUSED, model->location,
                     "\"%s\" is still published, so the history of \"%s\" could not follow",
                     self->name, model->name);
        return il_hint(err, "apply the change that frees the name; then rename this model");
    }
    if (!former) {
        il_add_key(work, model, "renamed_from",
                   il_json(work->arena, il_string(work->arena, model->name)));
        return IL_OK;
    }
    const bool is_pending = il_environment_entry(production, model->renamed_from) &&
                            !il_environment_entry(production, model->name);
    if (!production->generation ||
        (!is_pending && !il_edit_name(work, former->location, former->text, 0, model->name)))
        il_leave_unreached(work, former->location,
                           "`renamed_from` must be the name under which it is now published");
    return IL_OK;
}

static il_status read_name(moving *self, const char *typed, il_error *err) {
    il_arena *arena = self->work->arena;
    const il_model *model = self->work->model;
    const il_dialect *dialect = model->engine->dialect;
    il_table *to = &self->to;
    if (!il_parse_table(arena, typed, to) || to->catalog || !il_is_plain_name(dialect, to->name) ||
        (to->schema && !il_is_plain_name(dialect, to->schema))) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "\"%s\" would need quotes in %s", typed,
                     dialect->title);
        return il_hint(err,
                       "choose a name of small letters, digits and underscores that is no keyword");
    }
    self->name = il_canonical_name(
        il_format(arena, "%s.%s", to->schema ? to->schema : model->schema, to->name));
    if (il_equal_nocase(to->schema, model->schema)) to->schema = NULL;
    const il_model *other = il_project_model(self->work->call->project, self->name);
    if (other)
        return il_fail_at(err, IL_EREFUSED, other->location, "there is a model \"%s\" already",
                          other->name);
    return IL_OK;
}

/* Such a query would come to read the model in place of its table. */
static il_status refuse_capture(const moving *self, const il_model *reader, il_error *err) {
    const il_query *query = reader->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++) {
        const il_table *table = &query->references.items[i].table;
        const char *label = il_table_label(self->work->arena, table);
        const bool by_last_segment =
            !reader->is_source && !table->catalog && il_equal_nocase(table->name, self->name) &&
            !il_strings_have(self->work->call->config->external, table->schema) &&
            !il_engine_attaches(reader->engine, table->schema) &&
            !il_equal_nocase(table->schema, "streams");
        if (reader->query.targets[i] ||
            !(by_last_segment || il_equal_nocase(il_canonical_name(label), self->name)))
            continue;
        il_error_set(err, IL_EREFUSED, il_sql_locate(query->text, query->references.items[i].start),
                     "the table \"%s\" would be taken for the model \"%s\"", label, self->name);
        return il_hint(err, "choose another name, or declare that table under `sources`");
    }
    return IL_OK;
}

il_status il_rename_model(il_renaming *work, const char *typed, il_error *err) {
    moving self = {work};
    const il_models models = work->call->project->models;
    IL_TRY(read_name(&self, typed, err));
    il_put_string(work->call->result, "old", work->model->name);
    il_put_string(work->call->result, "new", self.name);
    if (work->model->language != IL_LANGUAGE_PYTHON) give_name(&self);
    for (size_t i = 0; i < models.count; i++) {
        IL_TRY(refuse_capture(&self, models.items[i], err));
        edit_reader(&self, models.items[i]);
    }
    for (size_t i = 0; i < work->tests.count; i++) {
        const il_test_files *files = &work->tests.items[i];
        move_test_file(&self, &files->fixtures, files->fixture_folder);
        move_test_file(&self, &files->goldens, files->golden_folder);
    }
    return il_model_holds_history(work->model) ? keep_history(&self, err) : IL_OK;
}
