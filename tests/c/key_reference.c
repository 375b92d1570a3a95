/* Prints docs/keys.md from the validator's tables. It fails on a row that does not explain itself.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "project/config_keys.h"
#include "project/model_keys.h"
#include "project/table_keys.h"
#include "project/unattended.h"

static const char preface[] =
    "# Reference of keys\n\n"
    "<!-- `make docs` writes this page from the validator's tables. -->\n\n"
    "These are all the keys of `interlace.yaml` and of [a model](#a-model). Any other key is an "
    "error.\n\n"
    "A key that takes a list also takes one value. A duration is a number with a unit, such as "
    "`90s`, `5m`, `1h30m` or `7d`.\n"
    "`NAME` in a heading stands for a name that you choose.\n";

static il_arena *arena;

static bool is_listed(const il_key *key) {
    return key->shape != IL_SHAPE_UNSUPPORTED && key->shape != IL_SHAPE_FOREIGN;
}

static const char *needed(const il_key *key, const char *text, const char *field) {
    if (text) return text;
    (void)fprintf(stderr, "error: the row of the key \"%s\" needs .%s\n", key->name, field);
    exit(EXIT_FAILURE);
}

static const char *choices_of(const il_choice *choices) {
    il_strings names = {0};
    for (const il_choice *choice = choices; choice->name; choice++)
        if (!choice->refusal && il_equal(il_choice_name(choices, choice->value), choice->name))
            IL_PUSH(arena, names, il_format(arena, "`%s`", choice->name));
    return il_join(arena, names, ", ");
}

static const char *type_of(const il_key *key) {
    switch (key->shape) {
    case IL_SHAPE_TEXT: return "text";
    case IL_SHAPE_TEXTS: return "list of text";
    case IL_SHAPE_SCALAR: return "value";
    case IL_SHAPE_SCALARS: return "list of values";
    case IL_SHAPE_FLAG: return "boolean";
    case IL_SHAPE_DURATION: return "duration";
    case IL_SHAPE_COUNT:
        return key->most ? il_format(arena, "integer, %d to %d", (int)key->least, (int)key->most)
                         : il_format(arena, "integer, from %d", (int)key->least);
    case IL_SHAPE_CHOICE:
        return key->choices == il_dialect_names ? "[dialect](#dialects)" : choices_of(key->choices);
    case IL_SHAPE_OBJECT:
        return key->shorthand ? il_format(arena, "mapping, or just its `%s`", key->shorthand)
                              : "mapping";
    case IL_SHAPE_MAP: return il_format(arena, "by name: %s", type_of(key->each));
    default: return needed(key, key->takes, "takes");
    }
}

static const char *default_of(const il_key *key) {
    if (key->required) return "required";
    if (key->if_absent) return key->if_absent;
    return key->shape == IL_SHAPE_FLAG ? "`false`" : "";
}

static const char *link_to(const char *heading, const char *text) {
    il_buf anchor = il_buf_new(arena);
    for (; *heading; heading++)
        if (*heading != '.') il_buf_putc(&anchor, (char)tolower(*heading));
    return il_format(arena, "[%s](#%s)", text, anchor.text);
}

/* `section` is the heading of the keys within it, or NULL. */
static void print_row(const char *first, const il_key *key, const char *section) {
    const char *help = needed(key, key->help, "help");
    printf("| %s`%s`%s | %s | %s | %c%s%s |\n", first, key->name,
           key->alias ? il_format(arena, " or `%s`", key->alias) : "",
           section ? link_to(section, type_of(key)) : type_of(key), default_of(key), toupper(*help),
           help + 1, il_ends_with(help, ".") ? "" : ".");
}

static const char *section_of(const char *path, const il_key *key) {
    if (!(key->each ? key->each : key)->keys) return NULL;
    if (key->each == &il_model_header) return "a-model";
    if (!key->each) return il_format(arena, "%s%s", path, key->name);
    return il_format(arena, "%s.NAME", il_equal(key->name, "inputs") ? "sources" : key->name);
}

/* `path` is what stands before the names of these keys in the headings of those within them. */
static void print_table(const char *heading, const char *path, const il_key *keys) {
    printf("\n%s\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n", heading);
    for (const il_key *key = keys; key->name; key++)
        if (is_listed(key)) print_row("", key, section_of(path, key));
    for (const il_key *key = keys; key->name; key++) {
        const char *section = section_of(path, key);
        if (!section || !il_starts_with(section, il_format(arena, "%s%s", path, key->name)))
            continue; /* it has none, or shares another key's */
        print_table(il_format(arena, "### `%s`", section), il_format(arena, "%s.", section),
                    (key->each ? key->each : key)->keys);
    }
}

static const char typed_header[] =
    "\n| `type` | Key | Type | Default | Meaning |\n|---|---|---|---|---|\n";

/* Prints the keys that are in `shared` if `type` is NULL, and otherwise the rest. */
static void print_typed(const char *type, const il_key *keys, const char *const *shared) {
    for (const il_key *key = keys; key->name; key++)
        if (il_is_one_of(key->name, shared) == !type)
            print_row(type ? il_format(arena, "`%s` | ", type) : "any | ", key, NULL);
}

static void print_checks(void) {
    static const char *const shared[] = {"type", "severity", "name", "where", "allow", NULL};
    printf("\n### Each of `checks`\n\n[Checks](checks.md#types) has further types, which are "
           "macros.\n%s",
           typed_header);
    print_typed(NULL, il_check_keys(IL_CHECK_NOT_NULL), shared + 1);
    for (const il_choice *type = il_check_types; type->value < IL_CHECK_PYTHON; type++)
        print_typed(type->name, il_check_keys((il_check_type)type->value), shared);
}

static void print_constraints(void) {
    static const char *const shared[] = {"type", "name", NULL};
    printf("\n### Each of `constraints`\n%s", typed_header);
    print_typed(NULL, il_object_keys(IL_OBJECT_UNIQUE), shared + 1);
    for (const il_choice *type = il_constraint_types; type->name; type++)
        print_typed(type->name, il_object_keys((il_object_kind)type->value), shared);
}

int main(void) {
    arena = il_arena_new();
    printf("%s", preface);
    print_table("## interlace.yaml", "", il_config_file.keys);
    print_table("### Each of `notify`", "", il_receiver.keys);
    print_table("## A model", "", il_model_header.keys);
    print_table("### `columns.NAME`", "", il_column_keys);
    print_checks();
    print_table("### Each of `indexes`", "", il_object_keys(IL_OBJECT_INDEX));
    print_constraints();
    print_table("### `schema`, as a mapping", "", il_drift_keys);
    printf("\n## Dialects\n\n%s.\n", choices_of(il_dialect_names));
    il_arena_free(arena);
    return 0;
}
