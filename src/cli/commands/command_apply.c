#include "cli/run_text.h"

const il_command il_command_apply = {
    .name = "apply",
    .topic = IL_TOPIC_BUILD,
    .description = "Deploys the project's definitions to an environment. Readers see all of the "
                   "changes or none. In prod, breaking changes, removals and lost history need "
                   "--force, or a yes at a terminal. To load new data, use `interlace run`.",
    .examples = "interlace apply\n"
                "interlace apply -e dev\n"
                "interlace apply --expect 5f0c2a9e41d7b368\n"
                "interlace apply -s state:modified+ --force",
    .operation = "apply",
    .render = il_render_run,
};
