/* Users' text in Markdown, where it must not become markup, links or mentions. */
#ifndef IL_CLI_MARKDOWN_H
#define IL_CLI_MARKDOWN_H

#include "base/arena.h"

const char *il_markdown_text(il_arena *arena, const char *text);  /* on one line; takes NULL */
const char *il_markdown_fence(il_arena *arena, const char *code); /* one that `code` cannot close */

#endif
