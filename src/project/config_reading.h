/* What the parts that read interlace.yaml share. */
#ifndef IL_PROJECT_CONFIG_READING_H
#define IL_PROJECT_CONFIG_READING_H

#include "project/config.h"
#include "project/interpolate.h"
#include "project/keys.h"

#define IL_DEFAULT_ENGINE "default"

typedef struct il_config_reading {
    il_problems problems;
    il_config *config;
    il_value *file; /* validated */
    il_map unset;   /* from "<section>.<name>" to the il_unset that makes that entry unusable */
} il_config_reading;

/* Empty while that entry of the section lacks no variable. */
il_unset *il_unset_of(il_config_reading *in, const char *section, const char *name);
void il_report_unset(il_config_reading *in, const il_unset *unset);

/* Whether this key, at the top of the file, describes the default engine. */
bool il_is_engine_key(const char *key);
/* The engine that an address speaks for, or NULL for a file. */
const il_choice *il_type_of_address(const char *database);
void il_read_engines(il_config_reading *in);

#endif
