/* Reads CREATE MACRO statements. */
#include "sql/macro/fragment.h"

typedef struct reader {
    il_macros *macros;
    const il_sql *file;
    il_token token;
    il_error *err;
} reader;

static void advance(reader *in) { in->token = il_token_next(in->file, in->token.end); }

static bool sees(const reader *in, const char *spelling) {
    return il_token_is(in->file, in->token, spelling);
}

static bool accept(reader *in, const char *spelling) {
    if (!sees(in, spelling)) return false;
    advance(in);
    return true;
}

static il_status expected(const reader *in, const char *what) {
    if (in->token.kind == IL_TOKEN_UNCLOSED)
        return il_token_fail_unclosed(in->file, in->token, in->err);
    il_error_set(in->err, IL_EDEFINITION, il_sql_locate(in->file, in->token.start), "expected %s",
                 what);
    il_hint(in->err, "a macro file holds statements such as CREATE MACRO cents(x) AS x * 100;");
    return IL_EDEFINITION;
}

static il_status read_name(reader *in, const char *what, const char **name) {
    const bool is_name = in->token.kind == IL_TOKEN_WORD || in->token.kind == IL_TOKEN_QUOTED;
    *name = is_name ? il_token_value(in->macros->arena, in->file, in->token) : NULL;
    if (!*name) return expected(in, what);
    advance(in);
    return IL_OK;
}

static bool sees_next_macro(const reader *in) {
    const il_token next = il_token_next(in->file, in->token.end);
    return sees(in, "create") && next.kind == IL_TOKEN_WORD;
}

/* Reads up to a comma, a closing bracket, `:=` or the statement's end. NULL if that is nothing. */
static il_status read_text(reader *in, bool past_commas, const il_sql **text) {
    const size_t start = in->token.start;
    size_t end = start, depth = 0;
    for (;; end = in->token.end, advance(in)) {
        const il_token_kind kind = in->token.kind;
        if (kind == IL_TOKEN_UNCLOSED || sees_next_macro(in)) return expected(in, "\";\"");
        if (kind == IL_TOKEN_END || kind == IL_TOKEN_SEMICOLON) break;
        if (!depth && (kind == IL_TOKEN_CLOSE || sees(in, ":="))) break;
        if (!depth && kind == IL_TOKEN_COMMA && !past_commas) break;
        if (kind == IL_TOKEN_OPEN) depth++;
        if (kind == IL_TOKEN_CLOSE) depth--;
    }
    if (depth) return expected(in, "a closing bracket");
    il_sql *copy = end > start ? il_sql_new(in->macros->arena, in->file->dialect) : NULL;
    if (copy) il_sql_copy(copy, in->file, start, end);
    *text = copy;
    return IL_OK;
}

static il_status read_parameter(reader *in, il_macro *macro) {
    il_macro_parameter parameter = {0};
    const il_sql *type = NULL;
    IL_TRY(read_name(in, "a parameter's name", &parameter.name));
    IL_TRY(read_text(in, false, &type));
    if (type) parameter.type = type->buf.text;
    if (type && *parameter.type == '=') return expected(in, "\":=\" before the default");
    if (accept(in, ":=")) {
        IL_TRY(read_text(in, false, &parameter.fallback.sql));
        if (!parameter.fallback.sql) return expected(in, "a default");
    } else if (macro->required++ < macro->parameters.count) {
        return expected(in, "a default, as the parameter before has one");
    }
    IL_PUSH(in->macros->arena, macro->parameters, parameter);
    return IL_OK;
}

static il_status add_macro(const reader *in, il_macro *macro) {
    macro->parameters_by_name = il_map_new(in->macros->arena);
    for (size_t i = 0; i < macro->parameters.count; i++) {
        const il_macro_parameter *parameter = &macro->parameters.items[i];
        if (il_map_get(&macro->parameters_by_name, parameter->name))
            return il_fail_at(in->err, IL_EDEFINITION, il_sql_locate(in->file, macro->offset),
                              "macro \"%s\" has two parameters named \"%s\"", macro->name,
                              parameter->name);
        il_map_put(&macro->parameters_by_name, parameter->name, parameter);
    }
    macro->overload = il_map_get(&in->macros->by_name, macro->name);
    for (const il_macro *other = macro->overload; other; other = other->overload) {
        if (other->parameters.count != macro->parameters.count ||
            other->is_table != macro->is_table)
            continue;
        const il_location first = il_sql_locate(other->file, other->offset);
        return il_fail_at(in->err, IL_EDEFINITION, il_sql_locate(in->file, macro->offset),
                          "macro \"%s\" is already defined in %s:%d", macro->name, first.file,
                          first.line);
    }
    il_map_put(&in->macros->by_name, macro->name, macro);
    IL_PUSH(in->macros->arena, in->macros->names, macro->name);
    return IL_OK;
}

/* (parameters) AS [TABLE] body */
static il_status read_overload(reader *in, const char *name) {
    il_macro *macro = IL_NEW(in->macros->arena, il_macro);
    *macro = (il_macro){name, in->file, in->token.start};
    if (!accept(in, "(")) return expected(in, "the parameters in brackets");
    while (!accept(in, ")")) {
        IL_TRY(read_parameter(in, macro));
        if (!accept(in, ",") && !sees(in, ")")) return expected(in, "\",\" or \")\"");
    }
    if (!accept(in, "as")) return expected(in, "AS");
    macro->is_table = accept(in, "table");
    if (!macro->is_table && (sees(in, "select") || sees(in, "with") || sees(in, "from")))
        return expected(in, "TABLE before a query, or brackets around one that gives a value");
    IL_TRY(read_text(in, macro->is_table, &macro->body.sql));
    if (!macro->body.sql) return expected(in, "the macro's body");
    IL_TRY(il_fragment_parse(in->macros->arena, macro->body.sql, !macro->is_table,
                             &macro->body.parsed[il_dialect_index(in->file->dialect)], in->err));
    return add_macro(in, macro);
}

static il_status read_statement(reader *in) {
    if (!accept(in, "create")) return expected(in, "CREATE MACRO");
    if (accept(in, "or") && !accept(in, "replace")) return expected(in, "REPLACE");
    if (!accept(in, "temp")) accept(in, "temporary");
    if (!accept(in, "macro") && !accept(in, "function")) return expected(in, "MACRO");
    if (accept(in, "if") && !(accept(in, "not") && accept(in, "exists")))
        return expected(in, "IF NOT EXISTS");
    const char *name = NULL, *last = NULL;
    IL_TRY(read_name(in, "the macro's name", &name));
    if (accept(in, ".")) {
        IL_TRY(read_name(in, "the macro's name", &last));
        name = il_equal_nocase(name, "main") ? last
                                             : il_format(in->macros->arena, "%s.%s", name, last);
    }
    if (il_equal_nocase(name, "var")) return expected(in, "another name: var() reads variables");
    do IL_TRY(read_overload(in, name));
    while (accept(in, ","));
    return in->token.kind == IL_TOKEN_END || sees(in, ";") ? IL_OK : expected(in, "\";\"");
}

il_status il_macros_define(il_macros *macros, const il_sql *file, il_error *err) {
    reader in = {macros, file, il_token_next(file, 0), err};
    while (in.token.kind != IL_TOKEN_END)
        if (!accept(&in, ";")) IL_TRY(read_statement(&in));
    return IL_OK;
}

bool il_macro_describe(il_arena *arena, const il_macros *macros, const char *name,
                       il_location *location, const char **text) {
    const il_macro *macro = il_map_get(&macros->by_name, name);
    if (!macro) return false;
    while (macro->overload) macro = macro->overload;
    il_token named = {0}, last = il_token_next(macro->file, 0);
    for (; last.kind != IL_TOKEN_END &&
           (last.start < macro->offset || last.kind != IL_TOKEN_SEMICOLON);
         last = il_token_next(macro->file, last.end))
        if (last.start < macro->offset) named = last;
    *location = il_sql_locate(macro->file, named.start);
    *text = il_strndup(arena, macro->file->buf.text + named.start, last.start - named.start);
    return true;
}
