#include "ops/certify/case.h"

#include <string.h>

#include "base/files.h"
#include "base/json.h"
#include "engine/arrow.h"
#include "exec/sample.h"
#include "ops/operation.h"

typedef struct player {
    const il_certifying *work;
    il_arena *arena;
    il_host host;
    il_config *config;
    il_table fetched; /* in the DuckDB: the rows of the last query */
} player;

static const char *filled(const player *self, const char *text) {
    il_buf out = il_buf_new(self->arena);
    while (*text) {
        const size_t length = *text == '{' ? strcspn(text, "}") : 0;
        const char *word =
            length && text[length]
                ? il_get_string(self->work->words, il_strndup(self->arena, text + 1, length - 1))
                : NULL;
        il_buf_add(&out, word ? word : text, word ? strlen(word) : 1);
        text += word ? length + 1 : 1;
    }
    return out.text;
}

static il_status load_table(const player *self, const char *name, const char *rows, il_error *err) {
    const il_certifying *work = self->work;
    const il_table table = {.schema = work->engine.only_schema, .name = name};
    IL_TRY(il_relation_drop(work->connection, &table, false, err));
    struct ArrowArrayStream stream;
    il_read_on(work->duckdb, il_sql_format(self->arena, &il_duckdb, "%s", rows), &stream);
    return il_load(work->connection, &table, &stream, NULL, err);
}

static il_status write_model(const player *self, const char *name, const char *text,
                             il_error *err) {
    const char *path = il_format(self->arena, "%s/models/%s.sql", self->host.root, name);
    text = filled(self, text);
    return il_file_write(path, text, strlen(text), err);
}

/* Whether `given` has all that `wanted` has. Lists must have the same length. */
static bool includes(const il_value *given, const il_value *wanted) {
    if (!given || (wanted->kind == IL_LIST && il_size(given) != il_size(wanted))) return false;
    for (size_t i = 0; i < il_size(wanted); i++) {
        const il_member *member = &wanted->members.items[i];
        if (!includes(member->key ? il_get(given, member->key) : il_at(given, i), member->value))
            return false;
    }
    return il_equal_nocase(given->text, wanted->text) || (!given->text && !wanted->text);
}

static il_status judge_result(const player *self, const char *operation, const il_value *result,
                              const il_value *wanted, il_error *err) {
    for (size_t i = 0; i < il_size(wanted); i++) {
        const il_member *member = &wanted->members.items[i];
        const il_value *given = il_get(result, member->key);
        if (includes(given, member->value)) continue;
        il_error_set(err, IL_ECHECK, (il_location){0}, "%s gave other \"%s\" than it should",
                     operation, member->key);
        return il_detail(err, "wanted: %s\ngot: %s", il_json(self->arena, member->value),
                         given ? il_json(self->arena, given) : "nothing");
    }
    return IL_OK;
}

static il_status take_rows(void *context, struct ArrowArrayStream *rows, il_error *err) {
    player *self = context;
    self->fetched = il_scratch_table(self->work->duckdb, self->arena);
    return il_load(self->work->duckdb, &self->fetched, rows, NULL, err);
}

static il_status perform(player *self, const char *operation, const il_value *request,
                         bool takes_rows, il_value **result, il_error *err) {
    const il_call *whole = self->work->call;
    il_call call = {self->arena,
                    &self->host,
                    request ? request : il_object(self->arena),
                    whole->cancel,
                    .rows = {takes_rows ? take_rows : NULL, self},
                    .config = self->config,
                    .engines = whole->engines};
    const il_status status = il_perform(il_operation_find(operation), &call, err);
    *result = call.result;
    return status;
}

static il_status play_operation(player *self, const il_value *step, il_error *err) {
    const char *operation = il_get_string(step, "do"), *refusal = il_get_string(step, "fails");
    il_value *result = NULL;
    il_value *request =
        il_get(step, "with") ? il_value_copy(self->arena, il_get(step, "with")) : NULL;
    if (il_get(request, "sql"))
        il_replace(request, "sql",
                   il_string(self->arena, filled(self, il_get_string(request, "sql"))));
    const il_status status = perform(self, operation, request, false, &result, err);
    if (refusal && status == IL_OK)
        return il_fail(err, IL_ECHECK, "%s succeeded, and should have failed with \"%s\"",
                       operation, refusal);
    if (status != IL_OK) {
        const il_value *failure = il_error_to_value(self->arena, err);
        if (!refusal || !strcasestr(il_json(self->arena, failure), refusal)) return status;
        il_error_clear(err);
        IL_TRY(judge_result(self, operation, failure, il_get(step, "error"), err));
    }
    return judge_result(self, operation, result, il_get(step, "gives"), err);
}

/* As text of the types that are wanted, since an engine may hold a value in another type. */
static const il_sql *as_wanted(il_arena *arena, const il_sql *rows, il_columns wanted) {
    il_sql *texts = il_sql_format(arena, &il_duckdb, "SELECT ");
    for (size_t i = 0; i < wanted.count; i++)
        il_sql_append(texts, "%sCAST(CAST(#%d AS %s) AS VARCHAR) AS %I", i ? ", " : "", (int)i + 1,
                      wanted.items[i].type, wanted.items[i].name);
    il_sql_append(texts, " FROM (%Q)", rows);
    return texts;
}

static il_status judge_rows(const player *self, const char *rows, il_error *err) {
    il_arena *arena = self->arena;
    il_connection *duckdb = self->work->duckdb;
    const il_sql *wanted = il_sql_format(arena, &il_duckdb, "%s", rows);
    il_columns columns = {0}, got = {0};
    IL_TRY(il_describe(duckdb, arena, wanted, &columns, err));
    IL_TRY(il_describe_table(duckdb, arena, &self->fetched, &got, err));
    if (got.count != columns.count)
        return il_fail(err, IL_ECHECK, "the rows have %zu columns, and should have %zu", got.count,
                       columns.count);
    const il_sql *given =
        as_wanted(arena, il_sql_format(arena, &il_duckdb, "FROM %T", &self->fetched), columns);
    wanted = as_wanted(arena, wanted, columns);
    const il_sql *wrong = il_sql_format(arena, &il_duckdb,
                                        "SELECT 'missing' AS row, * FROM (%Q EXCEPT ALL %Q) UNION "
                                        "ALL SELECT 'extra', * FROM (%Q EXCEPT ALL %Q)",
                                        wanted, given, given, wanted);
    int64_t count = 0;
    IL_TRY(il_fetch_int(
        duckdb, il_sql_format(arena, &il_duckdb, "SELECT count(*) FROM (%Q)", wrong), &count, err));
    if (!count) return IL_OK;
    il_value *sample = NULL;
    IL_TRY(il_sample_fetch(duckdb, arena, wrong, &sample, err));
    il_error_set(err, IL_ECHECK, (il_location){0}, "the engine gave wrong rows");
    return il_detail(err, "%s", il_sample_text(arena, sample, (il_strings){0}));
}

static il_status play_query(player *self, const char *sql, const char *environment,
                            const char *rows, il_error *err) {
    il_value *request = il_object(self->arena), *result = NULL;
    il_put_string(request, "sql", filled(self, sql));
    il_put_int(request, "limit", 0);
    if (environment) il_put_string(request, "environment", environment);
    IL_TRY(perform(self, "query", request, true, &result, err));
    return judge_rows(self, rows, err);
}

static il_status play_step(player *self, const il_value *step, il_error *err) {
    const il_value *tables = il_get(step, "tables"), *models = il_get(step, "models");
    for (size_t i = 0; i < il_size(tables); i++)
        IL_TRY(load_table(self, tables->members.items[i].key, il_text(il_at(tables, i)), err));
    for (size_t i = 0; i < il_size(models); i++)
        IL_TRY(write_model(self, models->members.items[i].key, il_text(il_at(models, i)), err));
    if (il_get(step, "do")) IL_TRY(play_operation(self, step, err));
    if (il_get(step, "read"))
        IL_TRY(play_query(self, il_get_string(step, "read"), il_get_string(step, "in"),
                          il_get_string(step, "rows"), err));
    const char *values = il_get_string(step, "round_trip");
    if (!values) return IL_OK;
    IL_TRY(load_table(self, "batch", values, err));
    return play_query(self, "SELECT * FROM {schema}.batch", NULL, values, err);
}

il_status il_case_play(const il_certifying *work, il_arena *arena, const il_value *steps,
                       const char *folder, il_error *err) {
    player self = {work, arena, {folder, work->call->host->python}};
    IL_TRY(il_make_directories(il_path_join(arena, folder, "models"), err));
    IL_TRY(il_config_load(arena, folder, NULL, (il_strings){0}, &self.config, err));
    *self.config->engines.items[0] = work->engine;
    for (size_t i = 0; i < il_size(steps); i++)
        if (play_step(&self, il_at(steps, i), err) != IL_OK)
            return il_size(steps) > 1 ? il_error_prefix(err, "step %zu", i + 1) : err->status;
    return IL_OK;
}
