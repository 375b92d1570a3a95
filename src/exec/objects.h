/* Gives a model's table the indexes and constraints that it declares. Each is named after what it
 * is, so the engine's catalog shows what is missing or stale, also after a crash. */
#ifndef IL_EXEC_OBJECTS_H
#define IL_EXEC_OBJECTS_H

#include "exec/task.h"

/* Before the step is carried out: whether its table may have other objects than it should. */
bool il_objects_in_doubt(const il_work *work);
/* Drops the stale ones, which could refuse a write; and with `adds`, makes the missing ones. */
il_status il_objects_align(il_work *work, bool adds, il_error *err);

#endif
