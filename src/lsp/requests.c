/* Answers the requests about a place in a document. */
#include <string.h>

#include "editor/explanation.h"
#include "editor/offers.h"
#include "lsp/session.h"
#include "ops/operation.h"

typedef struct asking {
    il_lsp *lsp;
    il_arena *arena;
    const il_value *parameters;
    il_inquiry inquiry;
    const char *file;
    size_t offset;
    il_symbol symbol;
    il_error err;
} asking;

static il_value *range_of(asking *self, il_extent extent) {
    return il_range_of(self->arena, il_inquiry_text(&self->inquiry, extent.file), extent.start,
                       extent.end);
}

static il_value *location_of(asking *self, il_extent extent) {
    if (!extent.file) return NULL;
    il_value *location = il_object(self->arena);
    il_put_string(location, "uri", il_lsp_uri(self->lsp, self->arena, extent.file));
    il_put(location, "range", range_of(self, extent));
    return location;
}

static il_value *definition(asking *self) {
    return location_of(self, il_symbol_definition(&self->inquiry, &self->symbol));
}

static bool is_first(il_map *seen, il_extent extent) {
    const char *key =
        extent.file ? il_format(seen->arena, "%zu %s", extent.start, extent.file) : NULL;
    if (!key || il_map_get(seen, key)) return false;
    il_map_put(seen, key, key);
    return true;
}

static il_value *references(asking *self) {
    il_value *locations = il_list(self->arena);
    il_map seen = il_map_new_exact(self->arena);
    il_symbol shared = self->symbol;
    if (shared.model) shared.local.file = NULL;
    const il_extent defined = il_symbol_definition(&self->inquiry, &shared);
    const il_extents uses = il_symbol_uses(&self->inquiry, &shared);
    if (is_first(&seen, defined) &&
        il_get_bool(il_get(self->parameters, "context"), "includeDeclaration"))
        il_add(locations, location_of(self, defined));
    for (size_t i = 0; i < uses.count; i++)
        if (is_first(&seen, uses.items[i])) il_add(locations, location_of(self, uses.items[i]));
    return locations;
}

static il_value *hover(asking *self) {
    const char *text = il_explain(&self->inquiry, &self->symbol);
    if (!text) return NULL;
    il_value *result = il_object(self->arena), *contents = il_put_object(result, "contents");
    il_put_string(contents, "kind", "markdown");
    il_put_string(contents, "value", text);
    il_put(result, "range", range_of(self, self->symbol.extent));
    return result;
}

static il_value *completion(asking *self) {
    /* The protocol's CompletionItemKind. */
    static const int kinds[] = {[IL_SYMBOL_NONE] = 20,    [IL_SYMBOL_MODEL] = 7,
                                [IL_SYMBOL_COLUMN] = 5,   [IL_SYMBOL_MACRO] = 3,
                                [IL_SYMBOL_VARIABLE] = 6, [IL_SYMBOL_CTE] = 18,
                                [IL_SYMBOL_KEY] = 10};
    const il_offers offers = il_offers_at(&self->inquiry, self->file, self->offset);
    il_value *items = il_list(self->arena), *range = range_of(self, offers.replaced);
    for (const il_offer *offer = offers.all.items; offer < offers.all.items + offers.all.count;
         offer++) {
        il_value *item = il_add_object(items), *edit = il_put_object(item, "textEdit");
        il_put_string(item, "label", offer->label);
        il_put_int(item, "kind", kinds[offer->kind]);
        if (offer->detail) il_put_string(item, "detail", offer->detail);
        if (offer->description) il_put_string(item, "documentation", offer->description);
        il_put(edit, "range", range);
        il_put_string(edit, "newText", offer->text);
    }
    return items;
}

static il_value *prepare_rename(asking *self) {
    if (!self->symbol.model) {
        il_error_set(&self->err, IL_EREFUSED, (il_location){0},
                     "only a model, or a column of a model, can be renamed");
        return NULL;
    }
    il_value *result = il_object(self->arena);
    il_put(result, "range", range_of(self, self->symbol.extent));
    il_put_string(result, "placeholder",
                  self->symbol.kind == IL_SYMBOL_MODEL ? self->symbol.model->name
                                                       : self->symbol.name);
    return result;
}

/* The offsets are in the draft, or else in the file's own bytes. */
static il_value *edits_of(asking *self, const il_value *file) {
    const char *path = il_get_string(file, "path");
    const il_document *document = il_lsp_document(self->lsp, path);
    char *text = document ? document->text : NULL;
    size_t length = 0;
    il_value *change = il_object(self->arena), *named = il_put_object(change, "textDocument"),
             *edits = il_put_list(change, "edits");
    il_put_string(named, "uri", il_lsp_uri(self->lsp, self->arena, path));
    il_put(named, "version", text ? il_int(self->arena, document->version) : NULL);
    if (!text && !il_get_bool(file, "is_new"))
        il_file_read(self->arena, IL_HERE, path, IL_MAX_FILE_BYTES, &text, &length, &self->err);
    for (size_t i = 0; i < il_size(il_get(file, "edits")); i++) {
        const il_value *given = il_at(il_get(file, "edits"), i);
        il_value *edit = il_add_object(edits);
        il_put(edit, "range",
               il_range_of(self->arena, text ? text : "", (size_t)il_get_int(given, "start", 0),
                           (size_t)il_get_int(given, "end", 0)));
        il_put(edit, "newText", il_get(given, "text"));
    }
    return change;
}

static il_value *add_file_change(asking *self, il_value *changes, const char *kind, const char *key,
                                 const char *path) {
    if (!self->lsp->moves_files) {
        il_error_set(&self->err, IL_EREFUSED, (il_location){0}, "this editor cannot %s %s", kind,
                     path);
        il_hint(&self->err, "use `interlace rename`");
    }
    il_value *change = il_add_object(changes);
    il_put_string(change, "kind", kind);
    il_put_string(change, key, il_lsp_uri(self->lsp, self->arena, path));
    return change;
}

static void show_warning(void *context, const il_value *warning) {
    enum { WARNING = 2 };
    asking *self = context;
    const char *file = il_get_string(warning, "file"), *text = il_get_string(warning, "message");
    il_value *parameters = il_object(self->arena);
    il_put_int(parameters, "type", WARNING);
    il_put_string(
        parameters, "message",
        file ? il_format(self->arena, "%s:%d: %s", file, (int)il_get_int(warning, "line", 1), text)
             : text);
    il_rpc_notify(&self->lsp->rpc, "window/showMessage", parameters);
}

static il_value *rename_symbol(asking *self) {
    if (!prepare_rename(self)) return NULL;
    const il_edition *edition = self->lsp->edition;
    const il_symbol *symbol = &self->symbol;
    il_value *request = il_object(self->arena), *result = il_object(self->arena),
             *changes = il_put_list(result, "documentChanges");
    il_put_string(request, "old",
                  symbol->kind == IL_SYMBOL_MODEL
                      ? symbol->model->name
                      : il_format(self->arena, "%s.%s", symbol->model->name, symbol->name));
    il_put(request, "new", il_get(self->parameters, "newName"));
    il_put_bool(request, "dry_run", true);
    il_project *project = NULL;
    il_config *config = NULL;
    if (il_config_load_hosted(self->arena, &edition->host, NULL, (il_strings){0}, &config,
                              &self->err) != IL_OK ||
        il_project_load(self->arena, config, &edition->host, &project, &self->err) != IL_OK) {
        il_error_prefix(&self->err, "renaming needs a project without errors");
        return NULL;
    }
    il_call call = {self->arena,      &edition->host,    request, .events = {show_warning, self},
                    .config = config, .project = project};
    if (il_perform(il_operation_find("rename"), &call, &self->err) != IL_OK) return NULL;
    const il_value *files = il_get(call.result, "files"),
                   *unreached = il_get(call.result, "unreached");
    for (size_t i = 0; i < il_size(files); i++) {
        const il_value *file = il_at(files, i);
        const char *path = il_get_string(file, "path"), *new_path = il_get_string(file, "new_path");
        if (il_get_bool(file, "is_new")) add_file_change(self, changes, "create", "uri", path);
        if (il_size(il_get(file, "edits"))) il_add(changes, edits_of(self, file));
        if (!il_equal(path, new_path))
            il_put_string(add_file_change(self, changes, "rename", "oldUri", path), "newUri",
                          il_lsp_uri(self->lsp, self->arena, new_path));
    }
    for (size_t i = 0; i < il_size(unreached); i++) show_warning(self, il_at(unreached, i));
    return result;
}

bool il_lsp_answer(il_lsp *lsp, const il_value *request) {
    static const struct {
        const char *method;
        il_value *(*answer)(asking *self);
    } methods[] = {
        {"textDocument/completion", completion}, {"textDocument/definition", definition},
        {"textDocument/hover", hover},           {"textDocument/prepareRename", prepare_rename},
        {"textDocument/references", references}, {"textDocument/rename", rename_symbol},
    };
    size_t index = 0;
    while (index < IL_COUNT(methods) &&
           !il_equal(methods[index].method, il_get_string(request, "method")))
        index++;
    if (index == IL_COUNT(methods)) return false;
    asking self = {lsp, request->arena, il_get(request, "params")};
    self.file =
        il_lsp_file(lsp, self.arena, il_get_string(il_get(self.parameters, "textDocument"), "uri"));
    const il_edition *edition = self.file ? il_lsp_edition(lsp) : NULL;
    il_value *result = NULL;
    if (edition) {
        self.inquiry = il_inquiry_new(self.arena, &edition->sketch, lsp->types);
        self.offset = il_position_offset(il_inquiry_text(&self.inquiry, self.file),
                                         il_get(self.parameters, "position"));
        if (methods[index].answer != completion) /* it traces its own mended text */
            self.symbol = il_symbol_at(&self.inquiry, self.file, self.offset);
        result = methods[index].answer(&self);
    }
    if (self.err.status)
        il_rpc_refuse_with(&lsp->rpc, request, IL_RPC_FAILED, &self.err);
    else
        il_rpc_answer(&lsp->rpc, request, result);
    il_error_clear(&self.err);
    return true;
}
