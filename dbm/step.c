#include "dbm/step.h"

#include "dbm/builds.h"

typedef struct stepper *(*stepper_maker)(size_t clock_count);
BUILD_TABLE(stepper_maker, make_stepper);

size_t signature_lane_bytes(int64_t largest_constant)
{
    if (2 * largest_constant + 2 < INT8_MAX) {
        return 1;
    }
    return 2 * largest_constant + 2 < INT16_MAX ? 2 : 4;
}

struct stepper *stepper_new(enum simd simd, size_t lane_bytes, size_t clock_count)
{
    size_t build = build_index(simd, lane_bytes, clock_count * lane_bytes);
    return (*make_stepper_builds[build])(clock_count);
}
