/* Reaches the server that holds the state, which need not be one of the project's engines. */
#include "engine/postgres/postgres.h"

il_status il_connect_state(il_arena *arena, const il_config *config, const il_host *host,
                           const il_cancel *cancel, il_connection **connection, il_error *err) {
    il_engine_config *engine = IL_NEW(arena, il_engine_config);
    *engine = (il_engine_config){.name = "state",
                                 .type = &il_postgres_engine,
                                 .dialect = &il_postgres,
                                 .database = config->state_url};
    il_config *own = IL_NEW(arena, il_config);
    *own = (il_config){.root = config->root,
                       .name = config->name,
                       .default_engine = engine,
                       .secret_texts = config->secret_texts};
    IL_PUSH(arena, own->engines, engine);
    il_engines *engines = il_engines_open(own, host, IL_READ_WRITE);
    const il_status status = il_connect(engines, engine, cancel, connection, err);
    il_engines_close(engines);
    return status;
}
