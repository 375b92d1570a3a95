/* Applies a query's edits, and puts inlined models in its scope. */
#include "sql/facts.h"

typedef struct rewriter {
    il_sql *out;
    const il_query *query;
    const il_table *tables; /* NULL leaves every reference alone */
    const il_cte *ctes;
    size_t cte_count;
    const char *catalog;
} rewriter;

static void copy_edited(const rewriter *state, size_t start, bool nested);

/* NULL for a body that is not one query, which the engine will refuse. */
static const il_query *parse_body(il_arena *arena, const il_sql *body) {
    il_error err = {0};
    il_query *query = NULL;
    const il_status status = il_query_parse(arena, body, &query, &err);
    il_error_clear(&err);
    return status == IL_OK ? query : NULL;
}

static void append_body(const rewriter *state, size_t index, bool repeats) {
    const il_sql *body = state->ctes[index].body;
    const bool may_pivot = repeats && index && state->out->dialect->syntax.pivot_statements;
    il_arena *scratch = may_pivot ? il_arena_new() : NULL;
    const il_query *parsed = scratch ? parse_body(scratch, body) : NULL;
    if (parsed)
        copy_edited(&(rewriter){state->out, parsed, NULL, state->ctes, index}, parsed->start, true);
    else
        il_sql_append(state->out, "%Q", body);
    il_arena_free(scratch);
}

static void append_ctes(const rewriter *state, bool repeats) {
    /* Under RECURSIVE, DuckDB takes any UNION for a recursion, and refuses its ORDER BY. */
    const bool shielded = state->query->edits->opening == IL_OPENS_RECURSIVE || !repeats;
    for (size_t i = 0; i < state->cte_count; i++) {
        const char *name =
            il_own_name(state->out->buf.arena, state->out->dialect, state->ctes[i].name);
        il_sql_append(state->out, "%s %I AS (%s\n", i ? "," : "", name,
                      shielded ? "SELECT * FROM (" : "");
        append_body(state, i, repeats);
        il_sql_append(state->out, shielded ? "\n) AS %I)" : "\n)", name);
    }
}

/* Whether a body names a table that one of the query's CTEs would hide. */
static bool would_be_captured(const rewriter *state) {
    il_arena *scratch = il_arena_new();
    bool captured = false;
    for (size_t i = 0; i < state->cte_count; i++) {
        const il_query *body = parse_body(scratch, state->ctes[i].body);
        for (size_t j = 0; body && j < body->references.count; j++) {
            const il_table *table = &body->references.items[j].table;
            captured |=
                !table->schema && il_strings_have(state->query->edits->cte_names, table->name);
        }
    }
    il_arena_free(scratch);
    return captured;
}

/* DuckDB finds a PIVOT's columns in a statement of its own, in which the CTEs of an inner WITH
 * cannot see those of an outer one. So the inner WITH gets a copy. */
static void repeat_ctes(const rewriter *state) {
    if (!state->cte_count || would_be_captured(state)) return;
    append_ctes(state, false);
    il_sql_append(state->out, ",");
}

static const char *table_text(const rewriter *state, uint32_t reference) {
    const il_sql *out = state->out;
    return il_sql_format(out->buf.arena, out->dialect, "%T", &state->tables[reference])->buf.text;
}

static void copy_edited(const rewriter *state, size_t start, bool nested) {
    const il_query *query = state->query;
    size_t last_edit = 0;
    for (size_t i = 0; i < query->edits->list.count; i++) {
        const il_edit *edit = &query->edits->list.items[i];
        bool applies = state->tables && state->tables[edit->reference].name;
        if (edit->catalog) applies &= il_equal_nocase(edit->catalog, state->catalog);
        if (edit->kind == IL_EDIT_NAME) applies = last_edit > edit->since;
        if (edit->kind == IL_EDIT_PIVOT) applies = nested || edit->start != query->edits->first_cte;
        if (!applies || edit->start < start) continue;
        il_sql_copy(state->out, query->text, start, edit->start);
        start = edit->end;
        if (edit->kind == IL_EDIT_PIVOT) {
            repeat_ctes(state);
            continue;
        }
        const char *text = edit->text ? edit->text : table_text(state, edit->reference);
        il_sql_substitute(state->out, text, query->text, edit->start);
        last_edit = edit->end;
    }
    il_sql_copy(state->out, query->text, start, query->end);
}

void il_query_rewrite(il_sql *out, const il_query *query, const char *catalog,
                      const il_table *tables, const il_cte *ctes, size_t cte_count) {
    const rewriter state = {out, query, tables, ctes, cte_count, catalog};
    const il_opening opening = query->edits->opening;
    const bool merged = cte_count && (opening == IL_OPENS_WITH || opening == IL_OPENS_RECURSIVE);
    const bool wrapped = opening == IL_OPENS_SUMMARY || (cte_count && opening == IL_OPENS_CLOSED);
    if (merged)
        il_sql_copy(out, query->text, query->start, query->edits->first_cte);
    else if (cte_count)
        il_sql_append(out, "WITH");
    append_ctes(&state, true);
    if (cte_count) il_sql_append(out, merged ? "," : "\n");
    if (wrapped) il_sql_append(out, "SELECT * FROM (");
    copy_edited(&state, merged ? query->edits->first_cte : query->start, wrapped);
    if (wrapped) il_sql_append(out, ") AS interlace__query");
}
