/* dot.h: automata in Graphviz's language. */
#pragma once

#include "core/model/network.h"

/* What follows "digraph {". */
extern const char dot_defaults[];

/* A string with its quotes, in which no character is special. */
void dot_append_string(GString *out, const char *text);
/* Nodes and edges. Node i is "n<first_node + i>", and arrow i has the id "<first_node>_<i>".
 * `process` says which locations are initial, urgent or committed. */
void dot_append_sketch(GString *out, const struct sketch *sketch, const struct process *process,
                       size_t first_node);
