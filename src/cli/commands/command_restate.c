#include "cli/run_text.h"

const il_command il_command_restate = {
    .name = "restate",
    .topic = IL_TOPIC_BUILD,
    .description = "Rewrites the windows of incremental models from --start up to, but not "
                   "including, --end, even those that are already covered. Times are UTC.",
    .examples = "interlace restate --start 2026-01-01 --end 2026-01-08\n"
                "interlace restate -s daily_sales+ --start 2026-01-01 --end 2026-01-02",
    .operation = "restate",
    .render = il_render_run,
};
