/* Text in aligned columns. At a terminal the widest columns are cut to fit; in a pipe nothing is.
 */
#ifndef IL_CLI_GRID_H
#define IL_CLI_GRID_H

#include "base/value.h"
#include "cli/output.h"

typedef struct il_grid il_grid;

typedef enum il_align { IL_LEFT, IL_RIGHT } il_align;

il_grid *il_grid_new(il_arena *arena);
/* All columns come before any cell. Untitled columns (NULL) make a grid with no header. */
void il_grid_column(il_grid *grid, const char *title, il_align align);
/* Row after row. NULL is an empty cell. */
void il_grid_cell(il_grid *grid, il_style style, const char *text);
void il_grid_print(const il_grid *grid, il_output *out, size_t indent);

typedef enum il_cell_kind {
    IL_CELL_TEXT, /* a list's items are joined by commas, and an error is its message */
    IL_CELL_NAME,
    IL_CELL_NUMBER, /* as written, such as an id */
    IL_CELL_COUNT,  /* with thousands separators */
    IL_CELL_SECONDS,
    IL_CELL_STATUS, /* coloured by its meaning */
    IL_CELL_TIME,   /* an ISO instant, to the second */
    IL_CELL_COMMIT, /* shortened as git does */
} il_cell_kind;

typedef struct il_grid_field {
    const char *title, *key;
    il_cell_kind kind;
} il_grid_field;

/* A row for each object in `list`. `fields` ends with a zeroed one. A field that is empty in every
 * row is left out. */
void il_print_objects(il_output *out, const il_value *list, const il_grid_field *fields);
/* {columns, types?, rows}, as queries and samples give it. */
void il_print_rows(il_output *out, const il_value *table, size_t indent);

const char *il_show_count(il_arena *arena, int64_t count);    /* "1,200" */
const char *il_show_seconds(il_arena *arena, double seconds); /* "12ms", "3.4s", "2m05s" */
il_style il_status_style(const char *status);

#endif
