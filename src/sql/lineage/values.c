/* VALUES, column by column, so that an edit to one leaves the others as they were. */
#include "sql/lineage/tracer.h"

typedef IL_VEC(il_blend) blends;

static uint32_t next_comma(const il_tree *tree, uint32_t at, uint32_t end) {
    while (at < end && tree->tokens[at].kind != IL_TOKEN_COMMA) at = il_tree_skip(tree, at);
    return at;
}

static void trace_row(il_scope *scope, il_span row, blends *columns) {
    il_tracer *tracer = scope->tracer;
    const il_tree *tree = tracer->tree;
    const il_lexeme *first = &tree->tokens[row.start];
    if (first->kind == IL_TOKEN_OPEN && first->link == row.end - 1 && !first->opens_query)
        row = (il_span){row.start + 1, row.end - 1};
    size_t count = 0;
    for (uint32_t at = row.start; at < row.end && !tracer->effort.opaque; count++) {
        const uint32_t end = next_comma(tree, at, row.end);
        if (count == columns->count) IL_PUSH(tree->arena, *columns, il_blend_new(&tracer->effort));
        const il_reading cell = il_read_expression(scope, (il_span){at, end}, 0);
        il_blend_add(&columns->items[count], cell.flow);
        at = end + 1;
    }
    il_blend_number(&scope->rows, count == columns->count);
}

il_rowset *il_trace_values(il_scope *scope) {
    il_tracer *tracer = scope->tracer;
    const il_span rows = scope->select->values;
    blends columns = {0};
    for (uint32_t at = rows.start; at < rows.end && !tracer->effort.opaque;) {
        const uint32_t end = next_comma(tracer->tree, at, rows.end);
        trace_row(scope, (il_span){at, end}, &columns);
        at = end + 1;
    }
    const il_naming *naming = &tracer->tree->text->dialect->naming;
    il_rowset *output = il_rowset_new(tracer->effort.arena, il_blend_finish(&scope->rows));
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = il_format(tracer->effort.arena, "%s%zu", naming->values_prefix,
                                     i + (size_t)naming->values_from);
        il_rowset_add(output, (il_attribute){IL_NAMED, name, il_blend_finish(&columns.items[i])});
    }
    return output;
}
