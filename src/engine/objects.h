/* A table's indexes and constraints, on engines whose type `has_indexes`. Outside a transaction. */
#ifndef IL_ENGINE_OBJECTS_H
#define IL_ENGINE_OBJECTS_H

#include "engine/engine.h"
#include "project/model.h"

/* Their names. */
il_status il_objects_list(il_connection *connection, il_arena *arena, const il_table *table,
                          il_strings *names, il_error *err);
/* Makes what the engine has for it, which may be nothing. */
il_status il_object_add(il_connection *connection, il_arena *arena, const il_table *table,
                        const char *name, const il_table_object *object, il_error *err);
il_status il_object_drop(il_connection *connection, il_arena *arena, const il_table *table,
                         const char *name, il_error *err);

#endif
