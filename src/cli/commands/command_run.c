#include "cli/run_text.h"

const il_command il_command_run = {
    .name = "run",
    .topic = IL_TOPIC_BUILD,
    .description = "Deploys changes as apply does, and also evaluates unchanged models again. "
                   "Checks run before any new row becomes visible.",
    .examples = "interlace run\n"
                "interlace run --changed\n"
                "interlace run -s orders+ -e dev\n"
                "interlace run --start 2026-01-01 --end 2026-02-01",
    .operation = "run",
    .render = il_render_run,
};
