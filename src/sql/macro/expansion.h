/* What the two halves of an expansion share: expand.c writes text, and call.c reads calls. */
#ifndef IL_SQL_MACRO_EXPANSION_H
#define IL_SQL_MACRO_EXPANSION_H

#include "sql/macro/fragment.h"

typedef struct expansion {
    il_macros *macros;
    il_arena *arena;
    const il_dialect *dialect;
    size_t written, limit; /* bytes, counted each time that they are copied */
    unsigned nesting, calls;
    il_error *err;
    bool is_check;
} expansion;

/* What has been emitted. As an argument, it binds as tightly as a name. */
typedef struct output {
    il_sql *sql;
    bool has_names;   /* of columns or tables, which a query in a body could take for its own */
    bool counts_rows; /* by a window or count(*), which would see that query's rows */
} output;

typedef output argument;

/* The caller's own text, or one call of a macro. */
typedef struct frame {
    const il_fragment *fragment;
    const il_sql *text; /* the fragment's, with the places of this call */
    const struct frame *caller;
    unsigned depth;
    const il_macro *macro;
    const argument *arguments;
    bool is_shielded; /* within emit_query */
} frame;

/* A call as written: its name starts at `name`, and its brackets at `open`. */
typedef struct call {
    const frame *in;
    uint32_t name, open;
    il_spans arguments;
} call;

static inline size_t offset_of(const frame *in, uint32_t index) {
    return in->fragment->tree->tokens[index].start;
}

#define FAIL_AT(state, in, index, ...)                                                             \
    (il_error_set((state)->err, IL_EDEFINITION, (il_location){0}, __VA_ARGS__),                    \
     il_sql_blame((in)->text, offset_of(in, index), (state)->err), IL_EDEFINITION)

static inline const char *name_at(const expansion *state, const frame *in, uint32_t index) {
    const il_token token = il_tree_token(in->fragment->tree, index);
    if (token.kind != IL_TOKEN_WORD && token.kind != IL_TOKEN_QUOTED) return NULL;
    return il_token_value(state->arena, in->text, token);
}

static inline il_span whole(const frame *in) {
    return (il_span){in->fragment->first, in->fragment->tree->count};
}

/* Expands tokens as an argument. */
il_status il_expand_argument(expansion *state, const frame *in, il_span span, argument *value);

/* The name of the function whose call starts at this token, or NULL. */
const char *il_called_name(const expansion *state, const frame *in, uint32_t index, uint32_t *open);
il_status il_refuse_chaining(expansion *state, const frame *in, uint32_t index);
/* The frame for the body of the overload that fits the call, with its arguments. */
il_status il_enter_call(expansion *state, const call *site, il_macro *macro, frame *body);

#endif
