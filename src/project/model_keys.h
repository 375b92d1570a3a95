/* The keys of a model, in a header or a decorator, and the choices that they offer. */
#ifndef IL_PROJECT_MODEL_KEYS_H
#define IL_PROJECT_MODEL_KEYS_H

#include "project/keys.h"

extern const il_key il_model_header, il_severity_key;
extern const il_choice il_materialisations[], il_strategies[], il_file_formats[], il_check_types[],
    il_severities[], il_languages[], il_late_data_choices[];

/* Gives every spelling of a check the form {type, column: [...], ...}. */
il_value *il_read_checks(il_problems *problems, const il_value *value);

#endif
