#include "ops/findings.h"

#include "base/clock.h"
#include "ops/assertion.h"
#include "ops/tried.h"

static const char *key_of(il_arena *arena, const char *model, const char *check) {
    return il_format(arena, "%s\n%s", model, check);
}

il_status il_findings_store(il_call *call, const il_project *project,
                            const il_environment *environment, bool of_published_rows,
                            const il_value *results, il_error *err) {
    il_arena *arena = call->arena;
    il_value *published = il_list(arena), *drafts = il_list(arena);
    for (size_t i = 0; i < il_size(results); i++) {
        il_value *result = il_value_copy(arena, il_at(results, i));
        const il_model *model = il_project_model(project, il_get_string(result, "model"));
        if (!model) continue; /* its name holds a secret, and has been masked */
        const il_entry *entry = il_environment_entry(environment, model->name);
        const bool is_published = of_published_rows ? il_entry_has_checks_of(entry, model)
                                                    : il_entry_publishes(entry, model);
        il_add(is_published ? published : drafts, result);
        if (il_get(result, "fingerprint")) continue; /* an earlier one, which stays */
        il_put_string(result, "fingerprint",
                      of_published_rows && entry ? entry->fingerprint : model->fingerprint);
        il_put_string(result, "digest",
                      il_check_digest(arena, model, il_get_string(result, "name")));
    }
    IL_TRY(il_check_results_store(call->state, environment->name, IL_OF_PUBLISHED, published, err));
    return il_check_results_store(call->state, environment->name, IL_OF_DRAFT, drafts, err);
}

il_status il_findings_load(il_call *call, const il_environment *environment, il_findings *findings,
                           il_error *err) {
    findings->environment = environment;
    for (il_result_kind kind = IL_OF_PUBLISHED; kind <= IL_OF_DRAFT; kind++) {
        il_value *results = NULL;
        IL_TRY(il_check_results_load(call->state, call->arena, environment->name, kind, &results,
                                     err));
        findings->by_check[kind] = il_map_new(call->arena);
        for (size_t i = 0; i < il_size(results); i++) {
            const il_value *result = il_at(results, i);
            il_map_put(
                &findings->by_check[kind],
                key_of(call->arena, il_get_string(result, "model"), il_get_string(result, "name")),
                result);
        }
    }
    return IL_OK;
}

/* A build is published without its checks being run again only if it has passed them. So a pass
 * outlasts a deployment, and a refusal does not. */
static bool is_about_rows(const il_value *result, il_result_kind kind, const il_model *model,
                          const il_entry *entry) {
    const char *judged = il_get_string(result, "fingerprint");
    const bool of_published = entry && il_equal(judged, entry->fingerprint);
    const bool refuses = il_equal(il_get_string(result, "severity"), "error") &&
                         !il_equal(il_get_string(result, "status"), "passed");
    if (kind == IL_OF_PUBLISHED) return of_published || !refuses;
    if (refuses && il_entry_publishes(entry, model)) return false;
    return of_published || il_equal(judged, model->fingerprint);
}

static const il_value *of_kind(const il_findings *findings, il_result_kind kind,
                               const il_model *model, const char *check) {
    il_arena *arena = findings->by_check[kind].arena;
    const il_entry *entry = il_environment_entry(findings->environment, model->name);
    const il_value *result =
        il_map_get(&findings->by_check[kind], key_of(arena, model->name, check));
    if (!il_get(result, "digest")) /* state format 1 stored none */
        return il_entry_has_checks_of(entry, model) ? result : NULL;
    const bool is_same =
        il_equal(il_get_string(result, "digest"), il_check_digest(arena, model, check));
    return is_same && is_about_rows(result, kind, model, entry) ? result : NULL;
}

static int64_t checked_at(const il_value *result) {
    int64_t instant = 0;
    if (result) il_time_parse(il_get_string(result, "checked_at"), &instant);
    return instant;
}

const il_value *il_findings_get(const il_findings *findings, const il_model *model,
                                const char *check) {
    const il_value *published = of_kind(findings, IL_OF_PUBLISHED, model, check),
                   *draft = of_kind(findings, IL_OF_DRAFT, model, check);
    return checked_at(draft) > checked_at(published) ? draft : published;
}
