#include "http/routes.h"

#include "http/ingest.h"
#include "http/subscribers.h"

enum { OPEN = 0, READ = IL_SCOPE_READ, WRITE = IL_SCOPE_WRITE, ADMIN = IL_SCOPE_ADMIN };

static const il_option option_stream = {"name", IL_OPTION_TEXT, "The stream", .required = true};
static const il_option option_after = {"after", IL_OPTION_INTEGER,
                                       "The `seq` of the last event that the client has"};
static const il_option option_token = {"token", IL_OPTION_TEXT,
                                       "The key, for a client that cannot send headers"};
static const il_option option_call = {"id", IL_OPTION_INTEGER, "The call, as /waiting lists it",
                                      .required = true};

/* Any two tables, and any number of their rows, would be more than a query may read. */
static const char *const diff_of_tables[] = {"source",        "target", "engine",
                                             "target_engine", "limit",  NULL};

const il_http_route il_http_routes[] = {
    {"POST", "/streams/{name}", WRITE,
     .summary = "Store events, and answer once they are on the disk",
     .shape =
         "{accepted: integer, deduplicated: integer, last_offset: integer, quarantined: integer}",
     .options = (const il_option *const[]){&option_stream, NULL}, .handle = il_serve_ingest,
     .path_option = "name", .creates = true, .takes_events = true},
    {"GET", "/streams", READ, "streams"},
    {"GET", "/streams/{name}", READ, "streams", .path_option = "name"},

    {"GET", "/models", READ, "models", .offers_disk = true},
    {"GET", "/models/{name}", READ, "models", .path_option = "model", .offers_disk = true},
    {"GET", "/models/{name}/compiled", READ, "compile", .path_option = "model",
     .offers_disk = true},
    {"GET", "/models/{name}/impact", READ, "impact", .path_option = "model", .offers_disk = true},
    {"GET", "/states", READ, "states", .offers_disk = true},
    {"GET", "/lineage", READ, "lineage", .offers_disk = true},
    {"GET", "/engines", READ, "engines"},
    {"POST", "/query", READ, "query", .handle = il_serve_query},

    {"GET", "/plan", READ, "plan", .from_disk = true},
    {"POST", "/apply", WRITE, "apply", .from_disk = true},
    {"POST", "/verify", WRITE, "verify"},

    {"GET", "/runs", READ, "runs", .offers_disk = true},
    {"GET", "/runs/{id}", READ, "runs", .path_option = "id"},
    {"POST", "/runs", WRITE, "enqueue", .creates = true},
    {"POST", "/runs/{id}/cancel", WRITE, "cancel", .path_option = "id"},
    {"GET", "/runs/{id}/logs", READ, "logs", .path_option = "id"},
    {"POST", "/hooks/{name}", WRITE, "hook", .path_option = "name", .creates = true,
     .takes_anything = true},
    {"GET", "/schedules", READ, "schedules"},
    {"GET", "/waiting", READ, .summary = "List the calls that wait for their turn to write",
     .shape = "[{id: integer, operation: string, environment: string, since: string}]",
     .handle = il_serve_waiting},
    {"POST", "/waiting/{id}/cancel", WRITE, .summary = "Cancel a call that has not begun",
     .shape = "{id: integer, status: string}",
     .options = (const il_option *const[]){&option_call, NULL}, .handle = il_serve_withdrawal,
     .path_option = "id"},

    {"GET", "/checks", READ, "checks_list", .offers_disk = true},
    {"GET", "/checks/failures", READ, "checks_show", .offers_disk = true},
    {"POST", "/checks/run", WRITE, "checks_run", .offers_disk = true},

    {"GET", "/environments", READ, "env_list", .from_disk = true},
    {"GET", "/environments/{name}/history", READ, "env_history", .path_option = "name"},
    {"GET", "/environments/{name}/diff", READ, "diff", .path_option = "environment",
     .withholds = diff_of_tables, .compares = true},
    {"POST", "/environments/{name}/rollback", ADMIN, "env_rollback", .path_option = "name"},
    {"DELETE", "/environments/{name}", ADMIN, "env_drop", .path_option = "name"},
    {"POST", "/gc", ADMIN, "gc"},

    {"GET", "/apikeys", ADMIN, "apikey_list"},
    {"POST", "/apikeys", ADMIN, "apikey_create", .creates = true},
    {"DELETE", "/apikeys/{name}", ADMIN, "apikey_revoke", .path_option = "name"},

    {"GET", "/events", READ, .summary = "List the daemon's latest events, oldest first",
     .shape = "[{seq: integer, ts: string, type: string, entity: string or null, payload: object}]",
     .options = (const il_option *const[]){&option_after, NULL}, .handle = il_serve_events},
    {"GET", "/events/stream", READ, .summary = "Follow the daemon's events", .shape = "string",
     .options = (const il_option *const[]){&option_after, &option_token, NULL},
     .handle = il_serve_subscription, .media_type = "text/event-stream"},
    {"GET", "/metrics", READ, .summary = "Show counters and gauges for Prometheus",
     .shape = "string", .handle = il_serve_metrics, .media_type = "text/plain; version=0.0.4"},
    {"GET", "/health", OPEN, .summary = "Show whether the daemon is up",
     .shape = "{status: string, version: string, environment: string, needs_key: boolean, "
              "troubles: [string], start_up_apply: string or null}",
     .handle = il_serve_health},
    {"GET", "/schema/openapi.json", OPEN, .summary = "Show this document",
     .shape = "{openapi: string, paths: object}", .handle = il_serve_openapi},

    {"GET", "/ui*", OPEN, .handle = il_serve_page},
    {"GET", "/", OPEN, .handle = il_serve_page},
    {0},
};
