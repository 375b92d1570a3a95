#include "base/json.h"
#include "cli/command.h"
#include "project/schema.h"

static il_status run(il_cli *cli, il_error *err) {
    (void)err;
    cli->result = il_config_schema(cli->arena);
    return IL_OK;
}

static void render(il_cli *cli, const il_value *schema) {
    il_buf text = il_buf_new(cli->arena);
    il_json_write(&text, schema, true);
    il_print(cli->out, IL_PLAIN, "%s\n", text.text);
}

const il_command il_command_schema = {
    .name = "schema",
    .topic = IL_TOPIC_MANAGE,
    .summary = "Print the JSON Schema of interlace.yaml",
    .description = "Editors use it to complete and check the file's keys.",
    .examples = "interlace schema > interlace.schema.json",
    .without_project = true,
    .run = run,
    .render = render,
};
