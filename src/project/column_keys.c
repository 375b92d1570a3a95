/* The key `columns`: a contract, and each column's description and checks. */
#include "project/loading.h"
#include "project/model_keys.h"

static il_value *keep_for_later(il_problems *problems, const il_value *value) {
    return il_value_copy_placed(problems->arena, value);
}

const il_key il_column_keys[] = {
    {"type", IL_SHAPE_TEXT, "the type that it must have"},
    {"description", IL_SHAPE_SCALAR, "what it holds"},
    {"checks", IL_SHAPE_CUSTOM, "what its values must satisfy", .read = keep_for_later,
     .takes = "list of [checks](#each-of-checks)"},
    {"tests", IL_SHAPE_FOREIGN, "checks"},
    {"data_tests", IL_SHAPE_FOREIGN, "checks"},
    {"data_type", IL_SHAPE_FOREIGN, "type"},
    {0},
};

static bool has_open_bracket(const il_value *type) {
    int depth = 0;
    for (const char *at = il_text(type); at && *at; at++) depth += (*at == '(') - (*at == ')');
    return depth > 0;
}

/* YAML splits {price: decimal(9, 2)} at the comma. */
static bool mends_type(il_arena *arena, il_value *holder, const char *name, const il_value *value) {
    il_value *last = il_at(holder, il_size(holder) - 1);
    if (!name || il_text(value) || il_size(value) || !has_open_bracket(last)) return false;
    last->text = il_format(arena, "%s, %s", last->text, name);
    return true;
}

static il_value *read_details(il_problems *problems, const char *name, const il_value *given) {
    il_value *mended = il_object(problems->arena);
    mended->location = given->location;
    for (size_t i = 0; i < il_size(given); i++) {
        il_member member = given->members.items[i];
        if (il_equal(member.key, "type"))
            member.value = il_value_copy_placed(problems->arena, member.value);
        if (!il_size(mended) || !il_equal(mended->members.items[il_size(mended) - 1].key, "type") ||
            !mends_type(problems->arena, mended, member.key, member.value))
            IL_PUSH(problems->arena, mended->members, member);
    }
    il_value *details = il_validate(
        problems, &(il_key){.shape = IL_SHAPE_OBJECT, .keys = il_column_keys}, name, mended);
    if (il_get(details, "checks"))
        il_replace(details, "checks",
                   il_read_column_checks(problems, name, il_get(details, "checks")));
    return details;
}

static void add_column(il_problems *problems, il_value *columns, il_map *seen,
                       const il_member *member) {
    const char *name = member->key ? member->key : member->value->text;
    const il_value *type = member->key ? member->value : NULL;
    const il_location location = member->key ? member->location : member->value->location;
    if (mends_type(problems->arena, columns, name, type)) return;
    if (!name || !*name || (type && type->kind == IL_LIST)) {
        il_problem(problems, location,
                   "\"columns\" takes a list of names, {name: type}, or {name: {type, description, "
                   "checks}}");
    } else if (il_map_get(seen, name)) {
        il_problem(problems, location, "the column \"%s\" is given twice", name);
    } else {
        il_map_put(seen, name, name);
        il_value *read = type && type->kind == IL_OBJECT
                             ? read_details(problems, name, type)
                             : il_string(problems->arena, il_text(type));
        il_put(columns, name, read)->location = location.file ? location : problems->fallback;
    }
}

il_value *il_read_columns(il_problems *problems, const il_value *value) {
    il_value *columns = il_object(problems->arena);
    il_map seen = il_map_new(problems->arena);
    if (value->text) add_column(problems, columns, &seen, &(il_member){NULL, (il_value *)value});
    for (size_t i = 0; i < il_size(value); i++) {
        const il_member *member = &value->members.items[i];
        if (!member->key && member->value->kind == IL_OBJECT && il_size(member->value) == 1)
            member = &member->value->members.items[0];
        add_column(problems, columns, &seen, member);
    }
    return columns;
}

static void leave_only_type(il_arena *arena, il_member *column) {
    const il_value *details = column->value;
    column->value = il_string(arena, il_get_string(details, "type"));
    column->value->location = details->location;
}

il_value *il_take_descriptions(il_arena *arena, il_value *keys) {
    il_value *columns = il_get(keys, "columns"), *descriptions = NULL;
    for (size_t i = 0; i < il_size(columns); i++) {
        il_member *column = &columns->members.items[i];
        il_value *description = il_get(column->value, "description");
        if (!description) continue;
        if (!descriptions) descriptions = il_object(arena);
        IL_PUSH(arena, descriptions->members, {column->key, description});
        if (!il_get(column->value, "checks")) leave_only_type(arena, column);
    }
    return descriptions;
}

/* Afterwards `columns` is {name: type or null}, as digests and stored definitions have it. */
void il_unfold_columns(il_loading *loading, il_definition *definition) {
    il_value *keys = (il_value *)definition->keys, *columns = il_get(keys, "columns");
    if (!definition->descriptions)
        definition->descriptions = il_take_descriptions(loading->arena, keys);
    for (size_t i = 0; i < il_size(columns); i++) {
        il_member *column = &columns->members.items[i];
        if (column->value->kind != IL_OBJECT) continue;
        const il_value *checks = il_get(column->value, "checks");
        if (il_size(checks) && !il_get(keys, "checks")) il_put_list(keys, "checks");
        for (size_t j = 0; j < il_size(checks); j++)
            il_add(il_get(keys, "checks"), il_at(checks, j));
        leave_only_type(loading->arena, column);
    }
}
