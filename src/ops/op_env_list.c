/* The environments, and how far each is from the project and from its inputs. */
#include "base/clock.h"
#include "ops/planning.h"
#include "ops/tried.h"
#include "project/environments.h"
#include "state/load.h"

static int64_t count_drift(const il_project *project, const il_environment *environment) {
    size_t present = 0, same = 0;
    for (size_t i = 0; i < project->models.count; i++) {
        const il_entry *entry = il_environment_entry(environment, project->models.items[i]->name);
        present += entry != NULL;
        same += il_entry_publishes(entry, project->models.items[i]);
    }
    return (int64_t)(project->models.count - same + environment->entries.count - present);
}

static il_status compare_with_project(il_call *call, const il_environment *environment,
                                      il_value *value, il_error *err) {
    il_planning planning = {.request = {.environment = environment, .removes = true},
                            .selected =
                                IL_NEW_ARRAY(call->arena, bool, call->project->models.count)};
    IL_TRY(il_call_plan(call, &planning, err));
    int64_t behind = 0;
    for (size_t i = 0; i < planning.plan->count; i++)
        behind += planning.plan->steps[i].behind != NULL;
    il_replace(value, "drift", il_int(call->arena, count_drift(call->project, environment)));
    il_replace(value, "behind", il_int(call->arena, behind));
    return IL_OK;
}

static il_status describe_environment(il_call *call, const il_environment *environment,
                                      il_value *value, il_error *err) {
    il_generations latest;
    IL_TRY(il_generations_load(call->state, call->arena, environment->name, 1, &latest, err));
    il_put_string(value, "name", environment->name);
    il_put_int(value, "generation", environment->generation);
    il_put_string(value, "views",
                  il_equal(environment->name, IL_PRODUCTION)
                      ? "*.*"
                      : il_format(call->arena, "%s__*.*", environment->name));
    il_put_int(value, "models", (int64_t)environment->entries.count);
    il_put(value, "drift", NULL);
    il_put(value, "behind", NULL);
    il_put_string(value, "published_at",
                  latest.count ? il_time_format(call->arena, latest.items[0].published_at) : NULL);
    /* The project would have to be loaded again, as that environment has it. */
    const char *loaded = call->config->environment;
    if (il_environments_differ(call->config, "vars", loaded, environment->name) ||
        il_environments_differ(call->config, "attach", loaded, environment->name) ||
        il_environments_differ(call->config, "connections", loaded, environment->name))
        return IL_OK;
    return call->project ? compare_with_project(call, environment, value, err) : IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_records(call, err));
    il_error unloaded = {0};
    if (il_call_project(call, &unloaded) != IL_OK)
        il_warn(&call->events, "drift is unknown, because the project does not load: %s",
                unloaded.message);
    il_error_clear(&unloaded);
    il_value *list = il_list(call->arena);
    for (size_t i = 0; i < call->records->environments.count; i++)
        IL_TRY(describe_environment(call, call->records->environments.items[i], il_add_object(list),
                                    err));
    call->result = list;
    return IL_OK;
}

const il_operation il_op_env_list = {
    .name = "env_list",
    .summary = "List the environments",
    .shape = "[{name: string, generation: integer, models: integer}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_var, NULL},
    .run = run,
};
