/* The keys of a model, in a header or a decorator, and the choices that they offer. */
#ifndef IL_PROJECT_MODEL_KEYS_H
#define IL_PROJECT_MODEL_KEYS_H

#include "project/keys.h"
#include "project/model.h"

extern const il_key il_model_header, il_severity_key, il_allow_key, il_column_keys[];
extern const il_choice il_materialisations[], il_strategies[], il_file_formats[], il_check_types[],
    il_severities[], il_languages[], il_late_data_choices[];

/* Gives every spelling of a check the form {type, column: [...], ...}. */
il_value *il_read_checks(il_problems *problems, const il_value *value);

/* The same for those of one column, where `not_null` alone is a check. */
il_value *il_read_column_checks(il_problems *problems, const char *column, const il_value *value);
/* As {name: type, or null, or {type, description, checks}}. */
il_value *il_read_columns(il_problems *problems, const il_value *value);
/* Of a type that is no macro's. */
const il_key *il_check_keys(il_check_type type);

/* For seeds and sources alike. */
extern const il_choice il_decimal_marks[];
// clang-format off
#define IL_CSV_KEYS \
    {"decimal", IL_SHAPE_CHOICE, "the mark before a fraction", .choices = il_decimal_marks, \
     .if_absent = "from the values"}, \
    {"date_format", IL_SHAPE_TEXT, "how dates are spelt, such as %d/%m/%Y"}, \
    {"nulls", IL_SHAPE_SCALARS, "the values, besides an empty one, that stand for NULL"}
// clang-format on

#endif
