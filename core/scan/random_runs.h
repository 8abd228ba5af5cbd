/* random_runs.h: tries random runs of the program itself, which reach deep into large ones. Inputs
 * change a few at a time, and may stay until a timer expires. The same runs are tried every time.
 */
#pragma once

#include "core/scan/replay.h"

/* It shows nothing unless some run reaches the goal or a failure. */
struct replay try_random_runs(const struct cone *cone, const struct scan_question *question,
                              uint64_t seed);
