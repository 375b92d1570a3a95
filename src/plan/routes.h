/* The ways by which changed rows reach the windows of incremental models: upstream from each one's
 * time column, through views, inlined models and replaced tables, to the models that accumulate and
 * to files and streams. Pure, and immutable once made. */
#ifndef IL_PLAN_ROUTES_H
#define IL_PLAN_ROUTES_H

#include "plan/plan.h"
#include "sql/timeline.h"

/* What turns a table's rows into windows of some reader. */
typedef struct il_probe {
    const il_time_rule *rule;
    il_interval interval;
    const il_engine_config *engine; /* whose SQL the rule is in; NULL if any can read it */
    const char *key;                /* the same for probes that give the same windows */
} il_probe;

typedef enum il_lead_kind {
    IL_LEAD_MODEL,
    IL_LEAD_FILES,
    IL_LEAD_STREAM,
    IL_LEAD_UNOBSERVED,
} il_lead_kind;

/* One input that has rows of its own. */
typedef struct il_lead {
    il_lead_kind kind;
    const char *name;               /* the stream's, or that of the model which is it or reads it */
    const struct il_route *route;   /* of a model */
    il_probe probe;                 /* of files or a stream */
    const il_engine_config *engine; /* that reads those */
    const char *from;               /* the FROM item that reads the files */
    il_strings patterns;
} il_lead;

/* A stored model, as one probe sees it. */
typedef struct il_route {
    const il_step *step;
    il_probe probe;
    IL_VEC(il_lead) leads; /* none where the model's own writes tell what changed */
    bool may_forget;       /* its rows come from outside, where the older ones may be gone */
    bool carries_forward;  /* a row from outside counts in all later windows too */
    size_t index;          /* among the plan's routes */
} il_route;

typedef IL_VEC(il_route *) il_route_list;

typedef struct il_routes {
    /* By model index. */
    il_route **own;        /* from an incremental model's time column to its inputs, or NULL */
    il_route_list *probed; /* how the readers downstream see the model */
    size_t count;
} il_routes;

/* Once every step is decided. */
const il_routes *il_routes_find(const il_plan *plan);

/* Whether its builds must record the versions that they read. */
bool il_routes_need_readings(const il_routes *routes, const il_step *step);

#endif
