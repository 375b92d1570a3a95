#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/system.h"
#include "base/utf8.h"

enum { USUAL_WIDTH = 80 };

static const char *const style_codes[] = {
    [IL_BOLD] = "\033[1m",   [IL_DIM] = "\033[2m",     [IL_RED] = "\033[1;31m",
    [IL_GREEN] = "\033[32m", [IL_YELLOW] = "\033[33m", [IL_CYAN] = "\033[36m",
};

static bool locale_is_utf8(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale) return false;
    locale_t previous = uselocale(locale);
    bool utf8 = il_equal(nl_langinfo(CODESET), "UTF-8");
    uselocale(previous);
    freelocale(locale);
    return utf8;
}

il_output *il_output_open(il_arena *arena, int file) {
    il_output *out = IL_NEW(arena, il_output);
    const char *no_colour = getenv("NO_COLOR");
    out->file = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    out->terminal = isatty(file);
    out->colour = out->terminal && !(no_colour && *no_colour) && !il_equal(getenv("TERM"), "dumb");
    out->unicode = out->colour && locale_is_utf8();
    return out;
}

void il_output_flush(il_output *out) {
    if (out->held && out->length < sizeof out->buffer) return;
    for (size_t done = 0; done < out->length && !out->failure;) {
        ssize_t written = write(out->file, out->buffer + done, out->length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = out->file, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            out->failure = errno;
    }
    out->length = 0;
}

size_t il_output_width(const il_output *out) {
    struct winsize size = {0};
    if (!out->terminal) return SIZE_MAX;
    return ioctl(out->file, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void il_output_write(il_output *out, const char *bytes, size_t length) {
    while (length) {
        size_t room = sizeof out->buffer - out->length, taken = length < room ? length : room;
        memcpy(out->buffer + out->length, bytes, taken);
        out->length += taken;
        bytes += taken;
        length -= taken;
        if (out->length == sizeof out->buffer) il_output_flush(out);
    }
}

/* What moves a terminal's cursor, changes its modes, or reverses the text that follows. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static const char *escape_controls(il_arena *arena, const char *text, bool keep_layout) {
    il_buf shown = il_buf_new(arena);
    const char *plain = text;
    while (*text) {
        uint32_t code = (uint8_t)*text;
        size_t length = code < 0x80 ? 1 : il_utf8_decode(text, &code);
        if (length && (!is_control(code) || (keep_layout && (code == '\n' || code == '\t')))) {
            text += length;
            continue;
        }
        il_buf_add(&shown, plain, (size_t)(text - plain));
        if (length > 1)
            il_buf_printf(&shown, "\\u%04x", code);
        else if (*text == '\n' || *text == '\t' || *text == '\r')
            il_buf_puts(&shown, *text == '\n' ? "\\n" : *text == '\t' ? "\\t" : "\\r");
        else
            il_buf_printf(&shown, "\\x%02x", (uint8_t)*text);
        text += length ? length : 1;
        plain = text;
    }
    if (!shown.length) return plain;
    il_buf_puts(&shown, plain);
    return shown.text;
}

const char *il_one_line(il_arena *arena, const char *text) {
    return escape_controls(arena, text, false);
}

static void put(il_output *out, const char *text) { il_output_write(out, text, strlen(text)); }

void il_print(il_output *out, il_style style, const char *format, ...) {
    il_arena *arena = il_arena_new();
    va_list arguments;
    va_start(arguments, format);
    const char *text = il_vformat(arena, format, arguments);
    va_end(arguments);
    bool styled = out->colour && style != IL_PLAIN;
    if (styled) put(out, style_codes[style]);
    put(out, escape_controls(arena, text, true));
    if (styled) put(out, "\033[0m");
    il_arena_free(arena);
}

void il_print_lines(il_output *out, il_style style, const char *indent, const char *text) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (length) il_print(out, style, "%s%.*s", indent, (int)length, text);
        put(out, "\n");
        text += length + (text[length] != '\0');
    }
}

void il_print_spaces(il_output *out, size_t count) {
    while (count--) put(out, " ");
}

void il_print_data(il_output *out, const char *text) {
    if (out->terminal)
        il_print(out, IL_PLAIN, "%s", text);
    else
        put(out, text);
}

static locale_t utf8_locale;

static void load_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, IL_UTF8_LOCALE, (locale_t)0);
}

/* Steps over one character, and gives its width. */
static size_t take_character(const char **text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint32_t code = (uint8_t)**text;
    size_t length = code < 0x80 ? 1 : il_utf8_decode(*text, &code);
    *text += length ? length : 1;
    if (length <= 1) return 1;
    pthread_once(&once, load_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)code);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t il_text_width(const char *line) {
    size_t width = 0;
    while (*line) width += take_character(&line);
    return width;
}

const char *il_shorten(il_arena *arena, const char *line, size_t width) {
    if (il_text_width(line) <= width) return line;
    const char *end = line, *next = line;
    for (size_t used = strlen("..."); *next && (used += take_character(&next)) <= width;)
        end = next;
    return il_format(arena, "%.*s...", (int)(end - line), line);
}
