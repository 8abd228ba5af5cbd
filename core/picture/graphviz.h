/* graphviz.h: asks the program `dot` where things go. */
#pragma once

#include "core/picture/layout.h"

/* For a sketch without nails. Places every node, every arrow and its captions. False, with a
 * message to release with g_free, if `dot` is missing, fails, or takes longer than `seconds`. */
bool graphviz_place(struct layout *layout, struct sketch *sketch, const struct process *process,
                    unsigned seconds, char **trouble);
