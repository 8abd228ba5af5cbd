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
        size_t upper = atom_is_upper(atoms[i]) ? atom_clock(atoms[i]) : 0;
        size_t lower = atom_is_upper(atoms[i]) ? 0 : atom_clock(atoms[i]);
        if (!zone_constrain(space, zone, upper, lower, atoms[i].bound)) {
            return false;
        }
    }
    return true;
}
