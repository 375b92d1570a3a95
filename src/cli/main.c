#include "cli/main.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "cli/report.h"
#include "cli/root.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SIGNALLED = 128 };

static il_cancel cancel;
static atomic_int caught_signal;

static void on_signal(int number) {
    if (atomic_exchange(&caught_signal, number)) _exit(EXIT_SIGNALLED + number);
    il_cancel_request(&cancel);
}

static void catch_signals(void) {
    const struct sigaction stop = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

/* A list has no room for an error, and stays a list: `checks run` fails and still has its shape. */
static void print_json(il_cli *cli, const il_error *err) {
    il_value *result = cli->result;
    if (err->status != IL_OK && !result) result = il_object(cli->arena);
    if (!result) return;
    if (err->status != IL_OK && result->kind == IL_OBJECT)
        il_replace(result, "error", il_error_to_value(cli->arena, err));
    il_buf json = il_buf_new(cli->arena);
    il_json_write(&json, result, true);
    il_buf_putc(&json, '\n');
    il_print_data(cli->out, json.text);
}

static il_status run_without_command(il_cli *cli, const char *group, il_error *err) {
    if (il_get_bool(cli->flags, "version")) {
        il_print(cli->out, IL_PLAIN, "interlace %s\n", IL_VERSION);
        return IL_OK;
    }
    bool asked = !group || il_get_bool(cli->flags, "help");
    il_help_commands(cli->arena, asked ? cli->out : cli->log, group);
    if (asked) return IL_OK;
    il_print(cli->log, IL_PLAIN, "\n");
    return il_fail(err, IL_EUSAGE, "`interlace %s` needs one of these commands", group);
}

/* Python takes longer to start than it takes to read the state, so such commands go on without it,
 * as do those that a daemon may take. In case one turns out to need it after all, its warnings
 * wait, or they would show twice. */
static void restart_if_needed(il_cli *cli) {
    if (!cli->restart || cli->command->without_project) return;
    const il_operation *operation = il_operation_find(cli->command->operation);
    if (!operation || (operation->effect != IL_READS_STATE && cli->command->run)) cli->restart();
    cli->log->held = true;
}

static il_status run(il_cli *cli, il_strings words, il_error *err) {
    const char *group = NULL;
    IL_TRY(il_arguments_parse(cli, words, &group, err));
    const il_command *command = cli->command;
    if (!command) return run_without_command(cli, group, err);
    if (il_get_bool(cli->flags, "help")) {
        il_help_command(cli->arena, cli->out, command);
        return IL_OK;
    }
    restart_if_needed(cli);
    if (!command->without_project) IL_TRY(il_enter_project(cli, err));
    return command->run ? command->run(cli, err) : il_cli_perform(cli, command->operation, err);
}

static void show(il_cli *cli, bool json, const il_error *err) {
    cli->log->held = false;
    il_output_flush(cli->log);
    if (json)
        print_json(cli, err);
    else if (cli->result && cli->command->render)
        cli->command->render(cli, cli->result);
    il_output_flush(cli->out);
    if (err->status != IL_OK) il_report_error(cli->log, err);
    il_output_flush(cli->log);
}

static int exit_status(il_cli *cli, il_status status) {
    /* A reader that has seen enough, such as `head`, is no failure. */
    if (cli->out->failure && cli->out->failure != EPIPE) {
        const il_error unwritten = {.message = il_format(cli->arena, "cannot write the result: %s",
                                                         strerror(cli->out->failure))};
        il_report_error(cli->log, &unwritten);
        return EXIT_FAILED;
    }
    if (status == IL_OK) return 0;
    if (atomic_load(&caught_signal)) return EXIT_SIGNALLED + atomic_load(&caught_signal);
    return status == IL_EUSAGE ? EXIT_USAGE : EXIT_FAILED;
}

int il_main(int argc, char **argv, il_python *python, void (*restart)(void)) {
    il_arena *arena = il_arena_new();
    il_cli cli = {
        .arena = arena,
        .python = python,
        .restart = restart,
        .cancel = &cancel,
        .out = il_output_open(arena, STDOUT_FILENO),
        .log = il_output_open(arena, STDERR_FILENO),
        .request = il_object(arena),
        .flags = il_object(arena),
    };
    /* Whatever a model or a driver prints must not mix with results. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    catch_signals();

    il_strings words = {0};
    for (int i = 1; i < argc; i++) IL_PUSH(arena, words, argv[i]);
    il_error err = {0};
    il_status status = run(&cli, words, &err);
    bool unparsed_json = status == IL_EUSAGE && il_strings_have(words, "--json");
    show(&cli, unparsed_json || il_get_bool(cli.flags, "json"), &err);
    int code = exit_status(&cli, status);

    interlace_close(cli.workspace);
    close(cli.out->file);
    close(cli.log->file);
    il_error_clear(&err);
    il_arena_free(arena);
    return code;
}
