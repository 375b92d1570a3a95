/* How the files differ from what is published, in all that a plan's own `diff` leaves out. */
#ifndef IL_OPS_DEFINITION_DIFFS_H
#define IL_OPS_DEFINITION_DIFFS_H

#include "ops/call.h"

/* Gives each change and step of a described plan its `language`, and
 * `diffs`: [{of: settings | source | rows, against: an environment, diff}]. A model that is new to
 * a sandbox is compared with production's. `diff` is null if a seed's rows cannot be compared. */
il_status il_add_definition_diffs(il_call *call, const il_environment *environment, il_value *plan,
                                  il_error *err);

#endif
