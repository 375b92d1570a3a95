/* The web page, from the files that are built into the library. */
#include "base/embedded.h"
#include "http/routes.h"

static const il_embedded_file FILES[] = {
#include "web_files.inc"
    {0},
};

static const char POLICY[] = "default-src 'none'; script-src 'self'; style-src 'self'; "
                             "img-src 'self'; connect-src 'self'; base-uri 'none'; "
                             "form-action 'none'; frame-ancestors 'none'";

static const char *media_type(const char *path) {
    static const struct {
        const char *ending, *type;
    } types[] = {{".html", "text/html; charset=utf-8"},
                 {".js", "text/javascript; charset=utf-8"},
                 {".css", "text/css; charset=utf-8"},
                 {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < IL_COUNT(types); i++)
        if (il_ends_with(path, types[i].ending)) return types[i].type;
    return "application/octet-stream";
}

static void send_file(il_exchange *exchange, const char *path) {
    const il_embedded_file *file = FILES;
    while (file->path && !il_equal(file->path, path)) file++;
    if (!file->path) {
        il_error err = {0};
        il_error_set(&err, IL_ENOTFOUND, (il_location){0}, "the page has no file \"%.200s\"", path);
        il_exchange_fail(exchange, 0, &err);
        return;
    }
    exchange->status = 200;
    exchange->content_type = media_type(path);
    il_buf_add(&exchange->reply, file->bytes, file->length);
    il_exchange_add_header(exchange, "Content-Security-Policy", POLICY);
    il_exchange_add_header(exchange, "Referrer-Policy", "no-referrer");
    il_exchange_add_header(exchange, "Cache-Control", "no-cache");
    il_exchange_answer(exchange);
}

void il_serve_page(il_exchange *exchange) {
    const char *path = exchange->parameter;
    if (*path) {
        send_file(exchange, path[1] ? path + 1 : "index.html");
        return;
    }
    exchange->status = 302;
    exchange->content_type = "text/plain";
    il_exchange_add_header(exchange, "Location", "ui/"); /* within a proxy's prefix */
    il_exchange_answer(exchange);
}
