#include "core/picture/markup.h"

void markup_append(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t') {
            *at = ' ';
        }
    }
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append(out, escaped);
}
