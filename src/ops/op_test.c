/* Runs models on fixtures in a DuckDB in memory, and has their golden files judge the rows. */
#include <string.h>

#include "base/clock.h"
#include "engine/catalog.h"
#include "exec/column_types.h"
#include "exec/fixture.h"
#include "exec/rehearsal.h"
#include "ops/bound_types.h"
#include "ops/columns.h"
#include "ops/golden.h"
#include "ops/operation.h"
#include "ops/test_files.h"

static const il_option option_update = {"update_golden", IL_OPTION_FLAG,
                                        "Write the models' rows as their golden files"};

typedef struct testing {
    il_call *call;
    il_arena *arena;
    il_test_files files;
    il_column_graph graph;
    il_engine_config scratch;
    il_engines *engines;
    il_connection *connection;
    bool update;
    il_map inputs; /* by model name, the table that its readers get */
    il_map faults; /* or else the name of the model or file that is to blame */
    il_map types;  /* of the models that fixtures stand for */
    int tables;
    il_error *errors;
} testing;

static il_table new_table(testing *work) {
    return (il_table){.name = il_format(work->arena, "interlace_test_%d", ++work->tables)};
}

static void offer(testing *work, const il_model *model, il_table table) {
    il_table *kept = IL_NEW(work->arena, il_table);
    *kept = table;
    il_map_put(&work->inputs, model->name, kept);
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    (void)err;
    const testing *work = context;
    *table = *(const il_table *)il_map_get(&work->inputs, model->name);
    return IL_OK;
}

static il_rehearsal new_rehearsal(testing *work) {
    return (il_rehearsal){{work->arena, &work->scratch, work->call->host, resolve, work},
                          work->connection,
                          work->engines,
                          work->call->cancel,
                          &work->files.outside,
                          new_table(work)};
}

/* A test would pass on a column that the real model does not have. */
static il_status refuse_stray_columns(testing *work, const il_model *model,
                                      const il_fixture *fixture, il_error *err) {
    const il_rowset *real = il_map_get(&work->graph.tables, model->name);
    if (!real || real->nameless.count) return IL_OK;
    il_columns given = {0}, known = {0};
    IL_TRY(il_describe_table(work->connection, work->arena, &fixture->table, &given, err));
    for (size_t i = 0; i < real->columns.count; i++)
        IL_PUSH(work->arena, known, {real->columns.items[i]->name});
    for (size_t i = 0; i < given.count; i++) {
        if (il_column_find(known, given.items[i].name)) continue;
        il_error_set(err, IL_EDATA, (il_location){fixture->path, 1},
                     "model \"%s\" has no column \"%s\"", model->name, given.items[i].name);
        return il_hint_columns(err, known, given.items[i].name);
    }
    return IL_OK;
}

/* A model's fixture, or an empty table for a stream that has none. */
static il_status load_input(testing *work, const il_model *model, const char *path, il_error *err) {
    const il_rehearsal rehearsal = new_rehearsal(work);
    il_columns promised = {0};
    for (size_t i = 0; i < model->columns.count; i++)
        if (model->columns.items[i].type || !il_map_get(&work->types, model->name))
            IL_PUSH(work->arena, promised,
                    {model->columns.items[i].name, model->columns.items[i].type});
    const il_columns *bound = il_map_get(&work->types, model->name);
    for (size_t i = 0; bound && i < bound->count; i++)
        if (!il_equal(bound->items[i].type, "\"NULL\""))
            IL_PUSH(work->arena, promised, bound->items[i]);
    const il_fixture fixture = {work->arena, work->connection, work->call->host->root,
                                path,        rehearsal.target, &work->call->events};
    IL_TRY(path ? il_fixture_load(&fixture, promised, err)
                : il_rehearse_declared(&rehearsal, model, NULL, err));
    if (path) IL_TRY(refuse_stray_columns(work, model, &fixture, err));
    offer(work, model, rehearsal.target);
    return IL_OK;
}

/* Gives what is to blame if the model's inputs cannot all be had. */
static const char *gather_inputs(testing *work, il_models read) {
    const char *fault = NULL;
    for (size_t i = 0; i < read.count; i++) {
        const char *name = read.items[i]->name, *path = il_map_get(&work->files.fixtures, name);
        il_error failure = {0};
        if (!il_map_get(&work->inputs, name) && !il_map_get(&work->faults, name) &&
            load_input(work, read.items[i], path, &failure) != IL_OK) {
            il_map_put(&work->faults, name, path ? path : name);
            il_error_locate(&failure, (il_location){path});
            il_error_append(work->errors, &failure);
        }
        if (!fault) fault = il_map_get(&work->faults, name);
    }
    return fault;
}

/* An engine's complaint about a column is as likely to be a fixture's fault as the model's. */
static void describe_fixtures(testing *work, il_models read, il_error *failure) {
    il_strings lines = {0};
    il_error ignored = {0};
    if (failure->detail) IL_PUSH(work->arena, lines, failure->detail);
    for (size_t i = 0; i < read.count; i++) {
        const char *name = read.items[i]->name, *path = il_map_get(&work->files.fixtures, name);
        il_columns columns = {0};
        il_strings typed = {0};
        if (!path) continue;
        il_describe_table(work->connection, work->arena, il_map_get(&work->inputs, name), &columns,
                          &ignored);
        for (size_t j = 0; j < columns.count; j++)
            IL_PUSH(work->arena, typed,
                    il_format(work->arena, "%s %s", columns.items[j].name, columns.items[j].type));
        IL_PUSH(work->arena, lines,
                il_format(work->arena, "%s:1 gives %s the columns %s", path, name,
                          il_join(work->arena, typed, ", ")));
    }
    il_error_clear(&ignored);
    if (lines.count) il_detail(failure, "%s", il_join(work->arena, lines, "\n"));
}

static void hint_fixture(const testing *work, const il_model *model, bool tested,
                         il_error *failure) {
    const il_query *query = model->query.parsed;
    const char *wanted = tested ? NULL : model->name;
    for (size_t i = 0; query && !wanted && i < query->references.count; i++) {
        const il_table *table = &query->references.items[i].table;
        const char *label = il_table_label(work->arena, table);
        bool named = strcasestr(failure->message, table->name) ||
                     (table->catalog && strcasestr(failure->message, table->catalog));
        if (named && !model->query.targets[i] && !il_map_get(&work->files.outside, label))
            wanted = label;
    }
    if (wanted)
        il_hint(failure, "%s/%s.csv would stand in for %s", work->files.fixture_folder, wanted,
                wanted);
}

/* Gives what is to blame, or NULL once `table` has the model's rows. */
static const char *evaluate(testing *work, const il_model *model, bool tested, il_table *table) {
    const il_models read = il_models_read(work->arena, model, &work->files.outside);
    const char *fault = gather_inputs(work, read);
    if (fault) return fault;
    const il_rehearsal rehearsal = new_rehearsal(work);
    il_error failure = {0};
    *table = rehearsal.target;
    if (il_rehearse(&rehearsal, model, &failure) == IL_OK) return NULL;
    describe_fixtures(work, read, &failure);
    hint_fixture(work, model, tested, &failure);
    il_error_locate(&failure, model->location);
    il_error_prefix(&failure, "model \"%s\"", model->name);
    il_error_append(work->errors, &failure);
    return model->name;
}

static void take_turn(testing *work, const il_model *model, bool tested, il_value *tests) {
    const int64_t started = il_monotonic();
    il_table table = {0};
    const char *fault = evaluate(work, model, tested, &table);
    if (!il_map_get(&work->files.fixtures, model->name)) {
        if (fault)
            il_map_put(&work->faults, model->name, fault);
        else
            offer(work, model, table);
    }
    if (!tested) return;
    il_value *result = il_add_object(tests);
    il_error failure = {0};
    il_put_string(result, "model", model->name);
    il_put_string(result, "case", work->files.name);
    const char *path = il_map_get(&work->files.goldens, model->name);
    const il_golden golden = {work->arena,
                              work->connection,
                              &work->call->events,
                              model,
                              work->call->host->root,
                              path,
                              work->update,
                              .may_omit_columns = work->files.name != NULL};
    il_put_string(result, "status",
                  fault ? "error" : il_golden_judge(&golden, table, result, &failure));
    il_put_string(result, "blocked_by", il_equal(fault, model->name) ? NULL : fault);
    il_put_float(result, "seconds", il_seconds(il_monotonic() - started));
    il_error_append(work->errors, &failure);
}

static void run_tests(testing *work, const bool *tested, il_value *result) {
    const il_models models = work->call->project->models;
    bool *needed = IL_NEW_ARRAY(work->arena, bool, models.count);
    bool *stood_for = IL_NEW_ARRAY(work->arena, bool, models.count);
    for (size_t i = models.count; i--;) {
        if (!tested[i] && !needed[i]) continue;
        const il_models read = il_models_read(work->arena, models.items[i], &(il_map){0});
        for (size_t j = 0; j < read.count; j++) {
            const bool has_fixture = il_map_get(&work->files.fixtures, read.items[j]->name);
            (has_fixture ? stood_for : needed)[read.items[j]->index] = true;
        }
    }
    const il_rehearsal scratch = new_rehearsal(work);
    work->types = il_bound_types(&scratch, models, stood_for);
    work->inputs = il_map_new(work->arena);
    work->faults = il_map_new(work->arena);
    il_value *tests = il_get(result, "tests");
    const il_strings named = il_get_strings(work->arena, result, "without_fixture");
    for (size_t i = 0; i < models.count && !il_cancelled(work->call->cancel); i++) {
        if (tested[i] || needed[i]) take_turn(work, models.items[i], tested[i], tests);
        if (needed[i] && !tested[i] && !il_strings_have(named, models.items[i]->name))
            il_add_string(il_get(result, "without_fixture"), models.items[i]->name);
    }
}

static bool reads_fixture(const testing *work, const il_model *model) {
    const il_models read = il_models_read(work->arena, model, &work->files.outside);
    for (size_t i = 0; i < read.count; i++)
        if (il_map_get(&work->files.fixtures, read.items[i]->name)) return true;
    return false;
}

static bool has_golden(il_test_cases cases, const il_model *model) {
    for (size_t i = 0; i < cases.count; i++)
        if (il_map_get(&cases.items[i].goldens, model->name)) return true;
    return false;
}

/* Narrows the selection to the models that have a golden file, or are to get one. */
static il_status choose_tests(const testing *work, il_test_cases cases, bool *tested,
                              il_error *err) {
    const il_models models = work->call->project->models;
    const bool named = il_get(work->call->request, "select") != NULL;
    bool any = false;
    for (size_t i = 0; i < models.count; i++) {
        const bool is_new =
            work->update &&
            (named || (!work->files.goldens.count && reads_fixture(work, models.items[i])));
        tested[i] &= is_new || has_golden(cases, models.items[i]);
        any |= tested[i];
    }
    if (any) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "no %smodel has a golden file in " IL_GOLDEN_FOLDER, named ? "selected " : "");
    return il_hint(err, "put a model's upstreams in " IL_FIXTURE_FOLDER "/<upstream>.csv, then run "
                        "`interlace test --update-golden -s MODEL`");
}

static il_value *run_cases(testing *work, il_test_cases cases, const bool *tested) {
    const il_models models = work->call->project->models;
    bool *here = IL_NEW_ARRAY(work->arena, bool, models.count);
    il_value *result = il_object(work->arena);
    il_put_list(result, "tests");
    il_put_list(result, "without_fixture");
    for (size_t i = 0; i < cases.count; i++) {
        work->files = cases.items[i];
        for (size_t j = 0; j < models.count; j++)
            here[j] = tested[j] && (il_map_get(&work->files.goldens, models.items[j]->name) ||
                                    (!i && !has_golden(cases, models.items[j])));
        run_tests(work, here, result);
    }
    return result;
}

static il_status run(il_call *call, il_error *err) {
    testing work = {.call = call,
                    .arena = call->arena,
                    .update = il_get_bool(call->request, "update_golden"),
                    .errors = err};
    bool *tested = NULL;
    il_test_cases cases = {0};
    IL_TRY(il_call_selection(call, &tested, err));
    IL_TRY(il_test_files_find(call, &cases, err));
    work.files = cases.items[0];
    IL_TRY(choose_tests(&work, cases, tested, err));
    work.graph = il_trace_columns(call->arena, call->project, tested);

    work.scratch = il_scratch_engine(call->config);
    work.engines = il_engines_open(NULL, call->host, IL_READ_WRITE);
    if (il_connect(work.engines, &work.scratch, call->cancel, &work.connection, err) == IL_OK)
        call->result = run_cases(&work, cases, tested);
    il_disconnect(work.connection);
    il_engines_close(work.engines);
    IL_TRY(il_cancel_check(call->cancel, err));
    return err->status;
}

const il_operation il_op_test = {
    .name = "test",
    .summary = "Run models on fixtures, and compare with the expected rows",
    .shape = "{tests: [{model: string, status: string}], without_fixture: [string]}",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_select, &il_option_exclude, &option_update,
                                          &il_option_environment, &il_option_var, NULL},
    .run = run,
    .edits_files_with = &option_update,
};
