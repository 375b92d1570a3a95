/* The keys of interlace.yaml, and the choices that they offer. */
#ifndef IL_PROJECT_CONFIG_KEYS_H
#define IL_PROJECT_CONFIG_KEYS_H

#include "project/keys.h"

typedef enum il_var_type {
    IL_VAR_STRING,
    IL_VAR_INT,
    IL_VAR_FLOAT,
    IL_VAR_BOOL,
    IL_VAR_DATE,
    IL_VAR_TIMESTAMP,
} il_var_type;

extern const il_key il_config_file, il_stream_entry;
extern const il_choice il_engine_choices[], il_dialect_names[], il_var_types[], il_field_types[],
    il_drift_policies[], il_source_formats[];

#endif
