#include "cli/command.h"

static void render(il_cli *cli, const il_value *key) {
    il_print(cli->log, IL_PLAIN, "Created the key \"%s\" (%s). It is shown only this once:\n",
             il_get_string(key, "name"),
             il_join(cli->arena, il_get_strings(cli->arena, key, "scopes"), ", "));
    il_output_flush(cli->log);
    il_print(cli->out, IL_PLAIN, "%s\n", il_get_string(key, "token"));
}

const il_command il_command_apikey_create = {
    .name = "apikey create",
    .topic = IL_TOPIC_SERVE,
    .description = "Once there is a key, the API answers only requests that have one. The scope "
                   "write does not include read; admin includes both.",
    .examples = "interlace apikey create dashboard\n"
                "interlace apikey create ci --scope read --scope write",
    .operation = "apikey_create",
    .argument = "name",
    .render = render,
};
