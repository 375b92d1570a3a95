/* What is known of a symbol, for a person. */
#ifndef IL_EDITOR_EXPLANATION_H
#define IL_EDITOR_EXPLANATION_H

#include "editor/symbols.h"

/* Markdown, in which the project's own texts are no markup; or NULL. */
const char *il_explain(il_inquiry *inquiry, const il_symbol *symbol);
/* Each is NULL if it is not known. A copy of a column has that column's. */
const char *il_column_type(il_inquiry *inquiry, const il_model *model, const char *name);
const char *il_column_description(il_inquiry *inquiry, const il_model *model, const char *name);

#endif
