/* step_workspace.h: the memory of a stepper, as part of the text of step.c.
 *
 * A column is kept as a line of vectors with a lane for every clock, so that limits, resets and
 * bounds all line up. Lanes of clocks without an L hold anything, and are never written out. */
#pragma once

#include "dbm/kernel/pack.h"
#include "dbm/step.h"

enum { DEAD = LANE_MIN + 1 };

/* Lines that describe the limits. Absent limits are negative. */
struct limit_lines {
    vec *twice_lower, *twice_upper, *ceiling;
};

/* Lines that a step works on. With FEW_CHUNKS they live in registers. */
struct step_lines {
    struct limit_lines limits;
    vec *before; /* upper bounds before the delay */
    vec *after;  /* and after it */
    vec *wiped;  /* LANE_MAX where a clock is reset, else LANE_MIN */
    vec *spare;
};

enum { STEP_LINES = 7, FEW_CHUNKS = 2 };

/* All that writing one chunk of each column needs. */
struct outlet {
    struct pack_plan plan;
    vec wiped;
    vec through_strict, through_weak; /* added to such a lower bound to go via clock 0 */
    vec loosest;                      /* the entries of a zone without constraints */
    vec tight;                        /* minus the number of entries that were tighter than those */
    size_t chunk;
};

struct workspace {
    struct stepper public;
    size_t clock_count, chunks;
    struct limit_lines limits;
    vec *columns; /* a line for each clock, valid if it has a U */
    vec *copied;  /* the same after a step's copies */
    vec *unbounded;
    vec *source_floors; /* row 0: the clocks' lower bounds */
    vec *floors;        /* the same during a step */
    /* Lines of the step, written out to be read lane by lane. */
    struct {
        vec *before, *wiped, *twice_upper, *ceiling;
    } spilled;
    vec *running; /* like `wiped`, for clocks that advance */
    vec *scratch;
    struct outlet *outlets;
    uint32_t *column_clocks;
    size_t column_count;
    int32_t *opposites;
    struct clock_assignment *origins;
};

/* One function body serves lines of few vectors and of many: `chunks` is a constant in the first.
 */
#define EACH_BELOW(i, count)                                                                       \
    _Pragma("GCC unroll 2") for (size_t i = 0; i < (count); i++) /* NOLINT */
#define EACH_CHUNK(c) EACH_BELOW (c, chunks)
/* Visits the lanes of chunk `c` whose bytes are in `mask`. */
// NOLINTBEGIN(bugprone-macro-parentheses): `x` is a name to declare
#define EACH_CLOCK(x, c, mask)                                                                     \
    for (uint64_t rest = LANE_STARTS & (mask), x = 0;                                              \
         rest && ((x) = LANES * (c) + (unsigned)__builtin_ctzll(rest) / LANE_BYTES, true);         \
         rest &= rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

INLINE lane *lanes(vec *line)
{
    return (lane *)line;
}

/* GCC would work on a splat's one value instead, and then have to splat again. */
INLINE vec vec_even(vec value)
{
    return (vec)((word_vec)value & (word_vec)vec_splat(~1));
}

INLINE uint64_t present(vec limit)
{
    return vec_byte_mask((vec)(limit > vec_splat(-1)));
}

/* All ones where a clock lies in chunk `c`, if it does. */
INLINE vec lane_of_clock(size_t c, size_t clock)
{
    return (vec)(vec_iota() + (lane)(c * LANES) == vec_splat((lane)clock));
}

INLINE void set_lane(vec *line, size_t chunks, uint32_t clock, lane value)
{
    if (chunks > FEW_CHUNKS) {
        line += clock / LANES;
        clock %= LANES;
        chunks = 1;
    }
    EACH_CHUNK (c) {
        line[c] = vec_select(lane_of_clock(c, clock), vec_splat(value), line[c]);
    }
}

/* With few chunks, each has an outlet. */
INLINE size_t chunk_of(const struct outlet *outlets, size_t chunks, size_t outlet)
{
    return chunks <= FEW_CHUNKS ? outlet : outlets[outlet].chunk;
}

INLINE lane ceiling_lane(int32_t ceiling)
{
    /* NO_CEILING is all ones below its sign, at every width. */
    return (lane)(ceiling & LANE_MAX);
}

INLINE bool is_stopped(const struct workspace *space, size_t clock)
{
    return lanes(space->running)[clock] < 0;
}

/* Makes an outlet for each chunk that holds some row, and returns their number. */
INLINE size_t plan_rows(size_t chunks, const vec *twice_lower, bool unpacks, struct outlet *outlets)
{
    size_t count = 0;
    EACH_CHUNK (c) {
        uint64_t rows = present(twice_lower[c]);
        if (chunks <= FEW_CHUNKS || rows) {
            outlets[count].chunk = c;
            struct pack_plan *plan = &outlets[count++].plan;
            *plan = pack_plan(rows, unpacks);
            plan->is_whole = chunks > FEW_CHUNKS && plan->bytes == VECTOR_BYTES;
        }
    }
    return count;
}

/* Hands out parts of one allocation. With no base, it only measures. */
struct carver {
    char *base;
    size_t used;
};

static inline void *carve(struct carver *carver, size_t bytes)
{
    char *part = carver->base ? carver->base + carver->used : NULL;
    carver->used += (bytes + 63) & ~(size_t)63;
    return part;
}

static inline struct workspace lay_out(struct carver *carver, size_t clock_count)
{
    size_t chunks = (clock_count + LANES - 1) / LANES;
    size_t line = chunks * sizeof(vec);
    struct workspace space = {.clock_count = clock_count, .chunks = chunks};
    carve(carver, sizeof space);
    space.limits.twice_lower = carve(carver, line);
    space.limits.twice_upper = carve(carver, line);
    space.limits.ceiling = carve(carver, line);
    space.unbounded = carve(carver, line);
    space.source_floors = carve(carver, line);
    space.floors = carve(carver, line);
    space.spilled.before = carve(carver, line);
    space.spilled.wiped = carve(carver, line);
    space.spilled.twice_upper = carve(carver, line);
    space.spilled.ceiling = carve(carver, line);
    space.running = carve(carver, line);
    space.scratch = carve(carver, STEP_LINES * line);
    space.outlets = carve(carver, chunks * sizeof *space.outlets);
    space.column_clocks = carve(carver, clock_count * sizeof *space.column_clocks);
    space.opposites = carve(carver, 2 * clock_count * sizeof *space.opposites);
    space.origins = carve(carver, clock_count * sizeof *space.origins);
    space.columns = carve(carver, clock_count * line);
    space.copied = carve(carver, clock_count * line);
    return space;
}
