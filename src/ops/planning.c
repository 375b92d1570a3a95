#include "ops/planning.h"

#include "base/files.h"
#include "exec/flush.h"
#include "exec/observe.h"
#include "ops/sightings.h"
#include "plan/guards.h"
#include "project/seed.h"
#include "state/load.h"

const il_option il_option_forward_only = {
    "forward_only", IL_OPTION_FLAG,
    "Carry the history of changed models over to their new definitions"};
const il_option il_option_removed = {"removed", IL_OPTION_FLAG,
                                     "Also list what is published, and no longer in the files"};
const il_option il_option_full_refresh = {
    "full_refresh", IL_OPTION_FLAG,
    "Build the selected models from nothing, and discard their history"};

/* The published definitions that the files no longer match. With `roles`, only those of models that
 * take no part in the request. */
static il_status superseded_definitions(il_call *call, const il_environment *environment,
                                        const il_role *roles, il_strings *definitions,
                                        il_error *err) {
    *definitions = (il_strings){0};
    for (size_t i = 0; i < environment->entries.count; i++) {
        il_entry *entry = environment->entries.items[i];
        const il_model *model = il_project_model(call->project, entry->model);
        if (model && ((roles && roles[model->index] != IL_UNSELECTED) ||
                      (il_equal(model->own_digest, entry->own_digest) &&
                       il_equal(model->entry_digest, entry->checks_digest))))
            continue;
        IL_TRY(il_definition_load(call->state, call->arena, entry, err));
        IL_PUSH(call->arena, *definitions, entry->definition);
    }
    return IL_OK;
}

static il_status overlay(il_call *call, const il_environment *environment, const il_role *roles,
                         const il_project **project, il_error *err) {
    il_strings definitions;
    il_project *overlaid = NULL;
    IL_TRY(superseded_definitions(call, environment, roles, &definitions, err));
    if (definitions.count)
        IL_TRY(il_project_overlay(call->arena, call->project, definitions, &overlaid, err));
    if (overlaid) *project = overlaid;
    return IL_OK;
}

const il_project *il_published_project(il_call *call, const il_environment *environment) {
    const il_project *project = NULL;
    il_error ignored = {0};
    overlay(call, environment, NULL, &project, &ignored);
    il_error_clear(&ignored);
    return project;
}

/* A view that is left out still follows its upstreams, and must do so as it was published. */
static bool leaves_out_live_models(const il_call *call, const il_plan_request *request) {
    for (size_t i = 0; !request->removes && i < request->environment->entries.count; i++) {
        const il_entry *entry = request->environment->entries.items[i];
        const il_model *model = il_project_model(call->project, entry->model);
        if ((!model || request->roles[model->index] == IL_UNSELECTED) &&
            (!entry->build || entry->build->storage->kind == IL_STORED_VIEW))
            return true;
    }
    return false;
}

static bool has_seed(il_call *call, const il_model *model) {
    il_error missing = {0};
    if (il_seed_write_copy(call->host->root, model->definition, &missing) != IL_EREFUSED) {
        il_error_clear(&missing);
        return true;
    }
    il_error_clear(&missing);
    il_warn(&call->events, "%s is not refreshed: its file here is not the one that was published",
            model->name);
    return false;
}

static bool can_run(il_call *call, const il_model *model) {
    if (model->language == IL_LANGUAGE_SEED && il_get_bool(call->request, "published_only"))
        return has_seed(call, model);
    if (model->language != IL_LANGUAGE_PYTHON || model->python.function) return true;
    il_warn(&call->events,
            "%s is not refreshed: its published code is no longer on disk; run `interlace apply`",
            model->name);
    return false;
}

static void select_again(il_call *call, il_planning *planning) {
    const il_models models = planning->request.project->models;
    bool *selected = IL_NEW_ARRAY(call->arena, bool, models.count);
    for (size_t i = 0; i < models.count; i++) {
        const il_model *on_disk = il_project_model(call->project, models.items[i]->name);
        selected[i] =
            on_disk && planning->selected[on_disk->index] && can_run(call, models.items[i]);
    }
    planning->request.roles = il_plan_roles(call->arena, planning->request.project, selected);
}

static il_status choose_definitions(il_call *call, il_planning *planning, il_error *err) {
    il_plan_request *request = &planning->request;
    const il_environment *environment = request->environment;
    request->project = call->project;
    request->roles = il_plan_roles(call->arena, call->project, planning->selected);
    if (request->published_only) {
        IL_TRY(overlay(call, environment, NULL, &request->project, err));
    } else {
        IL_TRY(il_guard_names(call->arena, request, err));
        if (leaves_out_live_models(call, request) &&
            overlay(call, environment, request->roles, &request->project, err) != IL_OK)
            return il_error_prefix(
                err,
                "the published models that the selection leaves out no longer fit the project");
        request->published = il_published_project(call, environment);
    }
    if (request->project != call->project || request->published_only) select_again(call, planning);
    return IL_OK;
}

static il_status find_lost_delivery(il_call *call, const il_model *model, il_storage *storage,
                                    il_error *err) {
    bool exists = !model->path || strstr(model->path, "${date") ||
                  il_path_exists(call->host->root, model->path);
    if (model->materialise == IL_MATERIALISE_TABLE) {
        il_session *session = NULL;
        IL_TRY(il_warehouse_connect(call->warehouse, model->engine->name, &session, err));
        IL_TRY(il_table_exists(session->connection, &model->target, &exists, err));
    }
    storage->lost = !exists;
    return IL_OK;
}

static bool has_view(const il_model *model) {
    return model->materialise == IL_MATERIALISE_VIRTUAL ||
           model->materialise == IL_MATERIALISE_VIEW;
}

static il_status find_lost_tables(il_call *call, const il_plan_request *request, il_error *err) {
    il_session *session = NULL;
    for (size_t i = 0; i < request->project->models.count; i++) {
        const il_model *model = request->project->models.items[i];
        if (request->roles[i] == IL_UNSELECTED) continue;
        const il_entry *entry = il_environment_entry(request->environment, model->name);
        if (has_view(model))
            IL_TRY(il_warehouse_connect(call->warehouse, model->engine->name, &session, err));
        /* Only here: whoever takes a file away does not expect it again from each apply. */
        if (request->changed_only && request->roles[i] == IL_SELECTED && entry && entry->build &&
            !il_entry_has_view(entry))
            IL_TRY(find_lost_delivery(call, model, entry->build->storage, err));
        if (!il_entry_has_view(entry)) continue;
        il_storage *storage = entry->build->storage;
        if (il_config_engine(call->config, storage->engine))
            IL_TRY(il_warehouse_connect(call->warehouse, storage->engine, &session, err));
        else
            storage->lost = true;
    }
    return IL_OK;
}

static il_status observe(il_call *call, il_planning *planning, il_error *err) {
    const il_project *project = planning->request.project;
    IL_TRY(il_observe_streams(call->arena, project, call->writes, &planning->stream_versions, err));
    /* The log may be on another machine, beside the daemon. */
    if (project->streams.count && il_lock_is_shared(call->lock)) {
        il_session *session = NULL;
        IL_TRY(il_warehouse_connect(call->warehouse, call->config->default_engine->name, &session,
                                    err));
        IL_TRY(
            il_flushed_stamps(session->connection, call->arena, &planning->stream_versions, err));
    }
    IL_TRY(il_sight_sources(call, &planning->request, &planning->stream_versions, err));
    il_sources *sources = IL_NEW_ARRAY(call->arena, il_sources, project->models.count);
    for (size_t i = 0; i < project->models.count; i++)
        sources[i] = il_observe_sources(call->arena, call->host->root, project->models.items[i],
                                        &planning->stream_versions);
    planning->request.sources = sources;
    return IL_OK;
}

/* Whether a model that is new to the sandbox differs from production's only in its upstreams. */
static bool production_may_keep_tables(const il_plan_request *request,
                                       const il_environment *production) {
    for (size_t i = 0; i < request->project->models.count; i++) {
        const il_model *model = request->project->models.items[i];
        const il_entry *entry = il_environment_entry(production, model->name);
        if (entry && !il_environment_entry(request->environment, model->name) &&
            il_equal(entry->own_digest, model->own_digest) &&
            !il_equal(entry->fingerprint, model->fingerprint))
            return true;
    }
    return false;
}

static const il_plan *plan_production(il_call *call, il_plan_request request) {
    const il_environment *production =
        il_records_environment(call->arena, call->records, IL_PRODUCTION);
    if (request.published_only || !production_may_keep_tables(&request, production)) return NULL;
    request.environment = production;
    request.published = il_published_project(call, production);
    request.refresh = request.removes = false;
    return il_plan_make(call->arena, &request);
}

typedef struct drafting {
    il_call *call;
    il_planning *planning;
    const il_plan *plan;
} drafting;

static void draft_plan(void *context) {
    drafting *self = context;
    il_plan_request *request = &self->planning->request;
    request->production = NULL;
    request->production = plan_production(self->call, *request);
    self->plan = il_plan_make(self->call->arena, request);
}

static size_t count_lost(const il_records *records) {
    size_t lost = 0;
    for (size_t i = 0; i < records->storages.count; i++) lost += records->storages.items[i]->lost;
    return lost;
}

/* A writer's plan must know which tables are lost. That is seldom any, so it is made while the
 * first engine's catalog is read, and made again if one was. */
static il_status draft_for_writer(drafting *draft, il_error *err) {
    il_call *call = draft->call;
    const il_plan_request *request = &draft->planning->request;
    const il_engine_config *first = NULL;
    for (size_t i = 0; !first && i < request->project->models.count; i++)
        if (request->roles[i] != IL_UNSELECTED && has_view(request->project->models.items[i]))
            first = request->project->models.items[i]->engine;
    const size_t known_lost = count_lost(call->records);
    if (first) IL_TRY(il_warehouse_connect_during(call->warehouse, first, draft_plan, draft, err));
    IL_TRY(find_lost_tables(call, request, err));
    if (!first || count_lost(call->records) != known_lost) draft_plan(draft);
    return IL_OK;
}

static il_status warn_of_unmoved_state(il_call *call, il_error *err) {
    IL_TRY(il_call_records(call, err));
    const il_config *config = call->config;
    if (config->state_url && !call->records->last_id &&
        il_path_exists(config->root, config->state_path))
        il_warn(&call->events,
                "the state at `state_url` is empty, so every model counts as new; `interlace state "
                "move` takes over the one in %s",
                config->state_path);
    return IL_OK;
}

il_status il_call_plan(il_call *call, il_planning *planning, il_error *err) {
    IL_TRY(warn_of_unmoved_state(call, err));
    il_plan_request *request = &planning->request;
    IL_TRY(il_call_project(call, err));
    if (!request->environment) {
        il_environment *environment = NULL;
        IL_TRY(il_call_environment(call, &environment, err));
        request->environment = environment;
    }
    request->records = call->records;
    request->now = il_now();
    request->forward_only = il_get_bool(call->request, "forward_only");
    request->full_refresh = il_get_bool(call->request, "full_refresh");
    request->published_only = il_get_bool(call->request, "published_only");
    if (!planning->selected) {
        bool *selected = NULL;
        IL_TRY(il_call_selection(call, &selected, err));
        planning->selected = selected;
        request->removes = !request->published_only &&
                           !il_get_strings(call->arena, call->request, "select").count &&
                           !il_get_strings(call->arena, call->request, "exclude").count;
    }
    IL_TRY(choose_definitions(call, planning, err));
    IL_TRY(observe(call, planning, err));
    drafting draft = {call, planning};
    if (call->writes)
        IL_TRY(draft_for_writer(&draft, err));
    else
        draft_plan(&draft);
    planning->plan = draft.plan;
    return IL_OK;
}
