#include "http/routes.h"

#include "http/ingest.h"
#include "http/subscribers.h"

enum { OPEN = 0, READ = IL_SCOPE_READ, WRITE = IL_SCOPE_WRITE, ADMIN = IL_SCOPE_ADMIN };

#define MODEL                                                                                      \
    "name: string, output: string, strategy: string, engine: string, depends_on: [string],"        \
    " language: string, fingerprint: string, tags: [string], owner: string or null"
#define PLAN                                                                                       \
    "environment: string, digest: string, needs_force: boolean, transfers: array, changes: "       \
    "[{name: string,"                                                                              \
    " change_type: string, category: string or null, reused: boolean,"                             \
    " previous_fingerprint: string or null, new_fingerprint: string or null}]"
#define RUN                                                                                        \
    "id: integer, environment: string, command: string, status: string, attempts: integer,"        \
    " trigger: string or null, queued_at: string or null, started_at: string or null,"             \
    " seconds: number or null, error: object or null"
#define CHECK "model: string, name: string, type: string, severity: string"
#define STREAM                                                                                     \
    "name: string, table: string, schema: object, idempotency_key: string or null,"                \
    " retention: string or null, on_schema_drift: string, head: integer, watermark: integer,"      \
    " pending: integer, quarantined: integer, read_by: [string]"
#define KEY "name: string, scopes: [string], created_at: string"

static const il_option option_stream = {"name", IL_OPTION_TEXT, "The stream", .required = true};
static const il_option option_after = {"after", IL_OPTION_INTEGER,
                                       "The `seq` of the last event that the client has"};
static const il_option option_token = {"token", IL_OPTION_TEXT,
                                       "The key, for a client that cannot send headers"};

const il_route il_routes[] = {
    {"POST", "/streams/{name}", WRITE, "Store events, and answer once they are on the disk",
     "{accepted: integer, deduplicated: integer, last_offset: integer, quarantined: integer}",
     .options = (const il_option *const[]){&option_stream, NULL}, .handle = il_serve_ingest,
     .path_option = "name", .creates = true, .takes_events = true},
    {"GET", "/streams", READ, "List the streams", "[{" STREAM "}]", "streams", .without = "name"},
    {"GET", "/streams/{name}", READ, "Show a stream and its latest events",
     "{" STREAM ", recent: [object]}", "streams", .path_option = "name"},

    {"GET", "/models", READ, "List the models, upstreams first", "[{" MODEL "}]", "models",
     .without = "model", .offers_disk = true},
    {"GET", "/models/{name}", READ, "Show a model", "{" MODEL ", read_by: [string]}", "models",
     .path_option = "model", .offers_disk = true},
    {"GET", "/models/{name}/compiled", READ, "Show the SQL that a model's engine runs",
     "{model: string, engine: string, sql: string}", "compile", .path_option = "model",
     .offers_disk = true},
    {"GET", "/models/{name}/impact", READ, "List the columns that derive from one of a model's",
     "{source: string, impacted: [{model: string, column: string}], opaque_consumers: array}",
     "impact", .path_option = "model"},
    {"GET", "/lineage", READ, "Show the graph of models",
     "{nodes: [{name: string}], edges: [{from: string, to: string}]}", "lineage",
     .offers_disk = true},
    {"GET", "/engines", READ, "List the engines", "[{name: string, type: string}]", "engines"},
    {"POST", "/query", READ, "Run one SELECT over the warehouse's tables",
     "{columns: [string], types: [string], rows: [array], truncated: boolean}", "query",
     .handle = il_serve_query},

    {"GET", "/plan", READ, "Compare the files on the disk with an environment", "{" PLAN "}",
     "plan", .from_disk = true},
    {"POST", "/apply", WRITE, "Build, check and publish the files on the disk",
     "{environment: string, run: integer, status: string, built: [string], reused: [string],"
     " published: boolean, promoted: integer, rows: object, timings: object, plan: {" PLAN "}}",
     "apply", .from_disk = true},
    {"POST", "/verify", WRITE, "Compare what is published with a build from nothing",
     "{environment: string, status: string, downstream: [string], runs: [object],"
     " models: [{name: string, status: string, missing: integer, extra: integer,"
     " windows: [object], lost_rows: integer, not_judged: [string]}]}",
     "verify"},

    {"GET", "/runs", READ, "List the runs, newest first", "[{" RUN "}]", "runs", .without = "id",
     .offers_disk = true},
    {"GET", "/runs/{id}", READ, "Show a run", "{" RUN ", models: [object], checks: [object]}",
     "runs", .path_option = "id"},
    {"POST", "/runs", WRITE, "Queue a refresh of published models",
     "{id: integer, environment: string, enqueued: integer, models: [string]}", "enqueue",
     .creates = true},
    {"POST", "/runs/{id}/cancel", WRITE, "Cancel a run", "{id: integer, status: string}", "cancel",
     .path_option = "id"},
    {"GET", "/schedules", READ, "List the schedules",
     "[{model: string, kind: string, expression: string, timezone: string or null,"
     " next_fire: string, last_fired: string or null}]",
     "schedules"},

    {"GET", "/checks", READ, "List the checks and their latest results",
     "[{" CHECK ", status: string or null}]", "checks_list", .offers_disk = true},
    {"POST", "/checks/run", WRITE, "Run the checks against what is published",
     "[{" CHECK ", status: string}]", "checks_run"},

    {"GET", "/environments", READ, "List the environments",
     "[{name: string, generation: integer, models: integer}]", "env_list", .from_disk = true},
    {"GET", "/environments/{name}/history", READ, "List an environment's generations",
     "[{generation: integer, published_at: string, command: string, current: boolean,"
     " deployment: boolean, restorable: boolean}]",
     "env_history", .path_option = "name"},
    {"POST", "/environments/{name}/rollback", ADMIN, "Move the views to an earlier generation",
     "{environment: string, from: integer, to: integer, generation: integer, moved: [string],"
     " not_undone: [string], newer_data: [string]}",
     "env_rollback", .path_option = "name"},
    {"DELETE", "/environments/{name}", ADMIN, "Drop an environment",
     "{environment: string, views: integer}", "env_drop", .path_option = "name"},
    {"POST", "/gc", ADMIN, "Drop the builds that no environment uses",
     "{dry_run: boolean, dropped: [object], kept: integer}", "gc"},

    {"GET", "/apikeys", ADMIN, "List the keys", "[{" KEY "}]", "apikey_list"},
    {"POST", "/apikeys", ADMIN, "Create a key", "{" KEY ", token: string}", "apikey_create",
     .creates = true},
    {"DELETE", "/apikeys/{name}", ADMIN, "Revoke a key", "{name: string, revoked: boolean}",
     "apikey_revoke", .path_option = "name"},

    {"GET", "/events", READ, "List the daemon's latest events, oldest first",
     "[{seq: integer, ts: string, type: string, entity: string or null, payload: object}]",
     .options = (const il_option *const[]){&option_after, NULL}, .handle = il_serve_events},
    {"GET", "/events/stream", READ, "Follow the daemon's events", "string",
     .options = (const il_option *const[]){&option_after, &option_token, NULL},
     .handle = il_serve_subscription, .media_type = "text/event-stream"},
    {"GET", "/metrics", READ, "Show counters and gauges for Prometheus", "string",
     .handle = il_serve_metrics, .media_type = "text/plain; version=0.0.4"},
    {"GET", "/health", OPEN, "Show whether the daemon is up",
     "{status: string, version: string, environment: string, needs_key: boolean}",
     .handle = il_serve_health},
    {"GET", "/schema/openapi.json", OPEN, "Show this document", "{openapi: string, paths: object}",
     .handle = il_serve_openapi},

    {"GET", "/ui*", OPEN, .handle = il_serve_page},
    {"GET", "/", OPEN, .handle = il_serve_page},
    {0},
};
