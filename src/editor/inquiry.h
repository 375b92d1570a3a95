/* One question about a sketch of the project. It reads files and traces columns as it needs them.
 */
#ifndef IL_EDITOR_INQUIRY_H
#define IL_EDITOR_INQUIRY_H

#include <ctype.h>

#include "project/project.h"
#include "sql/names.h"

/* Bytes of a file's text, as il_inquiry_text has it. `file` is NULL for none. */
typedef struct il_extent {
    const char *file;
    size_t start, end;
} il_extent;

typedef IL_VEC(il_extent) il_extents;

typedef struct il_inquiry {
    il_arena *arena;
    const il_sketch *sketch;
    const il_project *project;
    const il_value *types; /* {model: {column: type}}, as an engine last bound them; or NULL */
    il_map texts, tables, names;
} il_inquiry;

il_inquiry il_inquiry_new(il_arena *arena, const il_sketch *sketch, const il_value *types);

const char *il_inquiry_text(il_inquiry *inquiry, const char *file); /* "" if it cannot be read */
/* The name or token at a place, or the line if the column is not known. With `dotted`, a whole
 * path. */
il_extent il_extent_at(il_inquiry *inquiry, il_location location, bool dotted);
il_extent il_extent_in_query(il_inquiry *inquiry, const il_model *model, size_t offset,
                             bool dotted);
static inline bool il_extent_has(il_extent extent, const char *file, size_t offset) {
    return il_equal(extent.file, file) && extent.start <= offset && offset <= extent.end;
}

static inline bool il_is_name_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

/* The model of a query's file, or of the YAML beside it; or NULL. */
const il_model *il_model_in_file(const il_project *project, const char *file);
/* False for YAML that is about something else, which editors send too. */
bool il_has_our_keys(const il_project *project, const char *file);
/* Its columns as readers see them. Where some are not listed, the list has those that are known
 * otherwise. */
const il_rowset *il_inquiry_table(il_inquiry *inquiry, const il_model *model);
/* For any query, as if `reader` had it. */
il_names il_inquiry_trace(il_inquiry *inquiry, const il_model *reader, const il_query *query,
                          size_t cursor);
const il_names *il_inquiry_names(il_inquiry *inquiry, const il_model *model);

#endif
