#include "state/outcomes.h"

il_status il_outcomes_store(il_state *state, il_arena *arena, const char *environment,
                            il_model_outcomes outcomes, il_error *err) {
    if (!outcomes.count) return IL_OK;
    il_sql *values = il_state_sql(arena);
    for (size_t i = 0; i < outcomes.count; i++) {
        const il_model_outcome *each = &outcomes.items[i];
        il_sql_append(values, "%s(%L, %L, %L, %D, %D, %D, nullif(%D, 0), %D, %L, %d)",
                      i ? ", " : "", environment, each->model, each->status, each->duration,
                      each->rows, each->finished_at, each->succeeded_at, each->run,
                      each->definition, each->deploys);
    }
    return il_state_execute(
        state, err,
        "INSERT INTO outcomes VALUES %Q ON CONFLICT (environment, model) DO UPDATE SET"
        " status = excluded.status, duration = excluded.duration, row_count = excluded.row_count,"
        " finished_at = excluded.finished_at, run = excluded.run,"
        " definition = excluded.definition, deploys = excluded.deploys,"
        " succeeded_at = coalesce(excluded.succeeded_at, outcomes.succeeded_at)",
        values);
}

il_status il_outcomes_load(il_state *state, il_arena *arena, const char *environment,
                           il_map *outcomes, il_error *err) {
    il_rows rows = {0};
    *outcomes = il_map_new(arena);
    if (il_state_format(state) > 1)
        IL_TRY(
            il_state_query(state, arena, &rows, err,
                           "SELECT model, status, duration, row_count, finished_at, succeeded_at,"
                           " run, definition, deploys FROM outcomes WHERE environment = %L",
                           environment));
    for (size_t i = 0; i < rows.count; i++) {
        il_model_outcome *each = IL_NEW(arena, il_model_outcome);
        *each = (il_model_outcome){
            il_cell(&rows, i, 0),     il_cell(&rows, i, 1),     il_cell_int(&rows, i, 2),
            il_cell_int(&rows, i, 3), il_cell_int(&rows, i, 4), il_cell_int(&rows, i, 5),
            il_cell_int(&rows, i, 6), il_cell(&rows, i, 7),     il_cell_int(&rows, i, 8)};
        il_map_put(outcomes, each->model, each);
    }
    return IL_OK;
}
