#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    il_print(cli->out, IL_PLAIN, "Revoked the key \"%s\".\n", il_get_string(result, "name"));
}

const il_command il_command_apikey_revoke = {
    .name = "apikey revoke",
    .topic = IL_TOPIC_SERVE,
    .examples = "interlace apikey revoke dashboard",
    .operation = "apikey_revoke",
    .argument = "name",
    .render = render,
};
