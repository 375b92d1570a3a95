/* The `environments` of interlace.yaml: what a name or a glob has in place of the top level's.
 * Globs apply in the order of the file, and an entry with the very name applies last. */
#ifndef IL_PROJECT_ENVIRONMENTS_H
#define IL_PROJECT_ENVIRONMENTS_H

#include "project/config.h"

/* Puts an environment's own values into the file, before that is filled in and validated. */
void il_environment_overlay(il_value *file, const char *environment);
/* Whether the two have other values under `key`: "vars", "attach" or "connections". */
bool il_environments_differ(const il_config *config, const char *key, const char *one,
                            const char *other);
#define IL_REVIEW_PREFIX "review_" /* and a token: a sandbox of `review` */

/* How long after its last publication `gc` drops a sandbox; 0 for never. */
int64_t il_environment_lifetime(const il_config *config, const char *environment);

#endif
