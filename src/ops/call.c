#include "ops/call.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "base/thread.h"
#include "exec/recovery.h"
#include "exec/replica.h"
#include "plan/names.h"
#include "project/selector.h"
#include "state/load.h"
#include "state/lock.h"
#include "state/runs.h"

il_status il_call_config(il_call *call, il_error *err) {
    if (call->config) return IL_OK;
    il_config *config = NULL;
    IL_TRY(il_config_load_hosted(call->arena, call->host, call->environment,
                                 il_get_strings(call->arena, call->request, "var"), &config, err));
    call->config = config;
    return IL_OK;
}

void il_call_warn(il_call *call, il_warnings warnings) {
    for (size_t i = 0; i < warnings.count; i++)
        il_emit(&call->events, il_warning_to_value(call->arena, &warnings.items[i]));
}

il_status il_call_project(il_call *call, il_error *err) {
    if (call->project) return IL_OK;
    il_project *project = NULL;
    IL_TRY(il_call_config(call, err));
    IL_TRY(il_project_load(call->arena, call->config, call->host, &project, err));
    call->project = project;
    il_call_warn(call, project->warnings);
    return IL_OK;
}

static il_access access_of(const il_call *call) {
    return call->writes ? IL_READ_WRITE : IL_READ_ONLY;
}

il_status il_call_engines(il_call *call, il_error *err) {
    IL_TRY(il_call_config(call, err));
    if (!call->engines)
        call->engines = call->own_engines =
            il_engines_open(call->config, call->host, access_of(call));
    return IL_OK;
}

const char *il_current_user(il_arena *arena) {
    const char *given = getenv("INTERLACE_USER");
    if (given && *given) return il_strdup(arena, given);
    struct passwd account, *found = NULL;
    char texts[4096];
    getpwuid_r(getuid(), &account, texts, sizeof texts, &found);
    return found ? il_strdup(arena, found->pw_name) : il_format(arena, "uid %u", getuid());
}

il_call il_call_part(const il_call *whole, const il_value *request) {
    return (il_call){whole->arena,
                     whole->host,
                     request,
                     whole->cancel,
                     whole->events,
                     .config = whole->config,
                     .project = whole->project,
                     .engines = whole->engines,
                     .lock = whole->lock,
                     .user = whole->user,
                     .writes = whole->writes,
                     .writer = whole->writer};
}

static il_status begin_writing(il_call *call, il_error *err) {
    call->warehouse->writer = call->writer ? call->writer : IL_SWEEPER;
    IL_TRY(il_recover(call->warehouse, err));
    call->records = call->warehouse->records;
    return call->own_lock ? il_runs_abandon(call->state, err) : IL_OK;
}

static il_status become_writer(il_call *call, il_error *err) {
    IL_TRY(il_call_engines(call, err));
    call->warehouse = IL_NEW(call->arena, il_warehouse);
    *call->warehouse =
        (il_warehouse){call->arena,
                       call->config,
                       call->engines,
                       call->state,
                       .cancel = call->cancel,
                       .events = &call->events,
                       .lock = call->lock,
                       .author = {call->user ? call->user : il_current_user(call->arena)}};
    return begin_writing(call, err);
}

static il_status take_lock(il_call *call, const char *typed, il_error *err) {
    int64_t patience = typed ? INT64_MAX : 0;
    if (typed && !il_equal(typed, IL_FOREVER) && !il_duration_parse(typed, &patience)) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "the wait \"%s\" is not a duration", typed);
        return il_hint(err, "write it as 30s, 10m or " IL_FOREVER);
    }
    const int64_t began = il_monotonic();
    for (bool explained = false;; explained = true) {
        const il_status status = il_lock_take(
            call->lock, il_writers_share(call->config) ? call->writer : NULL, explained, err);
        if (status != IL_EBUSY) return status;
        if (!typed) return il_hint(err, "add --wait to go on when it has finished, or stop it");
        if (il_monotonic() - began >= patience) return status;
        if (!explained) il_warn(&call->events, "%s; waiting for it", err->message);
        il_error_clear(err);
        IL_TRY(il_cancel_check(call->cancel, err));
    }
}

static il_status open_state(il_call *call, il_access access, il_error *err) {
    IL_TRY(il_state_open(call->config, call->host, access, &call->state, err));
    if (call->lock) il_lock_cover(call->lock, call->state);
    return IL_OK;
}

il_status il_call_state(il_call *call, il_error *err) {
    if (call->state) return IL_OK;
    IL_TRY(il_call_config(call, err));
    if (call->writes && !call->lock) {
        IL_TRY(il_lock_open(call->config, call->host, &call->own_lock, err));
        call->lock = call->own_lock;
        IL_TRY(take_lock(call, il_get_string(call->request, "wait"), err));
    }
    IL_TRY(open_state(call, access_of(call), err));
    return call->writes ? become_writer(call, err) : IL_OK;
}

il_status il_call_write_as(il_call *call, const char *writer, bool may_wait, il_error *err) {
    il_lock_end_turn(call->lock);
    call->writer = writer;
    if (il_lock_is_shared(call->lock))
        IL_TRY(take_lock(call, may_wait ? il_get_string(call->request, "wait") : NULL, err));
    return begin_writing(call, err);
}

il_status il_call_edit_state(il_call *call, il_error *err) {
    IL_TRY(il_call_config(call, err));
    return open_state(call, IL_READ_WRITE, err);
}

il_status il_call_records(il_call *call, il_error *err) {
    IL_TRY(il_call_state(call, err));
    return call->records ? IL_OK : il_records_load(call->state, call->arena, &call->records, err);
}

static il_status find_environment(il_call *call, const char *typed, il_environment **environment,
                                  il_error *err) {
    const char *name = IL_PRODUCTION;
    if (typed) IL_TRY(il_environment_name(call->arena, typed, &name, err));
    IL_TRY(il_call_records(call, err));
    *environment = il_records_environment(call->arena, call->records, name);
    return IL_OK;
}

il_status il_call_environment(il_call *call, il_environment **environment, il_error *err) {
    return find_environment(call, il_get_string(call->request, "environment"), environment, err);
}

il_status il_call_existing_environment(il_call *call, const char *key, il_environment **environment,
                                       il_error *err) {
    return il_call_named_environment(call, il_get_string(call->request, key), environment, err);
}

il_status il_call_named_environment(il_call *call, const char *typed, il_environment **environment,
                                    il_error *err) {
    IL_TRY(find_environment(call, typed, environment, err));
    if ((*environment)->generation) return IL_OK;
    il_suggestion suggestion = {.typed = (*environment)->name};
    for (size_t i = 0; i < call->records->environments.count; i++)
        il_suggest(&suggestion, call->records->environments.items[i]->name);
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "nothing is published in the environment \"%s\"", suggestion.typed);
    if (suggestion.best)
        il_hint_suggestion(err, &suggestion);
    else
        il_hint(err,
                "`interlace env list` shows the environments, and `interlace apply` makes one");
    return IL_ENOTFOUND;
}

il_status il_call_engine(il_call *call, const char *name, const il_engine_config **engine,
                         il_error *err) {
    IL_TRY(il_call_config(call, err));
    *engine = name ? il_config_engine(call->config, name) : call->config->default_engine;
    if (*engine) return IL_OK;
    il_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < call->config->engines.count; i++)
        il_suggest(&suggestion, call->config->engines.items[i]->name);
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "the project has no engine \"%s\"", name);
    il_hint_suggestion(err, &suggestion);
    return IL_ENOTFOUND;
}

static bool asks_about_state(il_arena *arena, il_strings selectors) {
    return strstr(il_lower(arena, il_join(arena, selectors, " ")), "state:");
}

il_status il_call_selection(il_call *call, bool **selected, il_error *err) {
    IL_TRY(il_call_project(call, err));
    const il_models models = call->project->models;
    const il_strings select = il_get_strings(call->arena, call->request, "select");
    const il_strings exclude = il_get_strings(call->arena, call->request, "exclude");
    bool *modified = IL_NEW_ARRAY(call->arena, bool, models.count);
    if (asks_about_state(call->arena, select) || asks_about_state(call->arena, exclude)) {
        il_environment *environment = NULL;
        IL_TRY(il_call_environment(call, &environment, err));
        for (size_t i = 0; i < models.count; i++) {
            const il_entry *entry = il_environment_entry(environment, models.items[i]->name);
            modified[i] = !entry || !il_equal(entry->fingerprint, models.items[i]->fingerprint);
        }
    }
    return il_select_models(call->arena, call->project, select, exclude, modified, selected, err);
}

void il_call_close(il_call *call) {
    if (call->has_opener) pthread_join(call->opener, NULL);
    call->has_opener = false;
    /* A daemon copies after many of its runs at once. */
    if (call->warehouse && call->warehouse->has_deployed && !call->run)
        il_replicas_refresh(call->warehouse);
    if (call->warehouse) il_warehouse_close(call->warehouse);
    if (call->own_engines) call->engines = NULL;
    if (call->own_lock) call->lock = NULL;
    il_engines_close(call->own_engines);
    il_state_close(call->state);
    il_lock_release(call->own_lock);
    call->warehouse = NULL;
    call->own_engines = NULL;
    call->state = NULL;
    call->own_lock = NULL;
}
