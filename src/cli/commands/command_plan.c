#include "cli/command.h"
#include "cli/plan_text.h"

static const il_option markdown = {"markdown", IL_OPTION_FLAG,
                                   "Print the plan as Markdown, for a pull request"};

static void render(il_cli *cli, const il_value *plan) {
    if (il_get_bool(cli->flags, "markdown")) {
        il_print_plan_markdown(cli->arena, cli->out, plan);
        return;
    }
    il_print_plan(cli->arena, cli->out, plan);
    il_print(cli->out, IL_DIM, "Digest: %s\n", il_get_string(plan, "digest"));
    if (il_get_bool(plan, "needs_force"))
        il_print_lines(cli->out, IL_YELLOW, "",
                       "Applying this plan needs --force, or a yes at a terminal.");
}

const il_command il_command_plan = {
    .name = "plan",
    .topic = IL_TOPIC_BUILD,
    .description = "Compares the project with an environment. It changes nothing, and works while "
                   "another process is building. Each line is an added (+), modified (~) or "
                   "removed (-) model, or work on an unchanged one (=).",
    .examples = "interlace plan\n"
                "interlace plan -e dev -s orders+\n"
                "interlace plan --markdown",
    .operation = "plan",
    .options = (const il_option *const[]){&markdown, NULL},
    .render = render,
};
