#include "cli/command.h"
#include "cli/review_text.h"

static const il_option markdown = {"markdown", IL_OPTION_FLAG, "Print it for a pull request"};

static void render(il_cli *cli, const il_value *review) {
    il_print_review(cli->arena, cli->out, review, il_get_bool(cli->flags, "markdown"));
}

const il_command il_command_review = {
    .name = "review",
    .topic = IL_TOPIC_BUILD,
    .description = "Works in a sandbox of its own, which it drops again. Exits 1 if a build, a "
                   "check or a test fails, and 0 however the rows differ.",
    .examples = "interlace review\n"
                "interlace review --base origin/main --markdown > review.md",
    .operation = "review",
    .options = (const il_option *const[]){&markdown, NULL},
    .render = render,
};
