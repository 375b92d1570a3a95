#include "exec/published.h"

#include "plan/transfers.h"

typedef struct viewpoint {
    const il_records *records;
    const il_environment *environment;
    const il_engine_config *engine;
} viewpoint;

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const viewpoint *self = context;
    const il_entry *entry = il_environment_entry(self->environment, model->name);
    if (!entry && !model->is_source) {
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "\"%s\" is not published in %s",
                     model->name, self->environment->name);
        return il_hint(err, "run `interlace apply` first");
    }
    const il_storage *storage = entry && entry->build ? entry->build->storage : NULL;
    const char *engine = storage ? storage->engine : model->engine->name;
    if (!il_equal(engine, self->engine->name)) {
        storage = storage ? il_transfer_of(self->records, storage->version, self->engine) : NULL;
        if (!storage) {
            il_error_set(err, IL_EREFUSED, (il_location){0},
                         "\"%s\" is on the engine \"%s\", and \"%s\" has no current copy of it",
                         model->name, engine, self->engine->name);
            return il_hint(err, "`interlace run` stages it, and runs the checks that read it");
        }
    }
    *table = storage ? storage->table : (il_table){0};
    return IL_OK;
}

il_compiler il_compiler_as_published(il_compiler compiler, const il_records *records,
                                     const il_environment *environment) {
    viewpoint *context = IL_NEW(compiler.arena, viewpoint);
    *context = (viewpoint){records, environment, compiler.engine};
    compiler.resolve = resolve;
    compiler.context = context;
    return compiler;
}
