#include "cli/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/system.h"
#include "cli/actions.h"
#include "cli/grid.h"
#include "cli/report.h"

enum { FRAME_MILLISECONDS = 80, MOST_LIVE_MODELS = 8, NAME_WIDTH = 32, BAR_WIDTH = 24 };
enum { SECONDS_BETWEEN_REMINDERS = 30 };

typedef struct running_model {
    const char *name, *action;
    char note[80];
    int64_t started_at;
} running_model;

struct il_progress {
    il_arena *arena;
    il_output *log;
    const il_cancel *cancel;
    pthread_mutex_t mutex;
    int64_t total, finished, started_at;
    IL_VEC(running_model) running;

    bool live;
    atomic_bool stopping;
    pthread_t painter;
    int live_lines;
    /* While the view is live, what models print is read from here and shown above it. */
    int printed;
    char partial_line[4096];
    size_t partial_length;

    /* Without a live view, a log is told now and then what is taking so long. */
    bool reminding;
    pthread_t reminder;
    pthread_cond_t closing;
};

static void erase_live_view(il_progress *progress) {
    if (!progress->live_lines) return;
    char sequence[32];
    int length = snprintf(sequence, sizeof sequence, "\r\033[%dA\033[J", progress->live_lines);
    il_output_write(progress->log, sequence, (size_t)length);
    progress->live_lines = 0;
}

/* A line that wrapped would be miscounted when it is erased. */
static void draw_line(il_progress *progress, il_arena *arena, il_style style, const char *text) {
    il_print(progress->log, style, "%s",
             il_shorten(arena, il_one_line(arena, text), il_output_width(progress->log) - 1));
    il_print(progress->log, IL_PLAIN, "\n");
    progress->live_lines++;
}

static const char *spinner(const il_output *log, int64_t now) {
    static const char *const dots[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    static const char *const strokes[] = {"|", "/", "-", "\\"};
    size_t frame = (size_t)(now / 1000 / FRAME_MILLISECONDS);
    return log->unicode ? dots[frame % IL_COUNT(dots)] : strokes[frame % IL_COUNT(strokes)];
}

static const char *status_line(const il_progress *progress, il_arena *arena, int64_t now) {
    if (il_cancelled(progress->cancel)) return "Stopping. Press Ctrl-C again to quit at once.";
    bool unicode = progress->log->unicode;
    il_buf line = il_buf_new(arena);
    for (int64_t i = 0; i < BAR_WIDTH; i++) {
        bool done = i * progress->total < progress->finished * BAR_WIDTH;
        il_buf_puts(&line, done ? (unicode ? "━" : "#") : (unicode ? "┄" : "."));
    }
    il_buf_printf(&line, " %lld/%lld  %s", (long long)progress->finished,
                  (long long)progress->total,
                  il_show_seconds(arena, il_seconds(now - progress->started_at)));
    return line.text;
}

static void draw_live_view(il_progress *progress) {
    il_arena *arena = il_arena_new();
    int64_t now = il_monotonic();
    for (size_t i = 0; i < progress->running.count && i < MOST_LIVE_MODELS; i++) {
        const running_model *model = &progress->running.items[i];
        draw_line(progress, arena, IL_CYAN,
                  il_format(arena, "%s %-10s %-*s %6s  %s", spinner(progress->log, now),
                            il_action_words_for(model->action)->doing, NAME_WIDTH, model->name,
                            il_show_seconds(arena, il_seconds(now - model->started_at)),
                            model->note));
    }
    draw_line(progress, arena, IL_DIM, status_line(progress, arena, now));
    il_arena_free(arena);
}

/* Shows the whole lines that models have printed, or with `all` the rest too. */
static void relay_lines(il_progress *progress, bool all) {
    char *text = progress->partial_line;
    const char *last_break = il_find_last(text, '\n', progress->partial_length);
    size_t length = last_break ? (size_t)(last_break - text) + 1 : 0;
    if (all || (!length && progress->partial_length == sizeof progress->partial_line))
        length = progress->partial_length;
    if (!length) return;
    erase_live_view(progress);
    il_print(progress->log, IL_PLAIN, "%.*s%s", (int)length, text,
             text[length - 1] == '\n' ? "" : "\n");
    progress->partial_length -= length;
    memmove(text, text + length, progress->partial_length);
}

static bool relay_printed(il_progress *progress) {
    /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the pipe does not block */
    ssize_t got = read(progress->printed, progress->partial_line + progress->partial_length,
                       sizeof progress->partial_line - progress->partial_length);
    if (got <= 0) return false;
    progress->partial_length += (size_t)got;
    relay_lines(progress, false);
    return true;
}

static void *paint(void *context) {
    il_progress *progress = context;
    while (!atomic_load(&progress->stopping)) {
        poll(&(struct pollfd){.fd = progress->printed, .events = POLLIN}, 1, FRAME_MILLISECONDS);
        pthread_mutex_lock(&progress->mutex);
        relay_printed(progress);
        erase_live_view(progress);
        draw_live_view(progress);
        il_output_flush(progress->log);
        pthread_mutex_unlock(&progress->mutex);
    }
    return NULL;
}

static void point_standard_streams_at(int file) {
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
}

static void go_live(il_progress *progress) {
    int ends[2];
    if (progress->live || il_pipe_open(ends) != 0) return;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    progress->printed = ends[0];
    atomic_store(&progress->stopping, false);
    progress->live = pthread_create(&progress->painter, NULL, paint, progress) == 0;
    if (progress->live)
        point_standard_streams_at(ends[1]);
    else
        close(ends[0]);
    close(ends[1]);
}

void il_progress_pause(il_progress *progress) {
    if (!progress->live) return;
    atomic_store(&progress->stopping, true);
    point_standard_streams_at(progress->log->file);
    pthread_join(progress->painter, NULL);
    while (relay_printed(progress)) {
    }
    relay_lines(progress, true);
    close(progress->printed);
    progress->live = false;
    erase_live_view(progress);
    il_output_flush(progress->log);
}

static void *remind(void *context) {
    il_progress *progress = context;
    pthread_mutex_lock(&progress->mutex);
    while (!atomic_load(&progress->stopping)) {
        const struct timespec due = {.tv_sec = time(NULL) + SECONDS_BETWEEN_REMINDERS};
        if (pthread_cond_timedwait(&progress->closing, &progress->mutex, &due) == 0) continue;
        il_arena *arena = il_arena_new();
        for (size_t i = 0; i < progress->running.count; i++) {
            const running_model *model = &progress->running.items[i];
            il_print(progress->log, IL_PLAIN, "still %s %s (%s)%s%s\n",
                     il_action_words_for(model->action)->doing, model->name,
                     il_show_seconds(arena, il_seconds(il_monotonic() - model->started_at)),
                     *model->note ? ": " : "", model->note);
        }
        il_output_flush(progress->log);
        il_arena_free(arena);
    }
    pthread_mutex_unlock(&progress->mutex);
    return NULL;
}

static void stop_reminding(il_progress *progress) {
    pthread_mutex_lock(&progress->mutex);
    atomic_store(&progress->stopping, true);
    pthread_cond_signal(&progress->closing);
    pthread_mutex_unlock(&progress->mutex);
    if (progress->reminding) pthread_join(progress->reminder, NULL);
}

static running_model *find_running(const il_progress *progress, const il_value *event) {
    for (size_t i = 0; i < progress->running.count; i++)
        if (il_equal(progress->running.items[i].name, il_get_string(event, "model")))
            return &progress->running.items[i];
    return NULL;
}

static void on_run_started(il_progress *progress, const il_value *event) {
    progress->total = il_get_int(event, "models", 0);
    progress->finished = 0;
    progress->started_at = il_monotonic();
}

static void on_model_started(il_progress *progress, const il_value *event) {
    IL_PUSH(progress->arena, progress->running,
            {.name = il_strdup(progress->arena, il_get_string(event, "model")),
             .action = il_strdup(progress->arena, il_get_string(event, "action")),
             .started_at = il_monotonic()});
    if (progress->log->colour)
        go_live(progress);
    else if (!progress->reminding)
        progress->reminding = pthread_create(&progress->reminder, NULL, remind, progress) == 0;
}

static void on_model_progress(il_progress *progress, const il_value *event) {
    running_model *model = find_running(progress, event);
    if (!model) return;
    il_arena *arena = il_arena_new();
    const char *message = il_get_string(event, "message");
    int64_t rows = il_get_int(event, "rows", 0);
    (void)snprintf(model->note, sizeof model->note, "%s%s%s", message ? message : "",
                   message && rows > 0 ? ", " : "", rows > 0 ? il_counted(arena, rows, "row") : "");
    il_arena_free(arena);
}

static void print_outcome(il_progress *progress, il_arena *arena, const il_value *event) {
    il_output *log = progress->log;
    const char *status = il_get_string(event, "status"), *action = il_get_string(event, "action");
    bool ok = il_equal(status, "ok"), failed = il_equal(status, "failed");
    if (log->unicode) {
        il_print(log, il_status_style(status), "%s ", ok ? "✓" : failed ? "✗" : "-");
    } else {
        const char *total = il_format(arena, "%lld", (long long)progress->total);
        il_print(log, IL_DIM, "[%*lld/%s] ", (int)strlen(total), (long long)progress->finished,
                 total);
    }
    il_print(log, il_status_style(status), "%-10s",
             ok ? il_action_words_for(action)->done : status);
    const char *name = il_one_line(arena, il_get_string(event, "model"));
    il_print(log, IL_PLAIN, " %s", name);
    if (ok || failed) {
        size_t width = il_text_width(name);
        const char *rows = il_show_row_changes(arena, action, il_get(event, "rows"));
        il_print_spaces(log, width < NAME_WIDTH ? NAME_WIDTH - width : 0);
        il_print(log, IL_DIM, " %6s", il_show_seconds(arena, il_get_float(event, "seconds", 0)));
        if (*rows) il_print(log, IL_PLAIN, "  %s", rows);
    }
    il_print(log, IL_PLAIN, "\n");
}

static void on_model_finished(il_progress *progress, const il_value *event) {
    running_model *model = find_running(progress, event);
    if (model) {
        size_t after = --progress->running.count - (size_t)(model - progress->running.items);
        memmove(model, model + 1, after * sizeof *model);
    }
    progress->finished++;
    il_arena *arena = il_arena_new();
    erase_live_view(progress);
    print_outcome(progress, arena, event);
    if (progress->live) draw_live_view(progress);
    il_output_flush(progress->log);
    il_arena_free(arena);
}

static void on_cases_started(il_progress *progress, const il_value *event) {
    progress->total = il_get_int(event, "cases", 0);
    il_print(progress->log, IL_PLAIN, "Trying %s cases on %s, in the schema %s.\n",
             il_get_string(event, "cases"), il_get_string(event, "version"),
             il_get_string(event, "schema"));
    il_output_flush(progress->log);
}

/* The report comes at the end; this is a sign of life. */
static void on_case_finished(il_progress *progress, const il_value *event) {
    const bool holds = il_get_bool(il_get(event, "case"), "holds");
    il_print(progress->log, holds ? IL_GREEN : IL_RED, holds ? "." : "F");
    if (++progress->finished == progress->total) il_print(progress->log, IL_PLAIN, "\n\n");
    il_output_flush(progress->log);
}

static void on_warning(il_progress *progress, const il_value *event) {
    erase_live_view(progress);
    il_report_warning(progress->log, event);
}

static void on_event(void *context, const il_value *event) {
    static const struct {
        const char *type;
        void (*handle)(il_progress *progress, const il_value *event);
    } handlers[] = {
        {"warning", on_warning},
        {"run_started", on_run_started},
        {"model_started", on_model_started},
        {"model_progress", on_model_progress},
        {"model_finished", on_model_finished},
        {"cases_started", on_cases_started},
        {"case_finished", on_case_finished},
    };
    il_progress *progress = context;
    pthread_mutex_lock(&progress->mutex);
    for (size_t i = 0; i < IL_COUNT(handlers); i++)
        if (il_equal(il_get_string(event, "type"), handlers[i].type))
            handlers[i].handle(progress, event);
    pthread_mutex_unlock(&progress->mutex);
}

il_progress *il_progress_open(il_output *log, const il_cancel *cancel) {
    il_arena *arena = il_arena_new();
    il_progress *progress = IL_NEW(arena, il_progress);
    progress->arena = arena;
    progress->log = log;
    progress->cancel = cancel;
    pthread_mutex_init(&progress->mutex, NULL);
    pthread_cond_init(&progress->closing, NULL);
    return progress;
}

il_events il_progress_events(il_progress *progress) { return (il_events){on_event, progress}; }

void il_progress_close(il_progress *progress) {
    il_progress_pause(progress);
    stop_reminding(progress);
    pthread_cond_destroy(&progress->closing);
    pthread_mutex_destroy(&progress->mutex);
    il_arena_free(progress->arena);
}
