#include "state/intent.h"

#include <assert.h>

#include "state/backend.h"
#include "state/lock.h"

static il_status insert_intent(il_state *state, const il_intent *intent, const il_changes *changes,
                               il_error *err) {
    for (size_t i = 0; i < intent->places.count; i++)
        IL_TRY(il_state_execute(state, err,
                                "INSERT INTO intents (token, engine, catalog_name, environment,"
                                " writer) VALUES (%L, %L, %L, %L, %L)",
                                intent->token, intent->places.items[i].engine,
                                intent->places.items[i].catalog, intent->environment,
                                state->writer));
    for (size_t i = 0; i < changes->statements.count; i++)
        IL_TRY(il_state_execute(
            state, err, "INSERT INTO intent_steps (token, step, statement) VALUES (%L, %D, %L)",
            intent->token, (int64_t)i, changes->statements.items[i]->buf.text));
    return IL_OK;
}

il_status il_intent_open(il_state *state, const il_intent *intent, const il_changes *changes,
                         il_error *err) {
    assert(il_state_is_under_lock(state));
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, insert_intent(state, intent, changes, err), err);
}

static il_status use_up_steps(il_state *state, const char *token, bool committed, il_error *err) {
    il_arena *arena = il_arena_new();
    il_rows steps = {0};
    il_status status = IL_OK;
    if (committed)
        status = il_state_query(state, arena, &steps, err,
                                "SELECT statement FROM intent_steps WHERE token = %L ORDER BY step",
                                token);
    for (size_t i = 0; status == IL_OK && i < steps.count; i++)
        status = il_state_execute(state, err, "%s", il_cell(&steps, i, 0));
    if (status == IL_OK)
        status = il_state_execute(state, err, "DELETE FROM intent_steps WHERE token = %L", token);
    il_arena_free(arena);
    return status;
}

il_status il_intent_replay(il_state *state, const char *token, il_error *err) {
    assert(il_state_is_under_lock(state));
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, use_up_steps(state, token, true, err), err);
}

il_status il_intent_settle(il_state *state, const char *token, bool committed, il_error *err) {
    assert(il_state_is_under_lock(state));
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    il_status status = use_up_steps(state, token, committed, err);
    if (status == IL_OK)
        status = il_state_execute(state, err, "DELETE FROM intents WHERE token = %L", token);
    return il_state_end(state, status, err);
}

il_status il_intents_load(il_state *state, il_arena *arena, il_intents *intents, il_error *err) {
    il_rows rows;
    il_rows ended = {0};
    /* The locks are read first, since a writer that has ended settles nothing more. */
    if (state->is_shared)
        IL_TRY(il_state_query(state, arena, &ended, err,
                              "SELECT DISTINCT writer FROM intents WHERE writer = %L OR NOT %s",
                              state->writer, il_sql_is_locked(arena, "writer")));
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT token, engine, catalog_name, environment, writer FROM intents "
                          "ORDER BY token, engine"));
    *intents = (il_intents){0};
    for (size_t i = 0; i < rows.count; i++) {
        const char *token = il_cell(&rows, i, 0), *writer = il_cell(&rows, i, 4);
        if (state->is_shared && writer && !il_strings_have(ended.cells, writer)) continue;
        if (!intents->count || !il_equal(intents->items[intents->count - 1].token, token))
            IL_PUSH(arena, *intents,
                    {.token = token, .environment = il_cell(&rows, i, 3), .writer = writer});
        IL_PUSH(arena, intents->items[intents->count - 1].places,
                {il_cell(&rows, i, 1), il_cell(&rows, i, 2)});
    }
    return IL_OK;
}
