/* Moves the state from its SQLite file to `state_url`. */
#include "base/files.h"
#include "ops/operation.h"
#include "state/load.h"
#include "state/lock.h"
#include "state/move.h"

static il_status copy_from(il_call *call, const il_config *local, const il_lock *lock,
                           il_error *err) {
    il_state *file = NULL;
    IL_TRY(il_state_open(local, call->host, IL_READ_WRITE, &file, err));
    il_lock_cover(lock, file);
    il_status status = il_call_state(call, err);
    if (status == IL_OK) status = il_state_copy(file, call->state, err);
    il_state_close(file);
    return status;
}

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_config(call, err));
    il_config local = *call->config;
    if (!local.state_url) {
        il_error_set(err, IL_EREFUSED, (il_location){.file = IL_CONFIG_FILE},
                     "there is no `state_url` to move the state to");
        return il_hint(err, "add `state_url: postgresql://...` first");
    }
    if (!il_path_exists(local.root, local.state_path))
        return il_fail(err, IL_ENOTFOUND, "there is no state in \"%s\" to move", local.state_path);
    local.state_url = NULL;
    /* The file is set aside, so that nobody goes on from it by taking `state_url` out again. */
    const char *kept = il_format(call->arena, "%s.moved", local.state_path);
    il_lock *lock = NULL;
    IL_TRY(il_lock_acquire(&local, call->host, &lock, err));
    il_status status = copy_from(call, &local, lock, err);
    if (status == IL_OK)
        status = il_file_move_into_place(il_path_join(call->arena, local.root, local.state_path),
                                         il_path_join(call->arena, local.root, kept), err);
    il_lock_release(lock);
    IL_TRY(status);
    il_records *moved = NULL;
    IL_TRY(il_records_load(call->state, call->arena, &moved, err));
    call->result = il_object(call->arena);
    il_put_int(call->result, "environments", (int64_t)moved->environments.count);
    il_put_int(call->result, "builds", (int64_t)moved->builds.count);
    il_put_string(call->result, "kept", kept);
    return IL_OK;
}

const il_operation il_op_state_move = {
    .name = "state_move",
    .summary = "Move the state from its SQLite file to state_url",
    .shape = "{environments: integer, builds: integer, kept: string}",
    .effect = IL_WRITES,
    .scope = IL_LOCKS_PROJECT,
    .options = (const il_option *const[]){NULL},
    .run = run,
    .administers = true,
};
