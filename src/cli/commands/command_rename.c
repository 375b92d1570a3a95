#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    const il_value *files = il_get(result, "files"), *unreached = il_get(result, "unreached");
    const char *followers =
        il_join(cli->arena, il_get_strings(cli->arena, result, "passed_on_by"), ", ");
    const bool dry_run = il_get_bool(result, "dry_run");
    il_output *out = dry_run ? cli->log : cli->out;
    if (dry_run) il_print_data(cli->out, il_get_string(result, "patch"));
    il_output_flush(cli->out);
    il_print(out, IL_GREEN, "%s", dry_run ? "Would rename" : "Renamed");
    il_print(out, IL_PLAIN, " %s to %s in %s.\n", il_get_string(result, "old"),
             il_get_string(result, "new"), il_counted(cli->arena, (int64_t)il_size(files), "file"));
    for (size_t i = 0; !dry_run && i < il_size(files); i++) {
        const char *path = il_get_string(il_at(files, i), "path"),
                   *moved = il_get_string(il_at(files, i), "new_path");
        il_print(out, IL_PLAIN, "  %s%s%s\n", path, il_equal(path, moved) ? "" : " -> ",
                 il_equal(path, moved) ? "" : moved);
    }
    if (*followers)
        il_print(out, IL_PLAIN, "Through a star, the column also has its new name in: %s\n",
                 followers);
    if (il_size(unreached)) il_print_lines(out, IL_YELLOW, "", "Left for you to edit:");
    for (size_t i = 0; i < il_size(unreached); i++) {
        const il_value *place = il_at(unreached, i);
        il_print(out, IL_PLAIN, "  %s:%s: %s\n", il_get_string(place, "file"),
                 il_get_string(place, "line"), il_get_string(place, "message"));
    }
}

const il_command il_command_rename = {
    .name = "rename",
    .topic = IL_TOPIC_MANAGE,
    .description =
        "Edits queries, headers, checks, seeds and tests, all or none. Models keep their history, "
        "and readers the column names that they spell out. It deploys nothing.",
    .examples = "interlace rename orders sales\n"
                "interlace rename orders.amt amount --dry-run",
    .operation = "rename",
    .argument = "old",
    .second_argument = "new",
    .render = render,
};
