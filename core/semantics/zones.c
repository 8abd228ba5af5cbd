#include "core/semantics/zones.h"

struct zone_space *system_zone_space(const struct system *system, enum simd simd)
{
    size_t clock_count = system->network->clock_count;
    struct zone_space *space = zone_space_new(
        simd, zone_lane_bytes(clock_count, system->largest_constant + 1), clock_count);
    g_assert(space);
    return space;
}

bool zone_constrain_by_atoms(struct zone_space *space, struct zone *zone,
                             const struct clock_atom *atoms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct clock_test test = clock_test_of_atom(atoms[i]);
        if (!zone_constrain(space, zone, test.first, test.second, test.bound)) {
            return false;
        }
    }
    return true;
}
