/* measure.h: how much room captions take, in the font of the drawings. */
#pragma once

#include "core/model/sketch.h"

enum { FONT_SIZE = 12, LINE_HEIGHT = 15, NODE_RADIUS = 15 };

struct extent {
    int32_t width, height;
};

struct extent text_extent(const char *text);
/* One below the other. */
struct extent captions_extent(const struct captions *captions);
