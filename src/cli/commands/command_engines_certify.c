#include "cli/command.h"

static void print_failure(il_cli *cli, const il_value *error) {
    il_print(cli->out, IL_PLAIN, "         %s\n", il_get_string(error, "message"));
    const char *detail = il_get_string(error, "detail");
    const il_strings lines = il_split(cli->arena, detail ? detail : "", "\n");
    for (size_t i = 0; i < lines.count; i++)
        il_print(cli->out, IL_DIM, "         %s\n", lines.items[i]);
}

static void render(il_cli *cli, const il_value *result) {
    const il_value *cases = il_get(result, "cases");
    const char *group = NULL;
    for (size_t i = 0; i < il_size(cases); i++) {
        const il_value *each = il_at(cases, i);
        const bool holds = il_get_bool(each, "holds");
        if (!il_equal(group, il_get_string(each, "group"))) {
            group = il_get_string(each, "group");
            il_print(cli->out, IL_BOLD, "%s\n", group);
        }
        il_print(cli->out, holds ? IL_GREEN : IL_RED, holds ? "  holds  " : "  FAILS  ");
        il_print(cli->out, IL_PLAIN, "%s\n", il_get_string(each, "name"));
        if (!holds) print_failure(cli, il_get(each, "error"));
    }
    il_print(cli->out, IL_PLAIN, "\n%s held and %s failed on %s.\n",
             il_counted(cli->arena, il_get_int(result, "held", 0), "case"),
             il_get_int(result, "failed", 0) ? il_get_string(result, "failed") : "none",
             il_get_string(result, "version"));
}

const il_command il_command_engines_certify = {
    .name = "engines certify",
    .topic = IL_TOPIC_MANAGE,
    .description = "Works in one new schema, which it drops again, and touches nothing else. It "
                   "exits 1 if any case does not hold.",
    .examples = "interlace engines certify\n"
                "interlace engines certify warehouse --only strategies",
    .operation = "engines_certify",
    .argument = "name",
    .render = render,
};
