#include "mcp/tools.h"

#include "base/yaml.h"

enum { MOST_ROWS = 1000 };

#define DRY_RUN "dry_run"

/* NULL if what it changes belongs to no one environment. */
static const il_option *target_of(const il_operation *operation) {
    if (operation->changes_named) return operation->changes_named;
    if (operation->environment_in) return operation->environment_in;
    return il_operation_takes(operation, &il_option_environment) ? &il_option_environment : NULL;
}

static bool always_changes(const il_operation *operation) {
    return operation->effect == IL_WRITES || operation->effect == IL_EDITS_STATE ||
           operation->stores_findings;
}

static il_allowance least_needed(const il_operation *operation) {
    if (!always_changes(operation)) return IL_MAY_READ;
    return target_of(operation) ? IL_MAY_WRITE_SANDBOXES : IL_MAY_WRITE_PRODUCTION;
}

static void describe_option(il_value *properties, const il_option *option) {
    static const char *const schemas[] = {[IL_OPTION_FLAG] = "type: boolean",
                                          [IL_OPTION_TEXT] = "type: string",
                                          [IL_OPTION_INTEGER] = "type: integer",
                                          [IL_OPTION_LIST] =
                                              "{type: array, items: {type: string}}"};
    il_put_string(
        il_put(properties, option->key, il_yaml_constant(properties->arena, schemas[option->kind])),
        "description", option->help);
}

static void describe(il_value *tool, const il_operation *operation, il_allowance allowance) {
    il_arena *arena = tool->arena;
    const bool changes = always_changes(operation) || (operation->writes_with && allowance);
    const char *note =
        operation->edits_files ? " It only gives the patch, and changes no file." : "";
    if (changes && allowance == IL_MAY_WRITE_SANDBOXES && !operation->keeps_to_sandbox)
        note = il_format(arena, " To change anything, \"%s\" must name a sandbox, such as dev.",
                         target_of(operation)->key);
    il_put_string(tool, "name", operation->name);
    il_put_string(tool, "description", il_format(arena, "%s.%s", operation->summary, note));
    il_value *schema = il_put(
        tool, "inputSchema",
        il_yaml_constant(
            arena, "{type: object, additionalProperties: false, properties: {}, required: []}"));
    for (const il_option *const *option = operation->options; *option; option++) {
        if (*option == operation->edits_files_with ||
            (*option == operation->writes_with && !allowance) ||
            (operation->edits_files && il_equal((*option)->key, DRY_RUN)))
            continue;
        describe_option(il_get(schema, "properties"), *option);
        if ((*option)->required) il_add_string(il_get(schema, "required"), (*option)->key);
    }
    il_value *hints = il_put_object(tool, "annotations");
    il_put_bool(hints, "readOnlyHint", !changes);
    il_put_bool(hints, "destructiveHint", changes && !operation->keeps_to_sandbox);
}

il_value *il_tools_list(il_arena *arena, il_allowance allowance) {
    il_value *tools = il_list(arena);
    for (const il_operation *const *operation = il_operations; *operation; operation++)
        if (!(*operation)->administers && least_needed(*operation) <= allowance)
            describe(il_add_object(tools), *operation, allowance);
    return tools;
}

static il_allowance needed(const il_operation *operation, const il_value *request) {
    if (!always_changes(operation) && !il_operation_writes(operation, request)) return IL_MAY_READ;
    const il_option *target = target_of(operation);
    const char *named = target ? il_get_string(request, target->key) : NULL;
    return operation->keeps_to_sandbox || (named && !il_equal_nocase(named, IL_PRODUCTION))
               ? IL_MAY_WRITE_SANDBOXES
               : IL_MAY_WRITE_PRODUCTION;
}

il_status il_tool_admit(const il_operation *operation, il_value *request, il_allowance allowance,
                        il_error *err) {
    if (operation->administers ||
        (operation->edits_files_with && il_get_bool(request, operation->edits_files_with->key))) {
        il_error_set(err, IL_EREFUSED, (il_location){0}, "this server does not do that");
        return il_hint(err, "a person can, at the command line");
    }
    if (operation->edits_files) il_replace(request, DRY_RUN, il_bool(request->arena, true));
    const int64_t limit = il_get_int(request, "limit", 1);
    if (!limit || limit > MOST_ROWS)
        il_replace(request, "limit", il_int(request->arena, MOST_ROWS));
    const il_allowance need = needed(operation, request);
    if (need <= allowance) return IL_OK;
    const bool of_production = need == IL_MAY_WRITE_PRODUCTION;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "%s would change %s, and this server was not started with %s", operation->name,
                 of_production ? "production" : "a sandbox",
                 of_production ? "--allow-production" : "--allow-write");
    if (allowance && target_of(operation))
        il_hint(err, "give \"%s\" the name of a sandbox, such as dev", target_of(operation)->key);
    return IL_EREFUSED;
}
