/* The steps of loading a project. Each reports what is wrong and goes on as far as it can. */
#ifndef IL_PROJECT_LOADING_H
#define IL_PROJECT_LOADING_H

#include "project/definition.h"
#include "project/discover.h"
#include "project/problems.h"
#include "project/project.h"
#include "sql/macro.h"

enum { IL_MAX_MODELS = 200000 };

typedef struct il_unparsed {
    il_model *model;
    const il_sql *text;
} il_unparsed;

typedef struct il_loading {
    il_arena *arena;
    il_problems problems;
    const il_config *config;
    il_project *project; /* its models are in the order of their finding, until they are ordered */
    IL_VEC(il_definition *) definitions;
    il_map streams; /* the names of their tables */
    il_map models_by_parameter;
    il_map sidecars;  /* from a path without its extension to its il_sidecar, until it is read */
    il_macros macros; /* zeroed for stored definitions, which are expanded already */
    il_macros standard_checks[IL_DIALECT_COUNT]; /* each zeroed until one is used */
    bool hides_secrets;
    il_map vars, used_vars;
    IL_VEC(il_unparsed) unparsed;
    il_imports *imports; /* or NULL */
} il_loading;

il_loading il_loading_new(il_arena *arena, const il_config *config);
/* Orders and fingerprints the linked models, and hands over the project or its problems. */
il_status il_loading_finish(il_loading *loading, il_project **project, il_error *err);

/* Reads the file, unless the definition has its source already. */
void il_read_sql_model(il_loading *loading, il_definition *definition);

/* Sets the keys and the query from the source. */
void il_split_header(il_loading *loading, il_definition *definition);

typedef struct il_sidecar {
    const char *path;
    il_value *keys, *descriptions; /* once they have been read ahead, and found right */
} il_sidecar;

void il_read_sidecars_ahead(il_loading *loading, il_sidecar **sidecars, size_t count);
/* Adds the keys of the YAML file beside the model's, if there is one. */
void il_read_sidecar(il_loading *loading, il_definition *definition);
void il_warn_of_stray_yaml(il_loading *loading, const char *path);
/* Lays the keys over those of its folders, and takes out of them its schema, and its columns'
 * descriptions and checks. */
void il_complete_keys(il_loading *loading, il_definition *definition);
void il_check_default_folders(il_loading *loading, il_found_files files);
/* The columns' descriptions, or NULL. It also unfolds each described column that has no checks. */
il_value *il_take_descriptions(il_arena *arena, il_value *keys);
void il_unfold_columns(il_loading *loading, il_definition *definition);
/* Adds the definitions of the configuration's sources. */
void il_read_sources(il_loading *loading);
/* Gives the ordered models their `comments`. */
void il_inherit_descriptions(il_loading *loading);
void il_add_stream(il_loading *loading, const char *name, const il_value *keys,
                   il_location location);
void il_register_stream(il_loading *loading, const il_stream *stream);

void il_read_macros(il_loading *loading);
/* The text with its macros and variables expanded, or NULL. */
const il_sql *il_expand(il_loading *loading, const il_sql *text, bool is_expression);
/* The query of a check whose type is a macro's, over the table that `subject` names; or NULL. */
const il_sql *il_expand_check(il_loading *loading, const il_dialect *dialect, const il_value *keys,
                              const char *subject);
void il_refuse_unused_overrides(il_loading *loading);

/* Makes the model and gives it its name in the project. NULL if it cannot have that name. */
il_model *il_add_model(il_loading *loading, il_definition *definition);
void il_settle_keys(il_loading *loading, il_model *model, const il_value *keys);
void il_settle_checks(il_loading *loading, il_model *model, const il_definition *definition);
/* Parses the queries of the models that were added since it was last called. */
void il_parse_models(il_loading *loading);
/* NULL if it is no query. */
const il_query *il_parse_query(il_loading *loading, const il_sql *text);

void il_link_model(il_loading *loading, il_model *model);
/* Deliveries may overwrite neither each other nor what the project needs; a history has one heir.
 */
void il_check_claims(il_loading *loading);
/* The model that `reader` means by this name, or NULL. */
const il_model *il_resolve(const il_project *project, const il_model *reader, const il_table *table,
                           bool *by_last_segment);
/* Makes each model that reads a delivered file depend on the delivery. */
void il_link_deliveries(il_loading *loading);
/* Fills in the project's models, upstreams first, or reports the cycles. */
void il_order_models(il_loading *loading);
void il_digest_models(il_loading *loading);

/* Adds the nearest model as a hint, if there is one. */
il_status il_hint_model(const il_project *project, const char *name, il_error *err);
/* "orders" for "main.orders". */
const char *il_canonical_name(const char *name);
/* A name of up to three parts, each of which may be quoted. */
bool il_parse_table(il_arena *arena, const char *text, il_table *table);

#endif
