/* UTF-8 decoding. */
#ifndef IL_BASE_UTF8_H
#define IL_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the character that starts terminated `text`, or 0 if it is malformed. */
size_t il_utf8_decode(const char *text, uint32_t *code_point);
/* Replaces each malformed byte of `text` by a question mark, and returns it. */
char *il_utf8_mend(char *text);

#endif
