/* Renames a column in its model, and in each model that has it through a star. */
#include <string.h>

#include "exec/column_types.h"
#include "ops/columns.h"
#include "ops/operation.h"
#include "ops/rename/renaming.h"
#include "project/csv.h"
#include "project/loading.h"

typedef struct tracking {
    il_renaming *work;
    const char *from, *to;
    il_column_graph graph;
    il_map tables; /* of the models whose output is renamed, with the column `tracked` */
} tracking;

static void track(tracking *self, const il_model *model) {
    const il_rowset *old = il_map_get(&self->graph.tables, model->name);
    il_rowset *table = il_rowset_new(self->work->arena, old->rows);
    for (size_t i = 0; i < old->columns.count; i++) il_rowset_add(table, *old->columns.items[i]);
    if (!il_map_get(&table->by_name, self->from))
        il_rowset_add_stored(table, model->name, (il_attribute){IL_NAMED, self->from}, NULL);
    ((il_attribute *)il_map_get(&table->by_name, self->from))->tracked = true;
    il_map_put(&self->tables, model->name, table);
}

static bool is_tracked(const tracking *self, const il_model *model) {
    return model && il_map_get(&self->tables, model->name);
}

/* Sets `reads` if the query has the column among its inputs. */
static il_column_renaming renaming_of(const tracking *self, const il_linked_query *query,
                                      bool *reads) {
    const il_rowset **inputs =
        IL_NEW_ARRAY(self->work->arena, const il_rowset *, query->parsed->references.count);
    for (size_t i = 0; i < query->parsed->references.count; i++) {
        const il_model *target = query->targets[i];
        *reads |= is_tracked(self, target);
        if (target)
            inputs[i] = il_map_get(is_tracked(self, target) ? &self->tables : &self->graph.tables,
                                   target->name);
    }
    return (il_column_renaming){self->work->arena, query->parsed, inputs, self->from, self->to};
}

static bool take(const tracking *self, const il_model *model, il_renamed renamed) {
    return renamed.done && il_edit_query(self->work, model, renamed.edits, false);
}

/* What a delivery writes is read outside the project, and so keeps its names. */
static void edit_reader(tracking *self, const il_model *reader) {
    bool reads = false;
    for (size_t i = 0; i < reader->python.parameters.count; i++)
        reads |= is_tracked(self, reader->python.parameters.items[i].upstream);
    if (reader->query.parsed) {
        const il_column_renaming renaming = renaming_of(self, &reader->query, &reads);
        if (reads && il_model_is_traceable(reader)) {
            const il_renamed renamed = il_rename_input(&renaming);
            const bool delivers = reader->target.name || reader->path;
            if (!(renamed.passes_on && delivers) && take(self, reader, renamed)) {
                if (renamed.passes_on) track(self, reader);
                return;
            }
            if (take(self, reader, il_restore_input(&renaming))) return;
        }
    }
    if (reads)
        il_leave_unreached(self->work, reader->location,
                           "\"%s\" may use the column, and could not be edited", reader->name);
}

static void edit_csv(const tracking *self, const char *path, bool may_have_types) {
    il_renaming *work = self->work;
    il_csv_reader in;
    if (!path ||
        il_csv_open(work->arena, work->patch.root, path, &in, &work->patch.unreadable) != IL_OK)
        return;
    il_patched_file *file = il_patch_file(&work->patch, path);
    const char *at =
        file->text + il_patch_offset(file, (il_location){.line = in.header.location.line});
    for (size_t i = 0; at && i < in.header.fields.count; i++) {
        const char *name = in.header.fields.items[i].text;
        at = strstr(at, name);
        const size_t length = strlen(self->from);
        if (at && strncasecmp(name, self->from, length) == 0 &&
            (!name[length] || (may_have_types && name[length] == ':'))) {
            il_patch_edit(&work->patch, file, (size_t)(at - file->text),
                          (size_t)(at - file->text) + length, self->to);
            return;
        }
        if (at) at += strlen(name);
    }
    if (!at) il_leave_unreached(work, in.header.location, "this header may name the column");
}

static il_status edit_owner(tracking *self, il_error *err) {
    il_renaming *work = self->work;
    const il_model *model = work->model;
    bool done = model->language == IL_LANGUAGE_SEED, reads = false;
    if (done) {
        edit_csv(self, model->location.file, false);
    } else if (il_model_is_traceable(model)) {
        const il_column_renaming renaming = renaming_of(self, &model->query, &reads);
        done =
            take(self, model, il_rename_output(&renaming)) ||
            take(self, model, il_wrap_output(&renaming, self->graph.lineages[model->index].output));
    }
    if (!done && model->language == IL_LANGUAGE_SQL) {
        il_error_set(err, IL_EREFUSED, model->location,
                     "the query of \"%s\" does not spell out the column", model->name);
        return il_hint(err, "list its columns in place of the star; then rename it");
    }
    if (!done)
        il_leave_unreached(work, model->location,
                           "\"%s\" makes the column, and could not be edited", model->name);
    if (model->target.name)
        il_leave_unreached(work, model->location, "its target %s still has the old column",
                           il_table_label(work->arena, &model->target));
    track(self, model);
    return IL_OK;
}

/* A folder's keys are also other models', so they are left. A check under `columns` has no name of
 * the column to edit. */
static void edit_names(const tracking *self, const il_value *value, bool is_shared) {
    for (size_t i = 0; i < il_size(value); i++) edit_names(self, il_at(value, i), is_shared);
    if (!il_equal_nocase(il_text(value), self->from)) return;
    if (is_shared)
        il_leave_unreached(self->work, value->location, "this default names the column");
    else
        il_edit_name(self->work, value->location, value->text, 0, self->to);
}

static void edit_own_names(const tracking *self, const il_value *keys, bool is_shared) {
    static const char *const naming[] = {"key", "time_column", "cursor", "ignore_columns",
                                         "partition_by"},
                             *const lists[] = {"checks", "indexes", "constraints"};
    const il_value *columns = il_get(keys, "columns");
    for (size_t i = 0; i < IL_COUNT(naming); i++)
        edit_names(self, il_get(keys, naming[i]), is_shared);
    for (size_t i = 0; i < il_size(columns); i++)
        edit_names(self,
                   &(il_value){.text = columns->members.items[i].key,
                               .location = il_at(columns, i)->location},
                   is_shared);
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        for (size_t j = 0; j < il_size(il_get(keys, lists[i])); j++) {
            const il_value *entry = il_at(il_get(keys, lists[i]), j);
            edit_names(self, il_get(entry, "column"), is_shared);
            edit_names(self, il_get(entry, "columns"), is_shared);
            edit_names(self, il_get(il_get(entry, "arguments"), "per"), is_shared);
        }
}

static void edit_parent_fields(const tracking *self, const il_model *holder,
                               const il_value *entries) {
    for (size_t i = 0; i < il_size(entries); i++) {
        const il_value *entry = il_at(entries, i);
        const char *parent = il_get_string(entry, "to");
        il_table table;
        bool by_last_segment = false;
        if (parent && il_parse_table(self->work->arena, parent, &table) &&
            is_tracked(self,
                       il_resolve(self->work->call->project, holder, &table, &by_last_segment)))
            edit_names(self, il_get(entry, il_get(entry, "field") ? "field" : "fields"), false);
    }
}

static void edit_keys(const tracking *self, const il_model *holder, const il_value *keys,
                      bool is_shared) {
    il_renaming *work = self->work;
    if (is_tracked(self, holder)) edit_own_names(self, keys, is_shared);
    edit_parent_fields(self, holder, il_get(keys, "checks"));
    edit_parent_fields(self, holder, il_get(keys, "constraints"));
    const il_key_queries queries = il_key_queries_of(work, holder, keys);
    for (size_t i = 0; i < queries.count; i++) {
        const il_key_query *query = &queries.items[i];
        bool reads = false;
        const il_column_renaming renaming = renaming_of(self, &query->linked, &reads);
        if (!reads || !strcasestr(query->scalar->text, self->from)) continue;
        const il_renamed renamed = il_rename_input(&renaming);
        if (!renamed.done || (is_shared && renamed.edits.count) ||
            !il_edit_key_query(work, query, renamed.edits))
            il_leave_unreached(work, query->scalar->location, "this SQL may use the column");
    }
}

/* The body of a check's macro is also other checks', and Python is not edited. */
static void list_code_of_checks(const tracking *self, const il_model *holder) {
    for (size_t i = 0; i < holder->checks.count; i++) {
        const il_check *check = &holder->checks.items[i];
        bool uses = check->type == IL_CHECK_PYTHON && is_tracked(self, holder);
        if (check->macro && !il_strings_have(check->columns, self->from)) {
            bool reads = false;
            const il_column_renaming renaming = renaming_of(self, &check->query, &reads);
            const il_text_edits edits =
                reads ? il_rename_input(&renaming).edits : (il_text_edits){0};
            for (size_t j = 0; j < edits.count; j++) {
                const char *file =
                    il_sql_locate(check->query.parsed->text, edits.items[j].start).file;
                uses |= file && !il_equal(file, check->location.file);
            }
        }
        if (uses)
            il_leave_unreached(self->work, check->location,
                               "the code of the check \"%s\" may use the column", check->name);
    }
}

/* Whether names would go round in a circle, so that a table's names no longer tell its age. */
static bool closes_circle(const il_value *renamed, const char *from, const char *to) {
    const il_member *holder = NULL;
    for (size_t step = 0; step < il_size(renamed); step++, to = holder->key) {
        holder = NULL;
        for (size_t i = 0; i < il_size(renamed); i++)
            for (size_t j = 0; j < il_size(il_at(renamed, i)); j++)
                if (il_equal_nocase(il_text(il_at(il_at(renamed, i), j)), to) &&
                    !il_equal_nocase(renamed->members.items[i].key, to))
                    holder = &renamed->members.items[i];
        if (!holder) return false;
        if (il_equal_nocase(holder->key, from)) return step > 0;
    }
    return false;
}

static il_status refuse_swap(const tracking *self, const il_model *model, il_error *err) {
    if (!is_tracked(self, model) || !closes_circle(model->renamed_columns, self->from, self->to))
        return IL_OK;
    il_error_set(err, IL_EREFUSED, model->location,
                 "columns of \"%s\" would swap names, and its history could be mixed up",
                 model->name);
    return il_hint(err, "apply the renames so far, and remove `renamed_columns`; then rename it");
}

static void keep_history(const tracking *self, const il_model *model) {
    il_renaming *work = self->work;
    const il_value *renamed = il_get(il_written_keys(work, model), "renamed_columns");
    const char *old = il_json(work->arena, il_string(work->arena, self->from));
    for (size_t i = 0; i < il_size(renamed); i++) {
        const il_member *earlier = &renamed->members.items[i];
        if (!il_equal_nocase(earlier->key, self->from)) continue;
        il_edit_name(work, earlier->location, earlier->key, 0, self->to);
        il_add_to_list(work, earlier->value, (il_strings){&old, 1});
        return;
    }
    if (renamed)
        il_add_to_mapping(work, renamed, self->to, il_format(work->arena, "[%s]", old));
    else
        il_add_key(work, model, "renamed_columns",
                   il_format(work->arena, "{%s: [%s]}", self->to, old));
}

static void edit_surroundings(const tracking *self, const il_model *model) {
    il_renaming *work = self->work;
    bool is_concerned = is_tracked(self, model);
    for (size_t i = 0; i < model->check_upstreams.count; i++)
        is_concerned |= is_tracked(self, model->check_upstreams.items[i]);
    if (!is_concerned) return;
    const il_value *all = il_all_written_keys(work, model);
    for (size_t i = 0; i < il_size(all); i++) edit_keys(self, model, il_at(all, i), i > 0);
    list_code_of_checks(self, model);
    if (!is_tracked(self, model)) return;
    for (size_t i = 0; i < work->tests.count; i++) {
        edit_csv(self, il_map_get(&work->tests.items[i].fixtures, model->name), true);
        edit_csv(self, il_map_get(&work->tests.items[i].goldens, model->name), true);
    }
    if (il_model_accumulates(model) && !model->target.name) keep_history(self, model);
}

/* What a star over a file or a table gives, only the engine knows. None if it cannot be asked. */
static il_columns columns_in_engine(const il_renaming *work) {
    il_value *request = il_object(work->arena);
    il_put_string(request, "model", work->model->name);
    il_put_int(request, "limit", 1);
    il_call part = il_call_part(work->call, request);
    il_error unknown = {0};
    il_columns columns = {0};
    part.events = (il_events){0};
    if (work->model->language == IL_LANGUAGE_SQL)
        il_perform(il_operation_find("show"), &part, &unknown);
    il_error_clear(&unknown);
    const il_strings names = il_get_strings(work->arena, part.result, "columns");
    for (size_t i = 0; i < names.count; i++) IL_PUSH(work->arena, columns, {names.items[i]});
    return columns;
}

static il_status check_names(tracking *self, il_error *err) {
    const il_model *model = self->work->model;
    const il_rowset *output = self->graph.lineages[model->index].output,
                    *table = il_map_get(&self->graph.tables, model->name);
    const il_attribute *listed = il_map_get(&output->by_name, self->from);
    il_columns known = output->loose ? columns_in_engine(self->work) : (il_columns){0};
    if (listed) self->from = listed->name;
    for (size_t i = 0; !output->loose && i < output->columns.count; i++)
        if (output->columns.items[i]->kind == IL_NAMED)
            IL_PUSH(self->work->arena, known, {output->columns.items[i]->name});
    if (!listed && (!output->loose || (known.count && !il_column_find(known, self->from)))) {
        il_error_set(err, IL_ENOTFOUND, model->location, "model \"%s\" names no column \"%s\"",
                     model->name, self->from);
        return il_hint_columns(err, known, self->from);
    }
    if (il_map_get(&table->by_name, self->to) || il_column_find(known, self->to) ||
        il_equal_nocase(self->from, self->to))
        return il_fail_at(err, IL_EREFUSED, model->location,
                          "model \"%s\" has a column \"%s\" already", model->name, self->to);
    if (il_is_plain_name(model->engine->dialect, self->to)) return IL_OK;
    il_error_set(err, IL_EUSAGE, (il_location){0}, "\"%s\" would need quotes in %s", self->to,
                 model->engine->dialect->title);
    return il_hint(err,
                   "choose a name of small letters, digits and underscores that is no keyword");
}

il_status il_rename_column(il_renaming *work, const char *from, const char *to, il_error *err) {
    const il_project *project = work->call->project;
    bool *all =
        memset(IL_NEW_ARRAY(work->arena, bool, project->models.count), true, project->models.count);
    tracking self = {work, from, to, il_trace_columns(work->arena, project, all),
                     il_map_new(work->arena)};
    IL_TRY(check_names(&self, err));
    il_put_string(work->call->result, "old",
                  il_format(work->arena, "%s.%s", work->model->name, self.from));
    il_put_string(work->call->result, "new",
                  il_format(work->arena, "%s.%s", work->model->name, to));
    IL_TRY(edit_owner(&self, err));
    il_value *followers = il_get(work->call->result, "passed_on_by");
    for (size_t i = work->model->index + 1; i < project->models.count; i++) {
        edit_reader(&self, project->models.items[i]);
        if (is_tracked(&self, project->models.items[i]))
            il_add_string(followers, project->models.items[i]->name);
    }
    for (size_t i = 0; i < project->models.count; i++) {
        IL_TRY(refuse_swap(&self, project->models.items[i], err));
        edit_surroundings(&self, project->models.items[i]);
    }
    return IL_OK;
}
