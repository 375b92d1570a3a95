/* Logs in, from snowflake://user[:password]@account/database?warehouse=...&role=... */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/suggest.h"
#include "engine/adbc.h"
#include "engine/snowflake/snowflake.h"
#include "engine/wording.h"
#include "project/secrets.h"

#define OPTION(name) "adbc.snowflake.sql." name
#define CLIENT_OPTION(name) OPTION("client_option." name)

enum { LARGEST_KEY_FILE = 1 << 20 };

static const char *const parameters[][2] = {
    {"warehouse", OPTION("warehouse")},
    {"role", OPTION("role")},
    {"private_key_file", CLIENT_OPTION("jwt_private_key_pkcs8_value")},
    {"private_key_password", CLIENT_OPTION("jwt_private_key_pkcs8_password")},
    {"host", OPTION("uri.host")},
    {"port", OPTION("uri.port")},
    {"protocol", OPTION("uri.protocol")},
};

/* The driver passes on as session parameters the options that it does not know. */
static const char *const fixed_options[][2] = {
    {CLIENT_OPTION("use_high_precision"), "false"},
    {CLIENT_OPTION("disable_telemetry"), "true"},
    {CLIENT_OPTION("login_timeout"), "60s"},
    {"timezone", "UTC"},
    {"abort_detached_query", "true"},
    {"quoted_identifiers_ignore_case", "false"},
    {"client_session_keep_alive", "true"},
};

static const il_remedy remedies[] = {
    {"Incorrect username or password", IL_EENGINE,
     "check the user and the password in the address"},
    {"Multi-factor authentication", IL_EENGINE,
     "log in with private_key_file, or give a programmatic access token as the password"},
    {"requested database does not exist", IL_EENGINE,
     "check the database in the address, and that the role may use it"},
    {"Missing column specification", IL_EENGINE, "name each computed column with AS"},
    {"JWT token is invalid", IL_EENGINE,
     "check the account and the user, and that the user's RSA_PUBLIC_KEY belongs to this key"},
    {"jwt_private_key_pkcs8_password", IL_EENGINE,
     "the key is encrypted; add private_key_password to the address"},
    {"PKCS8", IL_EENGINE, "check private_key_password"},
    {"PEM block", IL_EENGINE,
     "private_key_file takes a PKCS #8 key, which starts with -----BEGIN PRIVATE KEY or -----BEGIN "
     "ENCRYPTED PRIVATE KEY"},
    {"RSA PRIVATE KEY", IL_EENGINE, "convert the key with `openssl pkcs8 -topk8`"},
    {"No active warehouse", IL_EENGINE,
     "add warehouse=NAME to the address, and let the role use it"},
    {"does not have a current database", IL_EENGINE,
     "check the database in the address, and that the role may use it"},
    {"Insufficient privileges", IL_EENGINE,
     "the role needs CREATE SCHEMA on the database, and must own what Interlace has made"},
    {"dial tcp", IL_EENGINE, "check the account in the address, and the network"},
    {"view query produces", IL_EENGINE,
     "a table below the view has other columns now; `interlace run --full-refresh` makes a model's "
     "view anew"},
};

/* "[Snowflake] 000904 (42000): SQL compilation error: error line 2 at position 2\ninvalid ..." */
static il_status explain(il_arena *arena, const il_value *report, const il_sql *sql,
                         il_error *err) {
    const char *whole = il_get_string(report, "message"), *text = whole;
    if (il_starts_with(text, "[Snowflake] ")) text += strlen("[Snowflake] ");
    while (isdigit((unsigned char)*text) && strstr(text, ": ")) text = strstr(text, ": ") + 2;
    if (il_starts_with(text, "SQL compilation error:")) text += strlen("SQL compilation error:");
    text += strspn(text, " \n");
    const char *place = strstr(text, "error line ");
    char *rest = NULL;
    const long line = place ? strtol(place + strlen("error line "), &rest, 10) : 0;
    const bool is_placed = line > 0 && il_starts_with(rest, " at position ");
    const long position = is_placed ? strtol(rest + strlen(" at position "), &rest, 10) : 0;
    /* The numbers are of SQL that the user did not write. */
    if (is_placed && place == text)
        text = rest + strspn(rest, " \n");
    else if (is_placed)
        text = il_format(arena, "%.*serror:%s", (int)(place - text), text, rest);
    il_fail_with_lines(arena, text, err);
    if (sql && is_placed && position >= 0) il_blame_line(sql, line, position, err);
    return il_apply_remedy(remedies, IL_COUNT(remedies), whole, err);
}

static const il_adbc_library library = {
    .name = "snowflake",
    .entry_point = "AdbcDriverSnowflakeInit",
    .variable = "INTERLACE_SNOWFLAKE_LIBRARY",
    .file = "libadbc_driver_snowflake.so",
    .cancels_statements = true,
    .bind_option = CLIENT_OPTION("use_high_precision"), /* so that numbers show their digits */
    .explain = explain,
};

static il_status refuse_address(const il_engine_config *engine, const char *lacking,
                                il_error *err) {
    il_error_set(err, IL_EDEFINITION, engine->location,
                 "the address of the engine \"%s\" has no %s", engine->name, lacking);
    return il_hint(err, "write snowflake://USER:PASSWORD@ACCOUNT/DATABASE?warehouse=NAME, or give "
                        "private_key_file=PATH in place of the password");
}

static il_status read_parameter(const il_database *database, const char *pair, il_value *options,
                                il_error *err) {
    il_arena *arena = options->arena;
    const size_t length = strcspn(pair, "=");
    il_suggestion nearest = {.typed = il_strndup(arena, pair, length)};
    char *value = (char *)il_percent_decoded(arena, pair + length + (pair[length] == '='));
    if (il_equal(nearest.typed, "private_key_file")) {
        size_t size = 0;
        IL_TRY(il_file_read_text(arena, il_host_root(database->engines->host), value,
                                 LARGEST_KEY_FILE, &value, &size, err));
        il_put_string(options, OPTION("auth_type"), "auth_jwt");
    }
    for (size_t i = 0; i < IL_COUNT(parameters); i++) {
        il_suggest(&nearest, parameters[i][0]);
        if (!il_equal(nearest.typed, parameters[i][0])) continue;
        if (*value) il_put_string(options, parameters[i][1], value);
        return IL_OK;
    }
    il_error_set(err, IL_EDEFINITION, database->config->location,
                 "a Snowflake address takes no \"%s\"", nearest.typed);
    il_hint(err, "it takes warehouse, role, private_key_file and private_key_password; session "
                 "parameters go under `settings`");
    il_hint_suggestion(err, &nearest);
    return IL_EDEFINITION;
}

static il_status read_address(const il_database *database, il_value *options, il_error *err) {
    il_arena *arena = options->arena;
    const il_engine_config *engine = database->config;
    const char *user = strstr(engine->database, "://"), *query = strchr(engine->database, '?');
    user = user ? user + strlen("://") : engine->database;
    const char *end = query ? query : user + strlen(user),
               *at = il_find_last(user, '@', (size_t)(end - user));
    if (!at || at == user || *user == ':') return refuse_address(engine, "user", err);
    const il_strings place =
        il_split(arena, il_strndup(arena, at + 1, (size_t)(end - at - 1)), "/");
    if (place.count != 2)
        return refuse_address(engine, "account and database, or has more after them", err);
    const char *login = il_strndup(arena, user, (size_t)(at - user)), *colon = strchr(login, ':');
    il_put_string(options, "username",
                  il_percent_decoded(arena, il_strndup(arena, login, strcspn(login, ":"))));
    if (colon) il_put_string(options, "password", il_percent_decoded(arena, colon + 1));
    const char *domain = strstr(place.items[0], ".snowflakecomputing.com");
    il_put_string(options, OPTION("account"),
                  domain ? il_strndup(arena, place.items[0], (size_t)(domain - place.items[0]))
                         : place.items[0]);
    il_put_string(options, OPTION("db"), place.items[1]);
    const il_strings pairs = il_split(arena, query ? query + 1 : "", "&");
    for (size_t i = 0; i < pairs.count; i++)
        IL_TRY(read_parameter(database, pairs.items[i], options, err));
    if (!colon && !il_get(options, OPTION("auth_type")))
        return refuse_address(engine, "password", err);
    return IL_OK;
}

il_status il_snowflake_open(il_connection *connection, il_error *err) {
    const il_database *database = connection->database;
    il_arena *arena = database->arena;
    il_value *options = il_object(arena);
    IL_TRY(read_address(database, options, err));
    for (size_t i = 0; i < IL_COUNT(fixed_options); i++)
        il_put_string(options, fixed_options[i][0], fixed_options[i][1]);
    const il_value *settings = database->config->settings;
    for (size_t i = 0; i < il_size(settings); i++)
        il_replace(options, il_lower(arena, settings->members.items[i].key),
                   il_string(arena, il_text(il_at(settings, i))));
    il_replace(options, "autocommit", il_string(arena, "false")); /* see driver.c */
    il_strings flat = {0};
    for (size_t i = 0; i < il_size(options); i++) {
        if (!il_text(il_at(options, i))) continue;
        IL_PUSH(arena, flat, options->members.items[i].key);
        IL_PUSH(arena, flat, il_text(il_at(options, i)));
    }
    return il_adbc_open(connection, &library, flat, err);
}
