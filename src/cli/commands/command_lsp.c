#include "cli/command.h"
#include "lsp/server.h"

static const il_option option_stdio = {"stdio", IL_OPTION_FLAG,
                                       "Changes nothing; some editors add it"};

static il_status run(il_cli *cli, il_error *err) {
    if (cli->restart) cli->restart(); /* later, it would lose what the editor has sent */
    return il_lsp_serve(il_get_string(cli->flags, "path"), cli->python, cli->out->file, cli->cancel,
                        err);
}

const il_command il_command_lsp = {
    .name = "lsp",
    .topic = IL_TOPIC_SERVE,
    .summary = "Run the language server for an editor, on stdio",
    .description = "Without --path it takes the editor's folder, or else the project of the first "
                   "file that is opened.",
    .examples = "interlace lsp",
    .options = (const il_option *const[]){&option_stdio, &il_option_path, NULL},
    .without_project = true,
    .run = run,
};
