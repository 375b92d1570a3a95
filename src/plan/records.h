/* What the state remembers, as the planner reads it. src/state loads and stores these. */
#ifndef IL_PLAN_RECORDS_H
#define IL_PLAN_RECORDS_H

#include "base/map.h"
#include "base/value.h"
#include "sql/dialect.h"
#include <string.h>

typedef enum il_storage_kind {
    IL_STORED_TABLE,
    IL_STORED_VIEW,
    IL_STORED_TRANSFER, /* a copy of an upstream from another engine */
    IL_STORED_DELIVERY, /* an external table or a file: recorded, never dropped */
} il_storage_kind;

typedef IL_VEC(int64_t) il_ids;

/* One physical object. */
typedef struct il_storage {
    int64_t id;
    il_storage_kind kind;
    bool ready; /* otherwise it is being made or dropped, or was when a process died */
    const char *model, *engine;
    il_table table;
    const char *owner;   /* the one environment that may write to it in place; "" for none */
    const char *version; /* a token that changes whenever its rows do */
    const char *windows; /* those that an incremental model has covered */
    il_ids reads;        /* of a view, the storages under it */
    int64_t rows;
    const char *history; /* the strategy by which it holds history, or NULL */
    bool accumulated;    /* it has rows from more than one evaluation */
    bool unconfirmed;    /* rows were appended to it by a run that then failed or died */
    int64_t reached_at;  /* when it was made, or last left an environment */
    bool lost;           /* the engine no longer has it; not stored */
    bool claimed;        /* another writer is using it now; see state/claims.h */
    bool marked;         /* scratch for plan/retention.h */
} il_storage;

typedef enum il_inputs_kind {
    IL_INPUTS_UNKNOWN, /* an upstream's rows are still to be made; never stored */
    IL_INPUTS_WHOLE,
    IL_INPUTS_PARTIAL,     /* a write has read only part of them */
    IL_INPUTS_OVERWRITTEN, /* the table has since been written to through another build */
} il_inputs_kind;

/* The rows of a model's upstreams. */
typedef struct il_inputs {
    il_inputs_kind kind;
    il_strings versions; /* of whole ones, in the order of the upstreams */
} il_inputs;

/* The files and streams that a model reads itself. */
typedef struct il_sources {
    const char *digest; /* NULL if it has none */
    bool unseen;        /* one was not found, and so cannot be observed */
} il_sources;

/* The last time that all of a model's checks saw a build's rows. */
typedef struct il_checked {
    const char *digest; /* il_model.checks_digest; NULL if there was none */
    bool failed;
} il_checked;

bool il_inputs_same(il_inputs left, il_inputs right); /* only whole ones can be */

static inline bool il_sources_same(il_sources left, il_sources right) {
    return il_equal(left.digest, right.digest) && left.unseen == right.unseen;
}

static inline bool il_has_passed(il_checked checked, const char *checks_digest) {
    return !checked.failed && il_equal(checked.digest, checks_digest);
}

/* A model's definition realised in a storage. Builds share one when a model is reused. */
typedef struct il_build {
    int64_t id;
    il_storage *storage;
    const char *fingerprint;
    il_inputs inputs;     /* as they were when it was last written, */
    il_sources sources;   /* like these */
    const char *places;   /* see plan/places.h; NULL if an earlier release built it */
    const char *readings; /* see plan/readings.h; NULL unless an incremental model needs them */
    const char *helpers;  /* il_python_model.helpers */
    il_checked checked;
    int64_t written_at, duration;
    struct il_build *older; /* the next build with this model and fingerprint */
} il_build;

/* A model as an environment has it. */
typedef struct il_entry {
    const char *model, *schema, *table;
    const char *fingerprint, *own_digest;
    const char *checks_digest; /* il_model.entry_digest */
    il_build *build;           /* NULL for a model that is inlined */
    const char *definition;    /* il_model_definition's text; loaded only on request */
    const char *definition_digest;
} il_entry;

typedef struct il_environment {
    const char *name;
    int64_t generation; /* 0 before its first publication */
    IL_VEC(il_entry *) entries;
    il_map by_model;
} il_environment;

/* How one version of a model's rows differs from an earlier one; see plan/revisions.h. */
typedef struct il_revision {
    const char *version, *parent, *changes;
} il_revision;

typedef struct il_records {
    IL_VEC(il_storage *) storages; /* by rising id */
    IL_VEC(il_build *) builds;     /* by rising id */
    IL_VEC(il_environment *) environments;
    IL_VEC(il_revision *) revisions;
    il_map revisions_by_version;
    il_map builds_by_fingerprint; /* the newest; follow `older`, and compare the model */
    int64_t last_id;              /* of storages and builds alike; none is used twice */
    /* The writers whose commit is under way, or was left open by a crash; "" for an unknown one. */
    il_strings unsettled;
    bool has_other_writers;
} il_records;

/* A field that holds JSON. NULL if it is NULL or damaged, so it then counts as not recorded. */
const il_value *il_record_value(il_arena *arena, const char *field);

il_environment *il_environment_new(il_arena *arena, const char *name);
void il_environment_add(il_arena *arena, il_environment *environment, il_entry *entry);

/* An environment that does not exist is empty. */
il_environment *il_records_environment(il_arena *arena, const il_records *records,
                                       const char *name);
il_storage *il_records_storage(const il_records *records, int64_t id); /* or NULL */
il_build *il_records_build(const il_records *records, int64_t id);     /* or NULL */
void il_records_add_revision(il_arena *arena, il_records *records, il_revision revision);

int64_t il_records_objects(const il_records *records); /* the tables and views that it owns */
int64_t il_environment_views(const il_environment *environment);
bool il_entry_same(const il_entry *left, const il_entry *right); /* `left` may be NULL */

static inline il_entry *il_environment_entry(const il_environment *environment, const char *model) {
    return il_map_get(&environment->by_model, model);
}

/* Whatever its descriptions. */
static inline bool il_entry_has_checks(const il_entry *entry, const char *checks_digest) {
    const size_t length = strcspn(entry->checks_digest, " ");
    return strlen(checks_digest) == length && il_starts_with(entry->checks_digest, checks_digest);
}

/* Whether it may have descriptions. */
static inline bool il_entry_is_described(const il_entry *entry) {
    return strchr(entry->checks_digest, ' ');
}

static inline bool il_entry_has_view(const il_entry *entry) {
    return entry && entry->build && entry->build->storage->kind != IL_STORED_DELIVERY;
}

#endif
