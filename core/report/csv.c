#include "core/report/csv.h"

#include <string.h>

void csv_append_text(GString *out, const char *text, bool wants_quotes)
{
    g_autoptr(GString) field = g_string_new(*text && strchr("=+-@\t\r", *text) ? "'" : "");
    g_string_replace(g_string_append(field, text), "\"", "\"\"", 0);
    g_string_append_printf(out, wants_quotes || strpbrk(text, ",\"\r\n") ? "\"%s\"" : "%s",
                           field->str);
}
