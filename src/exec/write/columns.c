/* Matches the model's columns to the target's, and lets the target follow. */
#include "exec/write/work.h"

il_written *il_written_find(const il_write *write, const char *name) {
    il_written *found = NULL;
    for (size_t i = 0; i < write->work->written.count; i++) {
        il_written *column = &write->work->written.items[i];
        if (il_equal(column->name, name)) return column;
        if (!found && il_equal_nocase(column->name, name)) found = column;
    }
    return found;
}

/* The column as the target has it, or will. */
static il_column in_target(il_write *write, il_column column) {
    const il_column *existing = il_column_find(write->work->target_columns, column.name);
    if (existing) return *existing;
    if (write->target_exists) IL_PUSH(write->arena, write->work->added, column);
    return column;
}

const il_written *il_columns_add_own(il_write *write, const char *name, const char *type) {
    il_written *taken = il_written_find(write, name);
    if (taken) {
        taken->value = NULL;
        return taken;
    }
    il_column column =
        in_target(write, (il_column){il_own_name(write->arena, write->work->dialect, name), type});
    IL_PUSH(write->arena, write->work->written, {column.name, column.type});
    return il_written_find(write, name);
}

static bool is_needed(const il_model *model, const char *column) {
    return il_strings_have(model->key, column) || il_equal_nocase(model->time_column, column);
}

static il_status match_column(il_write *write, const il_column *source, il_error *err) {
    if (write->model->column_drift == IL_COLUMNS_IGNORE && write->target_exists &&
        !il_column_find(write->work->target_columns, source->name) &&
        !is_needed(write->model, source->name)) {
        il_warn(write->events,
                "%s: the column \"%s\" is not delivered, because its target has none",
                write->model->name, source->name);
        return IL_OK;
    }
    il_column target = in_target(write, *source);
    il_written column = {target.name, target.type, IL_WRITE_SQL(write, "%I", source->name)};
    if (!il_equal(target.type, source->type))
        IL_TRY(il_column_reconcile(write, source, &column, err));
    IL_PUSH(write->arena, write->work->written, column);
    return IL_OK;
}

/* Indexes are made after the write, and a delivery cannot be taken back. */
static il_status require_indexed(il_write *write, il_error *err) {
    for (size_t i = 0; i < write->model->objects.count; i++) {
        const il_strings names = write->model->objects.items[i].columns;
        const il_column *found = NULL;
        for (size_t j = 0; j < names.count; j++)
            if (!il_written_find(write, names.items[j]) &&
                !il_column_find(write->work->target_columns, names.items[j]))
                IL_TRY(il_source_require(write, "indexes", names.items[j], &found, err));
    }
    return IL_OK;
}

il_status il_columns_match(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    if (write->target_exists)
        IL_TRY(il_describe_table(write->connection, write->arena, &write->target,
                                 &work->target_columns, err));
    for (size_t i = 0; i < work->source_columns.count; i++)
        IL_TRY(match_column(write, &work->source_columns.items[i], err));
    for (size_t i = 0; il_write_is_keyed(write) && i < write->model->key.count; i++) {
        const il_column *key = NULL;
        IL_TRY(il_source_require(write, "key", write->model->key.items[i], &key, err));
        il_written *column = il_written_find(write, key->name);
        if (!column->is_key) IL_PUSH(write->arena, work->keys, column->name);
        column->is_key = true;
    }
    if (work->strategy->add_columns) IL_TRY(work->strategy->add_columns(write, err));
    return write->model->materialise == IL_MATERIALISE_TABLE ? require_indexed(write, err) : IL_OK;
}

static il_status refuse_drift(const il_write *write, il_error *err) {
    const struct il_write_work *work = write->work;
    const il_column *column = work->added.count ? work->added.items : work->retyped.items;
    il_error_set(err, IL_EDATA, (il_location){0},
                 "the target would need the column \"%s\" as %s, and has schema: {columns: %s}",
                 column->name, column->type,
                 write->model->column_drift == IL_COLUMNS_REJECT ? "reject" : "ignore");
    return il_hint(err, "alter the target yourself, or make the model fit it");
}

il_status il_columns_evolve(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    if (write->model->column_drift != IL_COLUMNS_ADDITIVE &&
        (work->added.count || work->retyped.count))
        return refuse_drift(write, err);
    for (size_t i = 0; i < work->retyped.count; i++) {
        const il_column *column = &work->retyped.items[i];
        if (il_column_retype(write->connection, &write->target, column, err) != IL_OK)
            return il_error_prefix(err, "cannot change column \"%s\" to %s", column->name,
                                   column->type);
    }
    for (size_t i = 0; i < work->added.count; i++) {
        const il_column *column = &work->added.items[i];
        if (il_column_add(write->connection, &write->target, column, err) != IL_OK)
            return il_error_prefix(err, "cannot add column \"%s\"", column->name);
        IL_PUSH(write->arena, work->target_columns, *column);
    }
    return IL_OK;
}
