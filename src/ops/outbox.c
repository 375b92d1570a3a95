#include "ops/outbox.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/json.h"
#include "plan/names.h"

enum { MOST_LINES = 10, LONGEST_SUBJECT = 1 << 16 };

static const char *folder_of(const il_outbox *outbox) {
    const il_config *config = outbox->config;
    return il_path_join(outbox->arena, config->root,
                        il_path_join(outbox->arena,
                                     il_path_directory(outbox->arena, config->state_path),
                                     "outbox"));
}

static bool wants(il_arena *arena, const il_value *receiver, const char *event,
                  const char *environment) {
    const il_strings names = il_get_strings(arena, receiver, "environments");
    bool fits = !names.count && il_equal(environment, IL_PRODUCTION);
    for (size_t i = 0; i < names.count; i++)
        fits |= fnmatch(names.items[i], environment, FNM_CASEFOLD) == 0;
    return fits && (!il_get(receiver, "events") ||
                    il_strings_have(il_get_strings(arena, receiver, "events"), event));
}

static const char *in_words(const il_outbox *outbox, const char *event, const char *environment,
                            int64_t run, const il_value *items) {
    il_buf text = il_buf_new(outbox->arena);
    il_buf_printf(&text, "%s: %s in %s", outbox->config->name,
                  il_equal(event, "stale") ? "stale data" : event, environment);
    if (run) il_buf_printf(&text, " (run %" PRId64 ")", run);
    for (size_t i = 0; i < il_size(items) && i < MOST_LINES; i++)
        il_buf_printf(&text, "\n%s", il_get_string(il_at(items, i), "message"));
    if (il_size(items) > MOST_LINES)
        il_buf_printf(&text, "\nand %zu more", il_size(items) - MOST_LINES);
    return il_redact(outbox->arena, outbox->config, text.text);
}

/* A name must not become a link or a mention. */
static il_value *for_slack(il_arena *arena, const char *text) {
    il_buf escaped = il_buf_new(arena);
    for (; *text; text++)
        if (strchr("&<>", *text))
            il_buf_puts(&escaped, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
        else
            il_buf_putc(&escaped, *text);
    il_value *body = il_object(arena);
    il_put_string(body, "text", escaped.text);
    return body;
}

static void warn_of(const il_outbox *outbox, il_error *failure) {
    if (failure->status)
        il_warn(outbox->events, "a notification was not sent: %s",
                il_redact(outbox->arena, outbox->config, failure->message));
    il_error_clear(failure);
}

void il_outbox_add(const il_outbox *outbox, const char *event, const char *environment, int64_t run,
                   const il_value *items) {
    il_arena *arena = outbox->arena;
    if (!il_size(items)) return;
    const char *text = in_words(outbox, event, environment, run, items);
    il_value *body = il_object(arena);
    il_put_string(body, "id", il_random_token(arena));
    il_put_string(body, "event", event);
    il_put_string(body, "project", outbox->config->name);
    il_put_string(body, "environment", environment);
    il_put(body, "run", run ? il_int(arena, run) : NULL);
    il_put_string(body, "time", il_time_format(arena, il_now()));
    il_put_string(body, "text", text);
    il_put(body, "items", il_value_copy(arena, items));
    for (size_t i = 0; i < il_size(outbox->config->receivers); i++) {
        const il_value *receiver = il_at(outbox->config->receivers, i);
        const char *url = il_get_string(receiver, "url");
        if (!wants(arena, receiver, event, environment)) continue;
        const char *json = il_json(arena, il_equal(il_get_string(receiver, "format"), "slack")
                                              ? for_slack(arena, text)
                                              : body);
        il_error failure = {0};
        if (!url || strstr(url, "${"))
            il_error_set(&failure, IL_EDEFINITION, (il_location){0},
                         "its url needs a variable that is not set");
        else
            il_file_write(il_format(arena, "%s/%" PRId64 "-%s.json", folder_of(outbox), il_now(),
                                    il_digest(arena, url)),
                          json, strlen(json), &failure);
        warn_of(outbox, &failure);
    }
}

bool il_outbox_remember(const il_outbox *outbox, const char *environment, const char *subject,
                        bool is_wrong) {
    if (!il_size(outbox->config->receivers)) return false;
    il_arena *arena = outbox->arena;
    const char *text = il_format(arena, "%s: %s", environment, subject),
               *path = il_format(arena, "%s/told-%s", folder_of(outbox), il_digest(arena, text));
    if (!is_wrong) return unlink(path) == 0;
    if (il_path_exists(IL_HERE, path)) return false;
    il_error ignored = {0}; /* it is then told again */
    il_file_write(path, text, strlen(text), &ignored);
    il_error_clear(&ignored);
    return true;
}

il_strings il_outbox_remembered(const il_outbox *outbox, const char *environment) {
    il_arena *arena = outbox->arena;
    const char *path = folder_of(outbox), *prefix = il_format(arena, "%s: ", environment);
    il_strings subjects = {0};
    DIR *folder = opendir(path);
    if (!folder) return subjects;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        char *text = NULL;
        size_t length = 0;
        il_error ignored = {0};
        if (il_starts_with(entry->d_name, "told-") &&
            il_file_read(arena, path, entry->d_name, LONGEST_SUBJECT, &text, &length, &ignored) ==
                IL_OK &&
            il_starts_with(text, prefix))
            IL_PUSH(arena, subjects, text + strlen(prefix));
        il_error_clear(&ignored);
    }
    closedir(folder);
    return subjects;
}

void il_outbox_send(const il_outbox *outbox, bool lingers) {
    il_arena *arena = outbox->arena;
    const il_value *receivers = outbox->config->receivers;
    if (!il_size(receivers) || !il_path_exists(IL_HERE, folder_of(outbox))) return;
    il_value *request = il_object(arena), *urls = il_put_object(request, "urls"), *reply = NULL;
    il_put_string(request, "folder", folder_of(outbox));
    il_put_bool(request, "lingers", lingers);
    for (size_t i = 0; i < il_size(receivers); i++) {
        const char *url = il_get_string(il_at(receivers, i), "url");
        if (url) il_put_string(urls, il_digest(arena, url), url);
    }
    il_error failure = {0};
    il_host_call(outbox->host, arena, "notify", request, NULL, &reply, &failure);
    warn_of(outbox, &failure);
    const il_strings complaints = il_get_strings(arena, reply, "complaints");
    for (size_t i = 0; i < complaints.count; i++)
        il_warn(outbox->events, "%s", complaints.items[i]);
}
