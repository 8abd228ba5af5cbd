#include "core/picture/measure.h"

#include <glib.h>

struct extent text_extent(const char *text)
{
    enum { CHARACTER_WIDTH = 7, MAX_SIDE = 1 << 20 };
    struct extent extent = {0, LINE_HEIGHT};
    for (int32_t width = 0; *text && MAX(width, extent.height) < MAX_SIDE;
         text = g_utf8_next_char(text)) {
        width = *text == '\n' ? 0 : width + CHARACTER_WIDTH;
        extent.width = MAX(extent.width, width);
        extent.height += *text == '\n' ? LINE_HEIGHT : 0;
    }
    return extent;
}

struct extent captions_extent(const struct captions *captions)
{
    struct extent whole = {0, 0};
    for (size_t i = 0; i < captions->count; i++) {
        struct extent one = text_extent(captions->items[i].text);
        whole.width = MAX(whole.width, one.width);
        whole.height += one.height;
    }
    return whole;
}
