#include "exec/redact.h"

void il_redact_error(const il_config *config, il_error *err) {
    for (; err && err->arena; err = err->next) {
        err->message = il_redact(err->arena, config, err->message);
        err->detail = il_redact(err->arena, config, err->detail);
        err->hint = il_redact(err->arena, config, err->hint);
    }
}

static bool holds_prose(const char *key) {
    static const char *const keys[] = {"message", "detail", "hint",  "error",
                                       "sql",     "diff",   "source"};
    for (size_t i = 0; i < IL_COUNT(keys); i++)
        if (il_equal(keys[i], key)) return true;
    return false;
}

void il_redact_value(const il_config *config, il_value *value) {
    if (!config || !config->secret_texts.count || !value) return;
    for (size_t i = 0; i < value->members.count; i++) {
        const il_member *member = &value->members.items[i];
        if (member->value->kind == IL_STRING && holds_prose(member->key))
            member->value->text = il_redact(member->value->arena, config, member->value->text);
        else
            il_redact_value(config, member->value);
    }
}
