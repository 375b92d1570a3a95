/* Finds where in the files a query or a scalar was written. */
#include <string.h>

#include "ops/rename/renaming.h"
#include "project/loading.h"

static const char placeholder[] = "{table}", stand_in[] = "_table_";

void il_leave_unreached(il_renaming *work, il_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = il_vformat(work->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < il_size(work->unreached); i++) {
        const il_value *known = il_at(work->unreached, i);
        if (il_equal(il_get_string(known, "message"), message) &&
            il_equal(il_get_string(known, "file"), location.file) &&
            il_get_int(known, "line", 0) == location.line)
            return;
    }
    il_value *entry = il_add_object(work->unreached);
    il_put_string(entry, "file", location.file);
    il_put_int(entry, "line", location.line);
    il_put_string(entry, "message", message);
}

bool il_edit_query(il_renaming *work, const il_model *model, il_text_edits edits, bool in_macros) {
    const il_sql *text = model->query.parsed->text;
    for (int makes = 0; makes <= 1; makes++)
        for (const il_text_edit *edit = edits.items; edit && edit < edits.items + edits.count;
             edit++) {
            const il_location place = il_sql_locate(text, edit->start);
            if (!place.file || !(in_macros || il_equal(place.file, model->location.file)))
                return false;
            il_patched_file *file = il_patch_file(&work->patch, place.file);
            const size_t start = il_patch_offset(file, place), length = edit->end - edit->start;
            if (strncmp(file->text + start, text->buf.text + edit->start, length) != 0)
                return false;
            if (makes) il_patch_edit(&work->patch, file, start, start + length, edit->text);
        }
    return true;
}

/* Quotes, escapes and folded lines shift a scalar's text, but each word is there as often. */
bool il_edit_scalar(il_renaming *work, const il_value *scalar, il_text_edits edits) {
    if (!edits.count) return true;
    if (!scalar->location.file) return false;
    il_patched_file *file = il_patch_file(&work->patch, scalar->location.file);
    const char *written = file->text + il_patch_offset(file, scalar->location);
    if (*written == '|' || *written == '>') written += strcspn(written, "\n"); /* a comment */
    for (int makes = 0; makes <= 1; makes++)
        for (const il_text_edit *edit = edits.items; edit < edits.items + edits.count; edit++) {
            const char *old =
                il_strndup(work->arena, scalar->text + edit->start, edit->end - edit->start);
            const char *found = strstr(written, old);
            for (const char *at = scalar->text;
                 found && (at = strstr(at, old)) < scalar->text + edit->start; at++)
                found = strstr(found + 1, old);
            if (!found || *written == '*' || (*written == '"' && strchr(edit->text, '"')))
                return false;
            if (makes)
                il_patch_edit(&work->patch, file, (size_t)(found - file->text),
                              (size_t)(found - file->text) + strlen(old), edit->text);
        }
    return true;
}

bool il_edit_name(il_renaming *work, il_location location, const char *name, size_t kept,
                  const char *ending) {
    if (!location.file) return false;
    il_patched_file *file = il_patch_file(&work->patch, location.file);
    size_t start = il_patch_offset(file, location);
    start += file->text[start] == '"' || file->text[start] == '\'';
    const size_t end = start + strlen(name);
    if (!il_starts_with(file->text + start, name) || !strchr("\"' \t\r\n,:]}*", file->text[end]))
        return false;
    il_patch_edit(&work->patch, file, start + kept, end, ending);
    return true;
}

static void add_query(il_renaming *work, const il_model *model, const il_value *scalar,
                      bool is_whole, il_key_queries *queries) {
    if (!il_text(scalar)) return;
    const char *lead = is_whole ? "" : il_format(work->arena, "SELECT * FROM %s WHERE (", stand_in);
    char *text = il_format(work->arena, "%s%s%s", lead, scalar->text, is_whole ? "" : "\n)");
    for (char *at = text; (at = strstr(at, placeholder));)
        memcpy(at, stand_in, sizeof stand_in - 1);
    il_query *parsed = NULL;
    il_error unfit = {0};
    if (il_query_parse(work->arena, il_sql_format(work->arena, model->engine->dialect, "%s", text),
                       &parsed, &unfit) != IL_OK) {
        il_error_clear(&unfit);
        il_leave_unreached(work, scalar->location, "this SQL could not be read");
        return;
    }
    const il_model **targets =
        IL_NEW_ARRAY(work->arena, const il_model *, parsed->references.count);
    for (size_t i = 0; i < parsed->references.count; i++) {
        const il_table *table = &parsed->references.items[i].table;
        bool by_last_segment = false;
        targets[i] = il_equal(table->name, stand_in)
                         ? model
                         : il_resolve(work->call->project, model, table, &by_last_segment);
    }
    IL_PUSH(work->arena, *queries, {scalar, {parsed, targets}, strlen(lead)});
}

il_key_queries il_key_queries_of(il_renaming *work, const il_model *model, const il_value *keys) {
    const il_value *lists[] = {il_get(keys, "checks"), il_get(keys, "constraints")};
    il_key_queries queries = {0};
    add_query(work, model, il_get(keys, "delete_when"), false, &queries);
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        for (size_t j = 0; j < il_size(lists[i]); j++) {
            const il_value *check = il_at(lists[i], j), *arguments = il_get(check, "arguments");
            add_query(work, model, il_get(check, "query"), true, &queries);
            add_query(work, model, il_get(check, "expression"), false, &queries);
            add_query(work, model, il_get(check, "where"), false, &queries);
            for (size_t k = 0; k < il_size(arguments); k++)
                add_query(work, model, il_get(il_at(arguments, k), "sql"), false, &queries);
        }
    return queries;
}

bool il_edit_key_query(il_renaming *work, const il_key_query *query, il_text_edits edits) {
    il_text_edits within = {0};
    for (size_t i = 0; i < edits.count; i++) {
        const il_text_edit *edit = &edits.items[i];
        if (edit->start < query->lead || strstr(edit->text, stand_in)) return false;
        IL_PUSH(work->arena, within,
                {edit->start - query->lead, edit->end - query->lead, edit->text});
    }
    return il_edit_scalar(work, query->scalar, within);
}
