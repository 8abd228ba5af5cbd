#include "core/report/page.h"

#include "core/picture/markup.h"

#include <stdlib.h>

extern const char page_style[];

GString *page_begin(const char *title, const char *style, const char *body)
{
    GString *page =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>");
    markup_append(page, title);
    g_string_append_printf(page, " - foliot</title>\n<style>\n%s\n%s</style>\n%s", page_style,
                           style, body);
    return page;
}

char *page_finish(GString *page, json_t *data, const char *script)
{
    char *dump = json_dumps(data, JSON_COMPACT);
    g_string_append(page, "<script id=\"data\" type=\"application/json\">");
    /* Without a "<", nothing in it can end the element. */
    for (const char *at = dump; *at; at++) {
        if (*at == '<') {
            g_string_append(page, "\\u003c");
        } else {
            g_string_append_c(page, *at);
        }
    }
    g_string_append_printf(page, "</script>\n<script>\n%s</script>\n</html>\n", script);
    free(dump);
    json_decref(data);
    return g_string_free(page, FALSE);
}
