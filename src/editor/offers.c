#include "editor/offers.h"

#include <string.h>

#include "editor/explanation.h"
#include "editor/key_path.h"
#include "project/loading.h"
#include "sql/rename.h"
#include "sql/token.h"

#define STAND_IN "il__typed"

typedef struct offering {
    il_inquiry *inquiry;
    il_arena *arena;
    const il_model *model; /* or NULL */
    const il_dialect *dialect;
    il_offers offers;
    il_map seen;
} offering;

static void offer(offering *self, il_offer item) {
    if (il_map_get(&self->seen, item.label)) return;
    il_map_put(&self->seen, item.label, item.label);
    if (!item.text) item.text = item.label;
    IL_PUSH(self->arena, self->offers.all, item);
}

static const char *spelt(const offering *self, const char *name) {
    return il_is_plain_name(self->dialect, name)
               ? name
               : il_sql_format(self->arena, self->dialect, "%I", name)->buf.text;
}

/* With a schema, only its own, by their last names. */
static void offer_models(offering *self, const char *schema, bool in_sql) {
    const il_project *project = self->inquiry->project;
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        if (model == self->model || (schema && !il_equal_nocase(model->schema, schema))) continue;
        const char *label = schema ? model->table : model->name, *text = spelt(self, model->table);
        if (!il_equal(label, model->table))
            text = model->is_source
                       ? label
                       : il_format(self->arena, "%s.%s", spelt(self, model->schema), text);
        offer(self, (il_offer){IL_SYMBOL_MODEL, label, in_sql ? text : label, model->location.file,
                               model->description});
    }
    for (size_t i = 0;
         (!schema || il_equal_nocase(schema, "streams")) && i < project->streams.count; i++)
        offer(self, (il_offer){IL_SYMBOL_MODEL,
                               il_format(self->arena, "%s%s", schema ? "" : "streams.",
                                         project->streams.items[i].name),
                               .detail = "stream"});
}

static void offer_column(offering *self, const char *name, const il_flow *flow) {
    const char *there = name;
    const il_model *owner = il_copied_from(self->inquiry, flow, &there);
    offer(self, (il_offer){IL_SYMBOL_COLUMN, name, spelt(self, name),
                           il_column_type(self->inquiry, owner, there),
                           il_column_description(self->inquiry, owner, there)});
}

static void offer_columns_of(offering *self, const il_model *model) {
    const il_rowset *table = il_inquiry_table(self->inquiry, model);
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i]->kind == IL_NAMED)
            offer_column(self, table->columns.items[i]->name, table->columns.items[i]->flow);
}

static void offer_in_yaml(offering *self, il_key_place place) {
    static const char *const of_models[] = {"depends_on", "after", "to", NULL},
                             *const of_columns[] = {"key",          "time_column",    "column",
                                                    "columns",      "not_null",       "unique",
                                                    "partition_by", "ignore_columns", NULL};
    if (!place.holder) return;
    for (const il_key *key = place.takes_key ? il_keys_within(self->arena, place.holder) : NULL;
         key && key->name; key++)
        if (key->shape != IL_SHAPE_UNSUPPORTED && key->shape != IL_SHAPE_FOREIGN)
            offer(self, (il_offer){IL_SYMBOL_KEY, key->name,
                                   il_format(self->arena, "%s: ", key->name), key->help});
    for (const il_choice *choice = place.holder->choices; choice && choice->name; choice++)
        if (!choice->refusal) offer(self, (il_offer){.label = choice->name});
    for (int truth = 0; place.holder->shape == IL_SHAPE_FLAG && truth < 2; truth++)
        offer(self, (il_offer){.label = truth ? "true" : "false"});
    if (place.name && il_is_one_of(place.name, of_models)) offer_models(self, NULL, false);
    if (place.name && self->model && il_is_one_of(place.name, of_columns))
        offer_columns_of(self, self->model);
}

/* What stands before the cursor. */
typedef struct surroundings {
    il_token before[3];   /* the nearest first */
    IL_VEC(bool) in_from; /* for the query, and for each open bracket */
    bool in_text;         /* a string or a comment */
} surroundings;

static surroundings look_back(il_arena *arena, const il_sql *query, size_t offset) {
    static const char *const after_from[] = {"select", "where",  "on",      "using",
                                             "group",  "having", "qualify", "order",
                                             "limit",  "window", NULL};
    surroundings found = {0};
    IL_PUSH(arena, found.in_from, false);
    for (il_token token = {0};
         (token = il_token_scan(query->dialect, query->buf.text, query->buf.length, token.end))
             .start < offset;) {
        const bool is_open_ended =
            token.kind == IL_TOKEN_LINE_COMMENT || token.kind == IL_TOKEN_UNCLOSED;
        found.in_text = token.end + is_open_ended > offset;
        if (found.in_text || token.kind >= IL_TOKEN_LINE_COMMENT) continue;
        if (token.kind == IL_TOKEN_OPEN) IL_PUSH(arena, found.in_from, false);
        found.in_from.count -= token.kind == IL_TOKEN_CLOSE && found.in_from.count > 1;
        bool *in_from = &found.in_from.items[found.in_from.count - 1];
        *in_from |= il_token_is(query, token, "join") ||
                    (il_token_is(query, token, "from") &&
                     !il_token_is(query, found.before[0], "distinct") &&
                     !il_token_is(query, found.before[2], "extract"));
        for (const char *const *word = after_from; *word; word++)
            *in_from &= !il_token_is(query, token, *word);
        memmove(found.before + 1, found.before, 2 * sizeof token);
        found.before[0] = token;
    }
    return found;
}

/* With a name at the cursor, and with the brackets that are open there closed, if the rest leaves
 * them so. */
static bool offer_in_scope(offering *self, const il_sql *query, size_t start, size_t end,
                           size_t open_brackets) {
    il_sql *mended = il_sql_new(self->arena, self->dialect);
    il_sql_append(mended, "%s" STAND_IN, il_strndup(self->arena, query->buf.text, start));
    for (size_t closed = 0; closed <= open_brackets && closed < 4; closed++) {
        il_query *parsed = NULL;
        il_error ignored = {0};
        il_query_parse(
            self->arena,
            il_sql_format(self->arena, self->dialect, "%Q %s", mended, query->buf.text + end),
            &parsed, &ignored);
        const il_names names = ignored.status
                                   ? (il_names){0}
                                   : il_inquiry_trace(self->inquiry, self->model, parsed, start);
        il_error_clear(&ignored);
        for (size_t i = 0; i < names.choices.count; i++)
            offer_column(self, names.choices.items[i].text, names.choices.items[i].flow);
        for (size_t i = 0; i < names.tables.count; i++)
            offer(self, (il_offer){IL_SYMBOL_CTE, names.tables.items[i]});
        if (names.has_choices) return true;
        il_sql_append(mended, ")");
    }
    return false;
}

/* For a query that cannot be followed: the columns of any model that it names, or of the one before
 * `alias`. */
static void offer_by_tokens(offering *self, const il_sql *query, const char *alias) {
    const il_model *last = NULL;
    const char *path = NULL;
    for (il_token token = {0}, previous = {0};
         (token = il_token_next(query, token.end)).kind != IL_TOKEN_END; previous = token) {
        if (token.kind == IL_TOKEN_DOT || il_token_is(query, token, "as")) continue;
        const char *word =
            token.kind <= IL_TOKEN_QUOTED ? il_token_value(self->arena, query, token) : "";
        if (last && il_equal_nocase(word, alias)) offer_columns_of(self, last);
        path = previous.kind == IL_TOKEN_DOT && path ? il_format(self->arena, "%s.%s", path, word)
                                                     : word;
        last = il_project_model(self->inquiry->project, path);
        if (last && (!alias || il_equal_nocase(word, alias))) offer_columns_of(self, last);
    }
}

static void offer_ctes(offering *self, const il_sql *query, size_t offset) {
    for (il_token token = {0}; (token = il_token_next(query, token.end)).start < offset;)
        if (token.kind == IL_TOKEN_WORD && il_defines_cte(query, token))
            offer(self, (il_offer){IL_SYMBOL_CTE, il_token_value(self->arena, query, token)});
}

static void offer_in_sql(offering *self, const char *text, size_t start, size_t end) {
    const il_sql *query = il_sql_format(self->arena, self->dialect, "%s", text);
    const surroundings at = look_back(self->arena, query, start);
    const il_value *vars = self->inquiry->project->config->vars;
    const bool names_variable =
        il_token_is(query, at.before[1], "var") && il_token_is(query, at.before[0], "(");
    for (size_t i = 0; names_variable && i < il_size(vars); i++) {
        const char *name = vars->members.items[i].key;
        offer(self,
              (il_offer){IL_SYMBOL_VARIABLE, name,
                         at.in_text
                             ? name
                             : il_sql_format(self->arena, self->dialect, "%L", name)->buf.text});
    }
    /* The editor asks after each quote and full stop, and Enter would then take an offer. */
    const bool ends_literal = at.before[0].end == start && (at.before[0].kind == IL_TOKEN_STRING ||
                                                            at.before[0].kind == IL_TOKEN_NUMBER);
    if (names_variable || at.in_text || ends_literal) return;
    const bool is_qualified = at.before[0].kind == IL_TOKEN_DOT;
    if (is_qualified && at.before[1].kind != IL_TOKEN_WORD && at.before[1].kind != IL_TOKEN_QUOTED)
        return;
    const char *qualifier = is_qualified ? il_token_value(self->arena, query, at.before[1]) : NULL;
    const il_token lead = at.before[is_qualified ? 2 : 0];
    if (at.in_from.items[at.in_from.count - 1]) {
        if (lead.kind != IL_TOKEN_COMMA && !il_token_is(query, lead, "from") &&
            !il_token_is(query, lead, "join"))
            return;
        if (!qualifier) offer_ctes(self, query, start);
        offer_models(self, qualifier, true);
    } else if (!self->model || !offer_in_scope(self, query, start, end, at.in_from.count - 1)) {
        offer_by_tokens(self, query, qualifier);
    }
    const il_strings macros = self->inquiry->sketch->macros->names;
    for (size_t i = 0; !qualifier && i < macros.count; i++)
        offer(self, (il_offer){IL_SYMBOL_MACRO, macros.items[i], .detail = "macro"});
}

il_offers il_offers_at(il_inquiry *inquiry, const char *file, size_t offset) {
    const char *text = il_inquiry_text(inquiry, file);
    const il_model *model = il_model_in_file(inquiry->project, file);
    offering self = {inquiry, inquiry->arena, model,
                     (model ? model->engine : inquiry->project->config->default_engine)->dialect,
                     .seen = il_map_new(inquiry->arena)};
    size_t start = offset, end = offset;
    while (start && il_is_name_byte(text[start - 1])) start--;
    while (il_is_name_byte(text[end])) end++;
    const il_key_place place = il_key_place_at(inquiry->arena, file, text, start);
    const size_t query = il_header_end(text);
    while (place.is_in_yaml && start &&
           (il_is_name_byte(text[start - 1]) || text[start - 1] == '.'))
        start--;
    self.offers.replaced = (il_extent){file, start, offset};
    if (place.is_in_yaml && start > 1 && text[start - 1] == '\'' &&
        il_is_name_byte(text[start - 2]))
        return self.offers; /* a closing quote */
    if (place.is_in_yaml && !il_has_our_keys(inquiry->project, file)) return self.offers;
    if (place.is_in_yaml)
        offer_in_yaml(&self, place);
    else if (start >= query && !il_ends_with(file, ".py"))
        offer_in_sql(&self, text + query, start - query, end - query);
    return self.offers;
}
