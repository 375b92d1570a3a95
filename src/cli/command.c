#include "cli/command.h"

#include <string.h>

#include "base/suggest.h"

#define ROW(symbol) extern const il_command symbol;
#include "command_rows.inc"
#undef ROW

const il_command *const il_commands[] = {
#define ROW(symbol) &(symbol),
#include "command_rows.inc"
#undef ROW
    NULL};

const il_option il_option_path = {
    "path", IL_OPTION_TEXT, "The project's folder (default: the nearest one upwards)", "DIR", 'p'};
const il_option il_option_json = {"json", IL_OPTION_FLAG, "Print the result as JSON"};
const il_option il_option_help = {"help", IL_OPTION_FLAG, "Show this help", NULL, 'h'};

const char *il_command_summary(const il_command *command) {
    return command->summary ? command->summary : il_operation_find(command->operation)->summary;
}

static void add_options(il_arena *arena, il_options *options, const il_option *const *more) {
    for (; more && *more; more++) IL_PUSH(arena, *options, *more);
}

il_options il_command_options(il_arena *arena, const il_command *command) {
    const il_operation *operation =
        command->operation ? il_operation_find(command->operation) : NULL;
    il_options options = {0};
    add_options(arena, &options, operation ? operation->options : NULL);
    add_options(arena, &options, command->options);
    if (!command->without_project) IL_PUSH(arena, options, &il_option_path);
    IL_PUSH(arena, options, &il_option_json);
    IL_PUSH(arena, options, &il_option_help);
    return options;
}

const char *il_option_flag(il_arena *arena, const il_option *option) {
    if (il_equal(option->key, "environment")) return "--env";
    char *flag = il_format(arena, "--%s", option->key);
    for (char *at = flag; (at = strchr(at, '_'));) *at = '-';
    return flag;
}

const char *il_command_within(const il_command *command, const char *group) {
    size_t length = strlen(group);
    bool within = il_starts_with(command->name, group) && command->name[length] == ' ';
    return within ? command->name + length + 1 : NULL;
}

const il_option *il_option_find(il_arena *arena, il_options options, const char *flag) {
    for (size_t i = 0; i < options.count; i++) {
        const il_option *option = options.items[i];
        if (flag[1] != '-'
                ? flag[1] == option->letter
                : il_equal(flag, il_option_flag(arena, option)) || il_equal(flag + 2, option->key))
            return option;
    }
    return NULL;
}

bool il_command_is_group(const char *word) {
    for (const il_command *const *command = il_commands; *command; command++)
        if (il_command_within(*command, word)) return true;
    return false;
}

const il_command *il_command_find(const char *name) {
    for (const il_command *const *command = il_commands; *command; command++)
        if (il_equal((*command)->name, name)) return *command;
    return NULL;
}

il_status il_cli_choose_format(il_cli *cli, const il_option *option, il_error *err) {
    il_strings formats = il_split(cli->arena, option->placeholder, "|");
    bool json = il_get_bool(cli->flags, "json");
    const char *typed = il_get_string(cli->flags, "format");
    const char *chosen = typed ? il_lower(cli->arena, typed) : json ? "json" : formats.items[0];
    if (!il_strings_have(formats, chosen)) {
        il_suggestion suggestion = {.typed = chosen};
        for (size_t i = 0; i < formats.count; i++) il_suggest(&suggestion, formats.items[i]);
        il_error_set(err, IL_EUSAGE, (il_location){0}, "unknown format \"%s\"", typed);
        il_hint(err, "choose from: %s", il_join(cli->arena, formats, ", "));
        return il_hint_suggestion(err, &suggestion);
    }
    if (json && !il_equal(chosen, "json"))
        return il_fail(err, IL_EUSAGE, "give --json or --format %s, not both", chosen);
    il_replace(cli->flags, "format", il_string(cli->arena, chosen));
    il_replace(cli->flags, "json", il_bool(cli->arena, il_equal(chosen, "json")));
    return IL_OK;
}
