/* Drops an environment's views and generations. Its builds stay until gc. */
#include <fnmatch.h>
#include <string.h>

#include "exec/drop.h"
#include "ops/operation.h"

static const il_option option_name = {"name", IL_OPTION_TEXT,
                                      "The environment, or a glob of sandboxes", "NAME",
                                      .required = true},
                       option_force = {"force", IL_OPTION_FLAG,
                                       "Drop it even if it is prod, or on an unknown engine"},
                       option_if_exists = {"if_exists", IL_OPTION_FLAG,
                                           "Succeed also if there is none"};

typedef IL_VEC(const il_environment *) environments;

/* A glob never takes production. */
static il_status find(il_call *call, const char *name, environments *found, il_error *err) {
    const bool may_lack = il_get_bool(call->request, "if_exists"), is_glob = strpbrk(name, "*?[");
    if (!is_glob) {
        il_environment *named = NULL;
        const il_status status = il_call_existing_environment(call, "name", &named, err);
        if (status == IL_OK) IL_PUSH(call->arena, *found, named);
        if (status != IL_ENOTFOUND || !may_lack) return status;
        il_error_clear(err);
        return IL_OK;
    }
    IL_TRY(il_call_records(call, err));
    for (size_t i = 0; i < call->records->environments.count; i++) {
        const il_environment *each = call->records->environments.items[i];
        if (!il_equal(each->name, IL_PRODUCTION) && fnmatch(name, each->name, FNM_CASEFOLD) == 0)
            IL_PUSH(call->arena, *found, each);
    }
    if (found->count || may_lack) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "no sandbox matches \"%s\"", name);
    return il_hint(err, "`interlace env list` shows them; with --if-exists this is no error");
}

static il_status drop(il_call *call, const il_environment *environment, il_strings *names,
                      int64_t *views, il_error *err) {
    const bool forced = il_get_bool(call->request, "force");
    if (il_equal(environment->name, IL_PRODUCTION) && !forced) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "dropping prod takes away every view that its readers use");
        return il_hint(err, "add --force to do so");
    }
    if (!il_equal(environment->name, call->writer)) {
        IL_TRY(il_call_write_as(call, environment->name, true, err));
        environment = il_records_environment(call->arena, call->records, environment->name);
    }
    if (!environment->generation) return IL_OK; /* another command was quicker */
    const char *engine = forced ? NULL : il_unknown_engine_of(call->warehouse, environment);
    if (engine) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "%s has views on the engine \"%s\", which this checkout does not know",
                     environment->name, engine);
        return il_hint(err,
                       "drop it from its own branch, or add --force to leave those views behind");
    }
    IL_TRY(il_drop_environment(call->warehouse, environment, err));
    IL_PUSH(call->arena, *names, environment->name);
    *views += il_environment_views(environment);
    return IL_OK;
}

/* One that cannot be dropped does not keep the others. */
static il_status run(il_call *call, il_error *err) {
    const char *name = il_get_string(call->request, "name");
    environments doomed = {0};
    call->writer = il_lower(call->arena, name);
    IL_TRY(find(call, name, &doomed, err));
    il_strings names = {0};
    int64_t views = 0;
    for (size_t i = 0; i < doomed.count && !il_cancelled(call->cancel); i++) {
        il_error failure = {0};
        drop(call, doomed.items[i], &names, &views, &failure);
        il_error_append(err, &failure);
    }
    if (!err->status && names.count < doomed.count) IL_TRY(il_cancel_check(call->cancel, err));
    if (err->status && !names.count) return err->status;
    call->result = il_object(call->arena);
    il_put_string(call->result, "environment", names.count == 1 ? names.items[0] : name);
    il_put_int(call->result, "views", views);
    il_put(call->result, "dropped", il_string_list(call->arena, names));
    return err->status;
}

const il_operation il_op_env_drop = {
    .name = "env_drop",
    .summary = "Drop an environment and its views",
    .shape = "{environment: string, views: integer, dropped: [string]}",
    .effect = IL_WRITES,
    .scope = IL_LOCKS_CHOSEN,
    .options = (const il_option *const[]){&option_name, &option_force, &option_if_exists,
                                          &il_option_wait, NULL},
    .run = run,
    .changes_named = &option_name,
};
