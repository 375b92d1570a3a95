#include "project/interpolate.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/hash.h"
#include "project/secrets.h"

#define DOTENV ".env"
#define BLANKS " \t"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
/* Private-use characters, one for each brace, so that columns stay as they were. */
#define OPEN "\xEE\x80\x80"
#define CLOSE "\xEE\x80\x81"

enum { BRACE_BYTES = sizeof OPEN - 1, DEEPEST_DEFAULT = 16 };

/* Reads the value at `*at`, and moves to the end of its last line. NULL if a quote is not closed.
 */
static const char *dotenv_value(il_arena *arena, const char **at) {
    const char *in = *at + strspn(*at, BLANKS), quote = *in;
    il_buf value = il_buf_new(arena);
    if (quote == '"' || quote == '\'') {
        for (in++; *in != quote; in++) {
            if (!*in) return NULL;
            bool escape = quote == '"' && *in == '\\' && in[1] && strchr("n\"\\", in[1]);
            in += escape;
            il_buf_putc(&value, (char)(escape && *in == 'n' ? '\n' : *in));
        }
    } else {
        size_t length = 0;
        for (size_t i = 0; in[i] && in[i] != '\n'; i++) {
            if (in[i] == '#' && strchr(BLANKS, *(in + i - 1))) break;
            if (!strchr(BLANKS, in[i])) length = i + 1;
        }
        il_buf_add(&value, in, length);
    }
    *at = in + strcspn(in, "\n");
    return value.text;
}

static void read_dotenv(il_interpolator *interpolator, const char *text) {
    il_problems *problems = interpolator->problems;
    il_location location = {DOTENV, 1, 1};
    for (const char *at = text, *counted = text;;) {
        at += strspn(at, BLANKS "\n");
        if (!*at) return;
        for (; counted < at; counted++) location.line += *counted == '\n';
        if (il_starts_with(at, "export "))
            at += strlen("export") + strspn(at + strlen("export"), BLANKS);
        const char *name = il_strndup(problems->arena, at, strcspn(at, BLANKS "=\n"));
        const char *equals = at + strlen(name) + strspn(at + strlen(name), BLANKS);
        if (*at == '#' || *equals != '=') {
            if (*at != '#')
                il_problem(problems, location, "this line is not of the form NAME=value");
            at += strcspn(at, "\n");
            continue;
        }
        at = equals + 1;
        const char *value = dotenv_value(problems->arena, &at);
        if (!value) {
            il_problem(problems, location, "the quote in the value of %s is never closed", name);
            return;
        }
        il_map_put(&interpolator->dotenv, name, value);
    }
}

il_interpolator il_interpolator_new(il_problems *problems, il_config *config) {
    return (il_interpolator){problems, config};
}

/* .env is read only when a variable is looked for: other tools keep their own things there. */
static const char *find_value(il_interpolator *interpolator, const char *name) {
    il_arena *arena = interpolator->problems->arena;
    const char *value = il_strdup(arena, getenv(name));
    if (value) return value;
    if (!interpolator->dotenv.arena) {
        interpolator->dotenv = il_map_new_exact(arena);
        char *text = NULL;
        size_t length = 0;
        il_error err = {0};
        const char *root = interpolator->config->root;
        if (!il_path_exists(root, DOTENV) || il_path_exists(root, DOTENV "/")) return NULL;
        if (il_file_read_text(arena, root, DOTENV, IL_MAX_FILE_BYTES, &text, &length, &err) ==
            IL_OK)
            read_dotenv(interpolator, text);
        else
            il_problem_take(interpolator->problems, (il_location){0}, &err);
    }
    return il_map_get(&interpolator->dotenv, name);
}

static const char *look_up(il_interpolator *interpolator, const char *name) {
    const char *value = find_value(interpolator, name);
    il_value *used = interpolator->config->variables;
    if (value) il_replace(used, name, il_string(used->arena, il_digest(used->arena, value)));
    return value;
}

const char *il_interpolate_prepare(il_arena *arena, const char *yaml) {
    il_buf out = il_buf_new(arena);
    size_t depth = 0;
    for (const char *at = yaml; *at; at++) {
        if (*at == '\n') depth = 0;
        if (*at == '{' && (depth || (at > yaml && at[-1] == '$'))) {
            il_buf_puts(&out, OPEN);
            depth++;
        } else if (*at == '}' && depth) {
            il_buf_puts(&out, CLOSE);
            depth--;
        } else {
            il_buf_putc(&out, *at);
        }
    }
    return out.text;
}

static const char *with_braces(il_arena *arena, const char *text) {
    if (!text || !strstr(text, OPEN)) return text;
    il_buf out = il_buf_new(arena);
    while (*text) {
        bool opens = il_starts_with(text, OPEN), closes = il_starts_with(text, CLOSE);
        if (opens || closes)
            il_buf_putc(&out, opens ? '{' : '}');
        else
            il_buf_putc(&out, *text);
        text += opens || closes ? BRACE_BYTES : 1;
    }
    return out.text;
}

static const char *closing_brace(const char *text) {
    for (size_t depth = 0; *text; text++) {
        if (*text == '}' && !depth--) return text;
        depth += *text == '{';
    }
    return NULL;
}

typedef struct filling {
    il_interpolator *interpolator;
    il_location location;
    il_unset *unset;
    il_buf out;
} filling;

static void fill(filling *job, const char *text, int depth);

/* `inside` is what stands between the braces. */
static void fill_variable(filling *job, const char *inside, int depth) {
    il_arena *arena = job->out.arena;
    const char *name = il_strndup(arena, inside, strspn(inside, NAME_CHARACTERS));
    const char *rest = inside + strlen(name);
    if (!*name || (*rest && !il_starts_with(rest, ":-")) || depth > DEEPEST_DEFAULT) {
        il_hint(
            il_problem(job->interpolator->problems, job->location, "cannot read ${%.40s}", inside),
            "write ${NAME} or ${NAME:-default}, or $${ for a plain ${");
        return;
    }
    const char *value = look_up(job->interpolator, name);
    size_t start = job->out.length;
    if (*rest && (!value || !*value)) {
        fill(job, rest + strlen(":-"), depth + 1);
    } else if (value) {
        il_buf_puts(&job->out, value);
    } else {
        il_buf_printf(&job->out, "${%s}", name);
        if (!job->unset->message)
            *job->unset = (il_unset){
                il_format(arena, "the variable %s is not set, in the environment or in " DOTENV,
                          name),
                job->location};
        return;
    }
    il_secrets_note_named(arena, job->interpolator->config, name,
                          il_strdup(arena, job->out.text + start));
}

static void fill(filling *job, const char *text, int depth) {
    while (*text) {
        if (il_starts_with(text, "$${")) {
            il_buf_puts(&job->out, "${");
            text += strlen("$${");
        } else if (il_starts_with(text, "${")) {
            const char *inside = text + strlen("${"), *end = closing_brace(inside);
            if (!end) {
                il_problem(job->interpolator->problems, job->location, "this ${ has no closing }");
                return;
            }
            fill_variable(job, il_strndup(job->out.arena, inside, (size_t)(end - inside)), depth);
            text = end + 1;
        } else {
            il_buf_putc(&job->out, *text++);
        }
    }
}

il_value *il_interpolate(il_interpolator *interpolator, const il_value *value, il_unset *unset) {
    il_arena *arena = interpolator->problems->arena;
    filling job = {interpolator, value->location, unset, il_buf_new(arena)};
    if (value->text) fill(&job, with_braces(arena, value->text), 0);
    il_value *copy = il_scalar(arena, value->kind, value->text ? job.out.text : NULL);
    copy->location = value->location;
    copy->plain = value->plain && il_equal(copy->text, value->text);
    for (size_t i = 0; i < il_size(value); i++) {
        il_member member = value->members.items[i];
        member.key = with_braces(arena, member.key);
        member.value = il_interpolate(interpolator, member.value, unset);
        IL_PUSH(arena, copy->members, member);
    }
    return copy;
}
