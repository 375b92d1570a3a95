/* Names what a run tries of a model: its fingerprint and its checks. Descriptions and schedules
 * take no part, since they cannot mend a failure. */
#ifndef IL_OPS_TRIED_H
#define IL_OPS_TRIED_H

#include "plan/records.h"
#include "project/model.h"

const char *il_model_as_tried(il_arena *arena, const il_model *model);
const char *il_entry_as_tried(il_arena *arena, const il_entry *entry); /* NULL for NULL */

/* Both take a NULL entry. */
bool il_entry_has_checks_of(const il_entry *entry, const il_model *model);
bool il_entry_publishes(const il_entry *entry, const il_model *model);

#endif
