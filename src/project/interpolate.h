/* ${VAR} and ${VAR:-default} in interlace.yaml, from the environment and then .env. */
#ifndef IL_PROJECT_INTERPOLATE_H
#define IL_PROJECT_INTERPOLATE_H

#include "base/map.h"
#include "project/config.h"
#include "project/problems.h"

typedef struct il_interpolator {
    il_problems *problems;
    il_config *config; /* learns the secret values */
    il_map dotenv;
} il_interpolator;

/* The first variable that had no value. */
typedef struct il_unset {
    const char *message;
    il_location location;
} il_unset;

il_interpolator il_interpolator_new(il_problems *problems, il_config *config);
/* Hides the braces of each ${...} from YAML, which would otherwise refuse {url: ${URL}}. */
const char *il_interpolate_prepare(il_arena *arena, const char *yaml);
/* A filled-in copy of a value parsed from such text. What is unset stays as it was written. */
il_value *il_interpolate(il_interpolator *interpolator, const il_value *value, il_unset *unset);

#endif
