#include "ops/verify/survey.h"

#include <assert.h>

#include "engine/catalog.h"
#include "exec/column_types.h"
#include "ops/compare.h"
#include "ops/planning.h"
#include "ops/verify/caveats.h"
#include "ops/verify/evaluate.h"
#include "state/lock.h"

/* One model under examination. */
typedef struct examination {
    il_evaluator *evaluator;
    il_arena *lasting; /* for the finding; the pairing's arena goes with the examination */
    const il_step *step;
    const il_lineage *lineage;
    il_pairing pairing;
    il_table second; /* a second evaluation, which is made only if the first differs */
    il_finding *finding;
} examination;

#define LEAVE_OUT(work, ...)                                                                       \
    IL_PUSH((work)->lasting, (work)->finding->unjudged, il_format((work)->lasting, __VA_ARGS__))

static bool is_incremental(const il_model *model) {
    return model->strategy == IL_INCREMENTAL_BY_TIME;
}

/* The times that the model is meant to have right: those it has covered, and those a run would. */
static il_status find_scope(examination *work, il_error *err) {
    il_arena *arena = work->lasting;
    const il_model *model = work->step->model;
    il_periods *scope = &work->pairing.scope;
    *scope = il_periods_of(arena, IL_NO_START, IL_NO_END);
    if (!is_incremental(model)) return IL_OK;
    il_windowing windowing = {arena, model, .now = il_now()};
    IL_TRY(il_coverage_parse(arena, work->step->build->storage->windows, &windowing.coverage, err));
    const il_periods open = il_windows_to_read(&windowing);
    const il_periods closed = il_periods_without(arena, windowing.coverage.covered, open);
    *scope = il_periods_union(arena, open, closed);
    const il_periods kept = model->ignores_late_data
                                ? closed
                                : il_periods_within(arena, closed, windowing.coverage.carried);
    if (!kept.count || work->finding->is_gone) return IL_OK;
    *scope = il_periods_without(arena, *scope, kept);
    LEAVE_OUT(work, "%s: %s", il_periods_text(arena, kept),
              model->ignores_late_data ? "`late_data: ignore` keeps these windows closed"
                                       : "these windows were carried over from another definition");
    return IL_OK;
}

static il_status evaluate(examination *work, const il_table *table, il_error *err) {
    return il_evaluate(work->evaluator, work->pairing.arena, work->step,
                       il_periods_extent(work->pairing.scope).start, table, err);
}

static bool is_bookkeeping(const il_model *model, const char *name) {
    if (model->strategy == IL_HASH_MERGE) return il_equal_nocase(name, "_hash");
    return model->strategy == IL_SCD &&
           (il_equal_nocase(name, "_valid_from") || il_equal_nocase(name, "_valid_to"));
}

/* A table that is written in place keeps the columns that its model no longer gives. */
static il_status choose_columns(examination *work, il_error *err) {
    const il_model *model = work->step->model;
    il_pairing *pairing = &work->pairing;
    il_arena *arena = pairing->arena, *lasting = work->lasting;
    il_columns given = {0}, *stored = &pairing->stored_columns;
    il_strings unstable = {0};
    IL_TRY(il_describe_table(pairing->connection, arena, &pairing->fresh, &given, err));
    IL_TRY(il_describe_table(pairing->connection, arena, &pairing->stored, stored, err));
    for (size_t i = 0; i < given.count; i++) {
        const char *name = given.items[i].name;
        if (is_bookkeeping(model, name)) continue;
        if (!il_column_find(*stored, name))
            IL_PUSH(lasting, work->finding->missing_columns, il_strdup(lasting, name));
        if (il_column_is_unstable(arena, work->lineage, name))
            IL_PUSH(arena, unstable, name);
        else
            IL_PUSH(arena, pairing->fresh_columns, given.items[i]);
    }
    const bool is_replaced =
        !il_model_accumulates(model) && model->materialise != IL_MATERIALISE_TABLE;
    for (size_t i = 0; is_replaced && i < stored->count; i++)
        if (!il_column_find(given, stored->items[i].name))
            IL_PUSH(lasting, work->finding->extra_columns,
                    il_strdup(lasting, stored->items[i].name));
    if (unstable.count)
        LEAVE_OUT(work,
                  "the column%s %s: chance, the clock or the order of rows decides the values",
                  unstable.count > 1 ? "s" : "", il_join(arena, unstable, ", "));
    return IL_OK;
}

/* Python that gives no rows has found nothing new; it has not said that all keys are gone. */
static il_status choose_key(examination *work, il_error *err) {
    const il_model *model = work->step->model;
    il_pairing *pairing = &work->pairing;
    if (!il_model_accumulates(model)) return IL_OK;
    pairing->key = il_identifying_columns(model);
    for (size_t i = 0; i < pairing->key.count; i++)
        if (!il_column_find(pairing->fresh_columns, pairing->key.items[i])) pairing->key.count = 0;
    const bool follows_source = model->strategy == IL_FULL_MERGE || model->strategy == IL_SCD;
    int64_t has_rows = 1;
    if (follows_source && model->language == IL_LANGUAGE_PYTHON)
        IL_TRY(il_fetch_int(pairing->connection,
                            il_sql_format(pairing->arena, model->engine->dialect,
                                          "SELECT 1 AS one FROM %T LIMIT 1", &pairing->fresh),
                            &has_rows, err));
    pairing->keeps_absent_keys =
        model->key.count && pairing->key.count && !(follows_source && has_rows);
    pairing->is_versioned = model->strategy == IL_SCD;
    return IL_OK;
}

static il_status note_history(examination *work, il_error *err) {
    const il_pairing *pairing = &work->pairing;
    int64_t count = 0;
    if (pairing->is_versioned)
        LEAVE_OUT(work, "keyed history: only the current version of each key is compared");
    if (!pairing->keeps_absent_keys) return IL_OK;
    if (is_incremental(pairing->model)) IL_TRY(il_tally_repeated_keys(pairing, &count, err));
    if (count)
        return il_fail(
            err, IL_EREFUSED,
            "keyed history: its source repeats keys, so the order of the writes decided");
    IL_TRY(il_tally_absent_keys(pairing, &count, err));
    LEAVE_OUT(work, "keyed history: it keeps the keys that leave its source (%s)",
              count ? il_counted(pairing->arena, count, "row") : "none so far");
    return IL_OK;
}

/* A difference counts only where a second evaluation agrees with the first. That catches the chance
 * that the SQL does not show, and inputs that are being written. */
static il_status keep_repeatable(examination *work, il_mismatches found, il_error *err) {
    il_pairing again = work->pairing;
    again.stored = work->second;
    again.stored_columns = again.fresh_columns;
    again.keeps_absent_keys = again.is_versioned = false;
    il_mismatches wavering = {0};
    IL_TRY(evaluate(work, &work->second, err));
    IL_TRY(il_tally_mismatches(&again, &wavering, err));
    if (wavering.count && !is_incremental(again.model))
        return il_fail(err, IL_EREFUSED, "two evaluations gave different rows");
    il_periods doubted = {0};
    size_t at = 0;
    for (size_t i = 0; i < found.count; i++) {
        const il_period window = found.items[i].window;
        while (at < wavering.count && wavering.items[at].window.start < window.start) at++;
        if (at < wavering.count && wavering.items[at].window.start == window.start)
            il_periods_append(again.arena, &doubted, window);
        else
            IL_PUSH(work->lasting, work->finding->mismatches, found.items[i]);
    }
    if (doubted.count)
        LEAVE_OUT(work, "%s: two evaluations gave different rows",
                  il_periods_text(again.arena, doubted));
    return IL_OK;
}

/* A row is lost if its identity has left the source. Without one, a changed row cannot be told from
 * a removed one and an added one, so a window loses as many rows as it shrinks by. */
static il_status plan_windows(examination *work, il_error *err) {
    const il_pairing *pairing = &work->pairing;
    il_finding *finding = work->finding;
    for (size_t i = 0; i < finding->mismatches.count; i++) {
        const il_mismatch *mismatch = &finding->mismatches.items[i];
        il_periods_append(work->lasting, &finding->redo, mismatch->window);
        if (!pairing->key.count && mismatch->extra > mismatch->missing)
            finding->lost += mismatch->extra - mismatch->missing;
    }
    finding->redo = il_periods_within(work->lasting, finding->redo, pairing->scope);
    if (!pairing->key.count || pairing->keeps_absent_keys) return IL_OK;
    return il_tally_absent_keys(pairing, &finding->lost, err);
}

static il_status compare_rows(examination *work, il_error *err) {
    il_mismatches found = {0};
    IL_TRY(evaluate(work, &work->pairing.fresh, err));
    IL_TRY(choose_columns(work, err));
    IL_TRY(choose_key(work, err));
    IL_TRY(note_history(work, err));
    IL_TRY(il_tally_mismatches(&work->pairing, &found, err));
    if (found.count) IL_TRY(keep_repeatable(work, found, err));
    const bool has_windows = is_incremental(work->step->model) && work->finding->mismatches.count;
    return has_windows ? plan_windows(work, err) : IL_OK;
}

static il_status compare_in_scratch(examination *work, il_error *err) {
    il_pairing *pairing = &work->pairing;
    pairing->fresh = il_scratch_table(pairing->connection, pairing->arena);
    work->second = il_scratch_table(pairing->connection, pairing->arena);
    const il_status status = compare_rows(work, err);
    il_error ignored = {0}; /* what stays goes when the connection closes */
    il_relation_drop(pairing->connection, &pairing->fresh, false, &ignored);
    il_relation_drop(pairing->connection, &work->second, false, &ignored);
    il_error_clear(&ignored);
    return status;
}

/* A view of another engine's model shows a copy of it, which can be old. */
static bool shows_a_copy(const il_plan *plan, const il_step *step) {
    if (plan->request.project->config->engines.count < 2) return false;
    for (size_t i = 0; i < step->model->upstreams.count; i++) {
        const il_step *upstream = il_plan_step(plan, step->model->upstreams.items[i]);
        if (upstream->inlined || !il_equal(il_step_engine(upstream), il_step_engine(step)))
            return true;
    }
    return false;
}

/* IL_EREFUSED gives the reason why the model cannot be judged. */
static il_status examine(examination *work, il_error *err) {
    const il_plan *plan = work->evaluator->plan;
    const il_step *step = work->step;
    il_finding *finding = work->finding;
    finding->kind = IL_FOUND_LIVE;
    if (step->inlined || (step->entry && il_step_is_live(step) && !shows_a_copy(plan, step)))
        return IL_OK;
    const char *unjudged = il_why_unjudged(plan, step, work->lineage);
    if (unjudged) return il_fail(err, IL_EREFUSED, "%s", unjudged);

    const il_storage *storage = step->build->storage;
    il_pairing *pairing = &work->pairing;
    bool exists = false;
    pairing->stored = storage->table;
    IL_TRY(il_evaluator_connect(work->evaluator, step->model->engine, &pairing->connection, err));
    IL_TRY(il_table_exists(pairing->connection, &storage->table, &exists, err));
    finding->is_gone = !exists;
    IL_TRY(find_scope(work, err));
    if (exists) {
        IL_TRY(compare_in_scratch(work, err));
    } else {
        finding->redo = pairing->scope;
        finding->lost = storage->kind == IL_STORED_TABLE && storage->history ? storage->rows : 0;
    }
    const bool differs = !exists || finding->mismatches.count || finding->missing_columns.count ||
                         finding->extra_columns.count;
    finding->kind = differs ? IL_FOUND_DIFFERENT : IL_FOUND_SAME;
    return IL_OK;
}

static void judge(examination *work) {
    const il_model *model = work->step->model;
    il_error failure = {0};
    const il_status status = examine(work, &failure);
    if (status == IL_EREFUSED) {
        *work->finding = (il_finding){IL_FOUND_UNJUDGED};
        LEAVE_OUT(work, "%s", failure.message);
    } else if (status != IL_OK) {
        il_error_locate(&failure, model->location);
        il_error_prefix(&failure, "model \"%s\"", model->name);
        *work->finding =
            (il_finding){IL_FOUND_FAILED, .error = il_error_to_value(work->lasting, &failure)};
    }
    il_error_clear(&failure);
}

/* An engine that cannot be reached is one error, and not one for each of its models. */
static il_status reach_engines(il_evaluator *evaluator, const bool *selected, il_error *err) {
    il_connection *connection = NULL;
    for (size_t i = 0; i < evaluator->plan->count; i++) {
        const il_step *step = &evaluator->plan->steps[i];
        if (selected[i] && step->build)
            IL_TRY(il_evaluator_connect(evaluator, step->model->engine, &connection, err));
    }
    return IL_OK;
}

il_status il_survey_models(il_call *call, const bool *selected, il_survey *survey, il_error *err) {
    const size_t count = call->project->models.count;
    il_planning planning = {.selected = IL_NEW_ARRAY(call->arena, bool, count)};
    IL_TRY(il_call_plan(call, &planning, err));
    il_lock_end_turn(call->lock); /* it reads only what its environment has published */
    IL_TRY(il_call_engines(call, err));
    const il_plan *plan = planning.plan;
    assert(plan->request.project == call->project);
    *survey = (il_survey){plan, IL_NEW_ARRAY(call->arena, il_finding, count)};
    const il_column_graph graph = il_trace_columns(call->arena, call->project, selected);
    const bool *sums = il_find_float_sums(plan);
    il_evaluator evaluator = il_evaluator_open(call, plan);
    il_status status = reach_engines(&evaluator, selected, err);
    for (size_t i = 0; status == IL_OK && i < count; i++) {
        if (!selected[i]) continue;
        const il_pairing pairing = {il_arena_new(), .model = plan->steps[i].model,
                                    .sums_floats = sums[i]};
        judge(&(examination){&evaluator, call->arena, &plan->steps[i], &graph.lineages[i], pairing,
                             .finding = &survey->findings[i]});
        il_arena_free(pairing.arena);
        status = il_cancel_check(call->cancel, err);
    }
    il_evaluator_close(&evaluator);
    return status;
}

bool *il_survey_downstream(const il_survey *survey) {
    const il_plan *plan = survey->plan;
    bool *follows = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const il_models upstreams = plan->steps[i].model->upstreams;
        for (size_t j = 0; plan->steps[i].entry && j < upstreams.count; j++) {
            const size_t read = upstreams.items[j]->index;
            follows[i] |= follows[read] || survey->findings[read].kind == IL_FOUND_DIFFERENT;
        }
    }
    return follows;
}
