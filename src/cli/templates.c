#include "cli/templates.h"

#include <string.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "base/files.h"
#include "base/json.h"
#include "base/suggest.h"

static const il_embedded_file files[] = {
#include "templates_files.inc"
};

typedef IL_VEC(il_embedded_file) file_list;

il_value *il_templates_list(il_arena *arena) {
    il_value *list = il_list(arena);
    for (size_t i = 0; i < IL_COUNT(files); i++) {
        if (!il_ends_with(files[i].path, "/ABOUT")) continue;
        il_value *entry = il_add_object(list);
        il_put_string(entry, "name", il_path_directory(arena, files[i].path));
        il_put_string(entry, "description",
                      il_strndup(arena, files[i].bytes, strcspn(files[i].bytes, "\n")));
    }
    return list;
}

static il_status require_template(il_arena *arena, const char *template, il_error *err) {
    const il_value *list = il_templates_list(arena);
    il_suggestion suggestion = {.typed = template};
    il_strings names = {0};
    for (size_t i = 0; i < il_size(list); i++) {
        const char *name = il_get_string(il_at(list, i), "name");
        if (il_equal(name, template)) return IL_OK;
        il_suggest(&suggestion, name);
        IL_PUSH(arena, names, name);
    }
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "unknown template \"%s\"", template);
    il_hint(err, "choose from: %s", il_join(arena, names, ", "));
    return il_hint_suggestion(err, &suggestion);
}

static il_embedded_file with_name(il_arena *arena, il_embedded_file config, const char *name) {
    il_buf text = il_buf_new(arena);
    il_buf_puts(&text, "name: ");
    il_json_write_string(&text, name);
    il_buf_printf(&text, "\n%s", config.bytes);
    return (il_embedded_file){config.path, text.text, text.length};
}

/* A link to nowhere is in the way too. */
static bool is_taken(const char *path) { return lstat(path, &(struct stat){0}) == 0; }

/* A fresh repository has these, and the project works without ours. */
static bool is_optional(const char *path) {
    return il_equal(path, "README.md") || il_equal(path, "AGENTS.md") ||
           il_equal(path, ".gitignore");
}

static il_status choose_files(il_arena *arena, const char *template, const char *folder,
                              il_value *result, file_list *chosen, il_error *err) {
    const char *prefix = il_format(arena, "%s/", template);
    il_value *kept = il_put_list(result, "kept"), *next = il_put_list(result, "next");
    for (size_t i = 0; i < IL_COUNT(files); i++) {
        il_embedded_file file = files[i];
        if (il_starts_with(file.path, prefix))
            file.path += strlen(prefix);
        else if (strchr(file.path, '/')) /* those outside the folders belong to every template */
            continue;
        const char *path = il_path_join(arena, folder, file.path);
        if (il_equal(file.path, "ABOUT")) {
            il_strings lines = il_split(arena, file.bytes, "\n");
            for (size_t line = 1; line < lines.count; line++)
                il_add_string(next, lines.items[line]);
        } else if (!is_taken(path)) {
            IL_PUSH(arena, *chosen, file);
        } else if (is_optional(file.path)) {
            il_add_string(kept, file.path);
        } else {
            il_error_set(err, IL_EREFUSED, (il_location){0},
                         "\"%s\" already exists, and init never overwrites a file", path);
            return il_hint(err, "name a new folder: interlace init PATH");
        }
    }
    return IL_OK;
}

il_status il_template_write(il_arena *arena, const char *template, const char *folder,
                            const char *project_name, il_value **result, il_error *err) {
    IL_TRY(require_template(arena, template, err));
    il_value *made = il_object(arena);
    il_put_string(made, "template", template);
    il_put_string(made, "path", folder);
    il_value *written = il_put_list(made, "files");
    file_list chosen = {0};
    IL_TRY(choose_files(arena, template, folder, made, &chosen, err));
    for (size_t i = 0; i < chosen.count; i++) {
        il_embedded_file file = chosen.items[i];
        if (project_name && il_equal(file.path, "interlace.yaml"))
            file = with_name(arena, file, project_name);
        IL_TRY(il_file_write(il_path_join(arena, folder, file.path), file.bytes, file.length, err));
        il_add_string(written, file.path);
    }
    *result = made;
    return IL_OK;
}
