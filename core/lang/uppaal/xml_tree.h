/* xml_tree.h: the elements of an UPPAAL XML file that matter. A key is an id, a ref or a kind. */
#pragma once

#include "core/lang/uppaal/parser.h"
#include "core/lang/xml_tree.h"

/* The root element, or NULL after reporting. */
struct element *xml_gather(struct parser *parser, struct span file);
