/* clock.h: deadlines, in the seconds of `machine_seconds`. */
#pragma once

#include "parallel/machine.h"

#include <stdbool.h>

/* Deadlines up to this one count as past. A signal handler may set it. */
extern _Atomic double clock_skipped_to;

bool clock_is_past(double deadline);
