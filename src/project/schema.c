#include "project/schema.h"

#include "project/config_keys.h"
#include "project/model_keys.h"
#include "project/unattended.h"

static il_value *schema_of(il_arena *arena, const il_key *key);

static il_value *of_types(il_arena *arena, const char *types) {
    il_value *schema = il_object(arena);
    const il_strings names = il_split(arena, types, " ");
    il_put(schema, "type",
           names.count == 1 ? il_string(arena, types) : il_string_list(arena, names));
    return schema;
}

static il_value *either(il_value *first, il_value *second) {
    il_value *schema = il_object(first->arena), *options = il_put_list(schema, "anyOf");
    il_add(options, first);
    il_add(options, second);
    return schema;
}

/* ${NAME} can stand for any single value. */
static il_value *or_variable(il_value *schema) {
    il_value *variable = of_types(schema->arena, "string");
    il_put_string(variable, "pattern", "\\$\\{");
    return either(schema, variable);
}

static il_value *scalar(il_arena *arena) { return of_types(arena, "string number boolean"); }

static il_value *list_schema(il_arena *arena) {
    il_value *schema = of_types(arena, "array string");
    il_put(schema, "items", scalar(arena));
    return schema;
}

static il_value *count_schema(il_arena *arena, const il_key *key) {
    il_value *schema = of_types(arena, "integer");
    il_put_int(schema, "minimum", key->least);
    if (key->most) il_put_int(schema, "maximum", key->most);
    return schema;
}

static il_value *choice_schema(il_arena *arena, const il_choice *choice) {
    il_value *schema = il_object(arena), *names = il_put_list(schema, "enum");
    for (; choice->name; choice++)
        if (!choice->refusal) il_add_string(names, choice->name);
    return schema;
}

static il_value *object_schema(il_arena *arena, const il_key *key) {
    il_value *schema = of_types(arena, "object null");
    il_value *properties = il_put_object(schema, "properties"), *required = il_list(arena);
    for (const il_key *row = key->keys; row->name; row++) {
        if (row->shape == IL_SHAPE_UNSUPPORTED || row->shape == IL_SHAPE_FOREIGN) continue;
        il_value *property = il_put(properties, row->name, schema_of(arena, row));
        if (row->help) il_put_string(property, "description", row->help);
        if (row->alias) il_put(properties, row->alias, property);
        if (row->required) il_add_string(required, row->name);
    }
    if (il_size(required)) il_put(schema, "required", required);
    il_put_bool(schema, "additionalProperties", false);
    if (key->takes_list) schema = either(schema, of_types(arena, "array"));
    return key->shorthand ? either(schema, scalar(arena)) : schema;
}

static il_value *map_schema(il_arena *arena, const il_key *key) {
    il_value *schema = of_types(arena, "object null");
    il_put(schema, "additionalProperties", schema_of(arena, key->each));
    return schema;
}

static il_value *one_or_many(il_value *item) {
    il_value *list = of_types(item->arena, "array null");
    il_put(list, "items", item);
    return either(list, item);
}

/* Any other name may be a type that the project defines. */
static il_value *check_schema(il_arena *arena) {
    il_value *schema = of_types(arena, "object string"),
             *properties = il_put_object(schema, "properties");
    for (const il_choice *type = il_check_types; type->value < IL_CHECK_PYTHON; type++) {
        il_value *keys =
            object_schema(arena, &(il_key){.keys = il_check_keys((il_check_type)type->value)});
        il_replace(keys, "required", il_list(arena)); /* they may stand beside it, or be implied */
        il_put(properties, type->name, either(keys, of_types(arena, "string array")));
    }
    il_put(properties, "severity", schema_of(arena, &il_severity_key));
    return schema;
}

static il_value *columns_schema(il_arena *arena) {
    const il_key column = {.shape = IL_SHAPE_OBJECT, .keys = il_column_keys, .shorthand = "type"};
    return either(map_schema(arena, &(il_key){.each = &column}), of_types(arena, "array string"));
}

static il_value *custom_schema(il_arena *arena, const il_key *key) {
    if (il_equal(key->name, "checks")) return one_or_many(check_schema(arena));
    if (key->read == il_read_columns) return columns_schema(arena);
    if (key->read == il_read_receivers) return one_or_many(object_schema(arena, &il_receiver));
    return il_object(arena);
}

static il_value *schema_of(il_arena *arena, const il_key *key) {
    switch (key->shape) {
    case IL_SHAPE_TEXT:
    case IL_SHAPE_SCALAR: return scalar(arena);
    case IL_SHAPE_TEXTS:
    case IL_SHAPE_SCALARS: return list_schema(arena);
    case IL_SHAPE_FLAG: return or_variable(of_types(arena, "boolean"));
    case IL_SHAPE_COUNT: return or_variable(count_schema(arena, key));
    case IL_SHAPE_DURATION: return of_types(arena, "string");
    case IL_SHAPE_CHOICE: return or_variable(choice_schema(arena, key->choices));
    case IL_SHAPE_OBJECT: return object_schema(arena, key);
    case IL_SHAPE_MAP: return map_schema(arena, key);
    default: return custom_schema(arena, key);
    }
}

static il_value *document(il_arena *arena, const il_key *key, const char *title) {
    il_value *schema = schema_of(arena, key);
    il_put_string(schema, "title", title);
    il_put_string(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    return schema;
}

il_value *il_config_schema(il_arena *arena) {
    return document(arena, &il_config_file, "interlace.yaml");
}

il_value *il_model_schema(il_arena *arena) {
    return document(arena, &il_model_header, "The keys of an Interlace model");
}
