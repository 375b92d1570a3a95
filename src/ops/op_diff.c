/* Compares two environments model by model, or two tables. It fails when they differ. */
#include <string.h>

#include "engine/confined.h"
#include "ops/diffing.h"
#include "ops/operation.h"
#include "project/environments.h"
#include "state/load.h"

enum { USUAL_SAMPLES = 10 };

static const il_option option_against = {
    "against", IL_OPTION_TEXT,
    "The environment to compare with, or a generation as in prod@12 (default: prod)", "ENV"};
static const il_option option_source = {"source", IL_OPTION_TEXT,
                                        "Compare two tables instead: this one...", "TABLE"};
static const il_option option_target = {"target", IL_OPTION_TEXT, "...with this one", "TABLE"};
static const il_option option_engine = {"engine", IL_OPTION_TEXT,
                                        "The engine that holds the tables", "NAME"};
static const il_option option_target_engine = {"target_engine", IL_OPTION_TEXT,
                                               "The target's engine, if that is another", "NAME"};
static const il_option option_on = {
    "on", IL_OPTION_LIST, "Columns that identify a row (default: the model's key or unique check)",
    "KEY"};
static const il_option option_limit = {"limit", IL_OPTION_INTEGER,
                                       "Sample rows of each kind (default: 10)", "N", 'n'};

static il_comparison requested_comparison(il_call *call, const char *left, const char *right) {
    il_arena *arena = call->arena;
    const il_strings key =
        il_split(arena, il_join(arena, il_get_strings(arena, call->request, "on"), ","), ", ");
    return (il_comparison){.key = key,
                           .key_is_required = key.count > 0,
                           .samples = il_get_int(call->request, "limit", USUAL_SAMPLES),
                           .labels = {left, right}};
}

static il_status parse_table(il_call *call, const il_dialect *dialect, const char *key,
                             il_table *table, il_error *err) {
    const char *name = il_get_string(call->request, key);
    const il_sql *sql = il_sql_format(call->arena, dialect, "SELECT * FROM %s", name);
    il_query *query = NULL;
    if (il_query_parse(call->arena, sql, &query, err) != IL_OK || query->references.count != 1 ||
        query->references.items[0].end - query->references.items[0].start != strlen(name))
        return il_fail(err, IL_EUSAGE, "--%s takes a table's name, such as main.orders, not \"%s\"",
                       key, name);
    *table = query->references.items[0].table;
    return IL_OK;
}

/* The samples show rows, and DuckDB takes a name such as payroll.csv for a file. */
static il_status admit_table(il_call *call, const il_engine_config *engine, const il_table *table,
                             il_error *err) {
    if (!call->confined) return IL_OK;
    il_connection *connection = NULL;
    IL_TRY(il_call_engines(call, err));
    IL_TRY(il_connect(call->engines, engine, call->cancel, &connection, err));
    const il_status status =
        il_fetch_confined(connection, call->arena,
                          il_sql_format(call->arena, engine->dialect, "SELECT * FROM %T", table), 0,
                          &(il_columns){0}, &(il_rows){0}, err);
    il_disconnect(connection);
    return status;
}

static il_status diff_tables(il_call *call, il_value *result, il_error *err) {
    const il_value *request = call->request;
    if (!il_get_string(request, "source") || !il_get_string(request, "target"))
        return il_fail(err, IL_EUSAGE, "--source and --target go together");
    if (il_get(request, "against") || il_get(request, "select") || il_get(request, "exclude"))
        return il_fail(err, IL_EUSAGE,
                       "--against and selectors are for environments, not for two tables");
    const char *environment = il_get_string(request, "environment");
    if (environment && !il_equal_nocase(environment, IL_PRODUCTION))
        il_warn(&call->events,
                "tables are taken as they are named; those of %s are %s__<schema>.<name>",
                environment, environment);
    const il_engine_config *engine = NULL, *other = NULL;
    const char *other_name = il_get_string(request, "target_engine");
    il_comparison comparison = requested_comparison(call, il_get_string(request, "source"),
                                                    il_get_string(request, "target"));
    IL_TRY(il_call_engine(call, il_get_string(request, "engine"), &engine, err));
    IL_TRY(parse_table(call, engine->dialect, "source", &comparison.left, err));
    IL_TRY(il_call_engine(call, other_name ? other_name : engine->name, &other, err));
    IL_TRY(parse_table(call, other->dialect, "target", &comparison.right, err));
    IL_TRY(admit_table(call, engine, &comparison.left, err));
    IL_TRY(admit_table(call, other, &comparison.right, err));
    il_put_string(result, "left", il_get_string(request, "source"));
    il_put_string(result, "right", il_get_string(request, "target"));
    return il_diff_tables(call, engine->name, other->name, comparison,
                          il_add_object(il_put_list(result, "tables")), err);
}

typedef struct diffing {
    il_call *call;
    il_environment *left, *right;
    bool *selected; /* NULL: every model, even one that the project no longer has */
    il_value *tables;
    const char *right_label;
    il_map gone; /* of a generation: by model, why its rows can no longer be had */
} diffing;

/* Whether its rows come from outside the warehouse whenever it is read. */
static bool looks_outside(const il_model *model, il_map *seen) {
    const bool is_live =
        model->materialise == IL_MATERIALISE_VIEW || model->materialise == IL_MATERIALISE_EPHEMERAL;
    if (!is_live || il_map_get(seen, model->name)) return false;
    il_map_put(seen, model->name, model);
    for (size_t i = 0; i < model->upstreams.count; i++)
        if (looks_outside(model->upstreams.items[i], seen)) return true;
    return model->unobservable;
}

static il_status refuse_other_attachments(const diffing *work, const il_model *model,
                                          il_error *err) {
    il_map seen = il_map_new(work->call->arena);
    if (!model ||
        !il_environments_differ(work->call->config, "attach", work->left->name,
                                work->right->name) ||
        !looks_outside(model, &seen))
        return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "the view \"%s\" cannot be compared, because %s and %s attach other databases",
                 model->name, work->left->name, work->right->name);
    return il_hint(err, "leave it out with --exclude, or make it a table");
}

static il_status diff_model(const diffing *work, const char *name, il_error *err) {
    il_call *call = work->call;
    const il_model *model = il_project_model(call->project, name);
    const il_entry *left = il_environment_entry(work->left, name);
    const il_entry *right = il_environment_entry(work->right, name);
    if (work->selected && !(model && work->selected[model->index])) return IL_OK;
    const char *loss = il_map_get(&work->gone, name);
    if (!loss && !il_entry_has_view(left) && !il_entry_has_view(right)) return IL_OK;

    if (il_entry_has_view(left) && il_entry_has_view(right))
        IL_TRY(refuse_other_attachments(work, model, err));

    il_value *result = il_add_object(work->tables);
    il_put_string(result, "model", name);
    if (loss) {
        il_put_bool(result, "identical", false);
        il_put_string(result, "status", loss);
        return IL_OK;
    }
    return il_diff_entries(
        call, model, left, right,
        requested_comparison(call, il_format(call->arena, "its table in %s", work->left->name),
                             il_format(call->arena, "its table in %s", work->right_label)),
        result, err);
}

/* The present versions of the storages whose rows have been written to since `instant`. */
static il_map find_overwritten(il_arena *arena, const il_records *records, int64_t instant) {
    il_map found = il_map_new_exact(arena);
    for (size_t i = 0; i < records->builds.count; i++) {
        const il_build *build = records->builds.items[i];
        if (build->storage->history && build->written_at > instant)
            il_map_put(&found, build->storage->version, build);
    }
    for (size_t i = 0; i < records->storages.count; i++) {
        const il_storage *view = records->storages.items[i];
        for (size_t j = 0; j < view->reads.count; j++) {
            const il_storage *under = il_records_storage(records, view->reads.items[j]);
            if (under && il_map_get(&found, under->version))
                il_map_put(&found, view->version, view);
        }
    }
    return found;
}

static il_status go_back(diffing *work, const char *typed, il_strings *dropped, il_error *err) {
    il_call *call = work->call;
    const char *name = work->right->name;
    il_generations all;
    const il_generation *wanted = NULL;
    int64_t number = 0;
    IL_TRY(il_generations_load(call->state, call->arena, name, INT64_MAX, &all, err));
    for (size_t i = 0; i < all.count && il_parse_int(typed, &number); i++)
        if (all.items[i].number == number) wanted = &all.items[i];
    if (!wanted) {
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "%s has no generation \"%s\"", name,
                     typed);
        return il_hint(err, "`interlace env rollback %s --list` shows those that it has", name);
    }
    work->right_label = il_format(call->arena, "%s@%s", name, typed);
    if (number == work->right->generation) return IL_OK;
    IL_TRY(il_generation_load(call->state, call->arena, call->records, name, number, &work->right,
                              dropped, err));
    const il_map overwritten = find_overwritten(call->arena, call->records, wanted->published_at);
    work->gone = il_map_new(call->arena);
    for (size_t i = 0; i < dropped->count; i++)
        il_map_put(&work->gone, dropped->items[i], "dropped");
    for (size_t i = 0; i < work->right->entries.count; i++) {
        const il_entry *entry = work->right->entries.items[i];
        if (il_entry_has_view(entry) && il_map_get(&overwritten, entry->build->storage->version))
            il_map_put(&work->gone, entry->model, "overwritten");
    }
    return IL_OK;
}

static il_status find_right(diffing *work, il_strings *dropped, il_error *err) {
    il_call *call = work->call;
    const char *typed = il_get_string(call->request, "against"),
               *at = typed ? strchr(typed, '@') : NULL;
    if (at) typed = il_strndup(call->arena, typed, (size_t)(at - typed));
    IL_TRY(il_call_named_environment(call, typed, &work->right, err));
    work->right_label = work->right->name;
    return at ? go_back(work, at + 1, dropped, err) : IL_OK;
}

static il_status diff_environments(il_call *call, il_value *result, il_error *err) {
    diffing work = {.call = call};
    il_strings dropped = {0};
    if (il_get(call->request, "engine") || il_get(call->request, "target_engine"))
        return il_fail(err, IL_EUSAGE, "--engine goes with --source and --target");
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_existing_environment(call, "environment", &work.left, err));
    IL_TRY(find_right(&work, &dropped, err));
    if (il_equal(work.left->name, work.right_label)) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "both sides are %s", work.left->name);
        return il_hint(err, "for example: interlace diff -e dev --against prod");
    }
    if (il_get(call->request, "select") || il_get(call->request, "exclude"))
        IL_TRY(il_call_selection(call, &work.selected, err));
    il_put_string(result, "left", work.left->name);
    il_put_string(result, "right", work.right_label);
    work.tables = il_put_list(result, "tables");

    il_strings names = {0};
    for (size_t i = 0; i < work.left->entries.count; i++)
        IL_PUSH(call->arena, names, work.left->entries.items[i]->model);
    for (size_t i = 0; i < work.right->entries.count; i++)
        if (!il_environment_entry(work.left, work.right->entries.items[i]->model))
            IL_PUSH(call->arena, names, work.right->entries.items[i]->model);
    for (size_t i = 0; i < dropped.count; i++)
        if (!il_environment_entry(work.left, dropped.items[i]))
            IL_PUSH(call->arena, names, dropped.items[i]);
    il_strings_sort(names);
    for (size_t i = 0; i < names.count; i++) IL_TRY(diff_model(&work, names.items[i], err));
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    if (il_get_int(call->request, "limit", 0) < 0)
        return il_fail(err, IL_EUSAGE, "the limit cannot be negative");
    il_value *result = il_object(call->arena);
    bool tables = il_get(call->request, "source") || il_get(call->request, "target");
    IL_TRY(tables ? diff_tables(call, result, err) : diff_environments(call, result, err));

    const il_value *compared = il_get(result, "tables");
    int64_t different = 0;
    for (size_t i = 0; i < il_size(compared); i++)
        different += !il_get_bool(il_at(compared, i), "identical");
    il_put_bool(result, "identical", !different);
    call->result = result;
    if (!different) return IL_OK;
    return il_fail(err, IL_EDATA, "%s and %s differ%s%s", il_get_string(result, "left"),
                   il_get_string(result, "right"), tables ? "" : " in ",
                   tables ? "" : il_counted(call->arena, different, "model"));
}

const il_operation il_op_diff = {
    .name = "diff",
    .summary = "Compare the data of two environments, or two tables",
    .shape = "{left: string, right: string, identical: boolean, tables: [{status: string, "
             "identical: boolean}]}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&il_option_environment, &option_against,
                                          &il_option_select, &il_option_exclude, &option_source,
                                          &option_target, &option_engine, &option_target_engine,
                                          &option_on, &option_limit, &il_option_var, NULL},
    .run = run,
};
