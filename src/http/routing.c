/* Finds a request's route, and reads its options. */
#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "base/utf8.h"
#include "http/json_input.h"
#include "http/routes.h"

/* The names that `interlaced` gives to options. */
static const struct {
    const char *name, *option;
} ALIASES[] = {{"selectors", "select"}, {"scopes", "scope"}, {"generation", "to"}};

static const il_option option_from_disk = {
    "from_disk", IL_OPTION_FLAG,
    "Read the files as they are now, not what the daemon has published"};

static bool matches(il_arena *arena, const char *pattern, const char *path,
                    const char **parameter) {
    size_t fixed = strcspn(pattern, "{*");
    if (strncmp(pattern, path, fixed) != 0) return false;
    path += fixed;
    *parameter = path;
    if (pattern[fixed] != '{') return !*path || (pattern[fixed] == '*' && *path == '/');
    size_t length = strcspn(path, "/");
    *parameter = il_strndup(arena, path, length);
    return length && il_equal(strchr(pattern, '}') + 1, path + length);
}

static int fail_unknown_path(const char *path, il_error *err) {
    il_suggestion suggestion = {.typed = path};
    for (const il_http_route *route = il_http_routes; route->path; route++)
        if (!il_route_is_page(route)) il_suggest(&suggestion, route->path);
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "there is no route \"%.200s\"", path);
    il_hint(err, "/schema/openapi.json lists the routes");
    il_hint_suggestion(err, &suggestion);
    return 404;
}

int il_route_find(il_exchange *exchange, il_error *err) {
    const char *method = il_equal(exchange->method, "HEAD") ? "GET" : exchange->method;
    const char *path = exchange->path ? exchange->path : "";
    il_strings allowed = {0};
    for (const il_http_route *route = il_http_routes; route->path; route++) {
        if (!matches(exchange->arena, route->path, path, &exchange->parameter)) continue;
        exchange->route = route;
        if (il_equal(route->method, method)) return 0;
        IL_PUSH(exchange->arena, allowed, route->method);
    }
    if (!allowed.count) return fail_unknown_path(path, err);
    il_exchange_add_header(exchange, "Allow", il_join(exchange->arena, allowed, ", "));
    il_error_set(err, IL_EUSAGE, (il_location){0}, "the method for %s must be %s",
                 exchange->route->path, il_join(exchange->arena, allowed, " or "));
    return 405;
}

il_route_options il_route_options_of(il_arena *arena, const il_http_route *route) {
    const il_operation *operation = il_operation_find(route->operation);
    il_route_options options = {0};
    for (const il_option *const *option = operation ? operation->options : route->options;
         option && *option; option++) {
        /* What is published has had its variables filled in. */
        bool applies = *option != &il_option_var || route->from_disk;
        /* A single item has a route of its own. */
        if (operation && *option == operation->single.option) applies = route->path_option != NULL;
        for (const char *const *key = route->withholds; key && *key; key++)
            applies &= !il_equal(*key, (*option)->key);
        if (applies) IL_PUSH(arena, options, *option);
    }
    if (route->offers_disk) IL_PUSH(arena, options, &option_from_disk);
    return options;
}

static il_status find_option(const il_exchange *exchange, const char *name, const il_option **found,
                             il_error *err) {
    const char *key = name;
    for (size_t i = 0; i < IL_COUNT(ALIASES); i++)
        if (il_equal(name, ALIASES[i].name)) key = ALIASES[i].option;
    const il_http_route *route = exchange->route;
    il_route_options options = il_route_options_of(exchange->arena, route);
    for (size_t i = 0; i < options.count; i++) {
        *found = options.items[i];
        if (il_equal((*found)->key, key)) return IL_OK;
    }
    il_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < options.count; i++) il_suggest(&suggestion, options.items[i]->key);
    il_error_set(err, IL_EUSAGE, (il_location){0}, "%s %s takes no \"%.200s\"", route->method,
                 route->path, name);
    il_hint_suggestion(err, &suggestion);
    return IL_EUSAGE;
}

static il_status set_option(il_exchange *exchange, const il_option *option, il_value *value,
                            il_error *err) {
    if (il_get(exchange->request, option->key))
        return il_fail(err, IL_EUSAGE, "\"%s\" is given twice", option->key);
    il_put(exchange->request, option->key, value);
    return IL_OK;
}

static il_status decode(il_arena *arena, const char *encoded, bool in_query, const char **text,
                        il_error *err) {
    size_t length = 0;
    char *decoded = evhttp_uridecode(encoded, in_query, &length);
    *text = il_strndup(arena, decoded, length);
    free(decoded);
    if (strlen(*text) == length && il_equal(*text, il_utf8_mend(il_strdup(arena, *text))))
        return IL_OK;
    return il_fail(err, IL_EUSAGE, "\"%.200s\" in the address is not UTF-8 text", encoded);
}

static il_status read_text(il_exchange *exchange, const char *name, const char *text,
                           il_error *err) {
    il_arena *arena = exchange->arena;
    const il_option *option = NULL;
    IL_TRY(find_option(exchange, name, &option, err));
    int64_t number = 0;
    switch (option->kind) {
    case IL_OPTION_LIST:
        if (!il_get(exchange->request, option->key)) il_put_list(exchange->request, option->key);
        il_add_string(il_get(exchange->request, option->key), text);
        return IL_OK;
    case IL_OPTION_INTEGER:
        if (il_parse_int(text, &number))
            return set_option(exchange, option, il_int(arena, number), err);
        return il_fail(err, IL_EUSAGE, "\"%s\" must be a whole number", name);
    case IL_OPTION_FLAG:
        if (il_equal_nocase(text, "true") || il_equal_nocase(text, "false"))
            return set_option(exchange, option, il_bool(arena, il_equal_nocase(text, "true")), err);
        return il_fail(err, IL_EUSAGE, "\"%s\" must be true or false", name);
    default: return set_option(exchange, option, il_string(arena, text), err);
    }
}

il_status il_route_read_address(il_exchange *exchange, il_error *err) {
    il_arena *arena = exchange->arena;
    const char *name = exchange->route->path_option, *text = NULL;
    if (name) {
        IL_TRY(decode(arena, exchange->parameter, false, &text, err));
        IL_TRY(read_text(exchange, name, text, err));
    }
    const char *query = exchange->query;
    if (!query || exchange->route->handle == il_serve_page) return IL_OK;
    il_strings pairs = il_split(arena, query, "&");
    for (size_t i = 0; i < pairs.count; i++) {
        const char *pair = pairs.items[i];
        size_t length = strcspn(pair, "=");
        IL_TRY(decode(arena, il_strndup(arena, pair, length), true, &name, err));
        IL_TRY(decode(arena, pair[length] ? pair + length + 1 : "true", true, &text, err));
        IL_TRY(read_text(exchange, name, text, err));
    }
    return IL_OK;
}

il_status il_route_read_body(il_exchange *exchange, il_error *err) {
    il_json_input input = il_json_input_new(exchange->body, exchange->body_length);
    if (exchange->route->takes_anything || il_json_input_ended(&input)) return IL_OK;
    il_value *body = NULL;
    IL_TRY(il_json_input_read_all(&input, exchange->arena, &body, err));
    if (body->kind != IL_OBJECT) return il_fail(err, IL_EUSAGE, "the body must be a JSON object");
    for (size_t i = 0; i < il_size(body); i++) {
        const il_option *option = NULL;
        IL_TRY(find_option(exchange, body->members.items[i].key, &option, err));
        if (il_at(body, i)->kind != IL_NULL)
            IL_TRY(set_option(exchange, option, il_at(body, i), err));
    }
    return IL_OK;
}
