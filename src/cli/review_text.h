/* A review on one screen, for a terminal or for a pull request. */
#ifndef IL_CLI_REVIEW_TEXT_H
#define IL_CLI_REVIEW_TEXT_H

#include "base/value.h"
#include "cli/output.h"

void il_print_review(il_arena *arena, il_output *out, const il_value *review, bool as_markdown);

#endif
