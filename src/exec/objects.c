#include "exec/objects.h"

#include <string.h>

#include "base/fault.h"
#include "base/hash.h"
#include "engine/catalog.h"
#include "engine/objects.h"
#include "exec/column_types.h"

enum { LONGEST_LABEL = 36, DIGEST_DIGITS = 8 };

static bool is_index(il_object_kind kind) {
    return kind == IL_OBJECT_INDEX || kind == IL_OBJECT_UNIQUE_INDEX;
}

/* Several models may deliver to one table, so there a name also tells whose it is. */
static const char *ending_of(const il_work *work, bool of_index) {
    const bool is_shared = work->model->materialise == IL_MATERIALISE_TABLE;
    return il_format(work->arena, "_%.*s%s", is_shared ? 4 : 0,
                     il_digest(work->arena, work->model->name), of_index ? "ix" : "ck");
}

static const char *name_of(const il_work *work, const il_table *table,
                           const il_table_object *object) {
    static const char *const kinds[] = {[IL_OBJECT_INDEX] = "index",
                                        [IL_OBJECT_UNIQUE_INDEX] = "unique_index",
                                        [IL_OBJECT_PRIMARY_KEY] = "primary_key",
                                        [IL_OBJECT_UNIQUE] = "unique",
                                        [IL_OBJECT_NOT_NULL] = "not_null",
                                        [IL_OBJECT_CHECK] = "check"};
    il_arena *arena = work->arena;
    const char *columns = il_join(arena, object->columns, ",");
    char *label =
        il_lower(arena, object->name ? object->name
                                     : il_format(arena, "%s_%s", kinds[object->kind], columns));
    for (char *at = label; *at; at++)
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *at)) *at = '_';
    const char *whole = il_format(arena, "%s %s %s %s", table->name, kinds[object->kind], columns,
                                  object->expression ? object->expression->text : "");
    return il_format(arena, IL_OBJECT_PREFIX "%.*s_%.*s%s", LONGEST_LABEL, label, DIGEST_DIGITS,
                     il_digest(arena, whole), ending_of(work, is_index(object->kind)));
}

bool il_objects_in_doubt(const il_work *work) {
    const il_step *step = work->step;
    const il_model *model = work->model;
    if (step->inlined || !model->engine->type->has_indexes ||
        model->materialise == IL_MATERIALISE_VIEW || model->materialise == IL_MATERIALISE_FILE)
        return false;
    if (model->objects.count) return true;
    const char *now = model->checks_digest,
               *checked = step->build ? step->build->checked.digest : NULL;
    return (step->entry && !il_entry_has_checks(step->entry, now)) ||
           (checked && !il_equal(checked, now));
}

static bool is_stale(const il_work *work, const char *name, il_strings wanted) {
    return il_starts_with(name, IL_OBJECT_PREFIX) && !il_strings_have(wanted, name) &&
           ((!work->model->ignores_indexes && il_ends_with(name, ending_of(work, true))) ||
            (!work->model->ignores_constraints && il_ends_with(name, ending_of(work, false))));
}

/* The columns as the table spells them. */
static il_status add(il_work *work, il_connection *connection, const il_table *table,
                     const char *name, il_table_object object, il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe_table(connection, work->arena, table, &columns, err));
    const il_strings typed = object.columns;
    object.columns = (il_strings){0};
    for (size_t i = 0; i < typed.count; i++) {
        const il_column *column = il_column_find(columns, typed.items[i]);
        if (!column) {
            il_error_set(err, IL_EDEFINITION, object.location, "there is no column \"%s\" to index",
                         typed.items[i]);
            return il_hint_columns(err, columns, typed.items[i]);
        }
        IL_PUSH(work->arena, object.columns, column->name);
    }
    if (il_object_add(connection, work->arena, table, name, &object, err) != IL_OK)
        return il_error_locate(err, object.location);
    il_crash_point("objects:added");
    return IL_OK;
}

il_status il_objects_align(il_work *work, bool adds, il_error *err) {
    const il_model *model = work->model;
    const il_plan *plan = work->execution->plan;
    const il_storage *storage = work->step->build ? work->step->build->storage : NULL;
    /* A sandbox leaves a table that it shares as its owner has it. */
    if (!storage ||
        !(il_plan_in_production(plan) || il_equal(storage->owner, plan->request.environment->name)))
        return IL_OK;
    const il_table *table = &storage->table;
    il_connection *connection = NULL;
    bool exists = true;
    IL_TRY(il_work_connect(work, model->engine, &connection, err));
    if (storage->kind == IL_STORED_DELIVERY)
        IL_TRY(il_table_exists(connection, table, &exists, err));
    if (!exists) return IL_OK;
    il_strings present = {0}, wanted = {0};
    IL_TRY(il_objects_list(connection, work->arena, table, &present, err));
    for (size_t i = 0; i < model->objects.count; i++)
        IL_PUSH(work->arena, wanted, name_of(work, table, &model->objects.items[i]));
    for (size_t i = 0; i < present.count; i++)
        if (is_stale(work, present.items[i], wanted))
            IL_TRY(il_object_drop(connection, work->arena, table, present.items[i], err));
    for (size_t i = 0; adds && i < wanted.count; i++) {
        if (il_strings_have(present, wanted.items[i])) continue;
        IL_TRY(add(work, connection, table, wanted.items[i], model->objects.items[i], err));
        IL_PUSH(work->arena, present, wanted.items[i]);
    }
    return IL_OK;
}
