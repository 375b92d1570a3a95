#include "cli/command.h"
#include "mcp/server.h"

static const il_option option_write = {"allow_write", IL_OPTION_FLAG,
                                       "Let it build and drop sandboxes"},
                       option_production = {"allow_production", IL_OPTION_FLAG,
                                            "Let it change production too"};

static il_status run(il_cli *cli, il_error *err) {
    il_allowance allowance =
        il_get_bool(cli->flags, option_write.key) ? IL_MAY_WRITE_SANDBOXES : IL_MAY_READ;
    if (il_get_bool(cli->flags, option_production.key)) allowance = IL_MAY_WRITE_PRODUCTION;
    return il_mcp_serve(cli->workspace, allowance, cli->out->file, cli->cancel, err);
}

const il_command il_command_mcp = {
    .name = "mcp",
    .topic = IL_TOPIC_SERVE,
    .summary = "Offer the operations to an assistant, over MCP on stdio",
    .description = "It only reads, unless a flag allows more.",
    .examples = "interlace mcp\n"
                "interlace mcp --allow-write",
    .options = (const il_option *const[]){&option_write, &option_production, NULL},
    .run = run,
};
