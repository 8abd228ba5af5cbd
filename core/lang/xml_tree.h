/* xml_tree.h: the elements of an XML file that matter to a reader, with their positions. */
#pragma once

#include "core/model/diag.h"
#include "core/model/pool.h"
#include "core/model/sketch.h"

#include <string.h>

enum { XML_MAX_DEPTH = 200 }; /* of the elements that are kept */

enum element_use {
    USE_NOTHING, /* it is left out, with all that is in it */
    USE_ELEMENTS,
    USE_TEXT,
    USE_MARKED_UP_TEXT, /* of the elements in it, only line ends are kept */
};

struct element {
    const char *tag;
    const char **attributes; /* names and values in turn, up to NULL */
    struct span where;       /* its start tag */
    struct anchor position;  /* of that */
    struct source *text;     /* with anchors that lead back into the file; or NULL if it has none */
    uint32_t text_length, depth;
    enum element_use use;
    struct element *first, *last, *next;

    /* For `adopt` to fill. */
    const char *key;
    bool is_placed;
    struct spot at;
};

struct xml_rules {
    struct pool *pool, *text_pool;
    struct diag *diag;
    /* Told each element before its content. Gives its use. The root's parent has depth 0. */
    enum element_use (*adopt)(struct element *element, struct element *parent);
};

static inline bool element_is(const struct element *element, const char *tag)
{
    return strcmp(element->tag, tag) == 0;
}

/* NULL if it has none. */
const char *element_attribute(const struct element *element, const char *name);
/* Sets `at` from the attributes x and y of `source`. */
void element_place(struct element *element, const struct element *source);

/* The root element, or NULL after reporting. No DTD and no other file is ever loaded. */
struct element *xml_read_tree(const struct xml_rules *rules, struct span file);
