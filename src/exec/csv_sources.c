#include "exec/csv_sources.h"

#include <string.h>

#include "base/files.h"
#include "exec/observe.h"
#include "project/csv.h"
#include "project/definition.h"
#include <sys/stat.h>

enum { NAMES, UNNAMED, DATES };

static il_status refuse_ragged(il_work *work, const char *path, il_error *err) {
    il_csv csv;
    if (!il_ends_with(path, ".gz"))
        IL_TRY(il_csv_read(work->arena, work->execution->host->root, path, &csv, err));
    il_error_set(err, IL_EDATA, (il_location){path},
                 "its lines do not all have the fields of its header");
    return il_hint(err, "look for a stray separator or quote");
}

static il_status examine_file(il_work *work, const il_model *source, const char *path,
                              il_strings *known, il_error *err) {
    const il_value *declared = source->definition->declared_source;
    il_connection *connection = NULL;
    il_rows found = {0};
    IL_TRY(il_work_connect(work, source->engine, &connection, err));
    IL_TRY(il_fetch(
        connection, work->arena,
        il_sql_format(work->arena, &il_duckdb,
                      "SELECT string_agg(c.name, chr(31)) AS names,"
                      " 2 * count(*) FILTER (regexp_full_match(c.name, 'column\\d+')) >= count(*)"
                      " AND bool_or(c.name IN ('column1', 'column01') OR NOT HasHeader) AS unnamed,"
                      " max(CASE WHEN c.type = 'DATE' THEN nullif(DateFormat, '%%Y-%%m-%%d')"
                      " WHEN c.type = 'TIMESTAMP' THEN TimestampFormat END) AS dates"
                      " FROM (SELECT *, unnest(Columns) AS c FROM sniff_csv(%L%s))",
                      il_path_join(work->arena, work->execution->host->root, path),
                      il_get_string(declared, "csv_options")),
        &found, err));
    const char *names = il_cell(&found, 0, NAMES), *dates = il_cell(&found, 0, DATES);
    const il_strings columns = il_split(work->arena, names ? names : "", "\x1f");
    if (columns.count == 1 && strpbrk(columns.items[0], ",;|\t"))
        return refuse_ragged(work, path, err);
    bool is_akin = !known->count;
    for (size_t i = 0; i < columns.count; i++) is_akin |= il_strings_have(*known, columns.items[i]);
    if (!is_akin || il_equal(il_cell(&found, 0, UNNAMED), "true")) {
        il_error_set(err, IL_EDATA, (il_location){path, 1}, "its first line is no header%s",
                     is_akin ? "" : " with a column of the other files");
        return il_hint(err, "start the file with the columns' names, and no title above them");
    }
    if (dates && !il_starts_with(dates, "%Y") && !il_get(declared, "date_format")) {
        il_error_set(err, IL_EDATA, (il_location){path},
                     "its dates are not spelt with the year first, so day and month would be "
                     "guessed for each file");
        return il_hint(err, "give the source its format, such as csv: {date_format: \"%.8s\"}",
                       dates);
    }
    if (!known->count) *known = columns;
    return IL_OK;
}

static il_status examine_source(il_work *work, const il_model *source, il_error *err) {
    const char *root = work->execution->host->root;
    il_strings known = {0};
    for (size_t i = 0; i < source->files.count; i++) {
        const il_value *files = il_observe_files(work->arena, root, source->files.items[i]);
        for (size_t j = 0; j < il_size(files); j++) {
            const char *path = files->members.items[j].key;
            struct stat facts;
            if (stat(il_path_join(work->arena, root, path), &facts) == 0 && !facts.st_size)
                continue;
            if (examine_file(work, source, path, &known, err) != IL_OK)
                return il_error_prefix(err, "the file %s of the source %s", path, source->name);
        }
    }
    return IL_OK;
}

il_status il_examine_csv_sources(il_work *work, const il_model *reader, il_error *err) {
    for (size_t i = 0; i < reader->upstreams.count; i++) {
        const il_model *upstream = reader->upstreams.items[i];
        il_task *task = &work->execution->tasks[upstream->index];
        if (!il_step_is_live(task->step)) continue;
        il_status status = IL_OK;
        pthread_mutex_lock(&task->transfer_lock);
        if (!task->files_are_sound)
            status = il_get(upstream->definition->declared_source, "csv_options")
                         ? examine_source(work, upstream, err)
                         : il_examine_csv_sources(work, upstream, err);
        task->files_are_sound = status == IL_OK;
        pthread_mutex_unlock(&task->transfer_lock);
        IL_TRY(status);
    }
    return IL_OK;
}
