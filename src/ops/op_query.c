/* One read-only query, in which models' names mean what an environment has published. */
#include <assert.h>
#include <string.h>

#include "base/suggest.h"
#include "engine/arrow.h"
#include "engine/confined.h"
#include "ops/deployed.h"
#include "ops/operation.h"
#include "ops/rows.h"
#include "plan/names.h"

enum { USUAL_LIMIT = 100, DAEMON_LIMIT = 100000 };

static const il_option option_sql = {"sql", IL_OPTION_TEXT, "The query", "SQL", 0, true};
static const il_option option_limit = {"limit", IL_OPTION_INTEGER,
                                       "The most rows to give; 0 for all", "N", 'n'};
static const il_option option_engine = {
    "engine", IL_OPTION_TEXT, "The engine to ask (default: that of the models it names)", "NAME"};

typedef struct querying {
    il_call *call;
    const il_environment *environment;
    const il_engine_config *engine;
    il_query *parsed;
} querying;

static il_status parse(querying *work, const il_dialect *dialect, il_error *err) {
    const char *text = il_get_string(work->call->request, "sql");
    const il_sql *sql =
        il_sql_from_source(work->call->arena, dialect, text, strlen(text), (il_location){0});
    il_status status = il_query_parse(work->call->arena, sql, &work->parsed, err);
    if (status != IL_OK) il_hint(err, "`interlace query` takes one SELECT, and changes nothing");
    return status;
}

static const il_entry *entry_for(il_arena *arena, const il_environment *environment,
                                 const il_table *table) {
    if (table->catalog) return NULL;
    const il_entry *entry = il_environment_entry(environment, il_table_label(arena, table));
    if (entry || (table->schema && !il_equal_nocase(table->schema, "main"))) return entry;
    return il_environment_entry(
        environment, table->schema ? table->name : il_format(arena, "main.%s", table->name));
}

/* Without this, a model that a sandbox lacks would fall through to production's view. */
static il_status refuse_foreign_model(const querying *work, const il_table *table, il_error *err) {
    il_call *call = work->call;
    const char *name = work->environment->name;
    const il_entry *entry = entry_for(
        call->arena, il_records_environment(call->arena, call->records, IL_PRODUCTION), table);
    if (!entry) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "model \"%s\" is not published in %s",
                 entry->model, name);
    return il_hint(err, "`interlace apply -e %s` publishes it", name);
}

static il_status choose_engine(querying *work, il_error *err) {
    const il_config *config = work->call->config;
    const char *name = il_get_string(work->call->request, "engine");
    if (!name) IL_TRY(parse(work, config->default_engine->dialect, err));
    for (size_t i = 0; !name && i < work->parsed->references.count; i++) {
        const il_entry *entry = entry_for(work->call->arena, work->environment,
                                          &work->parsed->references.items[i].table);
        if (il_entry_has_view(entry)) name = entry->build->storage->engine;
    }
    IL_TRY(il_call_engine(work->call, name, &work->engine, err));
    return parse(work, work->engine->dialect, err);
}

/* An ephemeral or delivered model has no view, and only the project knows how to read it. */
static il_status compile_viewless(const querying *work, const il_entry *entry, il_sql **body,
                                  il_error *err) {
    const il_model *model = NULL;
    IL_TRY(il_call_project(work->call, err));
    IL_TRY(il_project_require(work->call->project, entry->model, &model, err));
    const il_compiler compiler = il_published_compiler(work->call, work->environment, work->engine);
    return il_compile_read(&compiler, model, body, err);
}

static il_status fail_other_engine(const querying *work, const il_entry *entry, il_error *err) {
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "model \"%s\" is on the engine \"%s\", and this query runs on \"%s\"",
                 entry->model, entry->build->storage->engine, work->engine->name);
    return il_hint(err, "a query reads one engine; a model can read several");
}

static il_status rewrite(const querying *work, il_sql *sql, il_error *err) {
    il_arena *arena = work->call->arena;
    il_table *tables = IL_NEW_ARRAY(arena, il_table, work->parsed->references.count);
    IL_VEC(il_cte) ctes = {0};
    for (size_t i = 0; i < work->parsed->references.count; i++) {
        const il_table *written = &work->parsed->references.items[i].table;
        const il_entry *entry = entry_for(arena, work->environment, written);
        il_sql *body = NULL;
        if (!entry) {
            IL_TRY(refuse_foreign_model(work, written, err));
        } else if (!il_entry_has_view(entry)) {
            IL_TRY(compile_viewless(work, entry, &body, err));
            tables[i].name = il_format(arena, IL_OWN_SCHEMA_PREFIX "read_%zu", i);
            IL_PUSH(arena, ctes, {tables[i].name, body});
        } else if (il_equal_nocase(entry->build->storage->engine, work->engine->name)) {
            tables[i] = il_view_name(arena, sql->dialect, work->environment->name, entry->schema,
                                     entry->table);
        } else {
            return fail_other_engine(work, entry, err);
        }
    }
    il_query_rewrite(sql, work->parsed, work->engine->catalog, tables, ctes.items, ctes.count);
    return IL_OK;
}

static il_status hint_unknown_table(const querying *work, il_error *err) {
    il_arena *arena = work->call->arena;
    const il_environment *environment = work->environment;
    for (size_t i = 0; err->status == IL_EENGINE && i < work->parsed->references.count; i++) {
        const il_table *table = &work->parsed->references.items[i].table;
        if (entry_for(arena, environment, table) || !strcasestr(err->message, table->name))
            continue;
        if (!environment->generation)
            return il_hint(err, "nothing is published in %s yet; run `interlace apply%s%s`",
                           environment->name,
                           il_equal(environment->name, IL_PRODUCTION) ? "" : " -e ",
                           il_equal(environment->name, IL_PRODUCTION) ? "" : environment->name);
        il_suggestion suggestion = {.typed = il_table_label(arena, table)};
        const char *same_table = NULL;
        for (size_t j = 0; j < environment->entries.count; j++) {
            const il_entry *entry = environment->entries.items[j];
            il_suggest(&suggestion, entry->model);
            if (il_equal_nocase(entry->table, table->name)) same_table = entry->model;
        }
        if (same_table) suggestion.best = same_table;
        il_hint(err,
                "`interlace models` lists the models, and `interlace apply` publishes new ones");
        return il_hint_suggestion(err, &suggestion);
    }
    return err->status;
}

/* One row past the limit shows whether there are more. */
static il_status fetch(const querying *work, il_connection *connection, const il_sql *sql,
                       int64_t limit, il_columns *columns, il_rows *rows, il_error *err) {
    il_arena *arena = work->call->arena;
    if (work->call->confined)
        return il_fetch_confined(connection, arena, sql, limit + 1, columns, rows, err);
    IL_TRY(il_describe(connection, arena, sql, columns, err));
    il_sql *limited = il_sql_format(arena, sql->dialect, "SELECT * FROM (%Q) AS q", sql);
    if (limit) il_sql_append(limited, " LIMIT %D", limit + 1);
    return il_fetch(connection, arena, limited, rows, err);
}

static il_value *to_result(const querying *work, il_columns columns, const il_rows *rows,
                           int64_t limit) {
    il_arena *arena = work->call->arena;
    il_value *result = il_object(arena);
    il_value *names = il_put_list(result, "columns"), *types = il_put_list(result, "types");
    il_value *list = il_put_list(result, "rows");
    for (size_t i = 0; i < columns.count; i++) {
        il_add_string(names, columns.items[i].name);
        il_add_string(types, columns.items[i].type);
    }
    bool truncated = limit && rows->count > (size_t)limit;
    for (size_t row = 0; row < (truncated ? (size_t)limit : rows->count); row++) {
        il_value *cells = il_add(list, il_list(arena));
        for (size_t i = 0; i < columns.count; i++)
            il_add(cells, il_typed_cell(arena, work->engine->dialect, columns.items[i].type,
                                        il_cell(rows, row, i)));
    }
    il_put_bool(result, "truncated", truncated);
    return result;
}

/* A table with two columns of one name is of little use, so the later get a number. */
static il_strings distinct_names(il_arena *arena, il_columns columns) {
    il_map taken = il_map_new(arena);
    il_strings names = {0};
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i].name;
        for (int number = 1; il_map_get(&taken, name); number++)
            name = il_format(arena, "%s_%d", columns.items[i].name, number);
        il_map_put(&taken, name, name);
        IL_PUSH(arena, names, name);
    }
    return names;
}

static il_status hand_over(const querying *work, il_connection *connection, const il_sql *sql,
                           int64_t limit, il_error *err) {
    il_call *call = work->call;
    assert(!call->confined);
    il_columns columns = {0};
    IL_TRY(il_describe(connection, call->arena, sql, &columns, err));
    il_sql *named = il_sql_format(call->arena, sql->dialect, "SELECT * FROM (%Q) AS q(%C)", sql,
                                  distinct_names(call->arena, columns));
    if (limit) il_sql_append(named, " LIMIT %D", limit);
    struct ArrowArrayStream rows;
    il_read_on(connection, named, &rows);
    return call->rows.take(call->rows.context, &rows, err);
}

static il_status run(il_call *call, il_error *err) {
    querying work = {.call = call};
    int64_t limit = il_get_int(call->request, "limit", call->rows.take ? 0 : USUAL_LIMIT);
    if (limit < 0) return il_fail(err, IL_EUSAGE, "the limit cannot be negative");
    if (limit > INT32_MAX) limit = 0;
    if (call->confined && (!limit || limit > DAEMON_LIMIT)) limit = DAEMON_LIMIT;

    il_environment *environment = NULL;
    IL_TRY(il_call_environment(call, &environment, err));
    work.environment = environment;
    IL_TRY(choose_engine(&work, err));
    il_sql *sql = il_sql_new(call->arena, work.engine->dialect);
    IL_TRY(rewrite(&work, sql, err));

    il_connection *connection = NULL;
    il_columns columns = {0};
    il_rows rows = {0};
    IL_TRY(il_call_engines(call, err));
    IL_TRY(il_connect(call->engines, work.engine, call->cancel, &connection, err));
    il_status status = call->rows.take ? hand_over(&work, connection, sql, limit, err)
                                       : fetch(&work, connection, sql, limit, &columns, &rows, err);
    il_disconnect(connection);
    if (status != IL_OK) return hint_unknown_table(&work, err);
    if (!call->rows.take) call->result = to_result(&work, columns, &rows, limit);
    return IL_OK;
}

const il_operation il_op_query = {
    .name = "query",
    .summary = "Run a read-only query on what is published",
    .shape = "{columns: [string], types: [string], rows: [array], truncated: boolean}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&option_sql, &il_option_environment, &option_limit,
                                          &option_engine, NULL},
    .run = run,
    .gives_rows = true,
};
