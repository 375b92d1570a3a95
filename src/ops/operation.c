#include "ops/operation.h"

#include "base/suggest.h"
#include "base/yaml.h"
#include "exec/redact.h"
#include "ops/alerts.h"
#include "state/lock.h"

#define ROW(operation) extern const il_operation operation;
#include "op_rows.inc"
#undef ROW

const il_operation *const il_operations[] = {
#define ROW(operation) &(operation),
#include "op_rows.inc"
#undef ROW
    NULL,
};

const il_option il_option_environment = {"environment", IL_OPTION_TEXT,
                                         "the environment (default: prod)", "ENV", 'e'};
const il_option il_option_select = {
    "select", IL_OPTION_LIST,
    "models to take: name, glob, tag:, path:, source: or state:modified, with + and &", "SELECTOR",
    's'};
const il_option il_option_exclude = {"exclude", IL_OPTION_LIST, "models to leave out", "SELECTOR"};
const il_option il_option_parallelism = {"parallelism", IL_OPTION_INTEGER,
                                         "how many models are built at once", "N"};
const il_option il_option_var = {"var", IL_OPTION_LIST, "override a variable", "NAME=VALUE"};

const il_option il_option_wait = {"wait", IL_OPTION_TEXT,
                                  "wait for another writer to finish, for this long or forever",
                                  "[DURATION]", .when_bare = IL_FOREVER};

const il_operation *il_operation_find(const char *name) {
    for (const il_operation *const *operation = il_operations; *operation; operation++)
        if (il_equal((*operation)->name, name)) return *operation;
    return NULL;
}

il_status il_operation_require(const char *name, const il_operation **operation, il_error *err) {
    *operation = il_operation_find(name);
    if (*operation) return IL_OK;
    il_suggestion suggestion = {.typed = name};
    for (const il_operation *const *each = il_operations; *each; each++)
        il_suggest(&suggestion, (*each)->name);
    il_error_set(err, IL_EUSAGE, (il_location){0}, "there is no operation \"%s\"", name);
    il_hint_suggestion(err, &suggestion);
    return IL_EUSAGE;
}

static void describe_option(il_value *described, const il_option *option) {
    static const char *const types[] = {[IL_OPTION_FLAG] = "boolean",
                                        [IL_OPTION_TEXT] = "string",
                                        [IL_OPTION_INTEGER] = "integer",
                                        [IL_OPTION_LIST] = "strings"};
    il_put_string(described, "name", option->key);
    il_put_string(described, "type", types[option->kind]);
    il_put_string(described, "help", option->help);
    il_put_string(described, "placeholder", option->placeholder);
    il_put_bool(described, "required", option->required);
}

static const char *key_of(const il_option *option) { return option ? option->key : NULL; }

static void describe(il_value *described, const il_operation *operation) {
    static const char *const effects[] = {[IL_READS_STATE] = "reads_state",
                                          [IL_READS_WAREHOUSE] = "reads_warehouse",
                                          [IL_EDITS_STATE] = "edits_state",
                                          [IL_WRITES] = "writes"};
    il_put_string(described, "name", operation->name);
    il_put_string(described, "summary", operation->summary);
    il_put_string(described, "effect", effects[operation->effect]);
    il_put_string(described, "writes_with", key_of(operation->writes_with));
    il_put_string(described, "edits_files_with", key_of(operation->edits_files_with));
    il_put_bool(described, "edits_files", operation->edits_files);
    il_put_bool(described, "gives_rows", operation->gives_rows);
    il_value *options = il_put_list(described, "options");
    for (const il_option *const *option = operation->options; *option; option++)
        describe_option(il_add_object(options), *option);
    il_put(described, "result", il_yaml_constant(described->arena, operation->shape));
    if (!operation->single.option) return;
    il_value *single = il_put_object(described, "single");
    il_put_string(single, "option", operation->single.option->key);
    il_put_string(single, "summary", operation->single.summary);
    il_put(single, "result", il_yaml_constant(single->arena, operation->single.shape));
}

il_value *il_operations_describe(il_arena *arena) {
    il_value *all = il_list(arena);
    for (const il_operation *const *operation = il_operations; *operation; operation++)
        describe(il_add_object(all), *operation);
    return all;
}

const char *il_operation_environment(const il_operation *operation, const il_value *request) {
    const il_option *option =
        operation->environment_in ? operation->environment_in : &il_option_environment;
    const char *name = il_get_string(request, option->key);
    return name ? name : IL_PRODUCTION;
}

bool il_operation_takes(const il_operation *operation, const il_option *wanted) {
    for (const il_option *const *option = operation->options; *option; option++)
        if (*option == wanted) return true;
    return false;
}

bool il_operation_writes(const il_operation *operation, const il_value *request) {
    return operation->effect == IL_WRITES ||
           (operation->writes_with && il_get_bool(request, operation->writes_with->key));
}

static bool has_kind(const il_value *value, il_option_kind kind) {
    int64_t number = 0;
    if (kind == IL_OPTION_FLAG) return value->kind == IL_BOOL;
    if (kind == IL_OPTION_INTEGER)
        return value->kind == IL_INT && il_parse_int(value->text, &number);
    if (kind == IL_OPTION_TEXT || value->kind != IL_LIST) return value->kind == IL_STRING;
    for (size_t i = 0; i < il_size(value); i++)
        if (il_at(value, i)->kind != IL_STRING) return false;
    return true;
}

static il_status check_member(const il_operation *operation, const il_member *member,
                              il_error *err) {
    static const char *const kinds[] = {
        [IL_OPTION_FLAG] = "true or false",
        [IL_OPTION_TEXT] = "a string",
        [IL_OPTION_INTEGER] = "a whole number",
        [IL_OPTION_LIST] = "a string or a list of strings",
    };
    il_suggestion suggestion = {.typed = member->key};
    for (const il_option *const *option = operation->options; *option; option++) {
        il_suggest(&suggestion, (*option)->key);
        if (!il_equal((*option)->key, member->key)) continue;
        if (member->value->kind == IL_NULL || has_kind(member->value, (*option)->kind))
            return IL_OK;
        return il_fail(err, IL_EUSAGE, "\"%s\" must be %s", member->key, kinds[(*option)->kind]);
    }
    il_error_set(err, IL_EUSAGE, (il_location){0}, "%s takes no \"%s\"", operation->name,
                 member->key);
    return il_hint_suggestion(err, &suggestion);
}

static il_status check_request(const il_operation *operation, const il_value *request,
                               il_error *err) {
    if (request && request->kind != IL_OBJECT)
        return il_fail(err, IL_EUSAGE, "the request must be an object");
    for (size_t i = 0; request && i < il_size(request); i++)
        IL_TRY(check_member(operation, &request->members.items[i], err));
    for (const il_option *const *option = operation->options; *option; option++) {
        const il_value *given = il_get(request, (*option)->key);
        if ((*option)->required && (!given || given->kind == IL_NULL))
            return il_fail(err, IL_EUSAGE, "%s needs \"%s\"", operation->name, (*option)->key);
    }
    return IL_OK;
}

il_status il_perform(const il_operation *operation, il_call *call, il_error *err) {
    call->environment = il_operation_environment(operation, call->request);
    if (operation->scope != IL_LOCKS_PROJECT)
        call->writer = operation->scope == IL_LOCKS_SWEEPING
                           ? IL_SWEEPER
                           : il_lower(call->arena, call->environment);
    call->writes = il_operation_writes(operation, call->request);
    il_status status = check_request(operation, call->request, err);
    if (status == IL_OK && call->rows.take && !operation->gives_rows)
        status = il_fail(err, IL_EUSAGE, "%s gives no rows", operation->name);
    if (status == IL_OK) status = operation->run(call, err);
    il_call_close(call);
    il_alerts_send(call);
    il_redact_value(call->config, call->result);
    if (status != IL_OK) il_redact_error(call->config, err);
    return status;
}
