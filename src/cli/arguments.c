#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"

static const il_option option_version = {"version", IL_OPTION_FLAG, NULL, NULL, 'v'};

/* These may also come before the command's name. */
static const il_option *shared_options[] = {
    &il_option_environment, &il_option_select, &il_option_exclude,
    &il_option_parallelism, &il_option_var,    &il_option_path,
    &il_option_json,        &il_option_help,   &option_version,
};
static const il_options shared = {shared_options, IL_COUNT(shared_options)};

/* What people type who come from other tools. */
static const struct {
    const char *typed, *command;
} other_names[] = {
    {"build", "apply"},
    {"deploy", "apply"},
    {"seed", "apply"},
    {"ls", "models"},
    {"list", "models"},
    {"dag", "lineage"},
    {"render", "compile"},
    {"fetchdf", "query"},
    {"audit", "checks run"},
    {"parse", "validate"},
    {"janitor", "gc"},
    {"clean", "gc"},
    {"table_diff", "diff"},
    {"backfill", "restate"},
    {"rollback", "env rollback"},
    {"environments", "env list"},
};

typedef struct parser {
    il_cli *cli;
    il_strings words;
    size_t next;
} parser;

/* "--env=dev" and "-edev" carry their values. */
typedef struct typed_flag {
    const char *name, *value;
} typed_flag;

/* SQL that starts with a comment is no flag. */
static bool is_flag(const char *word) {
    if (word[0] != '-' || !word[1]) return false;
    return word[1] != '-' || !word[strcspn(word, "= \n")] || word[strcspn(word, "= \n")] == '=';
}

static typed_flag split_flag(il_arena *arena, const char *word) {
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *rest = word + length;
    return (typed_flag){il_strndup(arena, word, length), *rest ? rest + (*rest == '=') : NULL};
}

static il_status fail_unknown_command(il_arena *arena, const char *group, const char *name,
                                      il_error *err) {
    il_suggestion suggestion = {.typed = name};
    il_strings siblings = {0};
    for (const il_command *const *command = il_commands; *command; command++) {
        const char *full = (*command)->name;
        il_suggest(&suggestion, group ? full : il_strndup(arena, full, strcspn(full, " ")));
        if (group && il_command_within(*command, group)) IL_PUSH(arena, siblings, full);
    }
    for (size_t i = 0; i < IL_COUNT(other_names); i++)
        if (il_equal(name, other_names[i].typed)) suggestion.best = other_names[i].command;
    il_error_set(err, IL_EUSAGE, (il_location){0}, "unknown command \"%s\"", name);
    if (group)
        il_hint(err, "choose from: %s", il_join(arena, siblings, ", "));
    else
        il_hint(err, "`interlace --help` lists the commands");
    return il_hint_suggestion(err, &suggestion);
}

static il_status fail_unknown_flag(const il_cli *cli, il_options options, const char *word,
                                   il_error *err) {
    const char *flag = il_strndup(cli->arena, word, strcspn(word, "="));
    il_suggestion suggestion = {.typed = flag};
    for (size_t i = 0; i < options.count; i++)
        il_suggest(&suggestion, il_option_flag(cli->arena, options.items[i]));
    if (cli->command) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "unknown flag \"%s\" for `interlace %s`",
                     flag, cli->command->name);
        il_hint(err, "`interlace %s --help` lists its flags", cli->command->name);
    } else {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "unknown flag \"%s\"", flag);
        il_hint(err, "a command's own flags come after its name");
    }
    return il_hint_suggestion(err, &suggestion);
}

/* Takes the command's name from among the shared flags, and leaves all other words in `rest`. */
static il_status take_command(il_cli *cli, il_strings words, const char **group, il_strings *rest,
                              il_error *err) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (cli->command) {
            /* A command may have others below it, as `engines` has. */
            const il_command *below =
                il_equal(words.items[i - 1], cli->command->name)
                    ? il_command_find(il_format(cli->arena, "%s %s", cli->command->name, word))
                    : NULL;
            if (below)
                cli->command = below;
            else
                IL_PUSH(cli->arena, *rest, word);
        } else if (is_flag(word)) {
            typed_flag flag = split_flag(cli->arena, word);
            const il_option *option = il_option_find(cli->arena, shared, flag.name);
            if (!option) return fail_unknown_flag(cli, shared, word, err);
            IL_PUSH(cli->arena, *rest, word);
            if (option->kind != IL_OPTION_FLAG && !flag.value && ++i < words.count)
                IL_PUSH(cli->arena, *rest, words.items[i]);
        } else if (!*group && (il_equal(word, "help") || il_equal(word, "version"))) {
            il_replace(cli->flags, word, il_bool(cli->arena, true));
        } else {
            const char *name = *group ? il_format(cli->arena, "%s %s", *group, word) : word;
            cli->command = il_command_find(name);
            if (cli->command) continue;
            if (!il_command_is_group(name))
                return fail_unknown_command(cli->arena, *group, name, err);
            *group = name;
        }
    }
    return IL_OK;
}

static il_value *values_for(const il_cli *cli, const il_option *option) {
    const char *name = cli->command ? cli->command->operation : NULL;
    const il_operation *operation = name ? il_operation_find(name) : NULL;
    for (size_t i = 0; operation && operation->options && operation->options[i]; i++)
        if (operation->options[i] == option) return cli->request;
    return cli->flags;
}

static il_status store(il_cli *cli, const il_option *option, const char *label, const char *text,
                       il_error *err) {
    il_value *values = values_for(cli, option), *earlier = il_get(values, option->key);
    int64_t number = 0;
    if (option->kind == IL_OPTION_LIST) {
        il_add_string(earlier ? earlier : il_put_list(values, option->key), text);
    } else if (earlier && !il_equal(il_text(earlier), text)) {
        return il_fail(err, IL_EUSAGE, "%s is given twice: \"%s\" and \"%s\"", label,
                       il_text(earlier), text);
    } else if (option->kind == IL_OPTION_TEXT) {
        il_replace(values, option->key, il_string(cli->arena, text));
    } else if (il_parse_int(text, &number)) {
        il_replace(values, option->key, il_int(cli->arena, number));
    } else {
        return il_fail(err, IL_EUSAGE, "%s takes a whole number, not \"%s\"", label, text);
    }
    return IL_OK;
}

static il_status take_flag(parser *reader, il_options options, const char *word, il_error *err) {
    il_cli *cli = reader->cli;
    typed_flag flag = split_flag(cli->arena, word);
    const il_option *option = il_option_find(cli->arena, options, flag.name);
    if (!option) return fail_unknown_flag(cli, options, word, err);
    if (option->kind == IL_OPTION_FLAG) {
        if (flag.value) return il_fail(err, IL_EUSAGE, "%s takes no value", flag.name);
        il_replace(values_for(cli, option), option->key, il_bool(cli->arena, true));
        return IL_OK;
    }
    const char *next =
        reader->next < reader->words.count ? reader->words.items[reader->next] : NULL;
    /* Where the value is optional, what does not start with a digit is the next word. */
    if (!flag.value && option->when_bare && !(next && *next >= '0' && *next <= '9') &&
        !il_equal(next, option->when_bare))
        flag.value = option->when_bare;
    if (!flag.value && next && !il_starts_with(next, "--")) {
        flag.value = next;
        reader->next++;
    }
    if (!flag.value)
        return il_fail(err, IL_EUSAGE, "%s needs a value: %s %s", flag.name, flag.name,
                       option->placeholder ? option->placeholder : "VALUE");
    return store(cli, option, flag.name, flag.value, err);
}

static const il_option *option_with_key(il_options options, const char *key) {
    for (size_t i = 0; i < options.count; i++)
        if (il_equal(options.items[i]->key, key)) return options.items[i];
    return NULL;
}

static il_status take_argument(il_cli *cli, il_options options, const char *word, il_error *err) {
    const il_option *option = option_with_key(options, cli->command->argument);
    if (cli->command->second_argument && option && il_get(values_for(cli, option), option->key))
        option = option_with_key(options, cli->command->second_argument);
    if (option && (option->kind == IL_OPTION_LIST || !il_get(values_for(cli, option), option->key)))
        return store(cli, option, option->placeholder, word, err);
    il_error_set(err, IL_EUSAGE, (il_location){0}, "unexpected argument \"%s\"", word);
    if (option)
        return il_hint(err, "`interlace %s` takes one %s; quote it if it has spaces",
                       cli->command->name, option->placeholder);
    if (option_with_key(options, "select"))
        return il_hint(err, "for a model, use -s %s; for an environment, -e %s", word, word);
    return il_hint(err, "see `interlace %s --help`", cli->command->name);
}

static il_status check_required(const il_cli *cli, il_options options, il_error *err) {
    for (size_t i = 0; i < options.count; i++) {
        const il_option *option = options.items[i];
        if (!option->required || il_get(values_for(cli, option), option->key)) continue;
        bool bare = il_is_argument(cli->command, option);
        il_error_set(err, IL_EUSAGE, (il_location){0}, "`interlace %s` needs %s",
                     cli->command->name,
                     bare ? option->placeholder : il_option_flag(cli->arena, option));
        const char *examples = cli->command->examples;
        return il_hint(err, "for example: %.*s", (int)strcspn(examples, "\n"), examples);
    }
    return IL_OK;
}

static void apply_default_environment(il_cli *cli, il_options options) {
    const il_option *option = option_with_key(options, "environment");
    const char *name = getenv("INTERLACE_ENV");
    if (option && name && *name && !il_get(values_for(cli, option), option->key))
        il_put_string(values_for(cli, option), option->key, name);
}

il_status il_arguments_parse(il_cli *cli, il_strings words, const char **group, il_error *err) {
    parser reader = {.cli = cli};
    IL_TRY(take_command(cli, words, group, &reader.words, err));
    il_options options = cli->command ? il_command_options(cli->arena, cli->command) : shared;
    /* A command that does one thing at a time is within any limit. */
    if (cli->command) IL_PUSH(cli->arena, options, &il_option_parallelism);

    for (bool flags_ended = false; reader.next < reader.words.count;) {
        const char *word = reader.words.items[reader.next++];
        if (!flags_ended && il_equal(word, "--"))
            flags_ended = true;
        else if (!flags_ended && is_flag(word))
            IL_TRY(take_flag(&reader, options, word, err));
        else if (cli->command)
            IL_TRY(take_argument(cli, options, word, err));
    }
    if (!cli->command || il_get_bool(cli->flags, "help")) return IL_OK;
    apply_default_environment(cli, options);
    return check_required(cli, options, err);
}
