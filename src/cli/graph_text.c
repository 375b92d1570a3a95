#include "cli/graph_text.h"

#include <string.h>

#include "base/map.h"

/* Indentation would make the text of a long chain grow with its square. */
enum { DEEPEST_BRANCH = 40 };

typedef enum direction { UPSTREAM, DOWNSTREAM } direction;

typedef struct node {
    const char *name, *output;
    size_t index;
    IL_VEC(struct node *) neighbours[2];
    bool shown;
} node;

typedef struct graph_index {
    node *nodes;
    size_t count;
    il_map by_name;
} graph_index;

static graph_index index_graph(il_arena *arena, const il_value *graph) {
    const il_value *nodes = il_get(graph, "nodes"), *edges = il_get(graph, "edges");
    graph_index index = {IL_NEW_ARRAY(arena, node, il_size(nodes)), il_size(nodes),
                         il_map_new(arena)};
    for (size_t i = 0; i < index.count; i++) {
        index.nodes[i] = (node){il_get_string(il_at(nodes, i), "name"),
                                il_get_string(il_at(nodes, i), "output"), i};
        il_map_put(&index.by_name, index.nodes[i].name, &index.nodes[i]);
    }
    for (size_t i = 0; i < il_size(edges); i++) {
        node *from = il_map_get(&index.by_name, il_get_string(il_at(edges, i), "from"));
        node *to = il_map_get(&index.by_name, il_get_string(il_at(edges, i), "to"));
        IL_PUSH(arena, from->neighbours[DOWNSTREAM], to);
        IL_PUSH(arena, to->neighbours[UPSTREAM], from);
    }
    return index;
}

static void print_name(il_output *out, il_style style, const node *of) {
    il_print(out, style, "%s", of->name);
    if (!il_equal(of->output, "virtual")) il_print(out, IL_DIM, " (%s)", of->output);
}

static void print_branches(il_arena *arena, il_output *out, const node *parent, direction way,
                           const char *indent, int depth) {
    static const char *const joints[2][2] = {{"|-- ", "`-- "}, {"├── ", "└── "}};
    for (size_t i = 0; i < parent->neighbours[way].count; i++) {
        node *child = parent->neighbours[way].items[i];
        bool last = i + 1 == parent->neighbours[way].count;
        bool branches = child->neighbours[way].count > 0;
        bool expands = branches && !child->shown && depth < DEEPEST_BRANCH;
        il_print(out, IL_DIM, "%s%s", indent, joints[out->unicode][last]);
        print_name(out, IL_CYAN, child);
        if (branches && !expands)
            il_print(out, IL_DIM, child->shown ? " (see above)" : " (goes on; -f json has it all)");
        il_print(out, IL_PLAIN, "\n");
        if (!expands) continue;
        child->shown = true;
        const char *rail = last ? "    " : out->unicode ? "│   " : "|   ";
        print_branches(arena, out, child, way, il_format(arena, "%s%s", indent, rail), depth + 1);
    }
}

static void print_trees(il_arena *arena, il_output *out, const node *model) {
    print_name(out, IL_BOLD, model);
    il_print(out, IL_PLAIN, "\n");
    for (direction way = UPSTREAM; way <= DOWNSTREAM; way++) {
        il_print(out, IL_PLAIN, "\n%s:%s\n", way == UPSTREAM ? "Upstream" : "Downstream",
                 model->neighbours[way].count ? "" : " none");
        print_branches(arena, out, model, way, "  ", 1);
    }
}

void il_print_graph(il_arena *arena, il_output *out, const il_value *graph) {
    graph_index index = index_graph(arena, graph);
    const char *model = il_get_string(graph, "model");
    if (model) {
        print_trees(arena, out, il_map_get(&index.by_name, model));
        return;
    }
    for (const node *each = index.nodes; each < index.nodes + index.count; each++) {
        print_name(out, IL_CYAN, each);
        for (size_t i = 0; i < each->neighbours[UPSTREAM].count; i++)
            il_print(out, IL_PLAIN, "%s%s", i ? ", " : " <- ",
                     each->neighbours[UPSTREAM].items[i]->name);
        il_print(out, IL_PLAIN, "\n");
    }
}

static const char *dot_string(il_arena *arena, const char *text) {
    il_buf quoted = il_buf_new(arena);
    for (il_buf_putc(&quoted, '"'); *text; text++) {
        if (*text == '"' || *text == '\\') il_buf_putc(&quoted, '\\');
        il_buf_putc(&quoted, *text);
    }
    il_buf_putc(&quoted, '"');
    return quoted.text;
}

void il_print_graph_dot(il_arena *arena, il_output *out, const il_value *graph) {
    graph_index index = index_graph(arena, graph);
    il_print(out, IL_PLAIN, "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n");
    for (const node *each = index.nodes; each < index.nodes + index.count; each++) {
        const char *name = dot_string(arena, each->name);
        const char *look = il_equal(each->name, il_get_string(graph, "model")) ? " [style=bold]"
                           : il_equal(each->output, "ephemeral")               ? " [style=dashed]"
                                                                               : "";
        il_print(out, IL_PLAIN, "  %s%s;\n", name, look);
        for (size_t i = 0; i < each->neighbours[UPSTREAM].count; i++)
            il_print(out, IL_PLAIN, "  %s -> %s;\n",
                     dot_string(arena, each->neighbours[UPSTREAM].items[i]->name), name);
    }
    il_print(out, IL_PLAIN, "}\n");
}

static const char *mermaid_label(il_arena *arena, const char *text) {
    il_buf label = il_buf_new(arena);
    for (; *text; text++) {
        if (strchr("\"#&<>`\n", *text))
            il_buf_printf(&label, "#%d;", *text);
        else
            il_buf_putc(&label, *text);
    }
    return label.text;
}

void il_print_graph_mermaid(il_arena *arena, il_output *out, const il_value *graph) {
    graph_index index = index_graph(arena, graph);
    il_print(out, IL_PLAIN, "flowchart LR\n");
    for (const node *each = index.nodes; each < index.nodes + index.count; each++) {
        il_print(out, IL_PLAIN, "  n%zu[\"%s\"]\n", each->index, mermaid_label(arena, each->name));
        for (size_t i = 0; i < each->neighbours[UPSTREAM].count; i++)
            il_print(out, IL_PLAIN, "  n%zu --> n%zu\n", each->neighbours[UPSTREAM].items[i]->index,
                     each->index);
    }
}
