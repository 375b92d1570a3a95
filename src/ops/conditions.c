#include "ops/conditions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/system.h"
#include "exec/column_types.h"
#include "exec/observe.h"
#include "ops/deployed.h"
#include "ops/triggers.h"
#include "sql/phrases.h"
#include "state/outcomes.h"

enum { QUIET_SECONDS = 2 };

il_status il_conditions_open(il_call *call, il_conditions *conditions, il_error *err) {
    il_environment *environment = NULL;
    IL_TRY(il_call_environment(call, &environment, err));
    *conditions = (il_conditions){call, environment};
    IL_TRY(il_trigger_marks_load(call->state, call->arena, environment->name, &conditions->marks,
                                 err));
    return il_outcomes_load(call->state, call->arena, environment->name, &conditions->outcomes,
                            err);
}

static int64_t as_number(il_arena *arena, const char *text) {
    return strtoll(il_digest(arena, text) + 1, NULL, 16) | 1;
}

static bool are_settled(il_call *call, const il_value *files) {
    for (size_t i = 0; i < il_size(files); i++) {
        const char *path = il_path_join(call->arena, call->host->root, files->members.items[i].key);
        struct stat facts;
        if (stat(path, &facts) != 0 || facts.st_ctime + QUIET_SECONDS > il_now() / IL_SECOND)
            return false;
        /* Closing one of these would drop this process's locks on it. */
        if (!strstr(path, ".interlace/") && !il_ends_with(path, ".duckdb") &&
            il_file_has_writer(path))
            return false;
    }
    return true;
}

static int64_t look_at_files(il_conditions *self, const il_model *model, int64_t last) {
    il_call *call = self->call;
    const il_value *files = il_observe_files(call->arena, call->host->root, model->schedule->text);
    const int64_t now = il_size(files) ? as_number(call->arena, il_json(call->arena, files)) : last;
    if (now == last || are_settled(call, files)) return now;
    self->awaits_files = true;
    return last;
}

/* A run that has refreshed this model too is no reason for another. */
static int64_t look_at_models(const il_conditions *self, const il_model *model, int64_t last) {
    const il_model_outcome *own = il_map_get(&self->outcomes, model->name);
    for (size_t i = 0; i < model->schedule->after.count; i++) {
        const il_model *named =
            il_project_model(self->call->project, model->schedule->after.items[i]);
        const il_model_outcome *other = named ? il_map_get(&self->outcomes, named->name) : NULL;
        if (other && other->succeeded_at > last && (!own || other->succeeded_at > own->finished_at))
            last = other->succeeded_at;
    }
    return last;
}

static il_status measure_column(il_call *call, il_connection *connection, const il_sql *rows,
                                const il_schedule *schedule, il_rows *found, il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe(connection, call->arena, rows, &columns, err));
    const il_column *column = il_column_find(columns, schedule->column);
    if (!column) {
        il_error_set(err, IL_EDEFINITION, schedule->location, "there is no column \"%s\"",
                     schedule->column);
        return il_hint_columns(err, columns, schedule->column);
    }
    const il_sql *value = il_sql_format(call->arena, rows->dialect, "%I", column->name);
    if (schedule->kind == IL_BY_AGE) value = il_phrase_microseconds(value, column->type);
    return il_fetch(connection, call->arena,
                    il_sql_format(call->arena, rows->dialect,
                                  "SELECT max(%Q) AS newest, count(*) AS n FROM (%Q\n) AS _s",
                                  value, rows),
                    found, err);
}

static il_status look_at_column(const il_conditions *self, const il_model *model, il_rows *found,
                                il_error *err) {
    il_call *call = self->call;
    const il_model *subject = NULL;
    il_table table = {0};
    il_schedule_subject(call->arena, call->project, model, &subject, &table);
    const il_engine_config *engine = (subject ? subject : model)->engine;
    const il_compiler compiler = il_published_compiler(call, self->environment, engine);
    il_sql *rows =
        subject ? NULL : il_sql_format(call->arena, engine->dialect, "SELECT * FROM %T", &table);
    il_connection *connection = NULL;
    if (subject) IL_TRY(il_compile_read(&compiler, subject, &rows, err));
    IL_TRY(il_call_engines(call, err));
    IL_TRY(il_connect(call->engines, engine, call->cancel, &connection, err));
    const il_status status = measure_column(call, connection, rows, model->schedule, found, err);
    il_disconnect(connection);
    return status;
}

il_status il_condition_look(il_conditions *conditions, const il_model *model, il_trigger_mark *seen,
                            il_error *err) {
    il_arena *arena = conditions->call->arena;
    const il_schedule *schedule = model->schedule;
    const char *name = il_format(arena, "seen %s", il_schedule_mark(arena, model));
    const il_trigger_mark *mark = il_map_get(&conditions->marks, name);
    const int64_t last = mark ? mark->instant : 0;
    int64_t now = last, newest = 0;
    il_rows found = {0};
    if (schedule->kind == IL_BY_FILES) now = look_at_files(conditions, model, last);
    if (schedule->kind == IL_BY_MODELS) now = look_at_models(conditions, model, last);
    if (schedule->kind == IL_BY_AGE && last > il_now() - schedule->every) return IL_OK;
    if (schedule->column) IL_TRY(look_at_column(conditions, model, &found, err));
    const char *greatest = found.count ? il_cell(&found, 0, 0) : NULL;
    if (schedule->kind == IL_BY_CHANGE && found.count)
        now = as_number(arena,
                        il_format(arena, "%s %s", greatest ? greatest : "", il_cell(&found, 0, 1)));
    if (schedule->kind == IL_BY_AGE &&
        !(greatest && il_parse_int(greatest, &newest) && newest > il_now() - schedule->every))
        now = il_now();
    if (now != last) *seen = (il_trigger_mark){name, now};
    return IL_OK;
}
