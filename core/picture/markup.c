#include "core/picture/markup.h"

void markup_append(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t') {
            *at = ' ';
        } else if (g_str_has_prefix(at, "\uFFFE") || g_str_has_prefix(at, "\uFFFF")) {
            at[2] = "\uFFFD"[2]; /* XML has no way to write these two */
        }
    }
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(out, escaped);
}
