#include "cli/grid.h"

#include <string.h>

enum { GAP = 2, NARROWEST_CUT = 12 };

typedef struct column {
    const char *title;
    il_align align;
    size_t width;
} column;

typedef struct cell {
    const char *text;
    il_style style;
} cell;

struct il_grid {
    il_arena *arena;
    IL_VEC(column) columns;
    IL_VEC(cell) cells;
};

il_grid *il_grid_new(il_arena *arena) {
    il_grid *grid = IL_NEW(arena, il_grid);
    grid->arena = arena;
    return grid;
}

void il_grid_column(il_grid *grid, const char *title, il_align align) {
    if (title) title = il_one_line(grid->arena, title);
    IL_PUSH(grid->arena, grid->columns, {title, align, title ? il_text_width(title) : 0});
}

void il_grid_cell(il_grid *grid, il_style style, const char *text) {
    column *owner = &grid->columns.items[grid->cells.count % grid->columns.count];
    text = text ? il_one_line(grid->arena, text) : "";
    size_t width = il_text_width(text);
    if (width > owner->width) owner->width = width;
    IL_PUSH(grid->arena, grid->cells, {text, style});
}

static size_t capped_width(const column *of, size_t cap) {
    return of->width < cap || of->align == IL_RIGHT ? of->width : cap;
}

static size_t total_width(const il_grid *grid, size_t cap) {
    size_t total = 0;
    for (size_t i = 0; i < grid->columns.count; i++)
        total += capped_width(&grid->columns.items[i], cap) + (i ? GAP : 0);
    return total;
}

/* The widest that a column of text may be. Numbers are never cut. */
static size_t widest_allowed(const il_grid *grid, size_t room) {
    size_t cap = room;
    while (cap > NARROWEST_CUT && total_width(grid, cap) > room) cap--;
    return cap;
}

static void print_row(const il_grid *grid, il_output *out, const cell *cells, size_t indent,
                      size_t cap) {
    size_t owed = indent; /* spaces are held back, so that no line ends in them */
    for (size_t i = 0; i < grid->columns.count; i++) {
        const column *owner = &grid->columns.items[i];
        size_t width = capped_width(owner, cap);
        const char *text = il_shorten(grid->arena, cells[i].text, width);
        size_t padding = width - il_text_width(text);
        if (owner->align == IL_RIGHT) owed += padding;
        if (*text) {
            il_print_spaces(out, owed);
            il_print(out, cells[i].style, "%s", text);
            owed = 0;
        }
        owed += GAP + (owner->align == IL_LEFT ? padding : 0);
    }
    il_print(out, IL_PLAIN, "\n");
}

static void print_header(const il_grid *grid, il_output *out, size_t indent, size_t cap) {
    cell *titles = IL_NEW_ARRAY(grid->arena, cell, grid->columns.count);
    cell *rules = IL_NEW_ARRAY(grid->arena, cell, grid->columns.count);
    for (size_t i = 0; i < grid->columns.count; i++) {
        il_buf rule = il_buf_new(grid->arena);
        for (size_t left = capped_width(&grid->columns.items[i], cap); left; left--)
            il_buf_puts(&rule, out->unicode ? "─" : "-");
        titles[i] = (cell){grid->columns.items[i].title, IL_BOLD};
        rules[i] = (cell){rule.text, IL_DIM};
    }
    print_row(grid, out, titles, indent, cap);
    print_row(grid, out, rules, indent, cap);
}

void il_grid_print(const il_grid *grid, il_output *out, size_t indent) {
    if (!grid->columns.count) return;
    size_t width = il_output_width(out);
    size_t cap =
        widest_allowed(grid, width > indent + NARROWEST_CUT ? width - indent : NARROWEST_CUT);
    if (grid->columns.items[0].title) print_header(grid, out, indent, cap);
    for (size_t i = 0; i < grid->cells.count; i += grid->columns.count)
        print_row(grid, out, &grid->cells.items[i], indent, cap);
}

const char *il_show_count(il_arena *arena, int64_t count) {
    char *text = il_counted(arena, count, "");
    text[strcspn(text, " ")] = '\0';
    return text;
}

const char *il_show_seconds(il_arena *arena, double seconds) {
    if (seconds < 0.9995) return il_format(arena, "%.0fms", seconds * 1000);
    if (seconds < 59.95) return il_format(arena, "%.1fs", seconds);
    long whole = (long)(seconds + 0.5);
    if (whole < 3600) return il_format(arena, "%ldm%02lds", whole / 60, whole % 60);
    return il_format(arena, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
}

il_style il_status_style(const char *status) {
    static const struct {
        const char *word;
        il_style style;
    } styles[] = {
        {"ok", IL_GREEN},       {"succeeded", IL_GREEN},  {"passed", IL_GREEN},
        {"failed", IL_RED},     {"error", IL_RED},        {"refused", IL_YELLOW},
        {"skipped", IL_YELLOW}, {"cancelled", IL_YELLOW}, {"running", IL_CYAN},
        {"queued", IL_DIM},     {"written", IL_CYAN},
    };
    for (size_t i = 0; i < IL_COUNT(styles); i++)
        if (il_equal(status, styles[i].word)) return styles[i].style;
    return IL_PLAIN;
}

static const char *field_text(il_arena *arena, const il_value *object, const il_grid_field *field) {
    const il_value *value = il_get(object, field->key);
    const char *text = il_text(value);
    if (il_get(value, "message")) return il_get_string(value, "message");
    if (!text) return il_join(arena, il_get_strings(arena, object, field->key), ", ");
    if (value->kind == IL_BOOL) return il_equal(text, "true") ? "yes" : "";
    if (field->kind == IL_CELL_COUNT)
        return il_show_count(arena, il_get_int(object, field->key, 0));
    if (field->kind == IL_CELL_SECONDS)
        return il_show_seconds(arena, il_get_float(object, field->key, 0));
    if (field->kind == IL_CELL_COMMIT)
        return il_format(arena, "%.7s%s", text, text + strcspn(text, "-"));
    if (field->kind == IL_CELL_TIME && strlen(text) >= strlen("2026-01-02T03:04:05Z"))
        return il_format(arena, "%.10s %.8s", text, strchr(text, 'T') ? strchr(text, 'T') + 1 : "");
    return text;
}

static bool field_is_used(il_arena *arena, const il_value *list, const il_grid_field *field) {
    for (size_t i = 0; i < il_size(list); i++)
        if (*field_text(arena, il_at(list, i), field)) return true;
    return false;
}

void il_print_objects(il_output *out, const il_value *list, const il_grid_field *fields) {
    il_arena *arena = il_arena_new();
    il_grid *grid = il_grid_new(arena);
    IL_VEC(const il_grid_field *) used = {0};
    for (const il_grid_field *field = fields; field->key; field++) {
        if (!field_is_used(arena, list, field)) continue;
        bool numeric = field->kind == IL_CELL_NUMBER || field->kind == IL_CELL_COUNT ||
                       field->kind == IL_CELL_SECONDS;
        il_grid_column(grid, field->title, numeric ? IL_RIGHT : IL_LEFT);
        IL_PUSH(arena, used, field);
    }
    for (size_t row = 0; row < il_size(list); row++) {
        for (size_t i = 0; i < used.count; i++) {
            const char *text = field_text(arena, il_at(list, row), used.items[i]);
            il_style style = used.items[i]->kind == IL_CELL_NAME ? IL_CYAN : IL_PLAIN;
            il_grid_cell(
                grid, used.items[i]->kind == IL_CELL_STATUS ? il_status_style(text) : style, text);
        }
    }
    il_grid_print(grid, out, 0);
    il_arena_free(arena);
}

static bool holds_numbers(const il_value *rows, size_t index) {
    for (size_t row = 0; row < il_size(rows); row++) {
        const il_value *value = il_at(il_at(rows, row), index);
        if (value && (value->kind == IL_INT || value->kind == IL_FLOAT)) return true;
    }
    return false;
}

void il_print_rows(il_output *out, const il_value *table, size_t indent) {
    const il_value *columns = il_get(table, "columns"), *rows = il_get(table, "rows");
    il_arena *arena = il_arena_new();
    il_grid *grid = il_grid_new(arena);
    for (size_t i = 0; i < il_size(columns); i++)
        il_grid_column(grid, il_text(il_at(columns, i)),
                       holds_numbers(rows, i) ? IL_RIGHT : IL_LEFT);
    for (size_t row = 0; row < il_size(rows); row++) {
        for (size_t i = 0; i < il_size(columns); i++) {
            const char *text = il_text(il_at(il_at(rows, row), i));
            il_grid_cell(grid, text ? IL_PLAIN : IL_DIM, text ? text : "NULL");
        }
    }
    il_grid_print(grid, out, indent);
    il_arena_free(arena);
}
