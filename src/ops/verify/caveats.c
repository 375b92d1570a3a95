#include "ops/verify/caveats.h"

#include "sql/token.h"

/* After an apply that selected only its upstream, no refresh takes the model up. */
static bool awaits_apply(const il_plan *plan, const il_step *step) {
    return !il_equal(step->entry->fingerprint, il_planned_fingerprint(plan, step->model));
}

const char *il_why_unrepeatable(const il_plan *plan, const il_step *step) {
    const il_model *model = step->model;
    if (!step->entry) return "it is not published";
    if (awaits_apply(plan, step)) return "a change of its upstream waits for `interlace apply`";
    if (step->inlined) return NULL;
    if (model->strategy == IL_APPEND) return "its target holds the rows of every earlier delivery";
    if (model->language != IL_LANGUAGE_PYTHON) return NULL;
    if (model->python.takes_cursor || model->python.takes_this)
        return "it goes on from its own earlier rows";
    if (!model->python.function || !il_equal(step->entry->build->helpers, model->python.helpers))
        return "the code that built it is no longer on disk";
    return NULL;
}

bool il_column_is_unstable(il_arena *arena, const il_lineage *lineage, const char *name) {
    const il_flow *flow = il_rowset_flow(arena, lineage->output, name);
    if (flow) return flow->unstable;
    /* The engine has named it, so it may be any column without a name. */
    for (size_t i = 0; i < lineage->output->nameless.count; i++)
        if (lineage->output->nameless.items[i]->flow->unstable) return true;
    return false;
}

static bool has_unstable_rows(il_arena *arena, const il_model *model, const il_lineage *lineage) {
    if (lineage->output->rows->unstable) return true;
    if (lineage->opaque && model->query.parsed && model->query.parsed->is_volatile) return true;
    for (size_t i = 0; il_model_accumulates(model) && i < model->key.count; i++)
        if (il_column_is_unstable(arena, lineage, model->key.items[i])) return true;
    return model->strategy == IL_INCREMENTAL_BY_TIME &&
           il_column_is_unstable(arena, lineage, model->time_column);
}

const char *il_why_unjudged(const il_plan *plan, const il_step *step, const il_lineage *lineage) {
    const il_model *model = step->model;
    const char *unrepeatable = il_why_unrepeatable(plan, step);
    if (unrepeatable) return unrepeatable;
    if (model->language == IL_LANGUAGE_PYTHON && model->unobservable)
        return "it is an extract, which reads more than other models";
    if (model->materialise == IL_MATERIALISE_FILE) return "a delivered file is not read back";
    if (has_unstable_rows(plan->arena, model, lineage))
        return "which rows it has depends on chance, the clock or the order of rows";
    return NULL;
}

static bool names_a_sum(const il_sql *text) {
    static const char *const sums[] = {"avg",
                                       "corr",
                                       "covar_pop",
                                       "covar_samp",
                                       "entropy",
                                       "favg",
                                       "fsum",
                                       "geomean",
                                       "kahan_sum",
                                       "kurtosis",
                                       "geometric_mean",
                                       "kurtosis_pop",
                                       "mean",
                                       "product",
                                       "regr_avgx",
                                       "regr_avgy",
                                       "regr_intercept",
                                       "regr_r2",
                                       "regr_slope",
                                       "regr_sxx",
                                       "regr_sxy",
                                       "regr_syy",
                                       "sem",
                                       "skewness",
                                       "std",
                                       "stddev",
                                       "stddev_pop",
                                       "stddev_samp",
                                       "sum",
                                       "sumkahan",
                                       "try_avg",
                                       "try_sum",
                                       "var_pop",
                                       "var_samp",
                                       "variance",
                                       "wavg",
                                       "weighted_avg"};
    il_token name = il_token_next(text, 0);
    while (name.kind != IL_TOKEN_END) {
        const il_token next = il_token_next(text, name.end);
        for (size_t i = 0; next.kind == IL_TOKEN_OPEN && i < IL_COUNT(sums); i++)
            if (il_token_is(text, name, sums[i])) return true;
        name = next;
    }
    return false;
}

bool *il_find_float_sums(const il_plan *plan) {
    bool *sums = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const il_model *model = plan->steps[i].model;
        sums[i] = !model->query.parsed || names_a_sum(model->query.parsed->text);
        for (size_t j = 0; j < model->upstreams.count; j++) {
            const il_step *upstream = il_plan_step(plan, model->upstreams.items[j]);
            sums[i] |= il_step_is_live(upstream) && sums[upstream->model->index];
        }
    }
    return sums;
}
