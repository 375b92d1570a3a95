#include "cli/command.h"
#include "cli/grid.h"

static const il_option list = {"list", IL_OPTION_FLAG, "List the generations, and change nothing"};

static il_status run(il_cli *cli, il_error *err) {
    const char *environment = il_get_string(cli->flags, "environment");
    if (environment && !il_get(cli->request, "name"))
        il_put_string(cli->request, "name", environment);
    if (!il_get_bool(cli->flags, "list")) return il_cli_perform(cli, "env_rollback", err);
    if (il_get(cli->request, "to")) return il_fail(err, IL_EUSAGE, "give --list or --to, not both");
    if (il_get(cli->request, "deployment"))
        return il_fail(err, IL_EUSAGE, "give --list or --deployment, not both");
    return il_cli_perform(cli, "env_history", err);
}

static void render(il_cli *cli, const il_value *result) {
    static const il_grid_field fields[] = {
        {"Generation", "generation", IL_CELL_NUMBER},
        {"Published (UTC)", "published_at", IL_CELL_TIME},
        {"By", "command"},
        {"User", "user"},
        {"Commit", "commit", IL_CELL_COMMIT},
        {"Models", "models", IL_CELL_COUNT},
        {"Changed", "changed", IL_CELL_COUNT},
        {"Restores", "restores", IL_CELL_NUMBER},
        {"Deployment", "deployment"},
        {"Can return", "restorable"},
        {"Current", "current"},
        {0},
    };
    if (result->kind == IL_LIST) {
        il_print_objects(cli->out, result, fields);
        return;
    }
    il_print(cli->out, IL_GREEN, "Rolled back");
    il_print(cli->out, IL_PLAIN, " %s from generation %s to %s, as generation %s: %s moved.\n",
             il_get_string(result, "environment"), il_get_string(result, "from"),
             il_get_string(result, "to"), il_get_string(result, "generation"),
             il_counted(cli->arena, (int64_t)il_size(il_get(result, "moved")), "model"));
    il_strings newer = il_get_strings(cli->arena, result, "newer_data");
    if (newer.count)
        il_print_lines(cli->out, IL_PLAIN, "",
                       il_format(cli->arena, "These have the same definitions, and newer data: %s",
                                 il_join(cli->arena, newer, ", ")));
    il_strings not_undone = il_get_strings(cli->arena, result, "not_undone");
    if (not_undone.count)
        il_print_lines(cli->out, IL_YELLOW, "",
                       il_format(cli->arena,
                                 "Rows written in place or delivered are not undone: %s",
                                 il_join(cli->arena, not_undone, ", ")));
}

const il_command il_command_env_rollback = {
    .name = "env rollback",
    .topic = IL_TOPIC_MANAGE,
    .description = "Builds nothing. It does not undo rows that were written in place or delivered.",
    .examples = "interlace env rollback\n"
                "interlace env rollback --deployment\n"
                "interlace env rollback --list\n"
                "interlace env rollback dev --to 3",
    .operation = "env_rollback",
    .options = (const il_option *const[]){&list, &il_option_environment, NULL},
    .argument = "name",
    .run = run,
    .render = render,
};
