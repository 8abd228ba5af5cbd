/* figures.h: how all reports word their numbers. */
#pragma once

#include <jansson.h>
#include <math.h>
#include <stdint.h>

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

/* To the microsecond. */
static inline json_t *seconds_json(double seconds)
{
    return json_real(round(seconds * 1e6) / 1e6);
}
