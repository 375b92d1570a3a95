#include "cli/rows_text.h"

const il_command il_command_show = {
    .name = "show",
    .topic = IL_TOPIC_INSPECT,
    .description = "Upstreams that are unchanged are read from their tables, and changed ones are "
                   "run too. A table shows 20 rows unless --limit says otherwise.",
    .examples = "interlace show orders\n"
                "interlace show orders --cte paid --limit 5",
    .operation = "show",
    .options = il_row_options,
    .argument = "model",
    .run = il_perform_for_rows,
    .render = il_render_rows,
};
