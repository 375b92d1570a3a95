#include "cli/command.h"

#include <string.h>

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
