#include "engine/objects.h"

#include "engine/backend.h"

il_status il_objects_list(il_connection *connection, il_arena *arena, const il_table *table,
                          il_strings *names, il_error *err) {
    const il_table qualified = il_qualified(connection, table);
    il_rows rows = {0};
    IL_TRY(connection->backend->objects->list(connection, arena, &qualified, &rows, err));
    *names = rows.cells;
    return IL_OK;
}

il_status il_object_add(il_connection *connection, il_arena *arena, const il_table *table,
                        const char *name, const il_table_object *object, il_error *err) {
    const il_table qualified = il_qualified(connection, table);
    return connection->backend->objects->add(connection, arena, &qualified, name, object, err);
}

il_status il_object_drop(il_connection *connection, il_arena *arena, const il_table *table,
                         const char *name, il_error *err) {
    const il_table qualified = il_qualified(connection, table);
    return connection->backend->objects->drop(connection, arena, &qualified, name, err);
}
