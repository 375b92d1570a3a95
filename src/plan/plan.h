/* The planner: a project, what the state remembers and a request give a step for each model, with
 * its reason. Pure: it does no I/O. plan, apply, run and the daemon all come through here. */
#ifndef IL_PLAN_PLAN_H
#define IL_PLAN_PLAN_H

#include "plan/records.h"
#include "plan/windows.h"
#include "project/project.h"
#include "sql/lineage.h"

typedef enum il_action {
    IL_ACTION_NOTHING,
    IL_ACTION_BUILD,   /* make a new table or view */
    IL_ACTION_UPDATE,  /* write into the published table */
    IL_ACTION_REUSE,   /* adopt a build that exists */
    IL_ACTION_KEEP,    /* no change reaches it: the same table under the new fingerprint */
    IL_ACTION_DELIVER, /* write to an external table or a file */
    IL_ACTION_CHECK,   /* only its checks changed */
    IL_ACTION_INLINE,  /* it has no build, only checks */
    IL_ACTION_REMOVE,
} il_action;

typedef enum il_change { IL_UNCHANGED, IL_ADDED, IL_MODIFIED, IL_REMOVED } il_change;
typedef enum il_category {
    IL_NO_CATEGORY,
    IL_NON_BREAKING,
    IL_BREAKING,
    IL_FORWARD_ONLY
} il_category;

/* How a model takes part in a request. */
typedef enum il_role {
    IL_UNSELECTED,
    IL_ANCESTOR, /* of a selected model: deployed if it changed, never refreshed */
    IL_SELECTED,
} il_role;

typedef struct il_step {
    const il_model *model; /* NULL for a removal */
    il_entry *entry;       /* what the environment has now, or NULL */
    il_action action;
    il_change change;
    il_category category;
    const char *reason;
    const char *fingerprint; /* over the upstreams as the environment will have them */

    bool inlined;
    il_build *build;      /* the existing build that it keeps, adopts or writes to */
    const il_build *past; /* the build whose history a new one continues, or NULL */
    bool checked_late;    /* a check of it, or of what it is made from, waits for a later model */
    bool only_if_changed; /* skipped if its inputs turn out to be as they were */

    il_sources sources; /* as they are now */
    bool unobservable;  /* its own, or through what it inlines or reads as a view */
    /* What a consumer records of it: before the plan, and after, where NULL is not yet known. */
    const char *version_before, *version;
    bool same_data; /* it will have read the data that its published build read */
    bool keeps_up;  /* a kept table will count as built from the new upstreams */
    /* The step whose lineage says that the table may stay: this one, or production's. The executor
     * confirms it by comparing that step's `columns_read`. NULL if there is nothing to compare. */
    const struct il_step *proposal;
    il_origins columns_read;
    bool overwrites;        /* its earlier rows will be gone, so they cannot be compared */
    bool needs_order;       /* it, or a model made from it, depends on the order of its input */
    bool order_shows;       /* the order of its own rows matters */
    bool redelivered;       /* it is refreshed because a delivery that it reads goes out again */
    bool as_in_production;  /* its rows will be those of its step in `request.production` */
    bool rows_differ;       /* history makes its rows differ, whatever its query says */
    const char *behind;     /* why it will be behind its inputs, or NULL */
    bool was_current;       /* its published build had read its inputs as they were */
    const il_value *places; /* see plan/places.h */

    il_periods overdue;       /* the covered windows that the next run will redo */
    const char *unverified;   /* why its rows may not be what its inputs give, or NULL */
    bool has_doubted_windows; /* the cause lies in the model itself */

    bool loses_history, needs_force;
    int64_t rows_left_behind;
} il_step;

typedef struct il_plan_request {
    const il_project *project;
    /* The project with each edited model's published definition. NULL if nothing was edited, or
     * those no longer make a project. */
    const il_project *published;
    /* For a sandbox, what an apply would do in production; NULL if it would keep no table. */
    const struct il_plan *production;
    const il_records *records;
    const il_environment *environment;
    const il_role *roles;      /* by model index */
    const il_sources *sources; /* by model index */
    bool removes;              /* models that are gone from the project leave the environment */
    bool refresh, changed_only, published_only, forward_only, full_refresh;
    bool rechecks; /* adopted builds are checked even if they have passed before */
    int64_t now;
    il_window_request windows;
    const char *cursor;       /* what `restate` gives the selected models that take one; or NULL */
    const il_repair *repairs; /* by model index, or NULL */
} il_plan_request;

typedef struct il_planned_transfer {
    const il_step *upstream;
    const il_engine_config *to;
} il_planned_transfer;

typedef struct il_plan {
    il_arena *arena;
    il_plan_request request;
    const il_step *steps; /* by model index */
    size_t count;
    IL_VEC(il_step) removals;
    IL_VEC(il_planned_transfer) transfers;
    il_warnings warnings;
    bool needs_force;
} il_plan;

const il_plan *il_plan_make(il_arena *arena, const il_plan_request *request);
/* A copy for a run to bring up to date as rows become known. `*steps` are the copy's. */
const il_plan *il_plan_copy(il_arena *arena, const il_plan *plan, il_step **steps);

/* Selected models, and all that they or their checks read at any distance. */
il_role *il_plan_roles(il_arena *arena, const il_project *project, const bool *selected);

const char *il_action_name(il_action action);
const char *il_change_name(il_change change);
const char *il_category_name(il_category category); /* NULL for none */

static inline const il_step *il_plan_step(const il_plan *plan, const il_model *model) {
    return &plan->steps[model->index];
}

static inline bool il_plan_in_production(const il_plan *plan) {
    return il_equal(plan->request.environment->name, IL_PRODUCTION);
}

/* Whether the step gives the model new rows, or a new view of them. */
static inline bool il_step_writes(const il_step *step) {
    return step->action == IL_ACTION_BUILD || step->action == IL_ACTION_UPDATE ||
           step->action == IL_ACTION_DELIVER;
}

il_storage_kind il_model_storage_kind(const il_model *model);
/* The engine that holds or computes its rows. */
const char *il_step_engine(const il_step *step);
/* A view, or inlined: its rows are computed whenever they are read. */
bool il_step_is_live(const il_step *step);
/* Whether a kept table is replaced if its inputs turn out to differ. Otherwise it is behind. */
bool il_step_may_be_rebuilt(const il_plan *plan, const il_step *step);
/* Whether the same rows of the stored models under it can give it other rows, as ties do. */
bool il_step_may_vary(il_arena *arena, const il_plan *plan, const il_step *step);
/* Whether it is checked even if `run --changed` skips it, since `freshness` fails by waiting. */
bool il_step_checks_age(const il_plan *plan, const il_step *step);

/* The model's fingerprint, with its upstreams as the plan leaves them. */
const char *il_planned_fingerprint(const il_plan *plan, const il_model *model);

#endif
