/* A column that passes through a model unchanged keeps its description. */
#include "project/columns.h"
#include "project/loading.h"

typedef struct heritage {
    il_arena *arena, *scratch;
    il_map tables; /* il_rowset, by model name */
    il_map *texts; /* by model index: from its columns to their descriptions */
    const il_project *project;
} heritage;

/* Made when first needed, as most models that are described inherit nothing. */
static il_map *texts_of(const heritage *self, const il_model *model) {
    il_map *texts = &self->texts[model->index];
    if (texts->arena) return texts;
    *texts = il_map_new(self->scratch);
    for (size_t i = 0; i < il_size(model->comments); i++)
        il_map_put(texts, model->comments->members.items[i].key,
                   il_text(il_at(model->comments, i)));
    return texts;
}

/* Under a UNION or USING, all of the origins must say the same. */
static const char *inherited(const heritage *self, const il_flow *flow, const char *name) {
    const char *agreed = NULL;
    for (size_t i = 0; flow && !flow->computed && i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const il_model *upstream = il_project_model(self->project, origin->table);
        const char *text =
            upstream ? il_map_get(texts_of(self, upstream), origin->column ? origin->column : name)
                     : NULL;
        /* Of tables whose columns are not known, one that describes the column has it. */
        if (!text && origin->possible) continue;
        if (!text || (agreed && !il_equal(agreed, text))) return NULL;
        agreed = text;
    }
    return agreed;
}

static void offer(heritage *self, il_model *model, const char *name, const char *text) {
    il_map *texts = texts_of(self, model);
    if (!text || il_map_get(texts, name)) return;
    if (!model->comments) model->comments = il_object(self->arena);
    il_value *comments = (il_value *)model->comments;
    il_put_string(comments, name, text);
    const il_member *added = &comments->members.items[il_size(comments) - 1];
    il_map_put(texts, added->key, added->value->text);
}

static void inherit(heritage *self, il_model *model, const il_rowset *output, il_arena *scratch) {
    for (size_t i = 0; i < output->columns.count; i++) {
        const il_attribute *column = output->columns.items[i];
        if (column->kind == IL_NAMED && !il_map_get(texts_of(self, model), column->name))
            offer(self, model, column->name, inherited(self, column->flow, column->name));
    }
    for (size_t i = 0; output->loose && i < model->upstreams.count; i++) {
        const il_value *theirs = model->upstreams.items[i]->comments;
        for (size_t j = 0; j < il_size(theirs); j++) {
            const char *name = theirs->members.items[j].key;
            if (!il_map_get(&output->by_name, name))
                offer(self, model, name,
                      inherited(self, il_rowset_flow(scratch, output, name), name));
        }
    }
}

static bool has_described_upstream(const il_model *model) {
    for (size_t i = 0; i < model->upstreams.count; i++)
        if (model->upstreams.items[i]->comments) return true;
    return false;
}

/* Columns are mostly described in their order. */
static bool is_described_at(const il_model *model, size_t index, const char *name) {
    return index < il_size(model->comments) &&
           il_equal_nocase(model->comments->members.items[index].key, name);
}

/* Tracing is the costly part, and a model that describes all of its columns itself needs none. */
static bool may_inherit(const heritage *self, const il_model *model) {
    if (model->own_digest || !model->query.parsed || !has_described_upstream(model)) return false;
    const il_strings names = model->query.parsed->output_names;
    for (size_t i = 0; i < names.count; i++)
        if (!is_described_at(model, i, names.items[i]) &&
            !il_map_get(texts_of(self, model), names.items[i]))
            return true;
    return !names.count;
}

static const il_rowset *untraced_table(const heritage *self, const il_model *model) {
    static const il_flow no_rows = {0};
    const il_strings names =
        model->query.parsed ? model->query.parsed->output_names : (il_strings){0};
    if (!names.count || il_model_accumulates(model))
        return il_rowset_unknown(self->scratch, model->name, NULL);
    il_rowset *table = il_rowset_new(self->scratch, &no_rows);
    for (size_t i = 0; i < names.count; i++)
        il_rowset_add_stored(table, model->name, (il_attribute){IL_NAMED, names.items[i]}, NULL);
    return table;
}

static void describe(heritage *self, il_model *model) {
    const il_value *own = model->own_digest ? model->comments : model->definition->descriptions;
    model->comments = own;
    if (!may_inherit(self, model)) return;
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        if (!il_map_get(&self->tables, upstream->name))
            il_map_put(&self->tables, upstream->name, untraced_table(self, upstream));
    }
    il_arena *scratch = il_arena_new();
    const il_lineage lineage = il_model_lineage(scratch, model, &self->tables, false);
    model->comments = own ? il_value_copy(self->arena, own) : NULL;
    if (!lineage.opaque) inherit(self, model, lineage.output, scratch);
    il_map_put(&self->tables, model->name,
               il_model_table(self->scratch, model, lineage.output, NULL));
    il_arena_free(scratch);
}

void il_inherit_descriptions(il_loading *loading) {
    const il_models models = loading->project->models;
    bool any = false;
    for (size_t i = 0; i < models.count; i++)
        any |= !models.items[i]->own_digest && models.items[i]->definition->descriptions;
    if (!any) return;
    il_arena *scratch = il_arena_new();
    heritage self = {loading->arena, scratch, il_map_new(scratch),
                     IL_NEW_ARRAY(scratch, il_map, models.count), loading->project};
    for (size_t i = 0; i < models.count; i++) describe(&self, (il_model *)models.items[i]);
    il_arena_free(scratch);
}
