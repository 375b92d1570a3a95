#include "ops/diffing.h"

#include "engine/arrow.h"

static il_status fetch_table(il_call *call, const il_engine_config *engine, il_connection *to,
                             il_table *table, const char *name, il_error *err) {
    struct ArrowArrayStream rows;
    il_read(call->engines, engine, call->cancel,
            il_sql_format(call->arena, engine->dialect, "SELECT * FROM %T", table), &rows);
    *table = (il_table){.name = name};
    return il_load(to, table, &rows, NULL, err);
}

static il_status gather(il_call *call, const il_engine_config *left, const il_engine_config *right,
                        il_comparison *comparison, il_error *err) {
    if (left == right)
        return il_connect(call->engines, left, call->cancel, &comparison->connection, err);
    IL_TRY(il_connect_memory(call->host, call->cancel, &comparison->connection, err));
    IL_TRY(fetch_table(call, left, comparison->connection, &comparison->left, "left_side", err));
    return fetch_table(call, right, comparison->connection, &comparison->right, "right_side", err);
}

il_status il_diff_tables(il_call *call, const char *left_engine, const char *right_engine,
                         il_comparison comparison, il_value *result, il_error *err) {
    const il_engine_config *left = NULL, *right = NULL;
    comparison.arena = call->arena;
    IL_TRY(il_call_engine(call, left_engine, &left, err));
    IL_TRY(il_call_engine(call, right_engine, &right, err));
    IL_TRY(il_call_engines(call, err));
    il_status status = gather(call, left, right, &comparison, err);
    if (status == IL_OK) status = il_compare(&comparison, result, err);
    il_disconnect(comparison.connection);
    if (status == IL_OK)
        il_put_string(result, "status",
                      il_get_bool(result, "identical") ? "identical" : "different");
    return status;
}

static il_strings key_of(il_arena *arena, const il_model *model) {
    const il_strings identifying = model ? il_identifying_columns(model) : (il_strings){0};
    il_strings key = {0};
    for (size_t i = 0; i < identifying.count; i++) IL_PUSH(arena, key, identifying.items[i]);
    if (model && model->strategy == IL_SCD) IL_PUSH(arena, key, "_valid_from");
    return key;
}

il_status il_diff_entries(il_call *call, const il_model *model, const il_entry *left,
                          const il_entry *right, il_comparison comparison, il_value *result,
                          il_error *err) {
    const char *status = NULL;
    if (!il_entry_has_view(left) || !il_entry_has_view(right))
        status = il_entry_has_view(left) ? "only_left" : "only_right";
    else if (left->build->storage == right->build->storage)
        status = "shared";
    if (status) {
        il_put_bool(result, "identical", il_equal(status, "shared"));
        il_put_string(result, "status", status);
        return IL_OK;
    }
    comparison.left = left->build->storage->table;
    comparison.right = right->build->storage->table;
    if (!comparison.key.count) comparison.key = key_of(call->arena, model);
    if (il_diff_tables(call, left->build->storage->engine, right->build->storage->engine,
                       comparison, result, err) == IL_OK)
        return IL_OK;
    return il_error_prefix(err, "model \"%s\"", left->model);
}
