/* page.h: what all HTML pages share. A page needs no other file, and loads nothing. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* `style` follows the common rules of page/style.css. */
GString *page_begin(const char *title, const char *style, const char *body);
/* Takes `data`, which the script finds as the text of the element "data". */
char *page_finish(GString *page, json_t *data, const char *script);
