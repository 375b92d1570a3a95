#include <string.h>

#include "base/files.h"
#include "cli/command.h"
#include "cli/grid.h"
#include "cli/templates.h"

static const il_option folder = {"folder", IL_OPTION_TEXT,
                                 "Where to put the project (default: here)", "PATH"};
static const il_option name = {"name", IL_OPTION_TEXT, "The project's name (default: the folder's)",
                               "NAME", 'n'};
static const il_option template = {"template", IL_OPTION_TEXT,
                                   "What to start from (default: quickstart)", "TEMPLATE", 't'};
static const il_option list = {"list", IL_OPTION_FLAG, "List the templates"};

static const char *flag_or(const il_cli *cli, const char *key, const char *fallback) {
    const char *text = il_get_string(cli->flags, key);
    return text && *text ? text : fallback;
}

static il_status run(il_cli *cli, il_error *err) {
    if (il_get_bool(cli->flags, "list")) {
        cli->result = il_templates_list(cli->arena);
        return IL_OK;
    }
    const char *path =
        il_path_join(cli->arena, flag_or(cli, "path", "."), flag_or(cli, "folder", "."));
    return il_template_write(cli->arena, flag_or(cli, "template", "quickstart"), path,
                             flag_or(cli, "name", NULL), &cli->result, err);
}

static const char *shell_word(il_arena *arena, const char *path) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    if (!path[strspn(path, plain)]) return path;
    il_buf word = il_buf_new(arena);
    for (; *path; path++) il_buf_add(&word, *path == '\'' ? "'\\''" : path, *path == '\'' ? 4 : 1);
    return il_format(arena, "'%s'", word.text);
}

static void render(il_cli *cli, const il_value *result) {
    static const il_grid_field fields[] = {
        {"Template", "name", IL_CELL_NAME}, {"What it shows", "description"}, {0}};
    if (result->kind == IL_LIST) {
        il_print_objects(cli->out, result, fields);
        return;
    }
    const char *path = il_get_string(result, "path");
    const il_value *files = il_get(result, "files"), *kept = il_get(result, "kept");
    il_print(cli->out, IL_GREEN, "Created");
    il_print(cli->out, IL_PLAIN, " a project from the template %s:\n",
             il_get_string(result, "template"));
    for (size_t i = 0; i < il_size(files); i++)
        il_print_lines(cli->out, IL_DIM, "  ",
                       il_path_join(cli->arena, path, il_text(il_at(files, i))));
    for (size_t i = 0; i < il_size(kept); i++)
        il_print(cli->out, IL_PLAIN, "Your own %s is left as it is.\n", il_text(il_at(kept, i)));
    il_print(cli->out, IL_PLAIN, "\nNext:\n");
    if (!il_equal(path, "."))
        il_print(cli->out, IL_PLAIN, "  cd %s\n", shell_word(cli->arena, path));
    il_print_lines(cli->out, IL_PLAIN, "  ",
                   il_join(cli->arena, il_get_strings(cli->arena, result, "next"), "\n"));
}

const il_command il_command_init = {
    .name = "init",
    .topic = IL_TOPIC_BUILD,
    .summary = "Start a new project from a template",
    .description = "It never overwrites a file.",
    .examples = "interlace init shop\n"
                "interlace init --list\n"
                "interlace init clicks --template events",
    .options = (const il_option *const[]){&folder, &name, &template, &list, &il_option_path, NULL},
    .argument = "folder",
    .without_project = true,
    .run = run,
    .render = render,
};
