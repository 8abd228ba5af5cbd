/* markup.h: the user's text inside XML, SVG and HTML. */
#pragma once

#include <glib.h>

/* Good for content and for quoted attributes. A character that XML forbids becomes a blank. */
void markup_append(GString *out, const char *text);
