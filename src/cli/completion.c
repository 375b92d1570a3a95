#include "cli/completion.h"

#include <string.h>

#include "cli/root.h"
#include "cli/templates.h"

static void offer(il_value *offers, const char *word, const char *help) {
    il_value *entry = il_add_object(offers);
    il_put_string(entry, "word", word);
    il_put_string(entry, "help", help);
}

static void offer_commands(il_arena *arena, il_value *offers, const char *group) {
    il_strings seen = {0};
    for (const il_command *const *command = il_commands; *command; command++) {
        const char *name = group ? il_command_within(*command, group) : (*command)->name;
        if (!name) continue;
        const char *word = il_strndup(arena, name, strcspn(name, " "));
        if (il_strings_have(seen, word)) continue;
        IL_PUSH(arena, seen, word);
        offer(offers, word, il_equal(word, name) ? il_command_summary(*command) : NULL);
    }
}

static void offer_published(il_cli *cli, il_value *offers, bool models) {
    il_call call = {.arena = cli->arena, .cancel = cli->cancel};
    il_error ignored = {0};
    il_map seen = il_map_new(cli->arena);
    if (il_enter_project(cli, &ignored) == IL_OK) call.host = &cli->workspace->host;
    const bool loaded = call.host && il_call_records(&call, &ignored) == IL_OK;
    for (size_t i = 0; loaded && i < call.records->environments.count; i++) {
        const il_environment *environment = call.records->environments.items[i];
        if (!models) offer(offers, environment->name, NULL);
        for (size_t j = 0; models && j < environment->entries.count; j++) {
            const char *name = environment->entries.items[j]->model;
            if (!il_map_get(&seen, name)) offer(offers, name, NULL);
            il_map_put(&seen, name, name);
        }
    }
    il_call_close(&call);
    il_error_clear(&ignored);
}

static void offer_values(il_cli *cli, il_value *offers, const il_command *command,
                         const il_option *option) {
    const char *kind = option->placeholder ? option->placeholder : "";
    if (il_equal(kind, "MODEL") || il_equal(kind, "SELECTOR")) {
        offer_published(cli, offers, true);
    } else if (il_equal(kind, "ENV") ||
               (il_equal(option->key, "name") && il_command_within(command, "env"))) {
        offer_published(cli, offers, false);
    } else if (il_equal(kind, "TEMPLATE")) {
        const il_value *templates = il_templates_list(cli->arena);
        for (size_t i = 0; i < il_size(templates); i++)
            offer(offers, il_get_string(il_at(templates, i), "name"),
                  il_get_string(il_at(templates, i), "description"));
    } else if (strchr(kind, '|')) {
        il_strings choices = il_split(cli->arena, kind, "|");
        for (size_t i = 0; i < choices.count; i++) offer(offers, choices.items[i], NULL);
    }
}

static void offer_for_command(il_cli *cli, il_value *offers, const il_command *command,
                              const char *previous) {
    il_options options = il_command_options(cli->arena, command);
    const il_option *pending =
        *previous == '-' ? il_option_find(cli->arena, options, previous) : NULL;
    if (pending && pending->kind != IL_OPTION_FLAG) {
        offer_values(cli, offers, command, pending);
        return;
    }
    for (size_t i = 0; i < options.count; i++) {
        const il_option *option = options.items[i];
        if (il_is_argument(command, option))
            offer_values(cli, offers, command, option);
        else
            offer(offers, il_option_flag(cli->arena, option), option->help);
    }
}

il_value *il_completions(il_cli *cli, il_strings typed) {
    il_value *offers = il_list(cli->arena);
    const il_command *command = NULL;
    const char *group = NULL;
    for (size_t i = 0; i < typed.count; i++) {
        const char *word = typed.items[i], *before = i ? typed.items[i - 1] : "";
        if (il_equal(before, "-p") || il_equal(before, "--path"))
            il_replace(cli->flags, "path", il_string(cli->arena, word));
        if (command && !il_equal(command->name, group)) continue;
        const il_command *named =
            il_command_find(group ? il_format(cli->arena, "%s %s", group, word) : word);
        if (named) command = named;
        if (il_command_is_group(word)) group = word;
    }
    if (command) offer_for_command(cli, offers, command, typed.items[typed.count - 1]);
    if (!command ||
        (il_equal(command->name, group) && il_equal(typed.items[typed.count - 1], group)))
        offer_commands(cli->arena, offers, group);
    return offers;
}
