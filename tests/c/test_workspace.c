/* interlace.h, as a program that embeds it uses it. `make threads` runs this under TSan too. */
#include <interlace.h>
#include <signal.h>

#include "base/files.h"
#include "base/thread.h"
#include "engine_fixture.h"

enum { ROUNDS = 3 };

static void write_file(const char *folder, const char *path, const char *text) {
    assert_ok(il_file_write(il_path_join(arena, folder, path), text, strlen(text), &err));
}

/* Projects have the same file names, and differ in the amount that their one order has. */
static interlace_workspace *open_shop(const char *folder, int amount) {
    write_file(folder, "data/orders.csv", il_format(arena, "id,amount\n1,%d\n", amount));
    write_file(folder, "models/rates.csv", "rate\n2\n");
    write_file(folder, "models/orders.sql", "FROM 'data/orders.csv'");
    write_file(folder, "models/total.sql",
               "SELECT sum(amount * rate)::BIGINT AS total FROM orders, rates");
    interlace_workspace *workspace = interlace_open(folder, NULL);
    assert_non_null(workspace);
    return workspace;
}

static void add_up(void *sum, struct ArrowArrayStream *rows) {
    struct ArrowArray batch;
    while (rows->get_next(rows, &batch) == 0 && batch.release) {
        const int64_t *numbers = batch.children[0]->buffers[1];
        for (int64_t i = 0; i < batch.length; i++) *(int64_t *)sum += numbers[i];
        batch.release(&batch);
    }
}

static void count_finished(void *count, const char *event) {
    *(int *)count += strstr(event, "model_finished") != NULL;
}

typedef struct user {
    interlace_workspace *workspace;
    int finished, failures;
    int64_t sum;
} user;

static void *use(void *argument) {
    user *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        interlace_call *run = interlace_call_new(self->workspace, "run", NULL);
        interlace_call *query =
            interlace_call_new(self->workspace, "query", "{\"sql\": \"FROM total\"}");
        interlace_on_event(run, count_finished, &self->finished);
        interlace_on_rows(query, add_up, &self->sum);
        self->failures += !interlace_perform(run);
        self->failures += !interlace_perform(query);
        interlace_call_free(run);
        interlace_call_free(query);
    }
    return NULL;
}

static void two_projects_work_at_once_and_leave_the_process_alone(UNUSED_STATE) {
    user users[] = {{open_shop("first", 10)}, {open_shop("second", 700)}};
    assert_int_equal(chdir("state"), 0);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) il_thread_start(&threads[i], use, &users[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(users[i].failures, 0);
        assert_in_range(users[i].finished, 2 * ROUNDS, 3 * ROUNDS);
        interlace_close(users[i].workspace);
    }
    assert_int_equal(users[0].sum, 20 * ROUNDS);
    assert_int_equal(users[1].sum, 1400 * ROUNDS);
    assert_true(il_path_exists(IL_HERE, "warehouse.duckdb"));
    assert_false(il_path_exists(IL_HERE, ".interlace"));
    struct sigaction handling;
    sigaction(SIGINT, NULL, &handling);
    assert_true(handling.sa_handler == SIG_DFL || handling.sa_handler == SIG_IGN);
}

static const char *failure_of(interlace_workspace *workspace, const char *operation,
                              const char *request) {
    interlace_call *call = interlace_call_new(workspace, operation, request);
    interlace_perform(call);
    const interlace_error *error = interlace_failure(call);
    const char *text =
        !error ? "none"
               : il_format(arena, "%s %s:%d %s; %s", error->code, error->file ? error->file : "",
                           error->line, error->message, error->hint ? error->hint : "");
    interlace_call_free(call);
    return text;
}

static void errors_say_what_and_where(UNUSED_STATE) {
    interlace_error *error = NULL;
    assert_null(interlace_open("state", &error));
    assert_contains(error->message, "is not an Interlace project");
    interlace_error_free(error);

    interlace_workspace *shop = open_shop("shop", 1);
    assert_contains(failure_of(shop, "aply", NULL), "did you mean \"apply\"");
    assert_contains(failure_of(shop, "plan", "{"), "usage :0 the request: invalid JSON");
    assert_contains(failure_of(shop, "plan", "{\"selct\": 1}"), "did you mean \"select\"");
    write_file("shop", "models/bad.sql", "SELECT 1,\n  nothing FROM orders");
    assert_contains(failure_of(shop, "apply", NULL), "engine models/bad.sql:2 ");
    interlace_close(shop);
}

typedef struct meddler {
    interlace_workspace *workspace;
    interlace_call *call;
    const char *second_writer, *reader, *planner;
} meddler;

static void meddle(void *context, const char *event) {
    meddler *self = context;
    if (self->reader || !strstr(event, "model_started")) return;
    self->second_writer = failure_of(self->workspace, "run", NULL);
    self->reader = failure_of(self->workspace, "query", "{\"sql\": \"SELECT 1\"}");
    self->planner = failure_of(self->workspace, "plan", NULL);
    interlace_cancel(self->call);
}

static void a_call_that_writes_keeps_others_out_until_it_is_cancelled(UNUSED_STATE) {
    meddler self = {open_shop("shop", 1)};
    write_file("shop", "models/endless.sql", "SELECT sum(range) AS n FROM range(9000000000000000)");
    self.call = interlace_call_new(self.workspace, "apply", NULL);
    interlace_on_event(self.call, meddle, &self);
    assert_false(interlace_perform(self.call));
    assert_string_equal(interlace_failure(self.call)->code, "cancelled");
    assert_contains(self.second_writer, "busy");
    assert_contains(self.reader, "busy");
    assert_string_equal(self.planner, "none");
    interlace_call_free(self.call);
    assert_string_equal(failure_of(self.workspace, "apply", "{\"select\": \"+total\"}"), "none");
    interlace_close(self.workspace);
}

static bool answer(void *given, const char *plan) {
    return *(bool *)given && strstr(plan, "total");
}

static void a_breaking_plan_is_put_to_the_caller(UNUSED_STATE) {
    interlace_workspace *shop = open_shop("shop", 1);
    assert_string_equal(failure_of(shop, "apply", NULL), "none");
    assert_int_equal(unlink("shop/models/total.sql"), 0);
    assert_contains(failure_of(shop, "apply", NULL), "refused");
    for (int attempt = 0; attempt < 2; attempt++) {
        bool agrees = attempt;
        interlace_call *call = interlace_call_new(shop, "apply", NULL);
        interlace_on_confirm(call, answer, &agrees);
        assert_int_equal(interlace_perform(call), agrees);
        interlace_call_free(call);
    }
    interlace_close(shop);
}

static void rows_that_fail_midway_fail_the_call(UNUSED_STATE) {
    interlace_workspace *shop = open_shop("shop", 1);
    interlace_call *call = interlace_call_new(
        shop, "query",
        "{\"sql\": \"SELECT if(range < 3000000, range, error('too far')) FROM range(4000000)\"}");
    int64_t sum = 0;
    interlace_on_rows(call, add_up, &sum);
    assert_false(interlace_perform(call));
    assert_contains(interlace_failure(call)->message, "too far");
    interlace_call_free(call);
    interlace_close(shop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(two_projects_work_at_once_and_leave_the_process_alone),
        ENGINE_TEST(errors_say_what_and_where),
        ENGINE_TEST(a_call_that_writes_keeps_others_out_until_it_is_cancelled),
        ENGINE_TEST(a_breaking_plan_is_put_to_the_caller),
        ENGINE_TEST(rows_that_fail_midway_fail_the_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
