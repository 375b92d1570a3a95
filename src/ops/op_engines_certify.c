/* Plays the conformance cases on one engine, in a schema that is made for that and then dropped. */
#include <string.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/yaml.h"
#include "exec/redact.h"
#include "ops/certify/case.h"
#include "ops/operation.h"
#include "plan/names.h"

static const il_embedded_file files[] = {
#include "conformance_files.inc"
};

static const il_option option_name = {"name", IL_OPTION_TEXT,
                                      "The engine (default: the project's default)", "NAME"},
                       option_only = {"only", IL_OPTION_LIST,
                                      "Only the cases whose group and name have this text", "TEXT"};

typedef struct chosen_case {
    const char *group, *name;
    const il_value *steps;
} chosen_case;

typedef IL_VEC(chosen_case) chosen_cases;

static il_status choose_cases(il_call *call, chosen_cases *chosen, il_error *err) {
    const il_strings texts = il_get_strings(call->arena, call->request, "only");
    il_strings groups = {0};
    for (const il_embedded_file *file = files; file < files + IL_COUNT(files); file++) {
        const char *group = il_strndup(call->arena, file->path, strcspn(file->path, "."));
        il_value *cases = NULL;
        IL_PUSH(call->arena, groups, group);
        IL_TRY(il_yaml_parse(call->arena, file->bytes, file->length,
                             (il_location){file->path, 1, 1}, &cases, err));
        for (size_t i = 0; i < il_size(cases); i++) {
            const il_member *each = &cases->members.items[i];
            const char *title = il_format(call->arena, "%s: %s", group, each->key);
            bool is_wanted = !texts.count;
            for (size_t j = 0; j < texts.count; j++)
                is_wanted |= strcasestr(title, texts.items[j]) != NULL;
            if (is_wanted) IL_PUSH(call->arena, *chosen, {group, each->key, each->value});
        }
    }
    if (chosen->count) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "no case has \"%s\" in its name",
                 il_join(call->arena, texts, "\" or \""));
    return il_hint(err, "the groups are %s", il_join(call->arena, groups, ", "));
}

static il_status learn_words(il_certifying *work, il_error *err) {
    il_arena *arena = work->call->arena;
    const il_dialect *dialect = work->engine.dialect;
    const char *catalog = work->engine.catalog;
    if (!catalog) {
        il_rows rows = {0};
        IL_TRY(il_fetch(work->connection, arena,
                        il_sql_format(arena, dialect, "SELECT current_catalog() AS name"), &rows,
                        err));
        catalog = il_cell(&rows, 0, 0);
    }
    work->words = il_object(arena);
    il_put_string(work->words, "catalog", catalog);
    il_put_string(work->words, "schema", work->engine.only_schema);
    il_put_string(work->words, "text", dialect->phrases.text_type);
    return IL_OK;
}

/* In rounds, since an engine may keep what a view still reads. */
static il_status empty_schema(il_connection *sweeper, il_arena *arena, il_error *err) {
    for (size_t before = SIZE_MAX;;) {
        il_catalog catalog;
        IL_TRY(il_catalog_read(sweeper, arena, &catalog, err));
        il_error failures = {0};
        for (int views = 1; views >= 0; views--)
            for (size_t i = 0; i < catalog.relations.count; i++) {
                const il_relation *relation = catalog.relations.items[i];
                il_error failure = {0};
                if (relation->is_view == views)
                    il_relation_drop(sweeper, &relation->table, relation->is_view, &failure);
                il_error_append(&failures, &failure);
            }
        if (failures.status == IL_OK || catalog.relations.count >= before)
            return il_error_append(err, &failures);
        il_error_clear(&failures);
        before = catalog.relations.count;
    }
}

static il_status play(const il_certifying *work, const chosen_case *chosen, const char *folder,
                      il_connection *sweeper, il_error *err) {
    il_call *call = work->call;
    il_arena *arena = il_arena_new();
    il_error failure = {0};
    const int64_t began = il_monotonic();
    const bool holds = il_case_play(work, arena, chosen->steps, folder, &failure) == IL_OK;
    il_remove_tree(folder);
    il_status status = il_cancel_check(call->cancel, err);
    if (status == IL_OK) {
        il_value *outcome = il_add_object(il_get(call->result, "cases"));
        il_put_string(outcome, "group", chosen->group);
        il_put_string(outcome, "name", chosen->name);
        il_put_bool(outcome, "holds", holds);
        il_put_float(outcome, "seconds", (double)(il_monotonic() - began) / IL_SECOND);
        il_put(outcome, "error", holds ? NULL : il_error_to_value(call->arena, &failure));
        il_value *event = il_event_new(arena, "case_finished");
        il_redact_value(call->config, il_put(event, "case", il_value_copy(arena, outcome)));
        il_emit(&call->events, event);
        status = empty_schema(sweeper, arena, err);
    }
    il_error_clear(&failure);
    il_arena_free(arena);
    return status;
}

static il_status play_all(il_certifying *work, chosen_cases chosen, il_connection *sweeper,
                          il_error *err) {
    il_call *call = work->call;
    const char *folder = NULL;
    IL_TRY(il_connect(call->engines, &work->engine, call->cancel, &work->connection, err));
    IL_TRY(il_connect_memory(call->host, call->cancel, &work->duckdb, err));
    IL_TRY(learn_words(work, err));
    IL_TRY(il_make_private_folder(call->arena, &folder, err));
    il_status status = IL_OK;
    for (size_t i = 0; status == IL_OK && i < chosen.count; i++)
        status =
            play(work, &chosen.items[i], il_path_join(call->arena, folder, "case"), sweeper, err);
    il_remove_tree(folder);
    return status;
}

static void drop_schema(il_call *call, il_connection *sweeper, const char *schema, il_error *err) {
    il_error failure = {0};
    il_catalog left = {0};
    if (empty_schema(sweeper, call->arena, &failure) == IL_OK &&
        il_schema_drop(sweeper, schema, &failure) == IL_OK &&
        il_catalog_read(sweeper, call->arena, &left, &failure) == IL_OK && left.schemas.count)
        il_error_set(&failure, IL_EENGINE, (il_location){0}, "the engine has kept it");
    if (failure.status == IL_OK) return;
    il_error_prefix(&failure, "cannot drop the schema %s", schema);
    il_hint(&failure, "drop it yourself; it holds only what the cases have made");
    il_error_append(err, &failure);
}

static il_status judge(il_call *call, il_error *err) {
    const il_value *cases = il_get(call->result, "cases");
    int64_t failed = 0;
    for (size_t i = 0; i < il_size(cases); i++) failed += !il_get_bool(il_at(cases, i), "holds");
    il_put_int(call->result, "held", (int64_t)il_size(cases) - failed);
    il_put_int(call->result, "failed", failed);
    if (!failed || err->status != IL_OK) return err->status;
    return il_fail(err, IL_ECHECK, "%s of %zu did not hold on the engine \"%s\"",
                   il_counted(call->arena, failed, "case"), il_size(cases),
                   il_get_string(call->result, "engine"));
}

/* `sweeper` is never cancelled, so that it can clean up. */
static il_status certify(il_certifying *work, chosen_cases chosen, il_connection *sweeper,
                         il_error *err) {
    il_call *call = work->call;
    const char *version = NULL, *schema = work->engine.only_schema;
    IL_TRY(il_engine_version(sweeper, call->arena, &version, err));
    if (il_schema_ensure(sweeper, &(il_table){.schema = schema}, err) != IL_OK)
        return il_error_prefix(err, "cannot make the schema %s for the cases", schema);
    call->result = il_object(call->arena);
    il_put_string(call->result, "engine", work->engine.name);
    il_put_string(call->result, "type", work->engine.type->name);
    il_put_string(call->result, "version", version);
    il_put_string(call->result, "schema", schema);
    il_value *event = il_value_copy(call->arena, call->result);
    il_replace(event, "type", il_string(call->arena, "cases_started"));
    il_put_int(event, "cases", (int64_t)chosen.count);
    il_emit(&call->events, event);
    il_put_list(call->result, "cases");
    play_all(work, chosen, sweeper, err);
    il_disconnect(work->duckdb);
    il_disconnect(work->connection);
    drop_schema(call, sweeper, schema, err);
    return judge(call, err);
}

static il_status run(il_call *call, il_error *err) {
    const il_engine_config *engine = NULL;
    chosen_cases chosen = {0};
    IL_TRY(il_call_engine(call, il_get_string(call->request, "name"), &engine, err));
    IL_TRY(choose_cases(call, &chosen, err));
    IL_TRY(il_call_engines(call, err));
    il_certifying work = {call, *engine};
    work.engine.index = 0;
    work.engine.replica = work.engine.model_dialect = NULL;
    work.engine.only_schema =
        il_format(call->arena, IL_OWN_SCHEMA_PREFIX "certify_%.8s", il_random_token(call->arena));
    il_connection *sweeper = NULL;
    IL_TRY(il_connect(call->engines, &work.engine, NULL, &sweeper, err));
    const il_status status = certify(&work, chosen, sweeper, err);
    il_disconnect(sweeper);
    return status;
}

const il_operation il_op_engines_certify = {
    .name = "engines_certify",
    .summary = "Try every strategy, check, type and publication on an engine",
    .shape = "{engine: string, schema: string, held: integer, failed: integer, cases: [{group: "
             "string, name: string, holds: boolean}]}",
    .effect = IL_WRITES,
    .options = (const il_option *const[]){&option_name, &option_only, &il_option_environment, NULL},
    .administers = true,
    .run = run,
};
