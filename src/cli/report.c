#include "cli/report.h"

#include <string.h>

#include "base/files.h"

enum { LARGEST_SOURCE = 16 << 20, EXCERPT_BYTES = 120, BYTES_BEFORE_CARET = 70, MOST_ERRORS = 50 };

/* The config and the files beside it may hold secrets, which only operations know how to mask. */
static bool may_be_quoted(const char *name) {
    return il_ends_with(name, ".sql") || il_ends_with(name, ".py") || il_ends_with(name, ".csv");
}

static const char *read_line(il_arena *arena, il_location location) {
    char *text = NULL;
    size_t length = 0;
    il_error unreadable = {0};
    il_status status = il_file_read_text(arena, IL_HERE, location.file, LARGEST_SOURCE, &text,
                                         &length, &unreadable);
    il_error_clear(&unreadable);
    if (status != IL_OK) return NULL;
    for (int line = 1; line < location.line; line++) {
        text = strchr(text, '\n');
        if (!text++) return NULL;
    }
    text[strcspn(text, "\n")] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t'));) *tab = ' ';
    return *text ? text : NULL;
}

static bool continues_character(char byte) { return ((uint8_t)byte & 0xC0) == 0x80; }

static const char *at_column(const char *line, int column) {
    for (int left = column - 1; left > 0 && *line; left--)
        while (continues_character(*++line)) {
        }
    return line;
}

static void print_excerpt(il_arena *arena, il_output *out, il_location location) {
    const char *line = read_line(arena, location);
    if (!line) return;
    const char *caret = at_column(line, location.column), *start = line;
    if (caret - line > EXCERPT_BYTES - 10) start = caret - BYTES_BEFORE_CARET;
    while (continues_character(*start)) start--;
    const char *end = start + strnlen(start, EXCERPT_BYTES), *cut = start == line ? "" : "...";
    while (continues_character(*end)) end++;

    const char *number = il_format(arena, "%4d", location.line);
    il_print(out, IL_DIM, "%s | ", number);
    il_print(out, IL_PLAIN, "%s%.*s%s\n", cut, (int)(end - start), start, *end ? "..." : "");
    if (!location.column) return;
    const char *before = il_format(arena, "%s%.*s", cut, (int)(caret - start), start);
    il_print(out, IL_DIM, "%*s | ", (int)strlen(number), "");
    il_print_spaces(out, il_text_width(il_one_line(arena, before)));
    il_print(out, IL_RED, "^");
    il_print(out, IL_PLAIN, "\n");
}

static void print_place(il_output *out, il_location location, bool quoting) {
    il_arena *arena = il_arena_new();
    il_print(out, IL_DIM, "  --> ");
    il_print(out, IL_PLAIN, "%s", location.file);
    if (location.line) il_print(out, IL_PLAIN, ":%d", location.line);
    if (location.line && location.column) il_print(out, IL_PLAIN, ":%d", location.column);
    il_print(out, IL_PLAIN, "\n");
    if (quoting && location.line && may_be_quoted(il_lower(arena, location.file)))
        print_excerpt(arena, out, location);
    il_arena_free(arena);
}

static void print_one(il_output *out, il_style style, const char *label, const il_error *err,
                      bool quoting) {
    il_print(out, style, "%s:", label);
    il_print(out, IL_BOLD, " %s", err->message);
    il_print(out, IL_PLAIN, "\n");
    if (err->location.file) print_place(out, err->location, quoting);
    if (err->detail) il_print_lines(out, IL_PLAIN, "  ", err->detail);
    if (!err->hint) return;
    il_print(out, IL_CYAN, "  hint:");
    il_print(out, IL_PLAIN, " %s\n", err->hint);
}

static void print_chain(il_output *out, const il_error *err, bool quoting) {
    size_t count = 0;
    for (; err; err = err->next) {
        if (count++ >= MOST_ERRORS) continue;
        if (count > 1) il_print(out, IL_PLAIN, "\n");
        print_one(out, IL_RED, "error", err, quoting);
    }
    if (count > MOST_ERRORS)
        il_print(out, IL_PLAIN, "\n%zu more errors are not shown; --json lists them all\n",
                 count - MOST_ERRORS);
    il_output_flush(out);
}

void il_report_error(il_output *out, const il_error *err) { print_chain(out, err, true); }

void il_report_past_error(il_output *out, const il_error *err) { print_chain(out, err, false); }

static void print_warning(il_output *out, const il_value *event, bool quoting) {
    il_error warning = {0};
    il_error_from_value(&warning, event, IL_EDEFINITION);
    print_one(out, IL_YELLOW, "warning", &warning, quoting);
    il_error_clear(&warning);
    il_output_flush(out);
}

void il_report_warning(il_output *out, const il_value *event) { print_warning(out, event, true); }

void il_report_past_warning(il_output *out, const il_value *event) {
    print_warning(out, event, false);
}
