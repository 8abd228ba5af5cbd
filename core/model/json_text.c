#include "core/model/json_text.h"

#include <glib.h>
#include <stdlib.h>

json_t *text_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return json_string(valid);
}

json_t *optional_text_json(const char *text)
{
    return text ? text_json(text) : NULL;
}

char *document_text(json_t *document)
{
    char *dump = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    char *text = g_strconcat(dump, "\n", NULL);
    free(dump);
    json_decref(document);
    return text;
}
