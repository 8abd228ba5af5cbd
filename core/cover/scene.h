/* scene.h: one input as C statements: the set-up, the calls, and the checks of what they did. */
#pragma once

#include "core/cover/suite.h"

/* The helpers that the statements may use, as bits. */
enum scene_need { NEEDS_REAL_CHECK = 1, NEEDS_HEAP = 2, NEEDS_REGISTERS = 4 };

/* Lines indented by four spaces, in the program's pool. Only a run that ends well can have checks.
 * `needs` gets the helpers that they use. */
const char *scene_text(struct suite *suite, struct input *input, bool has_checks, unsigned *needs);
