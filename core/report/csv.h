/* csv.h: text in a field of RFC 4180. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What a spreadsheet would run as a formula gets a leading '. Quotes come if wished or needed. */
void csv_append_text(GString *out, const char *text, bool wants_quotes);
