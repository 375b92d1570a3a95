#include "cli/help.h"

#include <ctype.h>
#include <string.h>

enum { WIDEST_HELP = 96, COMMAND_COLUMN = 18, FLAG_COLUMN = 28 };

static const char *const topic_titles[] = {
    [IL_TOPIC_BUILD] = "Build",
    [IL_TOPIC_INSPECT] = "Inspect",
    [IL_TOPIC_MANAGE] = "Manage",
    [IL_TOPIC_SERVE] = "Serve",
};

/* The cursor is at column `indent` already. */
static void print_wrapped(il_arena *arena, il_output *out, size_t indent, const char *text) {
    size_t width = il_output_width(out) < WIDEST_HELP ? il_output_width(out) : WIDEST_HELP;
    il_strings words = il_split(arena, text, " \n");
    for (size_t i = 0, column = indent; i < words.count; i++) {
        size_t length = il_text_width(words.items[i]);
        if (i && column + 1 + length >= width) {
            il_print(out, IL_PLAIN, "\n%*s", (int)indent, "");
            column = indent;
        }
        il_print(out, IL_PLAIN, "%s%s", column > indent ? " " : "", words.items[i]);
        column += length + (column > indent);
    }
    il_print(out, IL_PLAIN, "\n");
}

static void print_entry(il_arena *arena, il_output *out, const char *name, size_t column,
                        const char *text) {
    size_t used = 2 + strlen(name);
    il_print(out, IL_CYAN, "  %s", name);
    if (used + 2 > column) {
        il_print(out, IL_PLAIN, "\n");
        used = 0;
    }
    il_print_spaces(out, column - used);
    char *sentence = il_strdup(arena, text ? text : "");
    *sentence = (char)toupper((unsigned char)*sentence);
    print_wrapped(arena, out, column, sentence);
}

static void print_title(il_output *out, const char *title) {
    il_print(out, IL_BOLD, "\n%s:", title);
    il_print(out, IL_PLAIN, "\n");
}

void il_help_commands(il_arena *arena, il_output *out, const char *group) {
    if (!group)
        il_print(out, IL_PLAIN, "Interlace builds data pipelines of SQL and Python models.\n\n");
    il_print(out, IL_BOLD, "Usage:");
    il_print(out, IL_PLAIN, " interlace %s%sCOMMAND [flags]\n", group ? group : "",
             group ? " " : "");
    if (group) print_title(out, "Commands");
    for (size_t topic = 0; topic < IL_COUNT(topic_titles); topic++) {
        bool titled = group != NULL;
        for (const il_command *const *command = il_commands; *command; command++) {
            if ((*command)->topic != topic || (group && !il_command_within(*command, group)))
                continue;
            if (!titled) print_title(out, topic_titles[topic]);
            titled = true;
            print_entry(arena, out, (*command)->name, COMMAND_COLUMN, il_command_summary(*command));
        }
    }
    if (group) return;
    print_title(out, "First steps");
    il_print(out, IL_PLAIN,
             "  interlace init shop && cd shop\n  interlace plan\n  interlace apply\n\n"
             "`interlace COMMAND --help` shows a command's flags, with examples.\n"
             "`interlace --version` shows the version.\n");
}

static const char *option_synopsis(il_arena *arena, const il_option *option) {
    const char *letter = option->letter ? il_format(arena, "-%c,", option->letter) : "   ";
    const char *synopsis = il_format(arena, "%s %s", letter, il_option_flag(arena, option));
    if (option->kind == IL_OPTION_FLAG) return synopsis;
    return il_format(arena, "%s %s", synopsis, option->placeholder ? option->placeholder : "VALUE");
}

void il_help_command(il_arena *arena, il_output *out, const il_command *command) {
    il_options options = il_command_options(arena, command);
    il_options arguments = {0};
    for (size_t i = 0; i < options.count; i++)
        if (il_is_argument(command, options.items[i])) IL_PUSH(arena, arguments, options.items[i]);

    il_print(out, IL_PLAIN, "%s.\n\n", il_command_summary(command));
    il_print(out, IL_BOLD, "Usage:");
    il_print(out, IL_PLAIN, " interlace %s", command->name);
    for (size_t i = 0; i < arguments.count; i++)
        il_print(out, IL_PLAIN, arguments.items[i]->required ? " %s" : " [%s]",
                 arguments.items[i]->placeholder);
    il_print(out, IL_PLAIN, " [flags]\n");
    if (command->description) {
        il_print(out, IL_PLAIN, "\n");
        print_wrapped(arena, out, 0, command->description);
    }
    if (arguments.count) print_title(out, arguments.count > 1 ? "Arguments" : "Argument");
    for (size_t i = 0; i < arguments.count; i++)
        print_entry(arena, out, arguments.items[i]->placeholder, FLAG_COLUMN,
                    arguments.items[i]->help);
    print_title(out, "Flags");
    for (size_t i = 0; i < options.count; i++)
        if (!il_is_argument(command, options.items[i]))
            print_entry(arena, out, option_synopsis(arena, options.items[i]), FLAG_COLUMN,
                        options.items[i]->help);
    print_title(out, "Examples");
    il_print_lines(out, IL_PLAIN, "  ", command->examples);
}
