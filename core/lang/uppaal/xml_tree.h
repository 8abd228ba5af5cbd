/* xml_tree.h: the elements of an UPPAAL XML file that matter, with their positions. */
#pragma once

#include "core/lang/uppaal/parser.h"

struct element {
    const char *tag;
    const char *key;     /* its id, ref or kind; or NULL */
    struct span where;   /* its start tag */
    struct source *text; /* with anchors that lead back into the file; or NULL if it has none */
    uint32_t text_length;
    bool holds_text, is_placed;
    struct spot at;
    struct element *first, *last, *next;
};

static inline bool element_is(const struct element *element, const char *tag)
{
    return strcmp(element->tag, tag) == 0;
}

/* The root element, or NULL after reporting. No DTD and no other file is ever loaded. */
struct element *xml_gather(struct parser *parser, struct span file);
