#include "ops/test_files.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "exec/rehearsal.h"

typedef struct test_file {
    const char *path, *name; /* both raw.orders.csv and raw/orders.csv have the name raw.orders */
} test_file;

typedef IL_VEC(test_file) test_file_list;

/* The paths under `folder` that fit a pattern. Those of folders end in a slash. */
static il_strings list_paths(il_call *call, const char *folder, const char *under) {
    il_strings paths = {0};
    glob_t found = {0};
    const char *root = call->host->root, *reached = il_path_join(call->arena, root, folder);
    if (il_path_exists(root, folder) && access(reached, R_OK | X_OK) != 0)
        il_warn(&call->events, "cannot read %s: %s", folder, strerror(errno));
    il_buf pattern = il_buf_new(call->arena);
    for (const char *at = reached; *at; at++)
        il_buf_printf(&pattern, strchr("*?[{\\", *at) ? "\\%c" : "%c", *at);
    il_buf_puts(&pattern, under);
    (void)glob(pattern.text, GLOB_BRACE | GLOB_MARK, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        IL_PUSH(call->arena, paths,
                il_format(call->arena, "%s%s", folder, found.gl_pathv[i] + strlen(reached)));
    globfree(&found);
    return paths;
}

static test_file_list list_files(il_call *call, const char *folder) {
    test_file_list files = {0};
    const il_strings paths = list_paths(call, folder, "/{,*/,*/*/}[!~]*.*[!~]");
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        char *name = il_strdup(call->arena, path + strlen(folder) + 1),
             *extension = strrchr(name, '.');
        if (strstr(path, "/.") || il_ends_with(path, "/")) continue;
        *extension++ = '\0';
        for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '.';
        if (il_equal_nocase(extension, "csv"))
            IL_PUSH(call->arena, files, {path, name});
        else if (il_project_model(call->project, name))
            il_warn(&call->events, "%s is not used: tests read .csv files", path);
    }
    return files;
}

static il_status add_file(il_map *paths, const il_model *model, const char *path, il_error *err) {
    const char *other = il_map_get(paths, model->name);
    if (other)
        return il_fail_at(err, IL_EDEFINITION, (il_location){path}, "%s and %s are both for \"%s\"",
                          other, path, model->name);
    il_map_put(paths, model->name, path);
    return IL_OK;
}

/* The labels of the tables that models read and that are no models. */
static il_map outside_tables(il_call *call) {
    il_map labels = il_map_new(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_linked_query *query = &call->project->models.items[i]->query;
        for (size_t j = 0; query->parsed && j < query->parsed->references.count; j++) {
            const char *label =
                il_table_label(call->arena, &query->parsed->references.items[j].table);
            if (!query->targets[j]) il_map_put(&labels, label, label);
        }
    }
    return labels;
}

static void warn_unused(il_call *call, const test_file *file) {
    const il_model *none = NULL;
    il_error lookup = {0};
    il_project_require(call->project, file->name, &none, &lookup);
    const il_warning warning = {
        il_format(call->arena, "this fixture is not used: no model is or reads \"%s\"", file->name),
        lookup.hint,
        {file->path}};
    il_emit(&call->events, il_warning_to_value(call->arena, &warning));
    il_error_clear(&lookup);
}

static il_status find_fixtures(il_call *call, const il_map *tables, il_test_files *files,
                               il_error *err) {
    const test_file_list found = list_files(call, files->fixture_folder);
    for (const test_file *file = found.items; file < found.items + found.count; file++) {
        const il_model *model = il_project_model(call->project, file->name);
        if (!model) model = il_map_get(&files->outside, file->name);
        if (!model && il_map_get(tables, file->name)) {
            il_model *stand_in = IL_NEW(call->arena, il_model);
            *stand_in = (il_model){
                .name = file->name, .table = file->name, .engine = call->config->default_engine};
            il_map_put(&files->outside, file->name, model = stand_in);
        }
        if (model)
            IL_TRY(add_file(&files->fixtures, model, file->path, err));
        else
            warn_unused(call, file);
    }
    return IL_OK;
}

static il_status find_files(il_call *call, const il_map *tables, il_test_files *files,
                            il_error *err) {
    files->fixtures = il_map_new(call->arena);
    files->goldens = il_map_new(call->arena);
    files->outside = il_map_new(call->arena);
    const il_models streams = il_streams_as_models(call->arena, call->project, &il_duckdb);
    for (size_t i = 0; i < streams.count; i++)
        il_map_put(&files->outside, streams.items[i]->name, streams.items[i]);
    const test_file_list goldens = list_files(call, files->golden_folder);
    for (const test_file *file = goldens.items; file < goldens.items + goldens.count; file++) {
        const il_model *model = NULL;
        if (il_project_require(call->project, file->name, &model, err) != IL_OK) {
            il_error_locate(err, (il_location){file->path});
            return il_error_prefix(err, "a golden file is named after its model");
        }
        IL_TRY(add_file(&files->goldens, model, file->path, err));
    }
    return find_fixtures(call, tables, files, err);
}

il_status il_test_files_find(il_call *call, il_test_cases *cases, il_error *err) {
    const il_map tables = outside_tables(call);
    const il_strings folders = list_paths(call, IL_CASES_FOLDER, "/*/");
    IL_PUSH(call->arena, *cases, {NULL, IL_FIXTURE_FOLDER, IL_GOLDEN_FOLDER});
    for (size_t i = 0; i < folders.count; i++) {
        const char *name = folders.items[i] + sizeof IL_CASES_FOLDER;
        name = il_strndup(call->arena, name, strcspn(name, "/"));
        IL_PUSH(call->arena, *cases,
                {name, il_format(call->arena, IL_CASES_FOLDER "/%s/fixtures", name),
                 il_format(call->arena, IL_CASES_FOLDER "/%s/golden", name)});
    }
    for (size_t i = 0; i < cases->count; i++)
        IL_TRY(find_files(call, &tables, &cases->items[i], err));
    return IL_OK;
}
