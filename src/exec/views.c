#include "exec/views.h"

#include "plan/names.h"
#include "project/table_keys.h"
#include "state/load.h"

static bool is_ours(const il_relation *relation) {
    return relation->is_view && relation->shows.name && relation->shows.schema &&
           il_starts_with(relation->shows.schema, IL_OWN_SCHEMA_PREFIX);
}

static il_status refuse_foreign(il_arena *arena, const il_relation *relation, il_error *err) {
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "%s is a %s that Interlace did not create, so it is not replaced",
                 il_table_label(arena, &relation->table), relation->is_view ? "view" : "table");
    return il_hint(err, "rename the model, or rename or drop that %s yourself",
                   relation->is_view ? "view" : "table");
}

il_status il_view_name_is_free(il_warehouse *warehouse, const il_session *session,
                               const char *environment, const char *schema, const char *name,
                               il_error *err) {
    const il_table view = il_placed_name(
        warehouse->arena, session->engine,
        il_view_name(warehouse->arena, session->engine->dialect, environment, schema, name));
    const il_relation *found = il_session_find(warehouse->arena, session, &view);
    return found && !is_ours(found) ? refuse_foreign(warehouse->arena, found, err) : IL_OK;
}

static void add_change(il_arena *arena, il_view_plan *plan, il_session *session,
                       il_view_change change) {
    size_t index = 0;
    while (index < plan->count && plan->items[index].session != session) index++;
    if (index == plan->count) IL_PUSH(arena, *plan, {.session = session});
    IL_PUSH(arena, plan->items[index].changes, change);
}

/* NULL for an entry that has nothing besides its fingerprint. */
static il_status load_definition(il_warehouse *warehouse, const il_entry *entry,
                                 il_value **definition, il_error *err) {
    if (!entry || !*entry->checks_digest) return IL_OK;
    il_entry loaded = *entry;
    IL_TRY(il_definition_load(warehouse->state, warehouse->arena, &loaded, err));
    *definition = (il_value *)il_record_value(warehouse->arena, loaded.definition);
    return IL_OK;
}

static il_status load_readers(il_warehouse *warehouse, const il_entry *entry, il_strings *readers,
                              il_error *err) {
    il_value *definition = NULL;
    IL_TRY(load_definition(warehouse, entry, &definition, err));
    *readers =
        il_get_strings(warehouse->arena, il_get(il_get(definition, "keys"), "grants"), "select");
    return IL_OK;
}

/* Comments that Interlace did not set are left alone. */
static il_status plan_comments(il_warehouse *warehouse, const il_entry *entry,
                               const il_entry *former, il_view_change *change, il_error *err) {
    il_value *now = NULL, *before = NULL;
    if (il_entry_is_described(entry)) IL_TRY(load_definition(warehouse, entry, &now, err));
    if (former && il_entry_is_described(former) &&
        !il_equal(former->checks_digest, entry->checks_digest))
        IL_TRY(load_definition(warehouse, former, &before, err));
    if (!now && !before) return IL_OK;
    change->description = il_get_string(il_get(now, "keys"), "description");
    if (!change->description && il_get(il_get(before, "keys"), "description"))
        change->description = "";
    il_value *comments = il_object(warehouse->arena);
    const il_value *old = il_get(before, "comments"), *current = il_get(now, "comments");
    for (size_t i = 0; i < il_size(old); i++)
        il_put_string(comments, old->members.items[i].key, "");
    for (size_t i = 0; i < il_size(current); i++)
        il_put(comments, current->members.items[i].key, il_at(current, i));
    if (!change->description && !il_size(comments)) return IL_OK;
    change->comments = comments; /* of two for a column, the later counts */
    change->may_grow = entry->build->storage->history != NULL;
    return IL_OK;
}

static il_status plan_view(il_warehouse *warehouse, const char *environment, const il_entry *entry,
                           const il_entry *former, bool wanted, il_view_plan *plan, il_error *err) {
    il_arena *arena = warehouse->arena;
    const il_storage *storage = entry->build->storage;
    il_session *session = NULL;
    IL_TRY(il_warehouse_connect(warehouse, storage->engine, &session, err));
    const il_table view = il_placed_name(
        arena, session->engine,
        il_view_name(arena, session->engine->dialect, environment, entry->schema, entry->table));
    const il_relation *found = il_session_find(arena, session, &view);
    if (!wanted) {
        if (!found || !is_ours(found)) return IL_OK;
        il_view_change removal = {view, .exists = true};
        if (session->engine->type->has_grants)
            IL_TRY(load_readers(warehouse, entry, &removal.former_readers, err));
        add_change(arena, plan, session, removal);
        return IL_OK;
    }
    if (storage->lost) return IL_OK;
    if (found && !is_ours(found)) return refuse_foreign(arena, found, err);
    il_view_change change = {view, storage->table, found != NULL};
    change.stays = found && il_equal_nocase(found->shows.name, storage->table.name) &&
                   il_equal_nocase(found->shows.schema, storage->table.schema);
    if (session->engine->type->has_grants &&
        (!found || !former || !il_equal(former->checks_digest, entry->checks_digest))) {
        IL_TRY(load_readers(warehouse, entry, &change.readers, err));
        IL_TRY(load_readers(warehouse, former, &change.former_readers, err));
    }
    const bool is_redefined = !former || !il_equal(former->checks_digest, entry->checks_digest) ||
                              !il_equal(former->fingerprint, entry->fingerprint);
    if (!found || is_redefined || !(change.stays || il_views_keep_comments(session->connection)))
        IL_TRY(plan_comments(warehouse, entry, former, &change, err));
    if (!change.stays || change.readers.count || change.former_readers.count || change.comments)
        add_change(arena, plan, session, change);
    return IL_OK;
}

static bool is_open(const il_warehouse *warehouse, const il_entry *entry) {
    const il_engine_config *engine =
        il_config_engine(warehouse->config, entry->build->storage->engine);
    return engine && warehouse->sessions && warehouse->sessions[engine->index].connection;
}

/* Two engines' names may stand for one database, where the view that leaves one is the view that
 * comes to the other. */
static bool same_database(const il_config *config, const il_entry *left, const il_entry *right) {
    const il_engine_config *first = il_config_engine(config, left->build->storage->engine);
    const il_engine_config *second = il_config_engine(config, right->build->storage->engine);
    return first && second && (first == second || il_equal(first->database, second->database));
}

il_status il_views_plan(il_warehouse *warehouse, const il_environment *before,
                        const il_environment *after, il_view_plan *plan, il_error *err) {
    *plan = (il_view_plan){0};
    for (size_t i = 0; i < before->entries.count; i++) {
        const il_entry *entry = before->entries.items[i];
        const il_entry *successor = il_environment_entry(after, entry->model);
        if (!il_entry_has_view(entry) ||
            !il_config_engine(warehouse->config, entry->build->storage->engine))
            continue;
        if (!il_entry_has_view(successor) || !same_database(warehouse->config, entry, successor))
            IL_TRY(plan_view(warehouse, before->name, entry, NULL, false, plan, err));
    }
    for (int shared = 0; shared <= 1; shared++)
        for (size_t i = 0; i < after->entries.count; i++) {
            const il_entry *entry = after->entries.items[i];
            if (!il_entry_has_view(entry) ||
                (il_environment_entry(before, entry->model) == entry) != shared)
                continue;
            if (!shared || is_open(warehouse, entry))
                IL_TRY(plan_view(warehouse, after->name, entry,
                                 il_environment_entry(before, entry->model), true, plan, err));
        }
    return IL_OK;
}

il_status il_views_ready(const il_warehouse *warehouse, const il_view_moves *moves, il_error *err) {
    for (size_t i = 0; i < moves->changes.count; i++)
        if (moves->changes.items[i].shows.name)
            IL_TRY(il_session_ensure_schema(moves->session, &moves->changes.items[i].view, err));
    return il_views_prepare(moves->session->connection, warehouse->arena, moves->changes.items,
                            moves->changes.count, warehouse->events, err);
}

static il_status move_alone(const il_warehouse *warehouse, const il_view_moves *moves,
                            il_error *err) {
    il_connection *connection = moves->session->connection;
    IL_TRY(il_views_ready(warehouse, moves, err));
    IL_TRY(il_begin(connection, err));
    il_status status =
        il_views_publish(connection, moves->changes.items, moves->changes.count, err);
    if (status == IL_OK) status = il_commit(connection, err);
    if (status != IL_OK) il_rollback(connection);
    return status;
}

il_status il_views_sync(il_warehouse *warehouse, const il_environment *before,
                        const il_environment *after, il_error *err) {
    il_view_plan plan;
    IL_TRY(il_views_plan(warehouse, before, after, &plan, err));
    for (size_t i = 0; i < plan.count; i++) IL_TRY(move_alone(warehouse, &plan.items[i], err));
    return IL_OK;
}
