/* The input is a seed's file. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "project/csv.h"
#include "project/csv_values.h"

static void read_column(il_arena *arena, const il_csv *csv, size_t index) {
    const il_csv_style style = {.separator = csv->separator};
    il_csv_column column = il_csv_column_new(arena, &style, NULL);
    for (size_t row = 0; row < csv->rows.count; row++) {
        assert(csv->rows.items[row].fields.count == csv->header.fields.count);
        il_csv_column_see(&column, csv->rows.items[row].fields.items[index].text, 1);
    }
    il_csv_column_settle(&column);
    if (column.doubt != IL_CSV_CLEAR) assert(*il_csv_column_fault(arena, &column, "name"));
    if (il_csv_column_fails(&column)) return;
    assert(column.type);
    for (size_t row = 0; row < csv->rows.count; row++)
        il_csv_column_clean(arena, &column, csv->rows.items[row].fields.items[index].text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    const int file = memfd_create("seed", 0);
    const ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    il_csv csv = {0};
    il_error err = {0};
    if (il_csv_read(arena, "/", il_format(arena, "/proc/self/fd/%d", file), &csv, &err) == IL_OK)
        for (size_t i = 0; i < csv.header.fields.count; i++) read_column(arena, &csv, i);
    il_error_clear(&err);
    close(file);
    il_arena_free(arena);
    return 0;
}
