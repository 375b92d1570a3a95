/* What a writer claims (state/claims.h) before it lets others have their turn. */
#ifndef IL_EXEC_CLAIMS_H
#define IL_EXEC_CLAIMS_H

#include "exec/execute.h"

/* Each ends the turn, and does nothing for a writer that is alone. */
il_status il_claim_plan(il_warehouse *warehouse, const il_plan *plan, il_error *err);
il_status il_claim_entries(il_warehouse *warehouse, const il_environment *environment,
                           il_error *err);

/* A claim does not stop production's writes in place, so a sandbox is told if it read across one.
 */
void il_warn_of_moved_tables(const il_execution *execution);

#endif
