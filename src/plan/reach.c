#include "plan/reach.h"

struct il_reach {
    const il_plan *plan;
};

il_reach *il_reach_new(const il_plan *plan) {
    il_reach *reach = IL_NEW(plan->arena, il_reach);
    reach->plan = plan;
    return reach;
}

il_verdict il_reach_judge(il_reach *reach, const il_step *step) {
    const il_model *model = step->model;
    if (!il_equal(step->entry->own_digest, model->own_digest))
        return (il_verdict){.reason = "its definition changed"};
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_step *upstream = il_plan_step(reach->plan, model->upstreams.items[i]);
        if (upstream->change != IL_UNCHANGED)
            return (il_verdict){.reason = il_format(reach->plan->arena, "its upstream %s changed",
                                                    upstream->model->name)};
    }
    return (il_verdict){.reason = "it was built from an earlier definition of an upstream"};
}
