/* interlace.yaml, validated, with ${VAR} filled in and defaults applied. Immutable once loaded.
 * Relative paths are left as they are, and start at `root`. */
#ifndef IL_PROJECT_CONFIG_H
#define IL_PROJECT_CONFIG_H

#include "base/host.h"
#include "project/engine_type.h"
#include "project/problems.h"

#define IL_PRODUCTION "prod"
#define IL_CONFIG_FILE "interlace.yaml"

enum { IL_MAX_FILE_BYTES = 16 << 20, IL_MAX_PARALLELISM = 256 };

typedef struct il_engine_config {
    const char *name; /* "default" for the one that the top-level keys describe */
    size_t index;     /* in il_config.engines */
    const il_engine_type *type;
    const il_dialect *dialect;
    const char *database; /* a file, or an address with one of its type's schemes */
    const char *alias, *data_path, *metadata_schema;
    const char *replica;      /* the path of a copy for readers, or NULL */
    const il_value *attach;   /* {alias: uri}, or NULL */
    const il_value *settings; /* {name: scalar}, or NULL */
    const il_value *secrets;  /* {name: {type, ...}}, or NULL */
    const char *unusable;     /* why it cannot be opened, such as an unset variable; or NULL */
    il_location location;
    const char *catalog;       /* what a three-part name calls its own database; or NULL */
    const char *model_dialect; /* of models that state none; NULL for its own */
    /* While the engine is certified: the one schema that holds all that Interlace makes, and all
     * that it sees. Otherwise NULL. */
    const char *only_schema;
} il_engine_config;

typedef struct il_config {
    const char *root;     /* as il_host has it */
    const char *files_at; /* the folder, from the root, of another revision's files; or NULL */
    const struct il_map *drafts; /* as il_host has them */
    const char *environment;     /* whose values it has */
    const char *name;
    IL_VEC(il_engine_config *) engines;
    const il_engine_config *default_engine;
    il_strings external, model_paths, macro_paths;
    /* {name: {type, value}}, overrides applied. One that only --var gives has "undeclared". */
    const il_value *vars;
    const il_value *connections;  /* like a var, one that needs an unset variable has "unusable" */
    const il_value *streams;      /* as written; il_project has them validated */
    const il_value *environments; /* see project/environments.h */
    const il_value *defaults;     /* {folder: keys}, each after the folders that hold it */
    const il_value *sources;      /* {name: keys}, with the `inputs` */
    const il_value *receivers, *captures; /* `notify` and `cdc`, or NULL */
    bool keeps_going;
    int parallelism;
    const char *state_path, *stream_path, *state_url;
    bool infer_python_dependencies, track_python_helpers;
    il_value *variables;     /* {NAME: the digest of its value}, for each ${NAME} that had one */
    il_strings secret_texts; /* what must never be shown */
    /* Passwords such as "postgres", masked only where they stand as passwords. */
    il_strings common_passwords;
} il_config;

/* As `environment` has it, which is production for NULL. `var_overrides` are "name=value". */
il_status il_config_load(il_arena *arena, const char *root, const char *environment,
                         il_strings var_overrides, il_config **config, il_error *err);
/* The same at a host's root, with its drafts. */
il_status il_config_load_hosted(il_arena *arena, const il_host *host, const char *environment,
                                il_strings var_overrides, il_config **config, il_error *err);
/* One of the project's files, or its draft, as il_file_read_text gives it. */
il_status il_config_read_file(il_arena *arena, const il_config *config, const char *path,
                              char **text, size_t *length, il_error *err);
/* That of the project's files in another folder, with the engines and the state of `current`. */
il_status il_config_load_revision(il_arena *arena, const il_config *current, const char *files_at,
                                  il_strings var_overrides, il_config **config, il_error *err);

const il_engine_config *il_config_engine(const il_config *config, const char *name); /* or NULL */
void il_unknown_engine(il_problems *problems, const il_config *config, const char *name,
                       il_location location);
bool il_engine_attaches(const il_engine_config *engine, const char *alias);
bool il_engine_reaches_lake(const il_engine_config *engine); /* it is one, or attaches one */
/* `text` with each secret masked; `text` itself if it holds none. Takes NULL for either. */
const char *il_redact(il_arena *arena, const il_config *config, const char *text);
/* A digest of where an `attach` URI or a `connections` entry points. Its secrets do not count, so a
 * new password keeps it; another host, port, user, database, path or plain header changes it. */
const char *il_place_digest(il_arena *arena, const il_config *config, const il_value *place);

#endif
