/* The keys of each type of check, and the spellings of a check. */
#include <stdlib.h>

#include "project/model.h"
#include "project/model_keys.h"
#include <string.h>

const il_choice il_check_types[] = {
    {"not_null", IL_CHECK_NOT_NULL},
    {"unique", IL_CHECK_UNIQUE},
    {"accepted_values", IL_CHECK_ACCEPTED_VALUES},
    {"range", IL_CHECK_RANGE},
    {"pattern", IL_CHECK_PATTERN},
    {"freshness", IL_CHECK_FRESHNESS},
    {"row_count", IL_CHECK_ROW_COUNT},
    {"expression", IL_CHECK_EXPRESSION},
    {"relationships", IL_CHECK_RELATIONSHIPS},
    {"sql", IL_CHECK_SQL},
    {"python", IL_CHECK_PYTHON, "put @check(model=...) on a function in a Python file"},
    {"macro", IL_CHECK_MACRO},
    {0},
};

const il_choice il_severities[] = {
    {"error", IL_SEVERITY_ERROR},
    {"warn", IL_SEVERITY_WARN},
    {"warning", IL_SEVERITY_WARN},
    {"info", IL_SEVERITY_INFO},
    {0},
};

const char *il_check_type_name(il_check_type type) {
    return il_choice_name(il_check_types, (int)type);
}

const char *il_severity_name(il_severity severity) {
    return il_choice_name(il_severities, (int)severity);
}

static il_value *read_allowance(il_problems *problems, const il_value *value) {
    int64_t rows = 0;
    char *end = NULL;
    const double percent = value->text ? strtod(value->text, &end) : -1;
    if (value->text && ((il_parse_int(value->text, &rows) && rows >= 0) ||
                        (end != value->text && percent >= 0 && percent <= 100 &&
                         il_equal(end + strspn(end, " "), "%"))))
        return il_string(problems->arena, value->text);
    il_problem(problems, value->location,
               "\"allow\" takes a number of rows, or a share such as 1%%");
    return NULL;
}

static il_value *read_arguments(il_problems *problems, const il_value *value) {
    for (size_t i = 0; i < il_size(value); i++) {
        const il_member *argument = &value->members.items[i];
        if (argument->value->kind == IL_OBJECT &&
            !(il_size(argument->value) == 1 && il_get_string(argument->value, "sql")))
            il_problem(problems, argument->value->location,
                       "\"%s\" takes a value, a list, or {sql: expression}", argument->key);
    }
    return il_value_copy_placed(problems->arena, value);
}

// clang-format off
#define TYPE {"type", IL_SHAPE_CHOICE, "the type of check", .choices = il_check_types}
#define SEVERITY {"severity", IL_SHAPE_CHOICE, "only an error stops the model", \
                  .choices = il_severities, .if_absent = "`error`"}
#define COLUMN {"column", IL_SHAPE_TEXTS, "the column to check", "columns", .required = true}
#define ALLOW {"allow", IL_SHAPE_CUSTOM, "how many failures pass, or a share such as 1%", \
               .read = read_allowance, .takes = "integer or percentage", .if_absent = "`0`"}
#define KEYS(...) (const il_key[]){__VA_ARGS__, SEVERITY, \
    {"name", IL_SHAPE_TEXT, "its name in reports", .if_absent = "its type and columns"}, \
    {"where", IL_SHAPE_TEXT, "a condition for the rows that are checked"}, ALLOW, TYPE, {0}}

static const il_key type_key = TYPE;
const il_key il_severity_key = SEVERITY, il_allow_key = ALLOW;

/* The first key of each is the one that a lone value stands for. */
static const il_key *const keys_by_type[] = {
    [IL_CHECK_NOT_NULL] = KEYS(COLUMN),
    [IL_CHECK_UNIQUE] = KEYS(COLUMN),
    [IL_CHECK_ACCEPTED_VALUES] = KEYS(COLUMN,
        {"values", IL_SHAPE_SCALARS, "the values that are allowed", .required = true}),
    [IL_CHECK_RANGE] = KEYS(COLUMN, {"min", IL_SHAPE_SCALAR, "the least value that passes"},
        {"max", IL_SHAPE_SCALAR, "the greatest value that passes"}),
    [IL_CHECK_PATTERN] = KEYS(COLUMN,
        {"regex", IL_SHAPE_TEXT, "what each value must match", .required = true}),
    [IL_CHECK_FRESHNESS] = KEYS(COLUMN,
        {"max_age", IL_SHAPE_DURATION, "how old the newest row may be", .required = true}),
    [IL_CHECK_ROW_COUNT] = KEYS({"min", IL_SHAPE_COUNT, "the fewest rows that pass"},
        {"max", IL_SHAPE_COUNT, "the most rows that pass"}),
    [IL_CHECK_EXPRESSION] = KEYS(
        {"expression", IL_SHAPE_TEXT, "what each row must satisfy", .required = true},
        {"column", IL_SHAPE_TEXTS, "the column that it is about", "columns"}),
    [IL_CHECK_RELATIONSHIPS] = KEYS(COLUMN,
        {"to", IL_SHAPE_TEXT, "the model that holds the parent rows", .required = true},
        {"field", IL_SHAPE_TEXT, "the parent's column", .required = true}),
    [IL_CHECK_SQL] = KEYS(
        {"query", IL_SHAPE_TEXT, "a query for the rows that fail, from {table}", .required = true}),
    /* As it is stored. Its author gives the macro's name as the type, and the arguments as keys. */
    [IL_CHECK_MACRO] = KEYS({"column", IL_SHAPE_TEXTS, "the columns to check", "columns"},
        {"macro", IL_SHAPE_TEXT, "the macro's name, after check_", .required = true},
        {"arguments", IL_SHAPE_CUSTOM, .read = read_arguments}, {"query", IL_SHAPE_TEXT}),
};
// clang-format on

const il_key *il_check_keys(il_check_type type) { return keys_by_type[type]; }

static bool is_number(const il_value *value) {
    return value && (value->kind == IL_INT || value->kind == IL_FLOAT);
}

static void check_arguments(il_problems *problems, il_check_type type, const il_value *check) {
    const char *name = il_check_type_name(type);
    const il_value *min = il_get(check, "min"), *max = il_get(check, "max");
    const il_value *columns = il_get(check, "column");
    if ((type == IL_CHECK_RANGE || type == IL_CHECK_ROW_COUNT) && !min && !max)
        il_problem(problems, check->location, "\"%s\" needs \"min\", \"max\" or both", name);
    if (is_number(min) && is_number(max) && strtod(min->text, NULL) > strtod(max->text, NULL))
        il_problem(problems, min->location, "\"min\" is %s, which is above \"max\", %s", min->text,
                   max->text);
    if ((type == IL_CHECK_ROW_COUNT || type == IL_CHECK_FRESHNESS) && il_get(check, "allow"))
        il_hint(il_problem(problems, il_get_location(check, "allow"),
                           "\"%s\" has no failing rows to allow", name),
                "widen its bounds instead");
    if (columns && !il_size(columns))
        il_problem(problems, columns->location, "\"%s\" needs a column", name);
    if ((type == IL_CHECK_FRESHNESS || type == IL_CHECK_RELATIONSHIPS) && il_size(columns) > 1)
        il_problem(problems, check->location, "\"%s\" takes one column", name);
}

/* The member whose key is the type, in `- not_null: id`. */
static const il_member *find_head(const il_value *entry) {
    for (size_t i = 0; i < il_size(entry); i++) {
        const il_member *member = &entry->members.items[i];
        if (il_choice_find(il_check_types, member->key)) return member;
    }
    for (size_t i = 0; i < il_size(entry); i++) {
        const il_member *member = &entry->members.items[i];
        if (!il_key_find(keys_by_type[IL_CHECK_NOT_NULL], member->key)) return member;
    }
    return NULL;
}

static il_value *spell_out(il_problems *problems, const il_value *entry, const il_member *head,
                           il_check_type type, const char *column) {
    il_value *keys = il_object(problems->arena);
    keys->location = entry->location;
    il_put_string(keys, "type", il_check_type_name(type));
    const il_value *given = head->value;
    if (given->kind == IL_OBJECT) {
        for (size_t i = 0; i < il_size(given); i++)
            IL_PUSH(problems->arena, keys->members, given->members.items[i]);
    } else if (type != IL_CHECK_ROW_COUNT) {
        /* Under a column, `accepted_values: [a, b]` gives the key that comes next. */
        const il_key *lone = keys_by_type[type];
        lone +=
            column && il_equal(lone->name, "column") && lone[1].required && type != IL_CHECK_MACRO;
        il_put(keys, lone->name, head->value);
    }
    for (size_t i = 0; i < il_size(entry); i++) {
        const il_member *member = &entry->members.items[i];
        if (member != head && il_choice_find(il_check_types, member->key))
            il_hint(il_problem(problems, member->location, "\"%s\" and \"%s\" are two checks",
                               head->key, member->key),
                    "give each its own item in the list");
        else if (member != head)
            IL_PUSH(problems->arena, keys->members, *member);
    }
    return keys;
}

static il_value *spell_out_macro(il_problems *problems, const il_value *given, il_value *type) {
    il_value *keys = il_object(problems->arena);
    keys->location = given->location;
    il_put_string(keys, "type", il_check_type_name(IL_CHECK_MACRO));
    il_put(keys, "macro", type);
    il_value *arguments = il_put_object(keys, "arguments");
    for (size_t i = 0; i < il_size(given); i++) {
        const il_member *member = &given->members.items[i];
        il_value *holder =
            il_key_find(keys_by_type[IL_CHECK_NOT_NULL], member->key) ? keys : arguments;
        if (!il_equal(member->key, "type")) IL_PUSH(problems->arena, holder->members, *member);
    }
    return keys;
}

/* `column` is the one under which the check stands, or NULL. */
static il_value *read_check(il_problems *problems, const il_value *entry, const char *column) {
    if (entry->text && column) {
        il_value *typed = il_object(problems->arena);
        typed->location = entry->location;
        il_put(typed, "type", (il_value *)entry);
        entry = typed;
    }
    const il_member *head = entry->kind == IL_OBJECT ? find_head(entry) : NULL;
    il_value *named = il_get(entry, "type");
    if (named) head = NULL;
    if (head) {
        named = il_string(problems->arena, head->key);
        named->location = head->location;
    }
    if (!named) {
        il_hint(
            il_problem(problems, entry->location, "a check needs a type and what it applies to"),
            "write \"- not_null: id\", or {type: not_null, column: id}");
        return NULL;
    }
    const size_t problems_before = problems->count;
    const bool is_macros = named->text && !il_choice_find(il_check_types, named->text);
    named = il_validate(problems, is_macros ? &(il_key){.shape = IL_SHAPE_TEXT} : &type_key,
                        "check", named);
    if (!named) return NULL;
    const il_check_type type =
        is_macros ? IL_CHECK_MACRO
                  : (il_check_type)il_choice_find(il_check_types, named->text)->value;
    const il_key key = {.shape = IL_SHAPE_OBJECT, .keys = keys_by_type[type]};
    il_value *given = head ? spell_out(problems, entry, head, type, column)
                           : il_value_copy_placed(problems->arena, entry);
    if (column && il_key_find(key.keys, "column") && !il_get_string(given, "column") &&
        !il_size(il_get(given, "column")) && !il_get(given, "columns"))
        il_replace(given, "column", il_string(problems->arena, column))->location = entry->location;
    il_value *check = il_validate(problems, &key, named->text,
                                  is_macros ? spell_out_macro(problems, given, named) : given);
    if (problems->count == problems_before) check_arguments(problems, type, check);
    return problems->count == problems_before ? check : NULL;
}

il_value *il_read_column_checks(il_problems *problems, const char *column, const il_value *value) {
    il_value *checks = il_list(problems->arena);
    const bool is_list = value->kind == IL_LIST;
    for (size_t i = 0; i < (is_list ? il_size(value) : 1); i++) {
        il_value *check = read_check(problems, is_list ? il_at(value, i) : value, column);
        if (check) il_add(checks, check);
    }
    return checks;
}

il_value *il_read_checks(il_problems *problems, const il_value *value) {
    return il_read_column_checks(problems, NULL, value);
}
