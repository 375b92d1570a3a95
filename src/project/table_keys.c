#include "project/table_keys.h"

#include <string.h>

#include "base/json.h"

const il_choice il_constraint_types[] = {
    {"primary_key", IL_OBJECT_PRIMARY_KEY}, {"unique", IL_OBJECT_UNIQUE},
    {"not_null", IL_OBJECT_NOT_NULL},       {"check", IL_OBJECT_CHECK},
    {"foreign_key", IL_OBJECT_FOREIGN_KEY}, {0},
};

const il_key il_grant_keys[] = {{"select", IL_SHAPE_TEXTS, "the roles that may read the model"},
                                {0}};

static const il_choice column_policies[] = {{"additive", IL_COLUMNS_ADDITIVE},
                                            {"reject", IL_COLUMNS_REJECT},
                                            {"ignore", IL_COLUMNS_IGNORE},
                                            {0}};
static const il_choice object_policies[] = {{"manage", false}, {"ignore", true}, {0}};
const il_key il_drift_keys[] = {
    {"columns", IL_SHAPE_CHOICE, "what happens when the target's columns would have to change",
     .choices = column_policies, .if_absent = "`additive`"},
    {"indexes", IL_SHAPE_CHOICE, "whether indexes are made and dropped", .choices = object_policies,
     .if_absent = "`manage`"},
    {"constraints", IL_SHAPE_CHOICE, "whether constraints are made and dropped",
     .choices = object_policies, .if_absent = "`manage`"},
    {0},
};

// clang-format off
#define TYPE {"type", IL_SHAPE_CHOICE, "the type of constraint", .choices = il_constraint_types}
#define COLUMNS {"columns", IL_SHAPE_TEXTS, "the columns, in order", "column", .required = true}
#define KEYS(...) (const il_key[]){__VA_ARGS__, {"name", IL_SHAPE_TEXT, "a part of its name"}, {0}}

/* The first key of each is the one that a lone value stands for. */
static const il_key *const keys_by_kind[] = {
    [IL_OBJECT_INDEX] = KEYS(COLUMNS, {"unique", IL_SHAPE_FLAG, "no two rows may agree in them"}),
    [IL_OBJECT_PRIMARY_KEY] = KEYS(COLUMNS, TYPE),
    [IL_OBJECT_UNIQUE] = KEYS(COLUMNS, TYPE),
    [IL_OBJECT_NOT_NULL] = KEYS(COLUMNS, TYPE),
    [IL_OBJECT_CHECK] = KEYS(
        {"expression", IL_SHAPE_TEXT, "what each row must satisfy", .required = true}, TYPE),
    [IL_OBJECT_FOREIGN_KEY] = KEYS(COLUMNS, TYPE,
        {"to", IL_SHAPE_TEXT, "the model or table that holds the parent rows", .required = true},
        {"fields", IL_SHAPE_TEXTS, "the parent's column", "field", .required = true}),
};
// clang-format on

const il_key *il_object_keys(il_object_kind kind) { return keys_by_kind[kind]; }

static il_value *read_object(il_problems *problems, il_object_kind kind, const char *label,
                             il_value *given, const il_value *type) {
    il_value *keys = il_object(problems->arena);
    keys->location = given->location;
    if (given->kind != IL_OBJECT) il_put(keys, keys_by_kind[kind]->name, given);
    for (size_t i = 0; given->kind == IL_OBJECT && i < il_size(given); i++)
        IL_PUSH(problems->arena, keys->members, given->members.items[i]);
    if (type) il_replace(keys, "type", il_value_copy_placed(problems->arena, type));
    const size_t problems_before = problems->count;
    keys = il_validate(problems, &(il_key){.shape = IL_SHAPE_OBJECT, .keys = keys_by_kind[kind]},
                       label, keys);
    if (problems->count > problems_before) return NULL;
    const size_t columns = il_size(il_get(keys, "columns"));
    if (kind != IL_OBJECT_CHECK && !columns)
        il_problem(problems, given->location, "\"%s\" needs a column", label);
    else if (kind == IL_OBJECT_FOREIGN_KEY && (columns > 1 || il_size(il_get(keys, "fields")) != 1))
        il_hint(
            il_problem(problems, given->location, "\"foreign_key\" takes one column and one field"),
            "for several, write a check of the type sql");
    return problems->count > problems_before ? NULL : keys;
}

static il_value *read_index(il_problems *problems, il_value *entry) {
    return read_object(problems, IL_OBJECT_INDEX, "index", entry, NULL);
}

/* `- unique: id`, `- unique: {columns: [id]}` or `- {type: unique, columns: [id]}`. */
static il_value *read_constraint(il_problems *problems, il_value *entry) {
    static const il_key type_key = TYPE;
    il_value *type = il_get(entry, "type"), *given = entry;
    if (!type && entry->kind == IL_OBJECT && il_size(entry) == 1) {
        type = il_string(problems->arena, entry->members.items[0].key);
        type->location = entry->members.items[0].location;
        given = il_at(entry, 0);
    }
    if (!type) {
        il_hint(il_problem(problems, entry->location,
                           "a constraint needs one type and what it applies to"),
                "write \"- primary_key: id\", or {type: primary_key, columns: [id]}");
        return NULL;
    }
    type = il_validate(problems, &type_key, "constraint", type);
    if (!type) return NULL;
    return read_object(problems,
                       (il_object_kind)il_choice_find(il_constraint_types, type->text)->value,
                       type->text, given, type);
}

static il_value *read_each(il_problems *problems, const il_value *value,
                           il_value *(*read)(il_problems *, il_value *)) {
    il_value *all = il_list(problems->arena), *given = il_value_copy_placed(problems->arena, value);
    all->location = value->location;
    const bool is_list = value->kind == IL_LIST;
    for (size_t i = 0; i < (is_list ? il_size(given) : 1); i++) {
        il_value *one = read(problems, is_list ? il_at(given, i) : given);
        if (one) il_add(all, one);
    }
    return all;
}

il_value *il_read_indexes(il_problems *problems, const il_value *value) {
    return read_each(problems, value, read_index);
}

il_value *il_read_constraints(il_problems *problems, const il_value *value) {
    return read_each(problems, value, read_constraint);
}

il_value *il_read_drift(il_problems *problems, const il_value *value) {
    if (value->kind == IL_OBJECT)
        return il_validate(problems, &(il_key){.shape = IL_SHAPE_OBJECT, .keys = il_drift_keys},
                           "schema", value);
    return il_validate(problems, &(il_key){.shape = IL_SHAPE_TEXT}, "schema", value);
}

static il_value *add_check(il_value *checks, const char *type, const il_value *object) {
    il_value *check = il_add_object(checks);
    check->location = object->location;
    il_put_string(check, "type", type);
    if (il_get(object, "columns")) il_put(check, "column", il_get(object, "columns"));
    return check;
}

/* So they hold on every engine, and in a sandbox that shares its table, and show the rows that
 * fail. */
static void add_implied_checks(il_value *checks, il_object_kind kind, const il_value *object) {
    if (kind == IL_OBJECT_PRIMARY_KEY || kind == IL_OBJECT_NOT_NULL)
        add_check(checks, "not_null", object);
    if (kind == IL_OBJECT_PRIMARY_KEY || kind == IL_OBJECT_UNIQUE || kind == IL_OBJECT_UNIQUE_INDEX)
        add_check(checks, "unique", object);
    if (kind == IL_OBJECT_CHECK)
        il_put(add_check(checks, "expression", object), "expression", il_get(object, "expression"));
    if (kind != IL_OBJECT_FOREIGN_KEY) return;
    il_value *check = add_check(checks, "relationships", object);
    il_put(check, "to", il_get(object, "to"));
    il_put(check, "field", il_at(il_get(object, "fields"), 0));
}

static void refuse_misplaced(il_problems *problems, const il_model *model, const il_value *keys) {
    const bool is_table =
        model->materialise == IL_MATERIALISE_VIRTUAL || model->materialise == IL_MATERIALISE_TABLE;
    const bool has_view =
        model->materialise == IL_MATERIALISE_VIRTUAL || model->materialise == IL_MATERIALISE_VIEW;
    const struct {
        const char *key, *need;
        bool fits;
    } rules[] = {{"indexes", "a table", is_table},
                 {"constraints", "a table", is_table},
                 {"schema", "a table", is_table},
                 {"grants", "a published view", has_view}};
    for (size_t i = 0; i < IL_COUNT(rules); i++)
        if (il_size(il_get(keys, rules[i].key)) && !rules[i].fits)
            il_problem(problems, il_get_location(keys, rules[i].key),
                       "\"%s\" needs %s, and materialise %s makes none", rules[i].key,
                       rules[i].need, il_materialise_name(model->materialise));
    const il_engine_type *type = model->engine->type;
    if (il_size(il_get(keys, "grants")) && !type->has_grants)
        il_problem_warn(problems, il_get_location(keys, "grants"),
                        "they take effect on Postgres and Snowflake",
                        "\"grants\" are not given on %s", type->title);
    if (il_size(il_get(keys, "indexes")) && !type->has_indexes)
        il_problem_warn(problems, il_get_location(keys, "indexes"),
                        "they take effect on DuckDB and Postgres", "%s has no indexes",
                        type->title);
}

il_value *il_settle_table_keys(il_problems *problems, il_model *model, const il_value *keys) {
    static const char *const lists[] = {"indexes", "constraints"};
    const il_value *drift = il_get(keys, "schema");
    if (!drift && !il_get(keys, "grants") && !il_get(keys, lists[0]) && !il_get(keys, lists[1]))
        return NULL;
    il_arena *arena = problems->arena;
    il_value *checks = il_list(arena);
    refuse_misplaced(problems, model, keys);
    if (model->materialise == IL_MATERIALISE_TABLE)
        model->column_drift = (il_column_drift)il_get_choice(drift, "columns", column_policies);
    for (size_t list = 0; list < IL_COUNT(lists); list++) {
        const il_value *entries = il_get(keys, lists[list]);
        const bool ignored = il_get_choice(drift, lists[list], object_policies);
        *(list ? &model->ignores_constraints : &model->ignores_indexes) = ignored;
        for (size_t i = 0; i < il_size(entries); i++) {
            const il_value *entry = il_at(entries, i);
            const il_object_kind index =
                il_get_bool(entry, "unique") ? IL_OBJECT_UNIQUE_INDEX : IL_OBJECT_INDEX;
            const il_object_kind kind =
                list ? (il_object_kind)il_get_choice(entry, "type", il_constraint_types) : index;
            const bool is_unique = kind == IL_OBJECT_UNIQUE_INDEX || kind == IL_OBJECT_UNIQUE ||
                                   kind == IL_OBJECT_PRIMARY_KEY;
            if (is_unique && model->strategy == IL_SCD &&
                !il_strings_have(il_get_strings(arena, entry, "columns"), "_valid_from"))
                il_hint(
                    il_problem(problems, entry->location,
                               "these columns cannot be unique: scd keeps each version of a row"),
                    "add _valid_from to them");
            add_implied_checks(checks, kind, entry);
            if (!ignored && kind != IL_OBJECT_FOREIGN_KEY)
                IL_PUSH(arena, model->objects,
                        {kind, il_get_string(entry, "name"),
                         il_get_strings(arena, entry, "columns"), il_get(entry, "expression"),
                         entry->location});
        }
    }
    return checks;
}
