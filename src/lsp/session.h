/* What the language server knows: the editor's documents, and a sketch of the project with them. */
#ifndef IL_LSP_SESSION_H
#define IL_LSP_SESSION_H

#include "editor/inquiry.h"
#include "editor/verdict.h"
#include "rpc/rpc.h"

typedef struct il_document {
    const char *path, *uri;
    char *text; /* on the heap, with LF and without a BOM; NULL once it is closed */
    int64_t version;
} il_document;

/* It does not change, so the engines can be asked about it while the next is made. */
typedef struct il_edition {
    il_arena *arena;
    size_t users;
    il_host host; /* with the drafts */
    il_sketch sketch;
    il_error config_errors; /* with these, the sketch has the last configuration that had none */
    const bool *focus;
    il_judgement verdict; /* once `is_judged` */
    bool is_judged;
} il_edition;

typedef struct il_lsp {
    il_rpc rpc;
    il_arena *arena;
    il_python *python;
    const char *root;                /* as the editor spells it; NULL until a project is found */
    bool moves_files, watches_files; /* the editor can */
    IL_VEC(il_document) documents;   /* every one that was ever open */
    char *good_config;               /* on the heap; or NULL */
    il_imports imports;
    il_value *types; /* as il_inquiry has them, in an arena of their own; or NULL */
    il_edition *edition;
    bool is_outdated;
    il_value *published; /* {file: a digest of its diagnostics}, in an arena of its own; or NULL */
} il_lsp;

/* documents.c */
const char *il_uri_to_path(il_arena *arena, const char *uri); /* NULL if it names no file */
/* The path from the root; NULL without a project. */
const char *il_lsp_file(const il_lsp *lsp, il_arena *arena, const char *uri);
const char *il_lsp_uri(const il_lsp *lsp, il_arena *arena, const char *file);
il_document *il_lsp_document(const il_lsp *lsp, const char *file); /* or NULL */
/* NULL for `text` closes it. */
void il_lsp_edit(il_lsp *lsp, const char *uri, const char *text, int64_t version);
/* Positions count UTF-16 units. One past the end of its line stands for that end. */
size_t il_position_offset(const char *text, const il_value *position);
il_value *il_range_of(il_arena *arena, const char *text, size_t start, size_t end);

/* editions.c. Loads the project again if it is outdated. */
il_edition *il_lsp_edition(il_lsp *lsp);
void il_edition_release(il_edition *edition); /* takes NULL */
/* Keeps the types of the verdict, and the earlier ones of other models. */
void il_lsp_learn_types(il_lsp *lsp, const il_edition *edition);
/* Sends the diagnostics of each file in which they have changed. */
void il_lsp_publish(il_lsp *lsp);

/* requests.c. False if there is no such method. */
bool il_lsp_answer(il_lsp *lsp, const il_value *request);

#endif
