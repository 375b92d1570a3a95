#include "cli/command.h"
#include "cli/grid.h"
#include "cli/report.h"
#include "cli/run_text.h"

static void print_runs(il_cli *cli, const il_value *runs) {
    static const il_grid_field fields[] = {
        {"Run", "id", IL_CELL_NUMBER},
        {"Environment", "environment", IL_CELL_NAME},
        {"Command", "command"},
        {"Status", "status", IL_CELL_STATUS},
        {"Started (UTC)", "started_at", IL_CELL_TIME},
        {"Took", "seconds", IL_CELL_SECONDS},
        {"User", "user"},
        {"Commit", "commit", IL_CELL_COMMIT},
        {"Error", "error"},
        {0},
    };
    il_print_objects(cli->out, runs, fields);
}

static void render_one(il_cli *cli, const il_value *run) {
    static const il_grid_field fields[] = {
        {"Model", "name", IL_CELL_NAME},
        {"Action", "action"},
        {"Status", "status", IL_CELL_STATUS},
        {"Start", "offset", IL_CELL_SECONDS},
        {"Took", "seconds", IL_CELL_SECONDS},
        {"Inserted", "inserted", IL_CELL_COUNT},
        {"Updated", "updated", IL_CELL_COUNT},
        {"Deleted", "deleted", IL_CELL_COUNT},
        {0},
    };
    const il_value *models = il_get(run, "models"), *checks = il_get(run, "checks");
    il_value *alone = il_list(cli->arena);
    il_replace(il_add(alone, il_value_copy(cli->arena, run)), "error", NULL);
    print_runs(cli, alone);
    if (il_size(models)) il_print(cli->out, IL_PLAIN, "\n");
    il_print_objects(cli->out, models, fields);
    if (il_size(checks)) il_print(cli->out, IL_PLAIN, "\n");
    il_print_checks(cli->out, checks);
    const il_value *warnings = il_get(run, "warnings");
    if (il_size(warnings)) il_print(cli->out, IL_PLAIN, "\n");
    for (size_t i = 0; i < il_size(warnings); i++)
        il_report_past_warning(cli->out, il_at(warnings, i));
    if (!il_size(il_get(run, "error"))) return;
    il_error failure = {0};
    il_error_from_value(&failure, il_get(run, "error"), IL_EENGINE);
    il_print(cli->out, IL_PLAIN, "\n");
    il_report_past_error(cli->out, &failure);
    il_error_clear(&failure);
}

static void print_runs_of_model(il_cli *cli, const il_value *runs) {
    static const il_grid_field fields[] = {
        {"Run", "id", IL_CELL_NUMBER},
        {"Environment", "environment", IL_CELL_NAME},
        {"Started (UTC)", "started_at", IL_CELL_TIME},
        {"Action", "action"},
        {"Status", "status", IL_CELL_STATUS},
        {"Took", "seconds", IL_CELL_SECONDS},
        {"Inserted", "inserted", IL_CELL_COUNT},
        {"Updated", "updated", IL_CELL_COUNT},
        {"Deleted", "deleted", IL_CELL_COUNT},
        {"Error", "error"},
        {0},
    };
    il_value *own = il_list(cli->arena);
    for (size_t i = 0; i < il_size(runs); i++) {
        il_value *row = il_add(own, il_value_copy(cli->arena, il_get(il_at(runs, i), "model")));
        for (size_t j = 0; j < 3; j++)
            il_put(row, fields[j].key, il_get(il_at(runs, i), fields[j].key));
    }
    il_print_objects(cli->out, own, fields);
    const char *success = il_get_string(il_at(own, 0), "last_success");
    if (success)
        il_print(cli->out, IL_PLAIN, "\nIts last success in %s was at %.19sZ.\n",
                 il_get_string(il_at(own, 0), "environment"), success);
}

static void render(il_cli *cli, const il_value *result) {
    if (result->kind == IL_OBJECT)
        render_one(cli, result);
    else if (il_size(il_get(il_at(result, 0), "model")))
        print_runs_of_model(cli, result);
    else if (il_size(result))
        print_runs(cli, result);
    else
        il_print(cli->log, IL_PLAIN, "No runs yet.\n");
}

const il_command il_command_runs = {
    .name = "runs",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace runs\n"
                "interlace runs --limit 5 --json\n"
                "interlace runs 12",
    .operation = "runs",
    .argument = "id",
    .render = render,
};
