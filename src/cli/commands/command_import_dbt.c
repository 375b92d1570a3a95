#include "base/files.h"
#include "cli/command.h"

enum { MOST_SHOWN = 10 };

static const il_option
    source = {"source", IL_OPTION_TEXT, "The dbt project, which is never changed", "SOURCE",
              .required = true},
    destination = {"destination", IL_OPTION_TEXT, "A new or empty folder", "DESTINATION",
                   .required = true},
    verify = {"verify", IL_OPTION_FLAG, "Build the result, and compare it with dbt's"},
    program = {"dbt", IL_OPTION_TEXT, "The dbt program (default: the one on PATH)", "PROGRAM"},
    profiles = {"profiles_dir", IL_OPTION_TEXT, "The folder of profiles.yml", "DIR"},
    target = {"target", IL_OPTION_TEXT, "The profile's target (default: its own)", "NAME"},
    vars = {"vars", IL_OPTION_TEXT, "Variables for dbt, as YAML", "YAML"};

static int64_t count_where(const il_value *list, const char *key, const char *text) {
    int64_t count = 0;
    for (size_t i = 0; i < il_size(list); i++)
        count += il_equal(il_get_string(il_at(list, i), key), text);
    return count;
}

static const char *number(il_cli *cli, int64_t count) {
    return il_split(cli->arena, il_counted(cli->arena, count, "x"), " ").items[0];
}

static il_status run(il_cli *cli, il_error *err) {
    const il_host host = {IL_HERE, cli->python};
    if (!il_get(cli->flags, "source") || !il_get(cli->flags, "destination"))
        return il_fail(err, IL_EUSAGE, "`interlace import dbt` needs SOURCE and DESTINATION");
    if (cli->restart) cli->restart();
    il_value *result = NULL;
    IL_TRY(il_host_call(&host, cli->arena, "import.dbt", cli->flags,
                        &(il_host_data){.cancel = cli->cancel}, &result, err));
    cli->result = result;
    if (il_get(result, "failure"))
        return il_error_from_value(err, il_get(result, "failure"), IL_EDEFINITION);
    const il_value *verified = il_get(result, "verified");
    if (!count_where(il_get(verified, "relations"), "status", "different") &&
        !count_where(il_get(verified, "tests"), "agrees", "false"))
        return IL_OK;
    return il_fail(err, IL_EDATA, "the imported project does not give what dbt gives");
}

static void list_relations(il_cli *cli, const il_value *relations, const char *status,
                           il_style style, const char *heading) {
    const int64_t count = count_where(relations, "status", status);
    int64_t shown = 0;
    if (count)
        il_print(cli->out, style, "%s %s:\n", il_counted(cli->arena, count, "relation"), heading);
    for (size_t i = 0; i < il_size(relations) && shown < MOST_SHOWN; i++) {
        const il_value *relation = il_at(relations, i);
        if (!il_equal(il_get_string(relation, "status"), status)) continue;
        il_print(cli->out, IL_PLAIN, "  %s: %s\n", il_get_string(relation, "name"),
                 il_get_string(relation, "detail"));
        shown++;
    }
    if (count > shown)
        il_print(cli->out, IL_DIM, "  and %d more, in the report\n", (int)(count - shown));
}

static void print_verdicts(il_cli *cli, const il_value *verified) {
    const il_value *relations = il_get(verified, "relations"), *tests = il_get(verified, "tests");
    il_print(cli->out, IL_GREEN, "\nThe rows are dbt's in %s of %s",
             number(cli, count_where(relations, "status", "same")),
             il_counted(cli->arena, (int64_t)il_size(relations), "relation"));
    il_print(cli->out, IL_PLAIN, ", and the verdict in %s of %s.\n",
             number(cli, count_where(tests, "agrees", "true")),
             il_counted(cli->arena, (int64_t)il_size(tests), "test"));
    list_relations(cli, relations, "unsteady", IL_YELLOW,
                   "with differences that any two builds can have");
    list_relations(cli, relations, "not_compared", IL_YELLOW, "not compared");
    list_relations(cli, relations, "different", IL_RED, "with other rows");
    for (size_t i = 0, shown = 0; i < il_size(tests) && shown < MOST_SHOWN; i++) {
        const il_value *test = il_at(tests, i);
        if (!il_equal(il_get_string(test, "agrees"), "false")) continue;
        il_print(cli->out, IL_RED, "%s: %s in dbt, %s here\n", il_get_string(test, "name"),
                 il_get_string(test, "dbt"), il_get_string(test, "interlace"));
        shown++;
    }
}

static void render(il_cli *cli, const il_value *result) {
    static const char *const counted[][2] = {
        {"models", "model"},   {"seeds", "seed"}, {"snapshots", "snapshot"},
        {"sources", "source"}, {"tests", "test"}, {"unit_tests", "unit test"}};
    const char *folder = il_get_string(cli->flags, "destination");
    const il_value *notes = il_get(result, "notes"), *next = il_get(result, "next");
    const int64_t kept = il_get_int(result, "kept_text", 0);
    il_strings parts = {0};
    for (size_t i = 0; i < IL_COUNT(counted); i++) {
        const int64_t count = il_get_int(result, counted[i][0], 0);
        if (count || !i) IL_PUSH(cli->arena, parts, il_counted(cli->arena, count, counted[i][1]));
    }
    il_print(cli->out, IL_GREEN, "Imported");
    il_print(cli->out, IL_PLAIN, " %s into %s.\n", il_join(cli->arena, parts, ", "), folder);
    il_print(cli->out, IL_PLAIN, "%s kept %s text, and %s lines of SQL became %s.\n",
             il_counted(cli->arena, kept, "model"), kept == 1 ? "its" : "their",
             number(cli, il_get_int(result, "lines_before", 0)),
             number(cli, il_get_int(result, "lines_after", 0)));
    il_print(cli->out, IL_PLAIN, "%s lists %d expanded, %d changed and %d left out.\n",
             il_path_join(cli->arena, folder, il_get_string(result, "report")),
             (int)count_where(notes, "kind", "expanded"),
             (int)count_where(notes, "kind", "changed"),
             (int)count_where(notes, "kind", "left_out"));
    if (il_get(result, "verified")) print_verdicts(cli, il_get(result, "verified"));
    if (il_size(next)) il_print(cli->out, IL_PLAIN, "\nNext:\n");
    for (size_t i = 0; i < il_size(next); i++)
        il_print_lines(cli->out, IL_PLAIN, "  ", il_text(il_at(next, i)));
}

const il_command il_command_import_dbt = {
    .name = "import dbt",
    .topic = IL_TOPIC_MANAGE,
    .summary = "Write an Interlace project from a dbt project",
    .description = "It runs dbt on a copy of the project. IMPORT.md in the result lists all that "
                   "was expanded, changed or left out.",
    .examples = "interlace import dbt ../shop_dbt shop --verify\n"
                "interlace import dbt . ../shop --dbt .venv/bin/dbt --target prod",
    .options = (const il_option *const[]){&source, &destination, &verify, &program, &profiles,
                                          &target, &vars, NULL},
    .argument = "source",
    .second_argument = "destination",
    .without_project = true,
    .run = run,
    .render = render,
};
