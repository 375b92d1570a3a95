#include "exec/nested.h"

#include <string.h>

#include "sql/token.h"

#define ANGLE_LIST "array<"

static const char *const openings[] = {
    [IL_NEST_STRUCT] = "STRUCT(", [IL_NEST_UNION] = "UNION(", [IL_NEST_MAP] = "MAP("};

/* `list` is what follows the opening parenthesis. */
static void read_parts(il_arena *arena, const char *list, il_nested *nested) {
    const il_sql *text = il_sql_format(arena, nested->dialect, "%s", list);
    for (il_token token = il_token_next(text, 0); token.kind != IL_TOKEN_END;
         token = il_token_next(text, token.end)) {
        il_column part = {0};
        if (nested->kind != IL_NEST_MAP) {
            part.name = il_token_value(arena, text, token);
            token = il_token_next(text, token.end);
        }
        const size_t start = token.start;
        for (int depth = 0; token.kind != IL_TOKEN_END; token = il_token_next(text, token.end)) {
            if (!depth && strchr(",)", list[token.start])) break;
            depth += (list[token.start] == '(') - (list[token.start] == ')');
        }
        part.type = il_strndup(arena, list + start, token.start - start);
        /* Fields without names cannot be told apart from their types. */
        if (!*part.type || (!part.name && nested->kind != IL_NEST_MAP)) {
            *nested = (il_nested){nested->dialect};
            return;
        }
        IL_PUSH(arena, nested->parts, part);
    }
}

il_nested il_nested_parse(il_arena *arena, const il_dialect *dialect, const char *type) {
    il_nested nested = {dialect, .length = "[]"};
    const char *element = NULL;
    if (il_ends_with(type, "]")) {
        nested.length = strrchr(type, '[');
        element = il_strndup(arena, type, (size_t)(nested.length - type));
    } else if (il_starts_with(type, ANGLE_LIST)) {
        element =
            il_strndup(arena, type + strlen(ANGLE_LIST), strlen(type) - strlen(ANGLE_LIST) - 1);
    }
    if (element) {
        nested.kind = IL_NEST_LIST;
        IL_PUSH(arena, nested.parts, {NULL, element});
    }
    for (il_nesting kind = IL_NEST_STRUCT; !element && kind <= IL_NEST_MAP; kind++) {
        if (!il_starts_with(type, openings[kind])) continue;
        nested.kind = kind;
        read_parts(arena, type + strlen(openings[kind]), &nested);
    }
    return nested;
}

const char *il_nested_spell(il_arena *arena, const il_nested *nested) {
    const il_columns parts = nested->parts;
    if (nested->kind == IL_NEST_LIST)
        return nested->dialect->syntax.angle_types
                   ? il_format(arena, ANGLE_LIST "%s>", parts.items[0].type)
                   : il_format(arena, "%s%s", parts.items[0].type, nested->length);
    il_sql *type = il_sql_format(arena, nested->dialect, "%s", openings[nested->kind]);
    for (size_t i = 0; i < parts.count; i++) {
        if (parts.items[i].name) il_sql_append(type, "%I ", parts.items[i].name);
        il_sql_append(type, "%s%s", parts.items[i].type, i + 1 < parts.count ? ", " : ")");
    }
    return type->buf.text;
}

il_values il_values_of_part(const il_values *whole, const il_nested *nested, size_t part) {
    const il_column *own = &nested->parts.items[part];
    const char *format = nested->dialect->phrases.elements;
    if (nested->kind == IL_NEST_STRUCT) format = "struct_extract(%I, %L)";
    if (nested->kind == IL_NEST_UNION) format = "union_extract(%I, %L)";
    if (nested->kind == IL_NEST_MAP)
        format = part ? "unnest(map_values(%I))" : "unnest(map_keys(%I))";
    il_sql *from = il_sql_format(whole->from->buf.arena, nested->dialect, "(SELECT ");
    il_sql_append(from, format, whole->column.name, own->name);
    il_sql_append(from, " AS part FROM %Q AS _s)", whole->from);
    return (il_values){from, {"part", own->type}};
}
