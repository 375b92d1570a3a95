#include "cli/columns_text.h"
#include "cli/command.h"
#include "cli/graph_html.h"
#include "cli/graph_text.h"

static const il_option format = {"format", IL_OPTION_TEXT, "How to print it (default: text)",
                                 "text|json|dot|mermaid|html", 'f'};

static il_status run(il_cli *cli, il_error *err) {
    IL_TRY(il_cli_choose_format(cli, &format, err));
    if (il_equal(il_get_string(cli->flags, "format"), "html")) {
        il_replace(cli->request, "details", il_bool(cli->arena, true));
        il_replace(cli->request, "columns", il_bool(cli->arena, true));
    }
    return il_cli_perform(cli, "lineage", err);
}

static void render(il_cli *cli, const il_value *lineage) {
    const char *chosen = il_get_string(cli->flags, "format");
    const bool by_column = il_get_bool(cli->request, "columns");
    if (by_column && (il_equal(chosen, "dot") || il_equal(chosen, "mermaid")))
        lineage = il_graph_of_columns(cli->arena, lineage);
    if (il_equal(chosen, "dot"))
        il_print_graph_dot(cli->arena, cli->out, lineage);
    else if (il_equal(chosen, "mermaid"))
        il_print_graph_mermaid(cli->arena, cli->out, lineage);
    else if (il_equal(chosen, "html"))
        il_print_graph_html(cli->arena, cli->out, lineage);
    else if (by_column)
        il_print_columns(cli->arena, cli->out, lineage);
    else
        il_print_graph(cli->arena, cli->out, lineage);
}

const il_command il_command_lineage = {
    .name = "lineage",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace lineage orders\n"
                "interlace lineage orders --columns\n"
                "interlace lineage -f mermaid\n"
                "interlace lineage -f html > graph.html\n"
                "interlace lineage -s tag:finance -f dot | dot -Tsvg > finance.svg",
    .operation = "lineage",
    .options = (const il_option *const[]){&format, NULL},
    .argument = "model",
    .run = run,
    .render = render,
};
