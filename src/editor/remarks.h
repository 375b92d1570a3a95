/* What is wrong, and where. */
#ifndef IL_EDITOR_REMARKS_H
#define IL_EDITOR_REMARKS_H

#include "editor/inquiry.h"

typedef struct il_remark {
    il_extent extent; /* in interlace.yaml, if it has no place of its own */
    const char *message;
    bool is_warning;
} il_remark;

typedef IL_VEC(il_remark) il_remarks;

/* By model index: the models that these files shape, and the readers whose columns depend on those.
 */
bool *il_models_in_focus(il_arena *arena, const il_project *project, il_strings files);

/* Each of a chain, unless its place has a remark already. */
void il_remark_errors(il_inquiry *inquiry, const il_error *errors, il_remarks *remarks);
/* The sketch's own errors and warnings. */
void il_remark_loading(il_inquiry *inquiry, il_remarks *remarks);
/* Columns that no input has, and tables that look like mistyped models. */
void il_remark_names(il_inquiry *inquiry, const il_model *model, il_remarks *remarks);

#endif
