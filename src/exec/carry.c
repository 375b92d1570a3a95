#include "exec/carry.h"

#include "engine/catalog.h"
#include "exec/column_types.h"
#include "project/loading.h"
#include <string.h>

static bool is_bookkeeping(const char *name) {
    return il_equal_nocase(name, "_hash") || il_equal_nocase(name, "_valid_from") ||
           il_equal_nocase(name, "_valid_to");
}

il_columns il_carried_columns(il_arena *arena, const il_model *model, il_columns stored) {
    const il_columns carried = {IL_NEW_ARRAY(arena, il_column, stored.count), stored.count,
                                stored.count};
    for (size_t i = 0; i < stored.count; i++) carried.items[i] = stored.items[i];
    /* A name that one column gives up may be another's new one. */
    for (size_t round = 0; round < il_size(model->renamed_columns); round++)
        for (size_t i = 0; i < il_size(model->renamed_columns); i++) {
            const il_member *renamed = &model->renamed_columns->members.items[i];
            for (size_t j = 0;
                 j < il_size(renamed->value) && !il_column_find(carried, renamed->key); j++) {
                const il_column *old = il_column_find(stored, il_text(il_at(renamed->value, j)));
                if (old && carried.items[old - stored.items].name == old->name)
                    carried.items[old - stored.items].name = renamed->key;
            }
        }
    return carried;
}

static il_status refuse(il_error *err, const char *column, const char *what) {
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "the change %s the column \"%s\", so it is breaking", what, column);
    return il_hint(err, "add --force to publish it with its history");
}

static il_status verify_columns(il_work *work, const il_write *write, il_error *err) {
    const il_storage *past = work->step->past->storage;
    if (!il_equal(past->engine, work->model->engine->name))
        return il_fail(err, IL_EREFUSED,
                       "moving its history to another engine may retype its columns; add --force");
    il_columns before = {0}, after = {0}, selected = {0};
    IL_TRY(il_describe_table(write->connection, work->arena, &past->table, &before, err));
    IL_TRY(il_describe_table(write->connection, work->arena, &write->target, &after, err));
    before = il_carried_columns(work->arena, work->model, before);
    if (write->query)
        IL_TRY(il_describe(write->connection, work->arena, write->query, &selected, err));
    il_strings yielded = work->python_columns;
    for (size_t i = 0; i < selected.count; i++)
        IL_PUSH(work->arena, yielded, selected.items[i].name);
    for (size_t i = 0; i < before.count; i++) {
        const il_column *was = &before.items[i], *is = il_column_find(after, was->name);
        if (is_bookkeeping(was->name)) continue;
        if (!is || (yielded.count && !il_strings_have(yielded, was->name)))
            return refuse(err, was->name, "drops");
        if (!il_equal(is->type, was->type)) return refuse(err, was->name, "retypes");
    }
    return IL_OK;
}

il_status il_carry_verify(il_work *work, const il_write *write, il_error *err) {
    const bool gated = il_plan_in_production(work->execution->plan) && !work->execution->forced;
    return gated && work->step->category == IL_FORWARD_ONLY ? verify_columns(work, write, err)
                                                            : IL_OK;
}

static bool is_first_build(const il_work *work) {
    const il_plan_request *request = &work->execution->plan->request;
    pthread_mutex_lock(&work->execution->lock);
    const il_entry *published = il_environment_entry(
        il_records_environment(work->arena, request->records, IL_PRODUCTION), work->model->name);
    pthread_mutex_unlock(&work->execution->lock);
    return !request->full_refresh && !work->step->past && !work->step->entry && !published;
}

static const il_sql *history_query(il_work *work, const il_table *table) {
    static const char placeholder[] = "{table}";
    const char *text = il_get_string(work->model->history_from, "query");
    il_sql *query = il_sql_new(work->arena, work->model->engine->dialect);
    if (!text) text = "SELECT * FROM {table}";
    for (const char *at = NULL; (at = strstr(text, placeholder)); text = at + strlen(placeholder))
        il_sql_append(query, "%s%T", il_strndup(work->arena, text, (size_t)(at - text)), table);
    il_sql_append(query, "%s", text);
    return query;
}

il_status il_take_over_history(il_work *work, il_storage *storage, bool *taken, il_error *err) {
    const il_value *given = work->model->history_from;
    if (!given || !is_first_build(work)) return IL_OK;
    const il_strings names = il_get_strings(work->arena, given, "table");
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, work->model->engine, &connection, err));
    for (size_t i = 0; i < names.count; i++) {
        il_table table;
        if (!il_parse_table(work->arena, names.items[i], &table))
            return il_fail_at(err, IL_EDEFINITION, given->location, "\"%s\" is no table's name",
                              names.items[i]);
        IL_TRY(il_table_exists(connection, &table, taken, err));
        if (!*taken) continue;
        if (il_table_create(connection, &storage->table, history_query(work, &table),
                            &storage->rows, err) == IL_OK)
            return IL_OK;
        il_error_locate(err, given->location);
        return il_error_prefix(err, "its history cannot be taken from %s", names.items[i]);
    }
    il_error_set(err, IL_EREFUSED, given->location,
                 "its history is to come from %s, which is missing",
                 il_join(work->arena, names, " or "));
    return il_hint(err,
                   "to start without that history, remove `history_from` or add --full-refresh");
}
