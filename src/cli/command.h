/* Commands translate between a terminal and the operations. The file
 * src/cli/commands/command_<name>.c defines il_command_<name>, and the build lists them all. Help,
 * completion and suggestions come from the same rows. */
#ifndef IL_CLI_COMMAND_H
#define IL_CLI_COMMAND_H

#include "cli/output.h"
#include "workspace/workspace.h"

typedef struct il_command il_command;

/* One invocation. */
typedef struct il_cli {
    il_arena *arena;
    il_python *python;
    void (*restart)(void);   /* see il_main */
    il_workspace *workspace; /* once the project is entered */
    il_cancel *cancel;       /* set by SIGINT and SIGTERM */
    il_output *out, *log;    /* results; and everything else */
    const il_command *command;
    il_value *request; /* the values of the operation's options */
    il_value *flags;   /* those of the command's own options, and of json, path and help */
    il_value *result;
    bool (*take_part)(void *cli, const il_value *part); /* see il_call; or NULL */
    struct {
        bool has_header;
        int64_t rows, guards;
    } csv;           /* what has been printed so far */
    bool plan_shown; /* with a question at the terminal */
} il_cli;

typedef enum il_topic {
    IL_TOPIC_BUILD,
    IL_TOPIC_INSPECT,
    IL_TOPIC_MANAGE,
    IL_TOPIC_SERVE
} il_topic;

struct il_command {
    const char *name; /* "plan", "env list" */
    il_topic topic;
    const char *summary;     /* a short line, with no full stop; NULL for the operation's */
    const char *description; /* or NULL; help wraps it */
    const char *examples;    /* one a line, each starting with "interlace " */

    const char *operation;           /* its options become flags; or NULL */
    const il_option *const *options; /* further flags, ending with NULL; or NULL */
    const char *argument;            /* the key of the option that is given without a flag, */
    const char *second_argument;     /* and of one that follows it */
    bool without_project;            /* otherwise the working directory is the project root */

    /* Sets cli->result. If NULL, the operation is performed with cli->request. */
    il_status (*run)(il_cli *cli, il_error *err);
    /* Prints a result to cli->out, also one that came with a failure. Not called under --json. */
    void (*render)(il_cli *cli, const il_value *result);
};

extern const il_command *const il_commands[]; /* ends with NULL */

typedef IL_VEC(const il_option *) il_options;

extern const il_option il_option_path, il_option_json, il_option_help;

const char *il_command_summary(const il_command *command);
/* Every option that the command takes: the operation's, its own, and the three above. */
il_options il_command_options(il_arena *arena, const il_command *command);
static inline bool il_is_argument(const il_command *command, const il_option *option) {
    return il_equal(option->key, command->argument) ||
           il_equal(option->key, command->second_argument);
}

/* "--forward-only" */
const char *il_option_flag(il_arena *arena, const il_option *option);
/* By its flag, long or short. NULL when there is none. */
const il_option *il_option_find(il_arena *arena, il_options options, const char *flag);

const il_command *il_command_find(const char *name); /* or NULL */
bool il_command_is_group(const char *word);          /* "env" */
/* The second word of a command in `group`: "list" for "env list" in "env". Otherwise NULL. */
const char *il_command_within(const il_command *command, const char *group);

/* Checks the flag "format" against its option's placeholder, such as "text|json"; the first choice
 * is the default. Afterwards the format "json" and the flag --json mean the same. */
il_status il_cli_choose_format(il_cli *cli, const il_option *option, il_error *err);

/* Performs an operation with cli->request, shows its progress, and sets cli->result. */
il_status il_cli_perform(il_cli *cli, const char *operation, il_error *err);

#endif
