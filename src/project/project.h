/* A whole project: found, validated, linked and fingerprinted. Immutable and safe to share. */
#ifndef IL_PROJECT_PROJECT_H
#define IL_PROJECT_PROJECT_H

#include "base/events.h"
#include "base/host.h"
#include "base/map.h"
#include "project/model.h"

typedef enum il_drift { IL_DRIFT_REJECT, IL_DRIFT_EVOLVE, IL_DRIFT_QUARANTINE } il_drift;

typedef struct il_stream_field {
    const char *name;
    il_field_type type;
} il_stream_field;

typedef struct il_stream {
    const char *name;
    IL_VEC(il_stream_field) fields;
    const char *idempotency_key; /* or NULL */
    int64_t retention;           /* 0: for ever */
    il_drift drift;
    il_location location;
} il_stream;

typedef struct il_project {
    const il_config *config;
    /* Upstreams first; a model that a check reads also comes first, where that makes no cycle. */
    il_models models;
    il_map models_by_name;
    IL_VEC(il_stream) streams;
    il_warnings warnings;
} il_project;

/* Reads the project in the working directory. Python is asked only if there are Python files. */
il_status il_project_load(il_arena *arena, const il_config *config, const il_host *host,
                          il_project **project, il_error *err);
bool il_project_has_python(const il_config *config); /* without loading it */

/* What the Python files gave, kept from one sketch to the next until one of them changes. It starts
 * zeroed, and its owner frees the arena. */
typedef struct il_imports {
    il_arena *arena;
    const char *key;
    il_value *reply, *failure;
} il_imports;

/* As much of a project as can be made out in spite of its errors. It has no fingerprints and no
 * inherited descriptions, and may have cycles. A model with an error of its own is `faulty`. */
typedef struct il_sketch {
    const il_project *project;
    const struct il_macros *macros;
    il_error errors; /* the owner clears them */
} il_sketch;

il_sketch il_project_sketch(il_arena *arena, const il_config *config, const il_host *host,
                            il_imports *imports);

/* In any letter case, and "main.orders" finds "orders". NULL when there is none. */
const il_model *il_project_model(const il_project *project, const char *name);
/* The same, but fails with IL_ENOTFOUND and the nearest name. */
il_status il_project_require(const il_project *project, const char *name, const il_model **model,
                             il_error *err);

/* Whether an engine's message says that there is no such table. */
bool il_misses_table(const char *message);
/* Where an engine could not find a table that `model` names, hints at the nearest model. */
il_status il_model_hint_reference(const il_project *project, const il_model *model, il_error *err);

/* Expands the macros and variables in a query that is no model's. */
il_status il_expand_alone(il_arena *arena, const il_config *config, bool hides_secrets,
                          const il_sql **text, il_error *err);

/* A self-contained JSON text from which il_project_overlay can make the model again. */
const char *il_model_definition(il_arena *arena, const il_config *config, const il_model *model);

/* A project like `base`, in which these stored definitions take the place of the models of the same
 * names or are added. It is how a published definition is used while the file on disk differs. */
il_status il_project_overlay(il_arena *arena, const il_project *base, il_strings definitions,
                             il_project **project, il_error *err);

#endif
