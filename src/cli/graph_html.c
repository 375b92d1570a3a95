#include "cli/graph_html.h"

#include <string.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/json.h"

static const il_embedded_file files[] = {
#include "web_files.inc"
};

/* Without a "<", no text can end the element or open a comment. */
static void add_json_element(il_buf *page, const char *id, const il_value *value) {
    il_buf_printf(page, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *at = il_json(page->arena, value); *at; at++) {
        if (*at == '<')
            il_buf_puts(page, "\\u003c");
        else
            il_buf_putc(page, *at);
    }
    il_buf_puts(page, "</script>\n");
}

void il_print_graph_html(il_arena *arena, il_output *out, const il_value *graph) {
    il_value *sources = il_object(arena);
    for (size_t i = 0; i < IL_COUNT(files); i++)
        il_put_string(sources, files[i].path, files[i].bytes);
    const char *loader = il_get_string(sources, "export/loader.js");

    il_buf page = il_buf_new(arena);
    il_buf_printf(&page,
                  "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "base-uri 'none'; form-action 'none'; script-src 'sha256-%s' blob:\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<title>Interlace</title>\n",
                  il_digest_base64(arena, loader));
    add_json_element(&page, "lineage", graph);
    add_json_element(&page, "files", sources);
    il_buf_printf(&page,
                  "<script type=\"module\">%s</script>\n"
                  "<body><noscript>This page needs JavaScript.</noscript></body>\n</html>\n",
                  loader);
    il_print_data(out, page.text);
}
