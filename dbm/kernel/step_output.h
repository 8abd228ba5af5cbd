/* step_output.h: writing the signature that a step ends in, as part of the text of step.c. */
#pragma once

#include "dbm/kernel/step_workspace.h"

/* Folds the caps into upper bounds, so that one sum gives both a path via clock 0 and the cap. */
INLINE vec through_zero(vec uppers, vec twice_lower, bool is_weak)
{
    return is_weak ? uppers : vec_min(uppers & vec_splat(~1), twice_lower);
}

INLINE void prepare_outlet(struct outlet *outlet, const struct step_lines *lines, size_t c)
{
    vec twice_lower = lines->limits.twice_lower[c];
    vec uppers = vec_min(lines->before[c], lines->after[c]);
    outlet->wiped = lines->wiped[c];
    outlet->through_strict = through_zero(uppers, twice_lower, false);
    outlet->through_weak = through_zero(uppers, twice_lower, true);
    outlet->loosest = vec_add(twice_lower, vec_splat(2));
    if (c == 0) {
        set_lane(&outlet->loosest, 1, 0, DBM_ZERO);
    }
    outlet->tight = (vec)(lines->after[c] < outlet->loosest);
}

/* Whether only the diagonal was tight, as it is in every zone. */
INLINE bool is_loose(const struct outlet *outlet, const struct step_lines *lines, size_t c)
{
    vec diagonal = (vec)(lines->limits.twice_upper[c] > vec_splat(-1));
    if (c == 0) {
        set_lane(&diagonal, 1, 0, 0);
    }
    return !(vec_byte_mask((vec)(outlet->tight != diagonal)) &
             present(lines->limits.twice_lower[c]));
}

INLINE size_t write_signature(struct workspace *space, size_t chunks, const vec *columns,
                              const struct step_lines *lines, bool stops, char *start)
{
    struct outlet few[FEW_CHUNKS];
    struct outlet *outlets = chunks <= FEW_CHUNKS ? few : space->outlets;
    size_t outlet_count = plan_rows(chunks, lines->limits.twice_lower, false, outlets);
    const lane *floors = lanes(space->floors);
    const lane *wiped = lanes(space->spilled.wiped);
    const lane *twice_upper = lanes(space->spilled.twice_upper);
    const vec *unbounded = space->unbounded;
    char *out = start;
    EACH_BELOW (i, outlet_count) {
        size_t c = chunk_of(outlets, chunks, i);
        prepare_outlet(&outlets[i], lines, c);
        out = pack(&outlets[i].plan, lines->after[c], out);
    }
    EACH_CHUNK (chunk) {
        uint64_t unwritten = chunk == 0 ? ~(uint64_t)1 : UINT64_MAX;
        EACH_CLOCK (x, chunk, present(lines->limits.twice_upper[chunk]) & unwritten) {
            const vec *column = wiped[x] > 0 ? unbounded : &columns[x * chunks];
            vec floor = vec_splat(floors[x]);
            vec even_floor = vec_even(floor);
            vec is_strict = (vec)(floor == even_floor);
            vec is_live = (vec)(vec_add(floor, vec_splat(twice_upper[x])) > 0);
            vec least = vec_select(is_live, vec_splat(LANE_MAX), vec_splat(DEAD));
            EACH_BELOW (i, outlet_count) {
                struct outlet *outlet = &outlets[i];
                size_t c = chunk_of(outlets, chunks, i);
                vec direct = vec_max(column[c], outlet->wiped);
                vec through = vec_select(is_strict, outlet->through_strict, outlet->through_weak);
                if (stops && is_stopped(space, x)) {
                    direct = vec_max(direct, space->running[c]);
                    through = through_zero(lines->after[c], lines->limits.twice_lower[c],
                                           dbm_is_weak(floors[x]));
                }
                vec entries = vec_min(vec_min(direct, vec_add(through, even_floor)), least);
                outlet->tight = vec_add(outlet->tight, (vec)(entries < outlet->loosest));
                out = pack(&outlet->plan, entries, out);
            }
        }
    }
    bool is_unconstrained = true;
    EACH_BELOW (i, outlet_count) {
        is_unconstrained &= is_loose(&outlets[i], lines, chunk_of(outlets, chunks, i));
    }
    space->public.is_unconstrained = is_unconstrained;
    return (size_t)(out - start);
}
