#include "ops/describe.h"

il_value *il_model_names(il_arena *arena, il_models models) {
    il_value *names = il_list(arena);
    for (size_t i = 0; i < models.count; i++) il_add_string(names, models.items[i]->name);
    return names;
}

const char *il_language_name(il_language language) {
    static const char *const names[] = {
        [IL_LANGUAGE_SQL] = "sql", [IL_LANGUAGE_PYTHON] = "python", [IL_LANGUAGE_SEED] = "seed"};
    return names[language];
}

il_value *il_describe_check(il_arena *arena, const il_model *model, const il_check *check) {
    il_value *value = il_object(arena);
    il_put_string(value, "model", model->name);
    il_put_string(value, "name", check->name);
    il_put_string(value, "type", il_check_type_name(check->type));
    il_put_string(value, "severity", il_severity_name(check->severity));
    il_put(value, "columns", il_string_list(arena, check->columns));
    il_put_string(value, "file", check->location.file);
    il_put_int(value, "line", check->location.line);
    return value;
}

const char *il_model_source(il_arena *arena, const il_model *model) {
    const il_query *query = model->query.parsed;
    if (!query) return model->python.source;
    return il_strndup(arena, query->text->buf.text + query->start, query->end - query->start);
}
