/* A CSV file that a person or a spreadsheet wrote, as text with its line numbers. DuckDB's reader
 * would guess at headers and dates, and cannot say which line a value came from. */
#ifndef IL_PROJECT_CSV_H
#define IL_PROJECT_CSV_H

#include "base/error.h"
#include "base/events.h"
#include "base/text.h"

typedef struct il_csv_field {
    const char *text; /* trimmed, unless it was in quotes */
    bool quoted;      /* after il_csv_read: and not merely because the file quotes everything */
    const char *as_written; /* unless it was in quotes: with its spaces, and not terminated */
    size_t written_length;
} il_csv_field;

typedef struct il_csv_row {
    IL_VEC(il_csv_field) fields;
    il_location location;
} il_csv_row;

/* Reads a row at a time. A copy of it goes on from the same place. */
typedef struct il_csv_reader {
    il_arena *arena;
    const char *text, *at;
    char *fields; /* as long as `text`; each field is kept at its own offset */
    il_location location;
    char separator; /* the comma, semicolon, tab or bar that the header has most of */
    bool any_unquoted;
    size_t rows, rows_with_other_separator;
    il_csv_row header;
    il_location title; /* of one that was skipped above the header; or zeroed */
} il_csv_reader;

il_status il_csv_open(il_arena *arena, const char *root, const char *path, il_csv_reader *in,
                      il_error *err);
/* Refills `row`, as long as the header; after the last it has no fields. Skips empty rows. */
il_status il_csv_next(il_csv_reader *in, il_csv_row *row, il_error *err);

typedef struct il_csv {
    il_csv_row header;
    char separator;
    il_location title;
    IL_VEC(il_csv_row) rows;
} il_csv;

il_status il_csv_read(il_arena *arena, const char *root, const char *path, il_csv *csv,
                      il_error *err);

il_warning il_csv_title_warning(il_arena *arena, il_location title, const il_csv_row *header);

void il_csv_add_field(il_buf *csv, const char *text, bool force_quotes);

#endif
