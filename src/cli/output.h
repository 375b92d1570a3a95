/* A buffered stream to a terminal, a pipe or a file. For one thread at a time. */
#ifndef IL_CLI_OUTPUT_H
#define IL_CLI_OUTPUT_H

#include "base/text.h"

typedef enum il_style {
    IL_PLAIN,
    IL_BOLD,
    IL_DIM,
    IL_RED,
    IL_GREEN,
    IL_YELLOW,
    IL_CYAN,
} il_style;

typedef struct il_output {
    int file;
    bool terminal;
    bool colour;  /* a terminal that takes escape sequences, and no NO_COLOR */
    bool unicode; /* such a terminal, in a UTF-8 locale */
    int failure;  /* the errno of the first write that failed */
    bool held;    /* it is written only once the buffer is full */
    size_t length;
    char buffer[8192];
} il_output;

/* Writes to a duplicate of `file`, so that `file` itself may be pointed elsewhere. */
il_output *il_output_open(il_arena *arena, int file);
void il_output_flush(il_output *out);
/* The terminal's columns; SIZE_MAX when it is no terminal. */
size_t il_output_width(const il_output *out);

/* Control characters other than line feeds and tabs, and malformed UTF-8, are shown as escapes. */
void il_print(il_output *out, il_style style, const char *format, ...) IL_PRINTF(3, 4);
/* Each line of `text` after `indent`, and with a line feed. */
void il_print_lines(il_output *out, il_style style, const char *indent, const char *text);
void il_print_spaces(il_output *out, size_t count);
/* Text for another program: exact in a pipe or a file, and as il_print at a terminal. */
void il_print_data(il_output *out, const char *text);
/* Bytes as they are: for our own escape sequences. */
void il_output_write(il_output *out, const char *bytes, size_t length);

/* `text` as il_print would show it, with line feeds and tabs as escapes too. */
const char *il_one_line(il_arena *arena, const char *text);
/* The terminal columns that one line takes. */
size_t il_text_width(const char *line);
/* The line, or as much of it as fits in `width` columns with "..." after it. */
const char *il_shorten(il_arena *arena, const char *line, size_t width);

#endif
