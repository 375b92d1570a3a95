/* What must hold of a table that carried history over to a new definition. */
#ifndef IL_EXEC_CARRY_H
#define IL_EXEC_CARRY_H

#include "exec/task.h"

/* The columns of its earlier table, under the names that `renamed_columns` now gives them. */
il_columns il_carried_columns(il_arena *arena, const il_model *model, il_columns stored);

/* After the write. A change that passed the gate as forward-only has dropped and retyped no column,
 * which only the engine can tell for certain. */
il_status il_carry_verify(il_work *work, const il_write *write, il_error *err);

/* Starts a model's very first table with the rows that its `history_from` names. */
il_status il_take_over_history(il_work *work, il_storage *storage, bool *taken, il_error *err);

#endif
