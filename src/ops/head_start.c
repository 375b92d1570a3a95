#include "ops/head_start.h"

#include "base/thread.h"
#include "state/load.h"
#include "state/lock.h"

typedef struct reading {
    il_call *call;
    il_error *err;
    il_status status;
    il_arena *records_arena;
} reading;

static void read_project(void *context) {
    reading *self = context;
    self->status = il_call_project(self->call, self->err);
}

static void read_records(void *context) {
    const reading *self = context;
    il_error ignored = {0};
    if (il_call_state(self->call, &ignored) == IL_OK)
        il_records_load(self->call->state, self->records_arena, &self->call->records, &ignored);
    il_error_clear(&ignored);
}

/* A fault in the state is met again, and reported, in its turn. */
il_status il_read_records_ahead(il_call *call, il_error *err) {
    IL_TRY(il_call_config(call, err));
    if (call->project || call->state || call->writes || call->config->state_url)
        return il_call_project(call, err);
    reading both = {call, err, .records_arena = il_arena_new()};
    il_arena_adopt(call->arena, both.records_arena);
    il_side_by_side(read_project, read_records, &both);
    return both.status;
}

static bool is_one_file(const il_config *config) {
    const il_engine_config *engine = config->default_engine;
    return config->engines.count == 1 && !config->state_url && engine->dialect->is_embedded &&
           !il_size(engine->attach) && il_path_exists(config->root, engine->database);
}

/* An engine that fails to open stays closed, and the first real connection reports why. */
static void *open_engine(void *context) {
    const il_call *call = context;
    il_connection *connection = NULL;
    il_error ignored = {0};
    il_connect(call->own_engines, call->config->default_engine, NULL, &connection, &ignored);
    il_disconnect(connection);
    il_error_clear(&ignored);
    return NULL;
}

il_status il_open_engine_ahead(il_call *call, il_error *err) {
    IL_TRY(il_call_config(call, err));
    /* A Python file may itself open the warehouse, or call Interlace, as it is imported. */
    if (call->engines || call->lock || il_get(call->request, "wait") ||
        !is_one_file(call->config) || il_project_has_python(call->config))
        return IL_OK;
    il_error busy = {0};
    if (call->writes &&
        il_lock_acquire(call->config, call->host, &call->own_lock, &busy) != IL_OK) {
        il_error_clear(&busy);
        return IL_OK;
    }
    call->lock = call->own_lock;
    IL_TRY(il_call_engines(call, err));
    call->has_opener = il_thread_try(&call->opener, open_engine, call);
    return IL_OK;
}
