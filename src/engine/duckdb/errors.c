#include <string.h>

#include "base/json.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "engine/duckdb/duckdb.h"
#include "engine/wording.h"

static const il_remedy remedies[] = {
    {"No space left on device", IL_EIO, "free some disk space; `interlace gc` drops unused builds"},
    {"Disk quota exceeded", IL_EIO, "free some disk space; `interlace gc` drops unused builds"},
    {"File too large", IL_EIO, "the disk or `ulimit -f` leaves the file no more space"},
    {"Read-only file system", IL_EIO, "the file and its folder must be writable"},
    {"Permission denied", IL_EIO, "check the permissions of the file and of its folder"},
    {".wal?", IL_EIO, /* it takes the rest of the path for a URL's query */
     "DuckDB cannot write below a folder with \"?\" in its name; rename the folder, or set "
     "`database` to a path outside it"},
    {"a database file with version number", IL_EENGINE,
     "a newer DuckDB wrote this file; upgrade with `pip install --upgrade duckdb`"},
    {"which is not compatible with this version", IL_EENGINE,
     "a newer DuckDB wrote this file; upgrade with `pip install --upgrade duckdb`"},
    {"not a valid DuckDB database file", IL_EENGINE,
     "check the path in interlace.yaml; a file that does not exist yet is created"},
    {"Corrupt database file", IL_EIO, "a DuckDB file is damaged: restore it from a backup"},
    {"Could not read enough bytes", IL_EIO, "the file was cut short: restore it from a backup"},
    {"not supported in storage versions prior to", IL_EENGINE,
     "cast the column to another type, or start a new warehouse with the setting "
     "`storage_compatibility_version: latest`, which older versions of DuckDB cannot open"},
    {"cannot be used in views", IL_EENGINE,
     "list the values with IN (...), or use `materialise: virtual`"},
    {"Interrupted!", IL_EENGINE,
     "DuckDB 1.5 can hide why a query failed while it was read; build it as a table to see why"},
    {"Out of Memory", IL_EENGINE,
     "raise `memory_limit` under `settings`, or lower `parallelism` or `threads`"},
};

static const il_value *parse_json(il_arena *arena, const char *text) {
    text = il_utf8_mend(il_strdup(arena, text));
    il_value *value = NULL;
    il_error ignored = {0};
    il_status status = il_json_parse(arena, text, strlen(text), &value, &ignored);
    il_error_clear(&ignored);
    return status == IL_OK ? value : NULL;
}

static const char *between(il_arena *arena, const char *text, const char *before,
                           const char *after) {
    const char *start = strstr(text, before);
    if (!start) return NULL;
    start += strlen(before);
    const char *end = strstr(start, after);
    return end ? il_strndup(arena, start, (size_t)(end - start)) : NULL;
}

static il_status explain_lock(il_arena *arena, const char *file, const char *message,
                              il_error *err) {
    const char *pid = between(arena, message, "(PID ", ")");
    const char *program = between(arena, message, "is held in ", " (PID ");
    il_error_set(
        err, IL_EBUSY, (il_location){0}, "\"%s\" is in use by another process%s", file,
        pid ? il_format(arena, " (PID %s%s%s)", pid, program ? ", " : "", program ? program : "")
            : "");
    return il_hint(err, "DuckDB lets one process write a file, or several read it; close the other "
                        "or wait for it");
}

/* DuckDB offers candidates however far they are, and among them its own tables. */
static void hint_candidates(il_arena *arena, const il_value *fields, il_error *err) {
    const char *subtype = il_get_string(fields, "error_subtype");
    const char *offered = il_get_string(fields, "candidates");
    bool is_column = il_equal(subtype, "COLUMN_NOT_FOUND");
    if (!offered || !(is_column || il_equal(subtype, "MISSING_ENTRY"))) return;
    il_strings candidates = il_split(arena, il_without_snapshots(arena, offered), ",");
    il_suggestion nearest = {.typed = il_get_string(fields, "name")};
    const char *whole = NULL;
    for (size_t i = 0; nearest.typed && i < candidates.count; i++) {
        const char *dot = strrchr(candidates.items[i], '.');
        const char *last = dot ? dot + 1 : candidates.items[i];
        il_suggest(&nearest, last);
        if (nearest.best == last) whole = candidates.items[i];
    }
    err->detail = NULL;
    if (whole && !il_equal(whole, nearest.typed))
        il_hint(err, "did you mean \"%s\"?", whole);
    else if (is_column)
        il_hint(err, "the nearest columns are %s", il_join(arena, candidates, ", "));
}

void il_duckdb_blame(const il_sql *sql, const char *position, bool in_characters, il_error *err) {
    int64_t offset = -1;
    if (!sql || !position || !il_parse_int(position, &offset) || offset < 0) return;
    if (in_characters)
        il_blame_character(sql, (size_t)offset, err);
    else
        il_sql_blame(sql, (size_t)offset, err);
}

il_status il_duckdb_explain(il_arena *arena, const il_value *report, const il_sql *sql,
                            il_error *err) {
    const char *message = il_get_string(report, "message");
    const char *json = strstr(message, "{\"exception_type\"");
    const il_value *fields = json ? parse_json(arena, json) : NULL;
    if (il_get_string(fields, "exception_message"))
        message = il_get_string(fields, "exception_message");
    /* Each such error quotes the one before it. */
    if (strstr(message, IL_DUCKDB_FATAL))
        return il_fail(err, IL_EIO, "the " IL_DUCKDB_FATAL " by a fatal error%s",
                       strstr(message, "No space left") ? ": the disk was full" : "");
    const char *locked = between(arena, message, "Could not set lock on file \"", "\":");
    if (locked) return explain_lock(arena, locked, message, err);
    il_fail_with_lines(arena, message, err);
    /* The first few of an operator's dozens of overloads help nobody. */
    if (err->detail && il_starts_with(err->detail, "Candidate functions") &&
        il_ends_with(err->detail, "\n..."))
        err->detail = NULL;
    hint_candidates(arena, fields, err);
    const char *type = il_get_string(fields, "exception_type");
    il_duckdb_blame(sql, il_get_string(fields, "position"),
                    il_equal(type, "Parser") && !il_get(fields, "location"), err);
    return il_apply_remedy(remedies, IL_COUNT(remedies),
                           il_format(arena, "%s %s", type ? type : "", message), err);
}
