/* json_text.h: text as JSON, and JSON as text. A path or an argument may hold any bytes. */
#pragma once

#include <jansson.h>

/* NULL gives an empty string. */
json_t *text_json(const char *text);
/* NULL stays NULL. */
json_t *optional_text_json(const char *text);

/* Takes the document. Release the text with g_free. */
char *document_text(json_t *document);
