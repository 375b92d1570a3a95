/* Diagnostics go out as soon as no message waits. Once the typing pauses, the engines are asked on
 * another thread, and an edit cancels that. */
#include "lsp/server.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/yaml.h"
#include "lsp/session.h"
#include "workspace/workspace.h"

static const int64_t PAUSE = IL_SECOND / 5;

#define CAPABILITIES                                                                               \
    "{capabilities: {textDocumentSync: {openClose: true, change: 1, save: true},"                  \
    " completionProvider: {triggerCharacters: ['.', \"'\"]}, definitionProvider: true,"            \
    " hoverProvider: true, referencesProvider: true, renameProvider: {prepareProvider: true}},"    \
    " serverInfo: {name: interlace, version: '" IL_VERSION "'}}"
#define WATCHING                                                                                   \
    "{registrations: [{id: files, method: workspace/didChangeWatchedFiles, registerOptions:"       \
    " {watchers: [{globPattern: '**/*.{sql,yaml,yml,py,csv}'}, {globPattern: '**/.env'}]}}]}"

typedef struct server {
    il_lsp lsp;
    bool is_shut_down, has_exited, owes_diagnostics;
    int64_t edited_at;

    /* The job. */
    il_edition *judged;
    il_arena *arena;
    il_judgement verdict;
    il_cancel cancel;
} server;

static void ask_engines(void *context) {
    server *self = context;
    const il_edition *edition = self->judged;
    self->verdict = il_ask_engines(self->arena, edition->sketch.project, &edition->host,
                                   edition->focus, &self->cancel);
}

static void start_judging(server *self) {
    self->judged = self->lsp.edition;
    self->judged->users++;
    self->arena = il_arena_new();
    self->cancel.requested = false;
    il_rpc_start_job(&self->lsp.rpc, ask_engines, self);
}

static void end_judging(server *self) {
    il_edition *edition = self->judged;
    il_arena_adopt(edition->arena, self->arena);
    edition->verdict = self->verdict;
    edition->is_judged = true;
    if (!il_cancelled(&self->cancel)) il_lsp_learn_types(&self->lsp, edition);
    self->owes_diagnostics |= !il_cancelled(&self->cancel);
    il_edition_release(edition);
}

/* The project that has this folder or file. */
static void find_project(il_lsp *lsp, il_arena *arena, const char *path, bool looks_up) {
    for (; !lsp->root && path && strlen(path) > 1;
         path = looks_up ? il_path_directory(arena, path) : NULL)
        if (il_is_project(path) && chdir(path) == 0) lsp->root = il_strdup(lsp->arena, path);
}

static void initialize(il_lsp *lsp, const il_value *request) {
    il_arena *arena = request->arena;
    const il_value *parameters = il_get(request, "params"),
                   *workspace = il_get(il_get(parameters, "capabilities"), "workspace");
    const il_strings operations =
        il_get_strings(arena, il_get(workspace, "workspaceEdit"), "resourceOperations");
    const char *uri = il_get_string(il_at(il_get(parameters, "workspaceFolders"), 0), "uri");
    lsp->moves_files =
        il_strings_have(operations, "rename") && il_strings_have(operations, "create");
    lsp->watches_files =
        il_get_bool(il_get(workspace, "didChangeWatchedFiles"), "dynamicRegistration");
    find_project(lsp, arena,
                 il_uri_to_path(arena, uri ? uri : il_get_string(parameters, "rootUri")), false);
    il_rpc_answer(&lsp->rpc, request, il_yaml_constant(arena, CAPABILITIES));
}

/* Returns whether it was one of the messages that say that files have changed. */
static bool follow_files(il_lsp *lsp, const il_value *message) {
    const char *method = il_get_string(message, "method");
    const il_value *parameters = il_get(message, "params"),
                   *document = il_get(parameters, "textDocument"),
                   *changes = il_get(parameters, "contentChanges");
    const char *uri = il_get_string(document, "uri"), *text = il_get_string(document, "text");
    if (il_equal(method, "textDocument/didOpen"))
        find_project(lsp, message->arena, il_uri_to_path(message->arena, uri), true);
    else if (il_equal(method, "textDocument/didChange"))
        text = il_get_string(il_at(changes, il_size(changes) - 1), "text");
    else if (!il_is_one_of(method, (const char *const[]){
                                       "textDocument/didClose", "textDocument/didSave",
                                       "workspace/didChangeWatchedFiles", "initialized", NULL}))
        return false;
    if (text || il_equal(method, "textDocument/didClose"))
        il_lsp_edit(lsp, uri, text, il_get_int(document, "version", 0));
    if (il_equal(method, "initialized") && lsp->watches_files)
        il_rpc_request(&lsp->rpc, "client/registerCapability",
                       il_yaml_constant(message->arena, WATCHING));
    return lsp->is_outdated = true;
}

static void handle(server *self, const il_value *message) {
    il_lsp *lsp = &self->lsp;
    const char *method = il_get_string(message, "method");
    if (il_equal(method, "exit")) {
        self->has_exited = true;
    } else if (self->is_shut_down) {
        il_rpc_refuse(&lsp->rpc, message, IL_RPC_INVALID, "the server was shut down");
    } else if (il_equal(method, "initialize")) {
        initialize(lsp, message);
    } else if (il_equal(method, "shutdown")) {
        self->is_shut_down = true;
        il_rpc_answer(&lsp->rpc, message, NULL);
    } else if (follow_files(lsp, message)) {
        il_cancel_request(&self->cancel);
        self->owes_diagnostics = true;
        self->edited_at = il_monotonic();
    } else if (!il_lsp_answer(lsp, message)) {
        il_rpc_refuse(&lsp->rpc, message, IL_RPC_NO_METHOD, "there is no method \"%s\"", method);
    }
}

/* How long it may wait for a message, before there is something else to do. */
static int64_t patience(const server *self) {
    const il_lsp *lsp = &self->lsp;
    if (self->is_shut_down) return IL_HOUR;
    if (self->owes_diagnostics) return 0;
    if (lsp->rpc.job || !lsp->edition || lsp->edition->is_judged || !lsp->documents.count)
        return IL_HOUR;
    const int64_t left = self->edited_at + PAUSE - il_monotonic();
    return left > 0 ? left : 0;
}

static void close_all(server *self) {
    il_lsp *lsp = &self->lsp;
    il_cancel_request(&self->cancel);
    if (il_rpc_end_job(&lsp->rpc, true)) end_judging(self);
    il_rpc_close(&lsp->rpc);
    il_edition_release(lsp->edition);
    for (size_t i = 0; i < lsp->documents.count; i++) free(lsp->documents.items[i].text);
    free(lsp->good_config);
    if (lsp->types) il_arena_free(lsp->types->arena);
    if (lsp->published) il_arena_free(lsp->published->arena);
    il_arena_free(lsp->imports.arena);
    il_arena_free(lsp->arena);
}

il_status il_lsp_serve(const char *folder, il_python *python, int output, const il_cancel *stop,
                       il_error *err) {
    server self = {.lsp.python = python};
    il_lsp *lsp = &self.lsp;
    if (folder) IL_TRY(il_require_project(folder, err));
    IL_TRY(il_rpc_open(&lsp->rpc, IL_AFTER_HEADER, output, stop, err));
    lsp->arena = il_arena_new();
    if (folder) find_project(lsp, lsp->arena, il_path_resolve(lsp->arena, IL_HERE, folder), false);
    while (!lsp->rpc.has_ended && !self.has_exited) {
        il_arena *arena = il_arena_new();
        const il_value *message = il_rpc_receive(&lsp->rpc, arena, patience(&self));
        if (message) handle(&self, message);
        il_arena_free(arena);
        if (il_rpc_end_job(&lsp->rpc, false)) end_judging(&self);
        if (message || patience(&self)) continue;
        if (self.owes_diagnostics)
            il_lsp_publish(lsp);
        else
            start_judging(&self);
        self.owes_diagnostics = false;
    }
    close_all(&self);
    if (!self.has_exited || self.is_shut_down) return IL_OK;
    return il_fail(err, IL_EIO, "the editor ended the server without shutting it down");
}
