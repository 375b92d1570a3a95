#include "project/seed.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/yaml.h"
#include "project/csv.h"
#include "project/csv_values.h"
#include "project/model_keys.h"

typedef struct survey {
    il_arena *arena;
    const char *root;
    const il_definition *definition;
    il_csv_reader start; /* just past the header */
    il_csv_style style;
    bool keeps_spaces;
    il_strings names;
    il_csv_column *columns;
    const char *digest;
} survey;

static const char *keys_path(il_arena *arena, const char *csv, const char *extension) {
    return il_format(arena, "%.*s.%s", (int)(strrchr(csv, '.') - csv), csv, extension);
}

static const char *copies_folder(il_arena *arena, const il_config *config) {
    return il_path_join(arena, il_path_directory(arena, config->state_path), "seeds");
}

static il_status read_names(survey *seed, il_map *by_name, il_error *err) {
    const il_csv_row *header = &seed->start.header;
    for (size_t i = 0; i < header->fields.count; i++) {
        const char *name = header->fields.items[i].text;
        if (!*name && !i) name = "column0"; /* as pandas and R save their row labels */
        if (!*name || il_map_get(by_name, name)) {
            il_error_set(err, IL_EDEFINITION, header->location, "column %zu of the header %s",
                         i + 1,
                         *name ? il_format(seed->arena, "repeats \"%s\"", name) : "has no name");
            return il_hint(err, "the first line names each column once, with no title above it");
        }
        il_map_put(by_name, name, &seed->columns[i]);
        IL_PUSH(seed->arena, seed->names, name);
        seed->columns[i] = il_csv_column_new(seed->arena, &seed->style, NULL);
    }
    return IL_OK;
}

static il_status state_types(survey *seed, const il_map *by_name, il_hash *hash, il_error *err) {
    const il_value *stated = il_get(seed->definition->keys, "columns");
    for (size_t i = 0; i < il_size(stated); i++) {
        const il_member *member = &stated->members.items[i];
        il_csv_column *column = il_map_get(by_name, member->key);
        if (!column) {
            il_error_set(err, IL_EDEFINITION, member->value->location, "%s has no column \"%s\"",
                         seed->start.location.file, member->key);
            il_suggestion nearest = {.typed = member->key};
            for (size_t j = 0; j < seed->names.count; j++)
                il_suggest(&nearest, seed->names.items[j]);
            return il_hint_suggestion(err, &nearest);
        }
        *column = il_csv_column_new(seed->arena, &seed->style, member->value->text);
    }
    for (size_t i = 0; i < seed->names.count; i++) il_hash_field(hash, seed->columns[i].type);
    return IL_OK;
}

static il_status survey_file(survey *seed, il_error *err) {
    IL_TRY(
        il_csv_open(seed->arena, seed->root, seed->definition->location.file, &seed->start, err));
    const il_value *options = il_get(seed->definition->keys, "csv");
    seed->style =
        (il_csv_style){il_get_string(options, "decimal"), il_get_string(options, "date_format"),
                       seed->start.separator, il_get(options, "nulls")};
    seed->keeps_spaces = il_get(options, "trim") && !il_get_bool(options, "trim");
    il_hash hash = il_hash_new();
    il_hash_field(&hash, seed->start.text);
    il_hash_field(&hash, seed->style.decimal);
    il_hash_field(&hash, seed->style.date_format);
    if (seed->style.nulls) il_hash_field(&hash, il_json(seed->arena, seed->style.nulls));
    if (seed->keeps_spaces) il_hash_field(&hash, "spaces");
    il_map by_name = il_map_new(seed->arena);
    seed->columns = IL_NEW_ARRAY(seed->arena, il_csv_column, seed->start.header.fields.count);
    IL_TRY(read_names(seed, &by_name, err));
    IL_TRY(state_types(seed, &by_name, &hash, err));
    il_csv_reader in = seed->start;
    il_csv_row row = {0};
    do {
        IL_TRY(il_csv_next(&in, &row, err));
        for (size_t i = 0; i < row.fields.count; i++)
            il_csv_column_see(&seed->columns[i], row.fields.items[i].text, row.location.line);
    } while (row.fields.count);
    for (size_t i = 0; i < seed->names.count; i++) {
        il_csv_column *column = &seed->columns[i];
        il_csv_column_settle(column);
        /* So that a build which cut the nanoseconds is not taken for this one. */
        if (!column->is_stated && il_equal(column->type, "TIMESTAMP_NS"))
            il_hash_field(&hash, column->type);
    }
    seed->digest = il_hash_finish(&hash, seed->arena);
    return IL_OK;
}

static void voice_doubt(il_problems *problems, const survey *seed, size_t index) {
    static const char *const remedies[] = {
        [IL_CSV_MIXED] = "correct the value",
        [IL_CSV_PUNCTUATED] = "for numbers, state the decimal mark as in csv: {decimal: \",\"}",
        [IL_CSV_ROUNDED] = "round it, or state a type that holds it, such as decimal(38,18)",
        [IL_CSV_MISFIT] = "correct the value",
        [IL_CSV_TWO_NUMBERS] = "state the decimal mark, csv: {decimal: \".\"} or \",\"",
        [IL_CSV_TWO_DATES] = "state their spelling, as in csv: {date_format: \"%d/%m/%Y\"}",
    };
    const il_csv_column *column = &seed->columns[index];
    if (column->doubt == IL_CSV_CLEAR) return;
    const char *name = seed->names.items[index];
    const il_location place = {seed->definition->location.file, column->example_line};
    const char *message = il_csv_column_fault(seed->arena, column, name);
    const char *hint =
        il_format(problems->arena, "%s; for text, columns: {%s: varchar}. Keys go in %s",
                  remedies[column->doubt], name, keys_path(seed->arena, place.file, "yaml"));
    if (il_csv_column_fails(column))
        il_hint(il_problem(problems, place, "%s", message), "%s", hint);
    else
        il_problem_warn(problems, place, hint, "%s", message);
}

/* Returns whether `value` is the same number as an earlier one that was spelled otherwise. */
static bool doubt_twin(il_problems *problems, const survey *seed, il_map *spellings,
                       const il_csv_row *row, size_t index) {
    const char *value = row->fields.items[index].text, *name = seed->names.items[index];
    size_t length = strlen(value);
    if (!strpbrk(value, ".,") || strpbrk(value, "eE")) return false;
    while (value[length - 1] == '0') length--;
    const char *bare = value[length] ? il_strndup(seed->arena, value, length) : value;
    const char *earlier = il_map_get(spellings, bare);
    if (!earlier) il_map_put(spellings, bare, value);
    if (!earlier || il_equal(earlier, value)) return false;
    il_problem_warn(problems, row->location,
                    il_format(problems->arena, "put columns: {%s: varchar}, or double, in %s", name,
                              keys_path(seed->arena, row->location.file, "yaml")),
                    "\"%.80s\" and \"%.80s\" become one number in the column \"%s\"", earlier,
                    value, name);
    return true;
}

/* 3.1 and 3.10 may be two versions. */
static void doubt_twins(il_problems *problems, const survey *seed) {
    il_map *spellings = IL_NEW_ARRAY(seed->arena, il_map, seed->names.count);
    size_t open = 0;
    for (size_t i = 0; i < seed->names.count; i++) {
        if (!il_csv_column_is_padded(&seed->columns[i])) continue;
        spellings[i] = il_map_new_exact(seed->arena);
        open++;
    }
    il_csv_reader in = seed->start;
    il_csv_row row = {0};
    il_error none = {0}; /* the file was read before */
    while (open && il_csv_next(&in, &row, &none) == IL_OK && row.fields.count) {
        for (size_t i = 0; i < row.fields.count; i++) {
            if (!spellings[i].arena || !doubt_twin(problems, seed, &spellings[i], &row, i))
                continue;
            spellings[i].arena = NULL;
            open--;
        }
    }
}

/* Years are common names for columns, so only the first name is held against the header. */
static void doubt_header(il_problems *problems, const survey *seed) {
    il_csv_column column = il_csv_column_new(seed->arena, &seed->style, NULL);
    il_csv_column_see(&column, seed->names.items[0], 0);
    il_csv_column_settle(&column);
    if (!il_equal(column.type, "VARCHAR"))
        il_problem_warn(problems, seed->start.header.location, "add a header if there is none",
                        "this line is taken for the header, but starts with the value \"%s\"",
                        seed->names.items[0]);
    else if (seed->names.count == 1 && *seed->start.at == '\n' &&
             seed->start.at[strspn(seed->start.at, "\n")])
        il_problem_warn(problems, seed->start.header.location,
                        "remove it if it is a title, or else the empty line",
                        "this line is taken for the header, but an empty line follows it");
}

static const char *query_of(il_arena *arena, const survey *seed, const char *path) {
    il_sql *sql = il_sql_format(seed->arena, &il_duckdb, "SELECT %C FROM read_csv(%L, columns = {",
                                seed->names, path);
    for (size_t i = 0; i < seed->names.count; i++)
        il_sql_append(sql, "%s%L: %L", i ? ", " : "", seed->names.items[i], seed->columns[i].type);
    il_sql_append(
        sql,
        "}, auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', "
        "new_line = '\\n', hive_partitioning = false, max_line_size = %d)",
        2 * IL_MAX_FILE_BYTES);
    return il_strdup(arena, sql->buf.text);
}

void il_read_seed(il_loading *loading, il_definition *definition) {
    survey seed = {il_arena_new(), loading->config->root, definition};
    il_error err = {0};
    const il_status status = survey_file(&seed, &err);
    if (seed.start.title.file)
        IL_PUSH(loading->arena, loading->problems.warnings,
                il_csv_title_warning(loading->arena, seed.start.title, &seed.start.header));
    if (status == IL_OK) {
        for (size_t i = 0; i < seed.names.count; i++) voice_doubt(&loading->problems, &seed, i);
        doubt_twins(&loading->problems, &seed);
        doubt_header(&loading->problems, &seed);
        definition->digest = il_strdup(loading->arena, seed.digest);
        definition->clean_copy = il_format(loading->arena, "%s/%s.csv",
                                           copies_folder(seed.arena, loading->config), seed.digest);
        definition->query = query_of(loading->arena, &seed, definition->clean_copy);
    } else {
        err.status = IL_EDEFINITION;
        il_problem_take(&loading->problems, definition->location, &err);
    }
    il_arena_free(seed.arena);
}

static il_status write_copy(survey *seed, il_error *err) {
    const il_definition *definition = seed->definition;
    if (survey_file(seed, err) != IL_OK || !il_equal(seed->digest, definition->digest)) {
        il_error_set(err, IL_EREFUSED, definition->location, "the seed's file has changed");
        return il_hint(err, "`interlace apply` deploys it as it is now");
    }
    il_buf clean = il_buf_new(seed->arena);
    il_csv_row row = {0};
    do {
        IL_TRY(il_csv_next(&seed->start, &row, err));
        for (size_t i = 0; i < row.fields.count; i++) {
            const il_csv_field *field = &row.fields.items[i];
            const char *value = il_csv_column_clean(seed->arena, &seed->columns[i], field->text);
            if (value && seed->keeps_spaces && field->as_written && !seed->columns[i].readings)
                value = il_strndup(seed->arena, field->as_written, field->written_length);
            il_csv_add_field(&clean, value ? value : "", false);
            il_buf_putc(&clean, i + 1 < row.fields.count ? ',' : '\n');
        }
    } while (row.fields.count);
    return il_file_write(il_path_join(seed->arena, seed->root, definition->clean_copy), clean.text,
                         clean.length, err);
}

il_status il_seed_write_copy(const char *root, const il_definition *definition, il_error *err) {
    if (il_path_exists(root, definition->clean_copy)) return IL_OK;
    survey seed = {il_arena_new(), root, definition};
    const il_status status = write_copy(&seed, err);
    il_arena_free(seed.arena);
    return status;
}

void il_seed_remove_copies(il_arena *arena, const il_config *config, int64_t before) {
    const char *folder = il_path_join(arena, config->root, copies_folder(arena, config));
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *path = il_path_join(arena, folder, entry->d_name);
        struct stat file;
        /* With state_path in the project's root, the folder may be the user's own. */
        const bool is_copy = strspn(entry->d_name, "0123456789abcdef") == IL_DIGEST_DIGITS;
        if (is_copy && stat(path, &file) == 0 && file.st_mtime * IL_SECOND <= before) unlink(path);
    }
    closedir(listing);
}
