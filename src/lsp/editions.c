/* Loads the project over the editor's texts, and tells the editor what is wrong with it. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/json.h"
#include "editor/remarks.h"
#include "lsp/session.h"

enum { SEVERITY_ERROR = 1, SEVERITY_WARNING = 2 };

static const il_config *load_config(il_lsp *lsp, il_edition *edition, il_map *drafts) {
    il_arena *arena = edition->arena;
    il_config *config = NULL;
    il_error ignored = {0};
    if (il_config_load_hosted(arena, &edition->host, NULL, (il_strings){0}, &config,
                              &edition->config_errors) == IL_OK) {
        char *text = NULL;
        size_t length = 0;
        free(lsp->good_config);
        lsp->good_config =
            il_config_read_file(arena, config, IL_CONFIG_FILE, &text, &length, &ignored) == IL_OK
                ? strdup(text)
                : NULL;
    }
    for (const char *text = lsp->good_config ? lsp->good_config : ""; !config && text;
         text = *text ? "" : NULL) {
        il_map earlier = il_map_new_exact(arena);
        il_map_put(&earlier, IL_CONFIG_FILE, text);
        il_config_load_hosted(arena, &(il_host){IL_HERE, .drafts = &earlier}, NULL, (il_strings){0},
                              &config, &ignored);
    }
    il_error_clear(&ignored);
    if (config) config->drafts = drafts;
    return config;
}

il_edition *il_lsp_edition(il_lsp *lsp) {
    if (!lsp->root || (lsp->edition && !lsp->is_outdated)) return lsp->edition;
    il_edition_release(lsp->edition);
    lsp->is_outdated = false;
    il_arena *arena = il_arena_new();
    il_map *drafts = IL_NEW(arena, il_map);
    il_strings files = {0};
    *drafts = il_map_new_exact(arena);
    for (size_t i = 0; i < lsp->documents.count; i++) {
        const il_document *document = &lsp->documents.items[i];
        if (document->text) il_map_put(drafts, document->path, il_strdup(arena, document->text));
        IL_PUSH(arena, files, document->path);
    }
    il_edition *edition = lsp->edition = IL_NEW(arena, il_edition);
    *edition = (il_edition){arena, 1, {IL_HERE, lsp->python, drafts}};
    const il_config *config = load_config(lsp, edition, drafts);
    if (!config) {
        il_edition_release(edition);
        return lsp->edition = NULL;
    }
    edition->sketch = il_project_sketch(arena, config, &edition->host, &lsp->imports);
    edition->focus = il_models_in_focus(arena, edition->sketch.project, files);
    return edition;
}

void il_edition_release(il_edition *edition) {
    if (!edition || --edition->users) return;
    il_error_clear(&edition->config_errors);
    il_error_clear(&edition->sketch.errors);
    il_error_clear(&edition->verdict.errors);
    il_arena_free(edition->arena);
}

void il_lsp_learn_types(il_lsp *lsp, const il_edition *edition) {
    il_value *types = il_value_copy(il_arena_new(), edition->verdict.types);
    for (size_t i = 0; i < il_size(lsp->types); i++) {
        const il_member *old = &lsp->types->members.items[i];
        if (!il_get(edition->verdict.types, old->key) &&
            il_project_model(edition->sketch.project, old->key))
            il_put(types, old->key, il_value_copy(types->arena, old->value));
    }
    if (lsp->types) il_arena_free(lsp->types->arena);
    lsp->types = types;
}

/* The engine has the last word on a model that it has bound. */
static il_remarks gather(il_inquiry *inquiry, const il_edition *edition) {
    const il_models models = inquiry->project->models;
    il_remarks remarks = {0};
    il_remark_errors(inquiry, &edition->config_errors, &remarks);
    il_remark_loading(inquiry, &remarks);
    for (size_t i = 0; i < models.count; i++)
        if (edition->focus[i] && !il_map_get(&edition->verdict.valid, models.items[i]->name))
            il_remark_names(inquiry, models.items[i], &remarks);
    il_remark_errors(inquiry, &edition->verdict.errors, &remarks);
    return remarks;
}

static void send_diagnostics(il_lsp *lsp, const char *file, il_value *diagnostics,
                             il_value *published) {
    il_arena *arena = diagnostics->arena;
    const il_document *document = il_lsp_document(lsp, file);
    il_value *parameters = il_object(arena);
    il_put_string(parameters, "uri", il_lsp_uri(lsp, arena, file));
    if (document && document->text) il_put_int(parameters, "version", document->version);
    il_put(parameters, "diagnostics", diagnostics);
    const char *digest = il_digest(arena, il_json(arena, parameters));
    if (!il_equal(digest, il_get_string(lsp->published, file)))
        il_rpc_notify(&lsp->rpc, "textDocument/publishDiagnostics", parameters);
    if (il_size(diagnostics) || (document && document->text))
        il_put_string(published, file, digest);
}

static il_value *list_of(il_value *by_file, const char *file) {
    return il_get(by_file, file) ? il_get(by_file, file) : il_put_list(by_file, file);
}

void il_lsp_publish(il_lsp *lsp) {
    const il_edition *edition = il_lsp_edition(lsp);
    if (!edition) return;
    il_arena *arena = il_arena_new();
    il_inquiry inquiry = il_inquiry_new(arena, &edition->sketch, lsp->types);
    const il_remarks remarks = gather(&inquiry, edition);
    il_value *by_file = il_object(arena), *published = il_object(il_arena_new());
    for (const il_remark *remark = remarks.items; remark < remarks.items + remarks.count;
         remark++) {
        const il_extent place = remark->extent;
        il_value *diagnostic = il_add_object(list_of(by_file, place.file));
        il_put(diagnostic, "range",
               il_range_of(arena, il_inquiry_text(&inquiry, place.file), place.start, place.end));
        il_put_int(diagnostic, "severity", remark->is_warning ? SEVERITY_WARNING : SEVERITY_ERROR);
        il_put_string(diagnostic, "source", "interlace");
        il_put_string(diagnostic, "message", remark->message);
    }
    for (size_t i = 0; i < il_size(lsp->published); i++)
        list_of(by_file, lsp->published->members.items[i].key);
    for (size_t i = 0; i < lsp->documents.count; i++)
        if (lsp->documents.items[i].text) list_of(by_file, lsp->documents.items[i].path);
    for (size_t i = 0; i < il_size(by_file); i++)
        send_diagnostics(lsp, by_file->members.items[i].key, il_at(by_file, i), published);
    if (lsp->published) il_arena_free(lsp->published->arena);
    lsp->published = published;
    il_arena_free(arena);
}
