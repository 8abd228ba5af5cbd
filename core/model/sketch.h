/* sketch.h: an automaton as its author drew and worded it. It means nothing to a search.
 *
 * All processes of a template share one. Coordinates are UPPAAL's: y grows downwards, and a
 * caption is placed by its top left corner. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spot {
    int32_t x, y;
};

enum caption_kind {
    CAPTION_SELECT,
    CAPTION_GUARD,
    CAPTION_SYNC,
    CAPTION_UPDATE,
    CAPTION_WEIGHT,
    CAPTION_NAME,
    CAPTION_INVARIANT,
    CAPTION_COMMENT,
};

struct caption {
    enum caption_kind kind;
    const char *text;
    bool is_placed;
    struct spot at;
};

struct captions {
    struct caption *items;
    size_t count;
};

#define NO_LOCATION UINT32_MAX

struct sketch_node {
    uint32_t location; /* NO_LOCATION for a branchpoint */
    bool is_placed;
    struct spot at;
    struct captions captions;
};

struct sketch_arrow {
    uint32_t source, target; /* nodes */
    struct spot *nails;
    size_t nail_count;
    struct captions captions;
};

struct sketch {
    const char *name;
    struct sketch_node *nodes;
    struct sketch_arrow *arrows;
    size_t node_count, arrow_count;
};

/* Both give NULL if there is none of that kind. */
const struct caption *caption_find(const struct captions *captions, enum caption_kind kind);
const char *caption_text(const struct captions *captions, enum caption_kind kind);
