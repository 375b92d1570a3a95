/* One read-only query, in which models' names mean what an environment has published. */
#include <string.h>

#include "base/suggest.h"
#include "ops/deployed.h"
#include "ops/operation.h"
#include "ops/rows.h"
#include "plan/names.h"
#include "project/loading.h"

static const il_option option_sql = {"sql", IL_OPTION_TEXT, "The query", "SQL", 0, true};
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
    IL_TRY(il_expand_alone(work->call->arena, work->call->config, work->call->confined, &sql, err));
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

/* Such a table is there for every environment, under its own name. */
static bool is_source_table(const querying *work, const il_entry *entry) {
    const il_value *sources = work->call->config->sources;
    for (size_t i = 0; !entry->build && i < il_size(sources); i++)
        if (il_equal_nocase(il_canonical_name(sources->members.items[i].key), entry->model))
            return !il_get(il_at(sources, i), "path");
    return false;
}

/* Without this, a model that a sandbox lacks would fall through to production's view. */
static il_status refuse_foreign_model(const querying *work, const il_table *table, il_error *err) {
    il_call *call = work->call;
    const char *name = work->environment->name;
    const il_entry *entry = entry_for(
        call->arena, il_records_environment(call->arena, call->records, IL_PRODUCTION), table);
    if (!entry || is_source_table(work, entry)) return IL_OK;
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
        } else if (is_source_table(work, entry)) {
            continue;
        } else if (!il_entry_has_view(entry)) {
            IL_TRY(compile_viewless(work, entry, &body, err));
            tables[i].name = il_format(arena, IL_OWN_SCHEMA_PREFIX "read_%zu", i);
            IL_PUSH(arena, ctes, {tables[i].name, body});
        } else if (il_equal_nocase(entry->build->storage->engine, work->engine->name)) {
            tables[i] = il_placed_name(arena, work->engine,
                                       il_view_name(arena, sql->dialect, work->environment->name,
                                                    entry->schema, entry->table));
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

static il_status run(il_call *call, il_error *err) {
    querying work = {.call = call};
    int64_t limit = 0;
    IL_TRY(il_requested_limit(call, call->rows.take ? 0 : IL_USUAL_ROWS, &limit, err));

    il_environment *environment = NULL;
    IL_TRY(il_call_environment(call, &environment, err));
    work.environment = environment;
    IL_TRY(choose_engine(&work, err));
    il_sql *sql = il_sql_new(call->arena, work.engine->dialect);
    IL_TRY(rewrite(&work, sql, err));

    il_connection *connection = NULL;
    IL_TRY(il_call_engines(call, err));
    IL_TRY(il_connect(call->engines, work.engine, call->cancel, &connection, err));
    const il_status status = il_answer_rows(call, connection, sql, limit, call->confined, err);
    il_disconnect(connection);
    return status == IL_OK ? IL_OK : hint_unknown_table(&work, err);
}

const il_operation il_op_query = {
    .name = "query",
    .summary = "Run a read-only query on what is published",
    .shape = "{" IL_ROWS_FIELDS "}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&option_sql, &il_option_environment, &il_option_rows,
                                          &option_engine, &il_option_var, NULL},
    .run = run,
    .gives_rows = true,
};
