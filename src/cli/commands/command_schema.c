#include "base/json.h"
#include "cli/command.h"
#include "project/schema.h"

static const il_option model = {"model", IL_OPTION_FLAG, "Print that of a model's keys instead"};

static il_status run(il_cli *cli, il_error *err) {
    (void)err;
    cli->result =
        (il_get_bool(cli->flags, "model") ? il_model_schema : il_config_schema)(cli->arena);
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
    .examples = "interlace schema > interlace.schema.json\n"
                "interlace schema --model > model.schema.json",
    .options = (const il_option *const[]){&model, NULL},
    .without_project = true,
    .run = run,
    .render = render,
};
