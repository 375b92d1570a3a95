/* Runs a model's checks in as few statements as it can, and reports on each. */
#include "exec/check/work.h"
#include "exec/sample.h"

static const char contract_name[] = IL_CONTRACT_CHECK;

typedef struct session {
    il_subject subject;
    IL_VEC(il_trial *) trials;
    const il_check *contract; /* stands for `columns` among the trials */
    /* A failed statement has ended the transaction, so nothing more can run or be committed. */
    bool aborted;
} session;

static bool names_later_model(const il_model *model, const il_linked_query *query) {
    for (size_t i = 0; query->parsed && i < query->parsed->references.count; i++)
        if (query->targets[i] && query->targets[i]->index > model->index) return true;
    return false;
}

static bool reads_later_model(const il_model *model, const il_check *check) {
    return (check->to && check->to->index > model->index) ||
           names_later_model(model, &check->query) || names_later_model(model, &check->filter);
}

const il_sql *il_subject_from(const il_subject *subject, const il_sql *query) {
    return IL_SUBJECT_SQL(
        subject, "(%Q\n) AS %I", query,
        il_own_name(subject->arena, subject->dialect, subject->checking->model->table));
}

bool il_trial_may_narrow(const il_subject *subject, const il_trial *trial) {
    const il_check *check = trial->check;
    return subject->checking->touched && check->severity == IL_SEVERITY_ERROR &&
           !check->filter.parsed && !check->allowed_rows && check->allowed_percent <= 0;
}

static void add_trial(session *run, const il_check *check) {
    il_trial *trial = IL_NEW(run->subject.arena, il_trial);
    *trial = (il_trial){check, &run->subject};
    IL_PUSH(run->subject.arena, run->trials, trial);
}

static bool judges_rows(const il_check *check) {
    return check->type <= IL_CHECK_RELATIONSHIPS && check->type != IL_CHECK_FRESHNESS &&
           check->type != IL_CHECK_ROW_COUNT && check->allowed_percent <= 0;
}

static bool is_in_scope(const il_model *model, const il_check *check, il_check_scope scope) {
    if (scope == IL_CHECKS_OF_AGE) return check->type == IL_CHECK_FRESHNESS;
    if (scope == IL_CHECKS_OF_ROWS && (!judges_rows(check) || check->to == model)) return false;
    return scope == IL_CHECKS_ALL || reads_later_model(model, check) == (scope == IL_CHECKS_LATE);
}

static void choose_trials(session *run) {
    const il_model *model = run->subject.checking->model;
    il_check_scope scope = run->subject.checking->scope;
    if (model->columns.count && scope != IL_CHECKS_LATE && scope != IL_CHECKS_OF_AGE) {
        il_check *contract = IL_NEW(run->subject.arena, il_check);
        *contract = (il_check){.name = contract_name, .location = model->columns.items[0].location};
        run->contract = contract;
        add_trial(run, contract);
    }
    for (size_t i = 0; i < model->checks.count; i++) {
        const il_check *check = &model->checks.items[i];
        if (is_in_scope(model, check, scope)) add_trial(run, check);
    }
}

static void notice_abort(session *run) {
    int64_t one = 0;
    il_error refusal = {0};
    run->aborted = il_fetch_int(run->subject.checking->connection,
                                IL_SUBJECT_SQL(&run->subject, "SELECT 1"), &one, &refusal) != IL_OK;
    il_error_clear(&refusal);
}

static void settle(session *run, il_trial *trial, il_status status) {
    if (status == IL_OK) return;
    trial->judged = true;
    notice_abort(run);
}

static il_status filter_subject(il_trial *trial, il_error *err) {
    il_subject *filtered = IL_NEW(trial->subject->arena, il_subject);
    il_sql *query = NULL;
    IL_TRY(
        il_compile_query(trial->subject->checking->compiler, &trial->check->filter, &query, err));
    *filtered = *trial->subject;
    filtered->query = query;
    trial->subject = filtered;
    return IL_OK;
}

static il_status pose(const session *run, il_trial *trial, il_error *err) {
    if (trial->check->filter.parsed) IL_TRY(filter_subject(trial, err));
    const il_subject *subject = trial->subject;
    const il_check *check = trial->check;
    if (check == run->contract) return il_contract_judge(subject, trial, err);
    for (size_t i = 0; i < check->columns.count; i++) {
        const il_column *column = il_column_find(subject->columns, check->columns.items[i]);
        if (!column) {
            il_error_set(err, IL_EDEFINITION, check->location, "the model has no column \"%s\"",
                         check->columns.items[i]);
            return il_hint_columns(err, subject->columns, check->columns.items[i]);
        }
        IL_PUSH(subject->arena, trial->columns, *column);
    }
    return il_check_unit_of(check->type)->pose(subject, trial, err);
}

static const il_sql *scanned_rows(const il_trial *trial) {
    const il_subject *subject = trial->subject;
    return il_subject_from(subject,
                           trial->on_touched ? subject->checking->touched : subject->query);
}

static void judge_count(const il_subject *subject, il_trial *trial, int64_t failures) {
    const char *noun = trial->check->type == IL_CHECK_UNIQUE ? "value" : "row";
    trial->failures = failures;
    trial->message = il_format(subject->arena, "%s %s", il_counted(subject->arena, failures, noun),
                               trial->message);
}

/* One statement for trials that all read the same rows. */
static il_status scan(const il_subject *subject, il_trial *const *trials, size_t count,
                      il_error *err) {
    il_sql *query = IL_SUBJECT_SQL(subject, "SELECT ");
    for (size_t i = 0; i < count; i++) {
        if (trials[i]->measure)
            il_sql_append(query, "%Q", trials[i]->measure);
        else
            il_sql_append(query, "count(CASE WHEN %Q THEN 1 END)", trials[i]->violation);
        il_sql_append(query, " AS _check_%d%s", (int)i, i + 1 < count ? ", " : "");
    }
    il_sql_append(query, " FROM %Q", scanned_rows(trials[0]));
    il_rows rows = {0};
    IL_TRY(il_fetch(subject->checking->connection, subject->arena, query, &rows, err));
    for (size_t i = 0; i < count; i++) {
        il_trial *trial = trials[i];
        int64_t failures = 0;
        if (trial->measure)
            il_check_unit_of(trial->check->type)->judge(subject, trial, il_cell(&rows, 0, i));
        else if (il_parse_int(il_cell(&rows, 0, i), &failures))
            judge_count(subject, trial, failures);
        trial->judged = true;
    }
    return IL_OK;
}

static void share_scan(session *run, bool on_touched) {
    il_arena *arena = run->subject.arena;
    IL_VEC(il_trial *) sharing = {0};
    for (size_t i = 0; i < run->trials.count; i++) {
        il_trial *trial = run->trials.items[i];
        if ((trial->violation || trial->measure) && trial->on_touched == on_touched &&
            trial->subject == &run->subject)
            IL_PUSH(arena, sharing, trial);
    }
    il_error failure = {0};
    if (!sharing.count || run->aborted ||
        scan(&run->subject, sharing.items, sharing.count, &failure) == IL_OK)
        return;
    notice_abort(run);
    /* Each is tried alone to find the one at fault. After an abort, it could be any. */
    bool all_share_failure = run->aborted;
    for (size_t i = 0; i < sharing.count; i++) {
        il_trial *trial = sharing.items[i];
        if (all_share_failure) {
            il_error_from_value(&trial->problem, il_error_to_value(arena, &failure), IL_EENGINE);
            trial->judged = true;
        } else if (!run->aborted) {
            settle(run, trial, scan(&run->subject, &trial, 1, &trial->problem));
        }
    }
    il_error_clear(&failure);
}

static il_status count_offenders(const il_subject *subject, il_trial *trial, il_error *err) {
    int64_t failures = 0;
    IL_TRY(il_fetch_int(
        subject->checking->connection,
        IL_SUBJECT_SQL(subject, "SELECT count(*) AS n FROM (%Q\n) AS offenders", trial->offenders),
        &failures, err));
    judge_count(subject, trial, failures);
    trial->judged = true;
    return IL_OK;
}

static const il_sql *failing_rows(const il_trial *trial) {
    if (trial->offenders)
        return IL_SUBJECT_SQL(trial->subject, "SELECT * FROM (%Q\n) AS offenders",
                              trial->offenders);
    return trial->violation ? IL_SUBJECT_SQL(trial->subject, "SELECT * FROM %Q WHERE %Q",
                                             scanned_rows(trial), trial->violation)
                            : NULL;
}

static il_status weigh_allowance(il_trial *trial, il_error *err) {
    const il_subject *subject = trial->subject;
    const il_check *check = trial->check;
    int64_t allowed = check->allowed_rows, rows = 0;
    if (check->allowed_percent > 0) {
        IL_TRY(il_fetch_int(
            subject->checking->connection,
            IL_SUBJECT_SQL(subject, "SELECT count(*) AS n FROM %Q", scanned_rows(trial)), &rows,
            err));
        allowed = (int64_t)(((double)rows * check->allowed_percent / 100) + 1e-9);
    }
    int64_t failing = trial->failures;
    const bool counts_values = check->type == IL_CHECK_UNIQUE;
    if (allowed && counts_values)
        IL_TRY(il_fetch_int(subject->checking->connection,
                            IL_SUBJECT_SQL(subject,
                                           "SELECT CAST(sum(%I - 1) AS BIGINT) AS n"
                                           " FROM (%Q\n) AS offenders",
                                           "(rows)", trial->offenders),
                            &failing, err));
    trial->allowed = failing <= allowed;
    if (allowed && counts_values)
        trial->message = il_format(subject->arena, "%s, in %s too many", trial->message,
                                   il_counted(subject->arena, failing, "row"));
    if (allowed || rows)
        trial->message = il_format(subject->arena, "%s (%s allowed)", trial->message,
                                   il_counted(subject->arena, allowed, "failure"));
    return IL_OK;
}

static il_status judge_alone(il_trial *trial, il_error *err) {
    const il_subject *subject = trial->subject;
    if (trial->offenders)
        IL_TRY(count_offenders(subject, trial, err));
    else if (!trial->judged)
        IL_TRY(scan(subject, &trial, 1, err));
    if (!trial->failures) return IL_OK;
    IL_TRY(weigh_allowance(trial, err));
    const il_sql *rows = trial->allowed ? NULL : failing_rows(trial);
    return rows ? il_sample_fetch(subject->checking->connection, subject->arena, rows,
                                  &trial->sample, err)
                : IL_OK;
}

static void evaluate(session *run) {
    for (size_t i = 0; i < run->trials.count && !run->aborted; i++)
        settle(run, run->trials.items[i],
               pose(run, run->trials.items[i], &run->trials.items[i]->problem));
    share_scan(run, true);
    share_scan(run, false);
    for (size_t i = 0; i < run->trials.count && !run->aborted; i++) {
        il_trial *trial = run->trials.items[i];
        if (trial->problem.status == IL_OK) settle(run, trial, judge_alone(trial, &trial->problem));
    }
}

static void add_result(const session *run, const il_trial *trial, il_value *results) {
    const il_check *check = trial->check;
    const char *status = trial->failures && !trial->allowed ? "failed" : "passed";
    const char *message = trial->failures ? trial->message : NULL;
    if (trial->problem.status != IL_OK || !trial->judged) {
        status = "error";
        message = trial->judged ? trial->problem.message
                                : "not evaluated, because another check ended the transaction";
    }
    il_value *result = il_add_object(results);
    il_put_string(result, "model", run->subject.checking->model->name);
    il_put_string(result, "name", check->name);
    il_put_string(result, "type", check == run->contract ? contract_name : il_check_label(check));
    il_put_string(result, "severity", il_severity_name(check->severity));
    il_put_string(result, "status", status);
    il_put_int(result, "failures", trial->failures);
    il_put_string(result, "message", message);
    if (trial->sample) il_put(result, "sample", il_value_copy(results->arena, trial->sample));
}

/* Turns the trial's problem into the error that stops the model, if it has to. */
static bool blocks(const session *run, il_trial *trial) {
    const il_check *check = trial->check;
    const char *model = run->subject.checking->model->name;
    il_error *problem = &trial->problem;
    if (problem->status != IL_OK) {
        problem->status = IL_ECHECK;
        il_error_prefix(problem, "check \"%s\" on \"%s\" could not run", check->name, model);
        il_error_locate(problem, check->location);
        return check->severity == IL_SEVERITY_ERROR || run->aborted;
    }
    if (!trial->failures || trial->allowed || check->severity != IL_SEVERITY_ERROR) return false;
    if (check == run->contract)
        il_error_set(problem, IL_ECHECK, check->location,
                     "\"%s\" breaks its `columns` contract: %s", model, trial->message);
    else
        il_error_set(problem, IL_ECHECK, check->location, "check \"%s\" on \"%s\" failed: %s",
                     check->name, model, trial->message);
    if (trial->sample)
        il_detail(problem, "%s", il_sample_text(run->subject.arena, trial->sample, check->columns));
    const il_checking *checking = run->subject.checking;
    const il_sql *rows = checking->on_refusal && !run->aborted ? failing_rows(trial) : NULL;
    if (!rows) return true;
    checking->on_refusal(checking, check, rows);
    if (trial->failures > (int64_t)il_size(il_get(trial->sample, "rows")))
        il_hint(problem, "`interlace checks show %s %s` lists all of them", model, check->name);
    return true;
}

static il_status find_subject(il_subject *subject, il_error *err) {
    const il_checking *checking = subject->checking;
    il_sql *query = NULL;
    IL_TRY(il_compile_read(checking->compiler, checking->model, &query, err));
    subject->query = query;
    return il_describe(checking->connection, checking->arena, query, &subject->columns, err);
}

il_status il_check_failing_rows(const il_checking *checking, const il_check *check,
                                const il_sql **rows, il_error *err) {
    session run = {{checking, checking->arena, il_connection_dialect(checking->connection)}};
    il_trial trial = {check, &run.subject};
    *rows = NULL;
    if (check->type == IL_CHECK_PYTHON) return IL_OK;
    IL_TRY(find_subject(&run.subject, err));
    IL_TRY(pose(&run, &trial, err));
    *rows = failing_rows(&trial);
    return IL_OK;
}

il_status il_checks_run(const il_checking *checking, il_value *results, il_error *err) {
    session run = {{checking, checking->arena, il_connection_dialect(checking->connection)}};
    choose_trials(&run);
    if (!run.trials.count) return IL_OK;
    IL_TRY(find_subject(&run.subject, err));
    evaluate(&run);
    bool cancelled = il_cancel_check(checking->cancel, err) != IL_OK;
    il_status status = cancelled ? IL_ECANCELLED : IL_OK;
    for (size_t i = 0; i < run.trials.count; i++) {
        il_trial *trial = run.trials.items[i];
        if (!cancelled) add_result(&run, trial, results);
        if (!cancelled && blocks(&run, trial)) status = il_error_append(err, &trial->problem);
        il_error_clear(&trial->problem);
    }
    return status;
}
