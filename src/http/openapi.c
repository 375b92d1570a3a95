/* The OpenAPI document, made from the route table. */
#include <string.h>

#include "base/yaml.h"
#include "http/routes.h"

static const char FRAME[] =
    "openapi: '3.1.0'\n"
    "info: {title: Interlace, version: '" IL_VERSION "'}\n"
    "components: {securitySchemes: {key: {type: http, scheme: bearer}}, schemas: {}}\n";
static const char ERROR_SHAPE[] = "{error: {code: string, message: string}, detail: string}";
static const char EVENTS_BODY[] =
    "required: true\n"
    "content:\n"
    "  application/json: {schema: {type: [object, array], items: {type: object}}}\n"
    "  application/x-ndjson: {schema: {type: string, description: One object a line}}\n";

static il_value *schema_of_shape(const il_value *shape) {
    il_arena *arena = shape->arena;
    il_value *schema = il_object(arena);
    if (shape->kind == IL_LIST) {
        il_put_string(schema, "type", "array");
        il_put(schema, "items", schema_of_shape(il_at(shape, 0)));
    } else if (shape->kind == IL_OBJECT) {
        il_put_string(schema, "type", "object");
        il_value *properties = il_put_object(schema, "properties");
        il_value *required = il_put_list(schema, "required");
        for (size_t i = 0; i < il_size(shape); i++) {
            il_put(properties, shape->members.items[i].key, schema_of_shape(il_at(shape, i)));
            il_add_string(required, shape->members.items[i].key);
        }
    } else if (il_ends_with(shape->text, " or null")) {
        il_value *types = il_put_list(schema, "type");
        il_add_string(types, il_split(arena, shape->text, " ").items[0]);
        il_add_string(types, "null");
    } else {
        il_put_string(schema, "type", shape->text);
    }
    return schema;
}

static il_value *schema_of_option(il_arena *arena, const il_option *option, bool in_body) {
    static const char *const schemas[] = {
        [IL_OPTION_FLAG] = "{type: [boolean]}",
        [IL_OPTION_TEXT] = "{type: [string]}",
        [IL_OPTION_INTEGER] = "{type: [integer], format: int64}",
        [IL_OPTION_LIST] = "{type: [array], items: {type: string}}",
    };
    il_value *schema = il_yaml_constant(arena, schemas[option->kind]),
             *types = il_get(schema, "type");
    if (in_body && option->kind == IL_OPTION_LIST) il_add_string(types, "string");
    if (in_body && !option->required) il_add_string(types, "null");
    if (il_size(types) == 1) il_replace(schema, "type", il_at(types, 0));
    il_put_string(schema, "description", option->help);
    return schema;
}

static void put_content(il_value *holder, const char *media_type, il_value *schema) {
    il_value *content = il_put_object(holder, "content");
    il_put(il_put_object(content, media_type ? media_type : "application/json"), "schema", schema);
}

static void add_parameter(il_value *parameters, const il_http_route *route,
                          const il_option *option) {
    il_arena *arena = parameters->arena;
    bool in_path = il_equal(option->key, route->path_option);
    il_value *parameter = il_add_object(parameters);
    il_put_string(parameter, "name",
                  in_path ? il_split(arena, route->path, "{}").items[1] : option->key);
    il_put_string(parameter, "in", in_path ? "path" : "query");
    il_put_bool(parameter, "required", in_path || option->required);
    il_put(parameter, "schema", schema_of_option(arena, option, false));
}

static void describe_request(il_value *operation, const il_http_route *route) {
    il_arena *arena = operation->arena;
    il_value *parameters = il_put_list(operation, "parameters");
    il_value *body = il_yaml_constant(arena, "{type: object, additionalProperties: false}");
    il_value *properties = il_put_object(body, "properties");
    il_value *required = il_put_list(body, "required");
    il_route_options options = il_route_options_of(arena, route);
    for (size_t i = 0; i < options.count; i++) {
        const il_option *option = options.items[i];
        if (!il_equal(route->method, "POST") || il_equal(option->key, route->path_option)) {
            add_parameter(parameters, route, option);
            continue;
        }
        il_put(properties, option->key, schema_of_option(arena, option, true));
        if (option->required) il_add_string(required, option->key);
    }
    if (route->takes_events) il_put(operation, "requestBody", il_yaml_constant(arena, EVENTS_BODY));
    if (!il_size(properties)) return;
    il_value *request_body = il_put_object(operation, "requestBody");
    il_put_bool(request_body, "required", il_size(required) > 0);
    put_content(request_body, NULL, body);
}

static void describe_route(il_value *operation, const il_http_route *route) {
    il_arena *arena = operation->arena;
    const il_operation *row = il_operation_find(route->operation);
    const char *summary = row ? row->summary : route->summary,
               *shape = row ? row->shape : route->shape;
    if (row && row->single.option && route->path_option) {
        summary = row->single.summary;
        shape = row->single.shape;
    }
    il_put_string(operation, "summary", summary);
    if (route->scope)
        il_put(il_add_object(il_put_list(operation, "security")), "key",
               il_string_list(arena, il_scope_names(arena, route->scope)));
    describe_request(operation, route);
    il_value *responses = il_put_object(operation, "responses");
    il_value *success = il_put_object(responses, il_format(arena, "%d", il_route_success(route)));
    il_put_string(success, "description", "Success");
    put_content(success, route->media_type, schema_of_shape(il_yaml_constant(arena, shape)));
    il_value *failure = il_put_object(responses, "default");
    il_put_string(failure, "description", "An error that names its cause");
    put_content(failure, NULL, il_yaml_constant(arena, "{$ref: '#/components/schemas/Error'}"));
}

void il_serve_openapi(il_exchange *exchange) {
    il_arena *arena = exchange->arena;
    il_value *document = il_yaml_constant(arena, FRAME), *paths = il_put_object(document, "paths");
    il_put(il_get(il_get(document, "components"), "schemas"), "Error",
           schema_of_shape(il_yaml_constant(arena, ERROR_SHAPE)));
    for (const il_http_route *route = il_http_routes; route->path; route++) {
        if (il_route_is_page(route)) continue;
        il_value *path = il_get(paths, route->path);
        if (!path) path = il_put_object(paths, route->path);
        describe_route(il_put_object(path, il_lower(arena, route->method)), route);
    }
    il_reply(exchange, 200, document);
    il_exchange_answer(exchange);
}
