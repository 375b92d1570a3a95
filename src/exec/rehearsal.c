#include "exec/rehearsal.h"

#include "exec/compiled.h"
#include "exec/flush.h"
#include "exec/python.h"
#include "exec/write.h"

static const il_model **all_targets(il_arena *arena, const il_model *model, const il_map *outside) {
    const il_query *query = model->query.parsed;
    const il_model **targets = IL_NEW_ARRAY(arena, const il_model *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) {
        const char *label = il_table_label(arena, &query->references.items[i].table);
        targets[i] = model->query.targets[i] ? model->query.targets[i] : il_map_get(outside, label);
    }
    return targets;
}

il_models il_models_read(il_arena *arena, const il_model *model, const il_map *outside) {
    il_models read = {0};
    for (size_t i = 0; i < model->python.parameters.count; i++)
        IL_PUSH(arena, read, model->python.parameters.items[i].upstream);
    if (!model->query.parsed) return read;
    const il_model **targets = all_targets(arena, model, outside);
    il_map seen = il_map_new(arena);
    for (size_t i = 0; i < model->query.parsed->references.count; i++) {
        if (!targets[i] || il_map_get(&seen, targets[i]->name)) continue;
        il_map_put(&seen, targets[i]->name, targets[i]);
        IL_PUSH(arena, read, targets[i]);
    }
    return read;
}

/* A write of the model as an owned table on the rehearsal's engine. */
static il_write new_write(const il_rehearsal *rehearsal, const il_model *model) {
    il_arena *arena = rehearsal->compiler.arena;
    il_model *copy = IL_NEW(arena, il_model);
    *copy = *model;
    copy->materialise = IL_MATERIALISE_VIRTUAL;
    copy->backfill = IL_BACKFILL_AUTO;
    copy->engine = rehearsal->compiler.engine;
    if (model->query.parsed) copy->query.targets = all_targets(arena, model, rehearsal->outside);
    return (il_write){arena,
                      rehearsal->connection,
                      copy,
                      rehearsal->target,
                      .target_is_private = true,
                      .previous = rehearsal->previous,
                      .windows = rehearsal->windows};
}

static il_status complete(il_write *write, il_status status, il_error *err) {
    if (status == IL_OK) status = il_write_apply(write, err);
    il_write_finish(write);
    return status;
}

static il_status prepare_from_python(const il_rehearsal *rehearsal, il_write *write,
                                     il_error *err) {
    const il_models read = il_models_read(write->arena, write->model, rehearsal->outside);
    il_sql **inputs = IL_NEW_ARRAY(write->arena, il_sql *, read.count);
    for (size_t i = 0; i < read.count; i++)
        IL_TRY(il_compile_read(&rehearsal->compiler, read.items[i], &inputs[i], err));
    il_python_call *call = IL_NEW(write->arena, il_python_call);
    *call = (il_python_call){write->arena,      rehearsal->compiler.host,
                             rehearsal->cancel, rehearsal->engines,
                             write->model,      (const il_sql *const *)inputs};
    il_status status = il_python_start(call, err);
    if (status == IL_OK && call->rows.release) write->stream = &call->rows;
    if (status == IL_OK) status = il_write_prepare(write, err);
    return il_python_finish(call, status, err);
}

il_status il_rehearse(const il_rehearsal *rehearsal, const il_model *model, il_error *err) {
    il_write write = new_write(rehearsal, model);
    il_status status = model->language == IL_LANGUAGE_PYTHON
                           ? prepare_from_python(rehearsal, &write, err)
                           : il_write_prepare_compiled(&write, &rehearsal->compiler,
                                                       rehearsal->cancel, false, err);
    return complete(&write, status, err);
}

il_status il_rehearse_empty(const il_rehearsal *rehearsal, const il_model *model, il_error *err) {
    il_write write = new_write(rehearsal, model);
    return complete(
        &write,
        il_write_prepare_compiled(&write, &rehearsal->compiler, rehearsal->cancel, true, err), err);
}

il_status il_rehearse_declared(const il_rehearsal *rehearsal, const il_model *model,
                               const il_table *previous, il_error *err) {
    il_write write = new_write(rehearsal, model);
    write.previous = previous;
    return complete(&write, il_write_prepare(&write, err), err);
}

il_models il_streams_as_models(il_arena *arena, const il_project *project,
                               const il_dialect *dialect) {
    const il_streams streams = il_stream_tables(arena, project);
    il_models models = {0};
    for (const il_stream *stream = streams.items; stream < streams.items + streams.count;
         stream++) {
        il_model *model = IL_NEW(arena, il_model);
        *model = (il_model){.name = il_format(arena, IL_STREAM_SCHEMA ".%s", stream->name),
                            .schema = IL_STREAM_SCHEMA,
                            .table = il_lower(arena, stream->name),
                            .location = stream->location,
                            .engine = project->config->default_engine};
        const il_columns columns = il_stream_columns(arena, stream, dialect);
        for (size_t i = 0; i < columns.count; i++)
            IL_PUSH(arena, model->columns, {columns.items[i].name, columns.items[i].type});
        IL_PUSH(arena, models, model);
    }
    return models;
}
