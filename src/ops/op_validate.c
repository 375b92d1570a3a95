/* Has the engines bind each model against empty temporary tables that stand for its upstreams. */
#include <string.h>

#include "engine/arrow.h"
#include "engine/catalog.h"
#include "exec/checks.h"
#include "exec/rehearsal.h"
#include "ops/planning.h"

/* How far a table's columns can be trusted. An error that doubt could explain is not reported. */
typedef enum doubt { SURE, TYPES_IN_DOUBT, IN_DOUBT, UNKNOWN } doubt;

typedef struct shape {
    il_table *tables; /* by engine index; made on other engines than its own on demand */
    doubt doubt;
    const char *origin; /* of columns that binding did not give, or of the doubt */
    bool bound, rejected;
} shape;

typedef struct site {
    struct validation *work;
    const il_engine_config *engine;
    il_connection *connection;
    bool unreachable;
} site;

typedef struct validation {
    il_call *call;
    il_arena *arena;
    il_engines *servers;
    site *sites;
    il_environment *environment;
    il_map shapes, streams;
    il_value *valid, *invalid, *unchecked;
    il_error *errors;
} validation;

static shape *shape_of(validation *work, const il_model *model) {
    shape *found = il_map_get(&work->shapes, model->name);
    if (found) return found;
    found = IL_NEW(work->arena, shape);
    found->tables = IL_NEW_ARRAY(work->arena, il_table, work->call->config->engines.count);
    found->doubt = UNKNOWN;
    found->origin = il_format(work->arena, "the columns of %s are unknown", model->name);
    il_map_put(&work->shapes, model->name, found);
    return found;
}

/* A read-only session on a server could make no temporary table. */
static site *reach(validation *work, const il_engine_config *engine) {
    site *at = &work->sites[engine->index];
    if (!at->connection && !at->unreachable) {
        il_engines *engines =
            engine->dialect->id == IL_DUCKDB ? work->call->engines : work->servers;
        il_error failure = {0};
        *at = (site){work, engine};
        at->unreachable =
            il_connect(engines, engine, work->call->cancel, &at->connection, &failure) != IL_OK;
        il_error_append(work->errors, &failure);
    }
    return at->unreachable ? NULL : at;
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const site *at = context;
    validation *work = at->work;
    const shape *known = shape_of(work, model);
    il_table *here = &known->tables[at->engine->index];
    if (!here->name) {
        const il_table fresh = il_scratch_table(at->connection, work->arena);
        if (known->doubt != UNKNOWN) {
            struct ArrowArrayStream no_rows;
            int64_t count = 0;
            il_read_on(work->sites[model->engine->index].connection,
                       il_sql_format(work->arena, model->engine->dialect, "SELECT * FROM %T",
                                     &known->tables[model->engine->index]),
                       &no_rows);
            IL_TRY(il_load(at->connection, &fresh, &no_rows, &count, err));
        }
        *here = fresh;
    }
    *table = *here;
    return IL_OK;
}

static il_rehearsal rehearsal_at(site *at) {
    validation *work = at->work;
    return (il_rehearsal){{work->arena, at->engine, work->call->host, resolve, at},
                          at->connection,
                          .cancel = work->call->cancel,
                          .outside = &work->streams,
                          .target = il_scratch_table(at->connection, work->arena)};
}

static bool declare(site *at, const il_model *model, const il_table *previous) {
    const il_rehearsal rehearsal = rehearsal_at(at);
    il_error unusable = {0};
    bool exists = false;
    if (previous) il_table_exists(at->connection, previous, &exists, &unusable);
    bool made =
        il_rehearse_declared(&rehearsal, model, exists ? previous : NULL, &unusable) == IL_OK;
    il_error_clear(&unusable);
    if (made) shape_of(at->work, model)->tables[at->engine->index] = rehearsal.target;
    return made;
}

/* For a model that could not be bound: its contract, and its last build. */
static void assume_columns(site *at, const il_model *model) {
    validation *work = at->work;
    const il_entry *entry = il_environment_entry(work->environment, model->name);
    if (!entry)
        entry = il_environment_entry(
            il_records_environment(work->arena, work->call->records, IL_PRODUCTION), model->name);
    bool built =
        il_entry_has_view(entry) && il_equal(entry->build->storage->engine, at->engine->name);
    if (!declare(at, model, built ? &entry->build->storage->table : NULL)) return;

    shape *assumed = shape_of(work, model);
    bool current = built && il_equal(entry->fingerprint, model->fingerprint);
    assumed->doubt = current || model->columns.count ? SURE : IN_DOUBT;
    for (size_t i = 0; !current && i < model->columns.count; i++)
        if (!model->columns.items[i].type) assumed->doubt = TYPES_IN_DOUBT;
    assumed->origin = il_format(work->arena, "the columns of %s come from %s", model->name,
                                current                ? "its last build"
                                : model->columns.count ? "its contract"
                                                       : "a build of an earlier version");
}

static void leave_unchecked(validation *work, const il_model *model, const char *reason) {
    il_value *item = il_add_object(work->unchecked);
    il_put_string(item, "model", model->name);
    il_put_string(item, "reason", reason);
}

static void reject(validation *work, const il_model *model, il_error *failure) {
    il_error_locate(failure, model->location);
    il_error_prefix(failure, "model \"%s\"", model->name);
    il_error_append(work->errors, failure);
    il_add_string(work->invalid, model->name);
    shape_of(work, model)->origin = il_format(work->arena, "%s has an error", model->name);
    shape_of(work, model)->rejected = true;
}

/* Only DuckDB's parser knows for certain, and it says so when such a query is to be a view. */
static bool pivots_on_data(site *at, const il_model *model) {
    const il_query *query = model->query.parsed;
    if (at->engine->dialect->id != IL_DUCKDB || !strcasestr(query->text->buf.text, "pivot"))
        return false;
    il_error refusal = {0};
    bool refused = il_executef(at->connection, &refusal, "EXPLAIN CREATE TEMPORARY VIEW v AS %Q",
                               query->text) != IL_OK &&
                   strstr(refusal.message, "cannot be used in views");
    if (refused && model->materialise == IL_VIEW) reject(at->work, model, &refusal);
    il_error_clear(&refusal);
    return refused;
}

static bool is_certain(const il_error *failure, doubt level) {
    static const char *const missing_column[] = {"not found", "does not have a column",
                                                 "before it is defined", "UNRESOLVED_COLUMN"};
    if (level == SURE || strcasestr(failure->message, "syntax error")) return true;
    if (level != TYPES_IN_DOUBT) return false;
    for (size_t i = 0; i < IL_COUNT(missing_column); i++)
        if (strstr(failure->message, missing_column[i])) return true;
    return il_starts_with(failure->message, "column ");
}

/* Of the model's inputs, the one that is least certain. */
static shape weakest_input(validation *work, const il_model *model) {
    const il_models read = il_models_read(work->arena, model, &work->streams);
    shape weakest = {0};
    for (size_t i = 0; i < read.count; i++) {
        const shape *input = shape_of(work, read.items[i]);
        if (input->doubt > weakest.doubt || (!weakest.origin && input->origin)) weakest = *input;
    }
    for (size_t i = 0; weakest.doubt < IN_DOUBT && i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        bool delivers = upstream->materialise == IL_FILE || upstream->materialise == IL_TABLE;
        for (size_t j = 0; j < read.count; j++) delivers &= read.items[j] != upstream;
        if (delivers)
            weakest =
                (shape){.doubt = IN_DOUBT,
                        .origin = il_format(work->arena, "%s has yet to deliver", upstream->name)};
    }
    return weakest;
}

static void bind_model(site *at, const il_model *model) {
    validation *work = at->work;
    const shape input = weakest_input(work, model);
    const il_rehearsal rehearsal = rehearsal_at(at);
    shape *own = shape_of(work, model);
    il_error failure = {0};
    if (il_rehearse_empty(&rehearsal, model, &failure) == IL_OK) {
        own->tables[at->engine->index] = rehearsal.target;
        own->doubt = input.doubt;
        own->origin = input.doubt == SURE ? NULL : input.origin;
        own->bound = true;
    } else if (is_certain(&failure, input.doubt)) {
        if (failure.status == IL_EENGINE)
            il_model_hint_reference(work->call->project, model, &failure);
        if (input.origin && input.doubt != UNKNOWN && !failure.detail)
            il_detail(&failure, "%s", input.origin);
        reject(work, model, &failure);
    } else if (input.doubt == UNKNOWN) {
        leave_unchecked(work, model, own->origin = input.origin);
    } else {
        leave_unchecked(
            work, model,
            il_format(work->arena, "%s, and as things stand: %s", input.origin, failure.message));
    }
    il_error_clear(&failure);
}

static void examine(validation *work, const il_model *model) {
    site *at = reach(work, model->engine);
    if (!at) {
        leave_unchecked(work, model, "its engine cannot be reached");
        return;
    }
    const shape *own = shape_of(work, model);
    const char *obstacle = model->language == IL_LANGUAGE_PYTHON ? "Python is not run"
                           : pivots_on_data(at, model) ? "a PIVOT takes its columns from the data"
                                                       : NULL;
    if (!obstacle) bind_model(at, model);
    if (!own->bound) assume_columns(at, model);
    if (obstacle && !own->rejected)
        leave_unchecked(
            work, model,
            il_format(work->arena, "%s; %s", obstacle,
                      own->doubt == UNKNOWN
                          ? "declare `columns` or apply it, and its readers can be checked"
                          : own->origin));
}

/* One check, or with NULL the contract. With no rows, only a check that cannot run is at fault. */
static bool check_binds(site *at, const il_model *model, const il_check *check) {
    validation *work = at->work;
    il_model subject = *model;
    il_check blocking = check ? *check : (il_check){0};
    blocking.severity = IL_SEVERITY_ERROR;
    subject.checks.items = &blocking;
    subject.checks.count = check != NULL;
    if (check) subject.columns.count = 0;

    const il_rehearsal rehearsal = rehearsal_at(at);
    const il_checking checking = {work->arena,         at->connection, work->call->cancel,
                                  &rehearsal.compiler, &subject,       IL_CHECKS_ALL};
    il_value *results = il_list(work->arena);
    il_error failure = {0};
    bool binds = il_checks_run(&checking, results, &failure) == IL_OK ||
                 (check && il_equal(il_get_string(il_at(results, 0), "status"), "failed"));
    if (!binds) il_error_append(work->errors, &failure);
    il_error_clear(&failure);
    return binds;
}

static void examine_checks(validation *work, const il_model *model) {
    site *at = &work->sites[model->engine->index];
    bool sure = shape_of(work, model)->doubt == SURE, valid = true;
    if (sure) valid = check_binds(at, model, NULL);
    for (size_t i = 0; i < model->check_upstreams.count; i++)
        sure &= shape_of(work, model->check_upstreams.items[i])->doubt == SURE;
    for (size_t i = 0; sure && i < model->checks.count; i++)
        if (model->checks.items[i].type != IL_CHECK_PYTHON)
            valid &= check_binds(at, model, &model->checks.items[i]);
    il_add_string(valid ? work->valid : work->invalid, model->name);
}

/* A stream's table may not exist yet, or may lack a field that was declared since. */
static void declare_streams(validation *work) {
    const il_engine_config *engine = work->call->config->default_engine;
    const il_models streams =
        il_streams_as_models(work->arena, work->call->project, engine->dialect);
    for (size_t i = 0; i < streams.count && reach(work, engine); i++) {
        const il_model *stream = streams.items[i];
        const il_table table = {.schema = stream->schema, .name = stream->table};
        if (!declare(reach(work, engine), stream, &table)) continue;
        il_map_put(&work->streams, stream->name, stream);
        shape_of(work, stream)->doubt = SURE;
        shape_of(work, stream)->origin = NULL;
    }
}

static void examine_all(validation *work, bool *wanted) {
    const il_models models = work->call->project->models;
    for (size_t i = models.count; i--;) {
        const il_model *model = models.items[i];
        for (size_t j = 0; wanted[i] && j < model->upstreams.count; j++)
            wanted[model->upstreams.items[j]->index] = true;
        for (size_t j = 0; wanted[i] && j < model->check_upstreams.count; j++)
            wanted[model->check_upstreams.items[j]->index] = true;
    }
    declare_streams(work);
    for (size_t i = 0; i < models.count && !il_cancelled(work->call->cancel); i++)
        if (wanted[i]) examine(work, models.items[i]);
    for (size_t i = 0; i < models.count && !il_cancelled(work->call->cancel); i++)
        if (shape_of(work, models.items[i])->bound) examine_checks(work, models.items[i]);
}

static il_status run(il_call *call, il_error *err) {
    il_arena *arena = call->arena;
    il_value *result = il_object(arena);
    validation work = {.call = call,
                       .arena = arena,
                       .shapes = il_map_new(arena),
                       .streams = il_map_new(arena),
                       .errors = err};
    work.valid = il_put_list(result, "valid");
    work.invalid = il_put_list(result, "invalid");
    work.unchecked = il_put_list(result, "unchecked");
    bool *selected = NULL;
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(il_call_environment(call, &work.environment, err));
    IL_TRY(il_call_engines(call, err));
    il_error refusal = {0}; /* such as of a model that reads a deleted one's view, which binds */
    il_call_plan(call, &(il_planning){0}, &refusal);
    il_error_append(err, &refusal);

    work.sites = IL_NEW_ARRAY(arena, site, call->config->engines.count);
    work.servers = il_engines_open(call->config, call->host, IL_READ_WRITE);
    examine_all(&work, selected);
    for (size_t i = 0; i < call->config->engines.count; i++)
        il_disconnect(work.sites[i].connection);
    il_engines_close(work.servers);
    IL_TRY(il_cancel_check(call->cancel, err));
    call->result = result;
    return err->status;
}

const il_operation il_op_validate = {
    .name = "validate",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
};
