/* The rows that fail one check: those of a refused build, or else those that are published. */
#include "base/suggest.h"
#include "exec/refused.h"
#include "ops/deployed.h"
#include "ops/findings.h"
#include "ops/rows.h"

static const il_option option_model = {"model", IL_OPTION_TEXT, "The model", "MODEL",
                                       .required = true},
                       option_check = {"check", IL_OPTION_TEXT,
                                       "The check, as `checks list` names it", "CHECK",
                                       .required = true};

static il_status find_check(il_call *call, const il_model *model, const il_check **check,
                            il_error *err) {
    il_suggestion nearest = {.typed = il_get_string(call->request, "check")};
    for (size_t i = 0; i < model->checks.count; i++) {
        *check = &model->checks.items[i];
        if (il_equal_nocase((*check)->name, nearest.typed)) return IL_OK;
        il_suggest(&nearest, (*check)->name);
    }
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "model \"%s\" has no check \"%s\"",
                 model->name, nearest.typed);
    il_hint(err, "`interlace checks list -m %s` lists its checks", model->name);
    il_hint_suggestion(err, &nearest);
    return IL_ENOTFOUND;
}

static il_status pose_published(il_call *call, const il_environment *environment,
                                const il_model *model, const il_check *check,
                                il_connection **connection, const il_sql **rows, il_error *err) {
    IL_TRY(il_call_engines(call, err));
    IL_TRY(il_connect(call->engines, model->engine, call->cancel, connection, err));
    const il_compiler compiler = il_published_compiler(call, environment, model->engine);
    return il_check_failing_rows(
        &(il_checking){call->arena, *connection, call->cancel, &compiler, model}, check, rows, err);
}

static il_status refuse_rowless(const il_check *check, const il_value *latest, il_error *err) {
    const char *message = il_get_string(latest, "message");
    il_error_set(err, IL_EREFUSED, check->location, "a %s check has no failing rows to list",
                 il_check_label(check));
    if (message) il_detail(err, "When it last ran, %s.", message);
    return il_hint(err, "`interlace checks run` gives its verdict");
}

static il_status run(il_call *call, il_error *err) {
    const il_model *model = NULL;
    const il_check *check = NULL;
    il_findings findings;
    il_environment *environment = NULL;
    int64_t limit = 0;
    IL_TRY(il_requested_limit(call, 0, &limit, err));
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_project_require(call->project, il_get_string(call->request, "model"), &model, err));
    IL_TRY(find_check(call, model, &check, err));
    IL_TRY(il_call_environment(call, &environment, err));
    IL_TRY(il_findings_load(call, environment, &findings, err));
    const il_value *latest = il_findings_get(&findings, model, check->name);

    il_connection *connection = NULL;
    const il_sql *rows = NULL;
    IL_TRY(il_refused_open(&(il_refused){call->arena, call->host, call->config, environment->name},
                           model, check, &connection, &rows, err));
    const bool was_refused = connection;
    const int64_t failures =
        il_equal(il_get_string(latest, "status"), "failed") ? il_get_int(latest, "failures", 0) : 0;
    il_status status =
        was_refused ? IL_OK
                    : pose_published(call, environment, model, check, &connection, &rows, err);
    if (status == IL_OK)
        status = rows ? il_answer_rows(call, connection, rows, limit, false, err)
                      : refuse_rowless(check, latest, err);
    il_disconnect(connection);
    if (status != IL_OK || !call->result) return status;
    il_put_bool(call->result, "refused", was_refused);
    if (was_refused && failures > IL_MOST_REFUSED_ROWS)
        il_warn(&call->events, "only the first %s were kept",
                il_counted(call->arena, IL_MOST_REFUSED_ROWS, "row"));
    if (!was_refused && failures && !call->gave_part && !il_size(il_get(call->result, "rows")))
        il_warn(&call->events, "the published rows pass; the build that failed was replaced since, "
                               "or ran in another checkout, which has its rows");
    return IL_OK;
}

const il_operation il_op_checks_show = {
    .name = "checks_show",
    .summary = "List all rows that fail a check",
    .shape = "{" IL_ROWS_FIELDS ", refused: boolean}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&option_model, &option_check, &il_option_environment,
                                          &il_option_rows, &il_option_var, NULL},
    .run = run,
    .gives_rows = true,
};
