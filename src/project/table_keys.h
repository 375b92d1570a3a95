/* The keys `indexes`, `constraints`, `grants` and `schema`. They alter a table and never rebuild
 * it, so they count in a model's checks_digest and not in its fingerprint. */
#ifndef IL_PROJECT_TABLE_KEYS_H
#define IL_PROJECT_TABLE_KEYS_H

#include "project/keys.h"
#include "project/model.h"

extern const il_choice il_constraint_types[];
extern const il_key il_grant_keys[], il_drift_keys[];

const il_key *il_object_keys(il_object_kind kind);

il_value *il_read_indexes(il_problems *problems, const il_value *value);
il_value *il_read_constraints(il_problems *problems, const il_value *value);
il_value *il_read_drift(il_problems *problems, const il_value *value);

/* Sets the model's `objects` and `column_drift`. Its constraints are checks too, which it returns.
 */
il_value *il_settle_table_keys(il_problems *problems, il_model *model, const il_value *keys);

#endif
