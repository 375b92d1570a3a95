#include "project/unattended.h"

#include <string.h>

#include "base/suggest.h"

static const il_choice events[] = {{"failure", 0},
                                   {"warning", 1},
                                   {"stale", 2},
                                   {"recovery", 3},
                                   {0}},
                       formats[] = {{"json", 0}, {"slack", 1}, {0}};

static il_value *read_each(il_problems *problems, const il_key *key, const char *label,
                           const il_value *value) {
    il_value *list = il_list(problems->arena);
    const bool is_list = value->kind == IL_LIST;
    for (size_t i = 0; i < (is_list ? il_size(value) : 1); i++) {
        il_value *item = il_validate(problems, key, label, is_list ? il_at(value, i) : value);
        if (item) il_add(list, item);
    }
    return list;
}

static il_value *read_events(il_problems *problems, const il_value *value) {
    return read_each(problems, &(il_key){.shape = IL_SHAPE_CHOICE, .choices = events}, "events",
                     value);
}

static il_value *read_url(il_problems *problems, const il_value *value) {
    const char *url = value->text ? value->text : "";
    /* With a variable that is not set, it is only found wanting when there is something to send. */
    if (il_starts_with(url, "http://") || il_starts_with(url, "https://") || strstr(url, "${"))
        return il_string(problems->arena, url);
    il_problem(problems, value->location, "\"url\" takes an http:// or https:// address");
    return NULL;
}

static const il_key receiver_keys[] = {
    {"url", IL_SHAPE_CUSTOM, "where the POST goes", .required = true, .read = read_url,
     .takes = "http or https address"},
    {"events", IL_SHAPE_CUSTOM, "what it is told of", .read = read_events,
     .takes = "list of `failure`, `warning`, `stale`, `recovery`", .if_absent = "all"},
    {"format", IL_SHAPE_CHOICE, "the form of the message", .choices = formats,
     .if_absent = "`json`"},
    {"environments", IL_SHAPE_TEXTS, "the environments that it is told of, as names or globs",
     .if_absent = "`[prod]`"},
    {0},
};
const il_key il_receiver = {.shape = IL_SHAPE_OBJECT, .keys = receiver_keys, .shorthand = "url"};

il_value *il_read_receivers(il_problems *problems, const il_value *value) {
    return read_each(problems, &il_receiver, "notify", value);
}

static const il_key capture_keys[] = {
    {"connection", IL_SHAPE_TEXT, "a postgres entry of \"connections\"", .required = true},
    {"slot", IL_SHAPE_TEXT, "a logical replication slot with the plugin pgoutput",
     .required = true},
    {"publication", IL_SHAPE_TEXT, "a publication of the tables", .required = true},
    {"tables", IL_SHAPE_TEXTS, "the tables whose changes are taken, as schema.table",
     .required = true},
    {"stream", IL_SHAPE_TEXT, "the stream that gets an event for each change", .required = true},
    {0},
};
const il_key il_capture = {.shape = IL_SHAPE_OBJECT, .keys = capture_keys};

static void check_stream(il_problems *problems, const il_project *project, const il_value *keys) {
    const il_location location = il_get_location(keys, "stream");
    il_suggestion nearest = {.typed = il_get_string(keys, "stream")};
    for (size_t i = 0; i < project->streams.count; i++) {
        const il_stream *stream = &project->streams.items[i];
        il_suggest(&nearest, stream->name);
        if (!il_equal_nocase(stream->name, nearest.typed)) continue;
        bool tells_change = false;
        for (size_t j = 0; j < stream->fields.count; j++)
            tells_change |= il_equal(stream->fields.items[j].name, IL_CHANGE_FIELD) &&
                            stream->fields.items[j].type == IL_FIELD_STRING;
        if (!tells_change)
            il_hint(il_problem(problems, location, "the stream \"%s\" could not tell a deletion",
                               stream->name),
                    "add " IL_CHANGE_FIELD ": string to its schema");
        return;
    }
    il_hint_suggestion(il_problem(problems, location, "there is no stream \"%s\"", nearest.typed),
                       &nearest);
}

void il_check_captures(il_problems *problems, const il_project *project) {
    const il_value *captures = project->config->captures;
    for (size_t i = 0; i < il_size(captures); i++) {
        const il_value *keys = il_at(captures, i);
        const char *name = il_get_string(keys, "connection"), *slot = il_get_string(keys, "slot");
        if (!il_get(il_get(project->config->connections, name), "dsn"))
            il_problem(problems, il_get_location(keys, "connection"),
                       "there is no postgres connection \"%s\" under \"connections\"", name);
        check_stream(problems, project, keys);
        for (size_t j = 0; j < i; j++)
            if (il_equal(il_get_string(il_at(captures, j), "slot"), slot) &&
                il_equal(il_get_string(il_at(captures, j), "connection"), name))
                il_hint(il_problem(problems, il_get_location(keys, "slot"),
                                   "the slot \"%s\" is read twice, and gives each change once",
                                   slot),
                        "give each entry a slot of its own");
    }
}
