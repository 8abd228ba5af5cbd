/* Entries may fill their lanes, but only those within half of that range are ever added, so no sum
 * wraps or reaches infinity. Checking the terms costs a line's work where the sums take a matrix's.
 */
#include "dbm/zone_internal.h"

#include "dbm/kernel/vector.h"

#define INFINITE ((lane)ZONE_LANE_INFINITY(LANE_BYTES))
/* Terms lie from -TERM_LIMIT to below TERM_LIMIT, a power of two. */
#define TERM_LIMIT ((lane)(INFINITE / 2 + 1))

enum { ANY_WIDTH = 0, PANEL_CHUNKS = 4, GROUP_VECTORS = ZONE_ALIGNMENT / VECTOR_BYTES };

#define UNROLLED _Pragma("GCC unroll 4")

INLINE lane *row_of(const struct zone_space *space, const struct zone *zone, size_t x)
{
    return (lane *)zone + x * space->stride;
}

INLINE unaligned_vec *vectors(const void *lanes)
{
    return (unaligned_vec *)lanes;
}

INLINE bool any(vec mask)
{
    return vec_byte_mask(mask) != 0;
}

INLINE void fill(void *lanes, size_t count, lane value)
{
    for (size_t c = 0; c < count / LANES; c++) {
        vectors(lanes)[c] = vec_splat(value);
    }
}

INLINE bool is_term(dbm_bound bound)
{
    return bound >= -TERM_LIMIT && bound < TERM_LIMIT;
}

INLINE bool overflow(struct zone_space *space)
{
    space->fault = ZONE_FAULT_OVERFLOW;
    return false;
}

/* Rows from `first` to before `end`, which are to take the paths through clock `via`. */
struct detour {
    lane *first, *end;
    const lane *onward; /* the row of `via` */
    size_t via, stride;
};

/* Works on `width` chunks of each row, while those of the onward row stay in registers. */
INLINE bool shorten_panel(struct detour detour, size_t chunk, int width)
{
    /* A sum is even + (bound & kept): weak if both terms are, and infinite if the onward one is. */
    vec even[PANEL_CHUNKS];
    vec kept[PANEL_CHUNKS];
    vec excess = vec_splat(0);
    UNROLLED
    for (int c = 0; c < width; c++) {
        vec onward = vectors(detour.onward)[chunk + c];
        vec is_infinite = (vec)(onward == vec_splat(INFINITE));
        even[c] = onward & (is_infinite | vec_splat(~1));
        kept[c] = ~is_infinite & (onward | vec_splat(~1));
        excess |= ~is_infinite & vec_add(onward, vec_splat(TERM_LIMIT));
    }
    if (any((vec)((excess & vec_splat(~INFINITE)) != 0))) {
        return false;
    }
    UNROLLED
    for (lane *row = detour.first; row != detour.end; row += detour.stride) {
        lane bound = row[detour.via];
        if (__builtin_expect(is_term(bound), true)) {
            /* Read again: a splat from memory is only a load, and one from a register is not. */
            __asm__("" : "+m"(row[detour.via]));
            vec bounds = vec_splat(row[detour.via]);
            UNROLLED
            for (int c = 0; c < width; c++) {
                unaligned_vec *entries = &vectors(row)[chunk + c];
                *entries = vec_min(*entries, vec_add(even[c], bounds & kept[c]));
            }
        } else if (bound != INFINITE) {
            return false;
        }
    }
    return true;
}

static bool shorten_long_rows(const struct detour *detour)
{
    size_t chunks = detour->stride / LANES;
    size_t chunk = 0;
    for (; chunks - chunk > PANEL_CHUNKS; chunk += PANEL_CHUNKS) {
        if (!shorten_panel(*detour, chunk, PANEL_CHUNKS)) {
            return false;
        }
    }
    switch (chunks - chunk) {
    case 1:
        return shorten_panel(*detour, chunk, 1);
    case 2:
        return shorten_panel(*detour, chunk, 2);
    case 3:
        return shorten_panel(*detour, chunk, 3);
    default:
        return shorten_panel(*detour, chunk, PANEL_CHUNKS);
    }
}

/* Lowers `count` rows from x on by the paths through `via`. False on overflow. `width` is a
 * constant: the chunks in a row that is a single panel, or ANY_WIDTH. */
INLINE bool shorten(struct zone_space *space, struct zone *zone, size_t x, size_t count, size_t via,
                    int width)
{
    struct detour detour = {row_of(space, zone, x), row_of(space, zone, x + count),
                            row_of(space, zone, via), via, space->stride};
    if (width != ANY_WIDTH || space->stride == LANES) {
        return shorten_panel(detour, 0, width == ANY_WIDTH ? 1 : width) || overflow(space);
    }
    struct detour in_memory = detour;
    return shorten_long_rows(&in_memory) || overflow(space);
}

/* A round of Floyd-Warshall. A negative cycle shows on the diagonal before the round of its last
 * clock, so that no sum ever goes round one. */
INLINE bool pivot(struct zone_space *space, struct zone *zone, size_t via, int width)
{
    return row_of(space, zone, via)[via] >= DBM_ZERO &&
           shorten(space, zone, 0, space->dimension, via, width);
}

/* Whether a path that reaches x can only stay there. */
INLINE bool is_dead_end(const struct zone_space *space, const struct zone *zone, size_t x)
{
    const lane *row = row_of(space, zone, x);
    if (row[0] != INFINITE || row[x] != DBM_ZERO) {
        return false;
    }
    uint64_t finite_lanes = 0;
    for (size_t c = 0; c < space->stride / LANES; c++) {
        uint64_t finite = vec_byte_mask((vec)(vectors(row)[c] < vec_splat(INFINITE)));
        uint64_t own = c == x / LANES ? (uint64_t)1 << (x % LANES * LANE_BYTES) : 0;
        finite_lanes |= finite & LANE_STARTS & ~own;
    }
    return !finite_lanes;
}

/* Clock 0 comes last: its round fills the columns of free clocks, which cost little until then. */
INLINE bool close_rows(struct zone_space *space, struct zone *zone, int width)
{
    /* Writing a lane could change anything but a local. */
    struct zone_space local = {.dimension = space->dimension,
                               .stride =
                                   width == ANY_WIDTH ? space->stride : (size_t)width * LANES};
    for (size_t via = local.dimension; via-- > 0;) {
        if (!is_dead_end(&local, zone, via) && !pivot(&local, zone, via, width)) {
            return local.fault ? overflow(space) : false;
        }
    }
    return true;
}

static bool close_zone(struct zone_space *space, struct zone *zone)
{
    switch (space->stride / LANES) {
    case 1:
        return close_rows(space, zone, 1);
    case 2:
        return close_rows(space, zone, 2);
    case 3:
        return close_rows(space, zone, 3);
    case PANEL_CHUNKS:
        return close_rows(space, zone, PANEL_CHUNKS);
    default:
        return close_rows(space, zone, ANY_WIDTH);
    }
}

/* Lowers row x by a new bound on x - y. The other rows wait for a pivot on x. */
INLINE bool tighten_row(struct zone_space *space, struct zone *zone, size_t x, size_t y,
                        dbm_bound bound)
{
    lane back = row_of(space, zone, y)[x];
    if (back != INFINITE && dbm_add(bound, back) < DBM_ZERO) {
        return false;
    }
    if (!is_term(bound)) {
        return overflow(space);
    }
    row_of(space, zone, x)[y] = (lane)bound;
    return shorten(space, zone, x, 1, y, ANY_WIDTH);
}

static bool constrain(struct zone_space *space, struct zone *zone, size_t x, size_t y,
                      dbm_bound bound)
{
    lane old = row_of(space, zone, x)[y];
    if (bound >= (old == INFINITE ? DBM_INFINITY : old)) {
        return true;
    }
    return tighten_row(space, zone, x, y, bound) && pivot(space, zone, x, ANY_WIDTH);
}

/* The first lane of a row, from `y` on, in which `tight` is below `loose`; or the stride. */
INLINE size_t next_tighter(const lane *tight, const lane *loose, size_t y, size_t stride)
{
    for (size_t skipped = y % LANES, c = y / LANES; c < stride / LANES; c++, skipped = 0) {
        uint64_t tighter = vec_byte_mask((vec)(vectors(tight)[c] < vectors(loose)[c]));
        tighter &= UINT64_MAX << (skipped * LANE_BYTES);
        if (tighter) {
            return c * LANES + (size_t)__builtin_ctzll(tighter) / LANE_BYTES;
        }
    }
    return stride;
}

/* Row by row, so that a few constraints cost a few pivots, whatever their closure has filled in. */
static bool intersect(struct zone_space *space, struct zone *zone, const struct zone *other)
{
    size_t stride = space->stride;
    for (size_t x = 0; x < space->dimension; x++) {
        const lane *bounds = row_of(space, other, x);
        const lane *row = row_of(space, zone, x);
        size_t y = next_tighter(bounds, row, 0, stride);
        bool changes = y < stride;
        for (; y < stride; y = next_tighter(bounds, row, y + 1, stride)) {
            if (!tighten_row(space, zone, x, y, bounds[y])) {
                return false;
            }
        }
        if (changes && !pivot(space, zone, x, ANY_WIDTH)) {
            return false;
        }
    }
    return true;
}

static void hull(const struct zone_space *space, struct zone *zone, const struct zone *other)
{
    size_t count = space->zone_bytes / VECTOR_BYTES;
    for (size_t i = 0; i < count; i++) {
        vectors(zone)[i] = vec_max(vectors(zone)[i], vectors(other)[i]);
    }
}

/* Whether `first` is above `second` anywhere in the group of vectors that starts at `at`. */
INLINE bool exceeds(const struct zone *first, const struct zone *second, size_t at)
{
    vec above = vec_splat(0);
    UNROLLED
    for (size_t i = 0; i < GROUP_VECTORS; i++) {
        above |= (vec)(vectors(first)[at + i] > vectors(second)[at + i]);
    }
    return any(above);
}

INLINE bool includes_from(const struct zone_space *space, const struct zone *outer,
                          const struct zone *inner, size_t at)
{
    for (; at < space->zone_bytes / VECTOR_BYTES; at += GROUP_VECTORS) {
        if (exceeds(inner, outer, at)) {
            return false;
        }
    }
    return true;
}

static bool includes(const struct zone_space *space, const struct zone *outer,
                     const struct zone *inner)
{
    return includes_from(space, outer, inner, 0);
}

static enum relation relation(const struct zone_space *space, const struct zone *first,
                              const struct zone *second)
{
    for (size_t at = 0; at < space->zone_bytes / VECTOR_BYTES; at += GROUP_VECTORS) {
        if (exceeds(first, second, at)) {
            return includes_from(space, first, second, at) ? RELATION_COVERS : RELATION_NONE;
        }
        if (exceeds(second, first, at)) {
            return includes_from(space, second, first, at) ? RELATION_COVERED : RELATION_NONE;
        }
    }
    return RELATION_EQUAL;
}

/* Makes the first `count` rows DBM_ZERO, and all else infinite. */
INLINE void fill_zero_rows(const struct zone_space *space, struct zone *zone, size_t count)
{
    size_t chunks = space->stride / LANES;
    size_t whole = (space->dimension - 1) / LANES;
    vec is_clock = (vec)(vec_iota() < vec_splat((lane)(space->dimension - whole * LANES)));
    vec last = vec_select(is_clock, vec_splat(DBM_ZERO), vec_splat(INFINITE));
    size_t zero_lanes = count * space->stride;
    fill(zone, zero_lanes, DBM_ZERO);
    fill((lane *)zone + zero_lanes, space->zone_bytes / LANE_BYTES - zero_lanes, INFINITE);
    for (size_t x = 0; x < count; x++) {
        vectors(zone)[x * chunks + whole] = last;
    }
}

static void zero(const struct zone_space *space, struct zone *zone)
{
    fill_zero_rows(space, zone, space->dimension);
}

static void unbounded(const struct zone_space *space, struct zone *zone)
{
    fill_zero_rows(space, zone, 1);
    for (size_t x = 1; x < space->dimension; x++) {
        row_of(space, zone, x)[x] = DBM_ZERO;
    }
}

static void up(const struct zone_space *space, struct zone *zone)
{
    for (size_t x = 1; x < space->dimension; x++) {
        row_of(space, zone, x)[0] = INFINITE;
    }
}

/* Going back, a clock stops falling when some clock reaches zero. */
static void down(const struct zone_space *space, struct zone *zone)
{
    size_t chunks = space->stride / LANES;
    for (size_t c = 0; c < chunks; c++) {
        vec least = vec_splat(INFINITE);
        for (size_t x = 1; x < space->dimension; x++) {
            least = vec_min(least, vectors(zone)[x * chunks + c]);
        }
        vectors(zone)[c] = least;
    }
    row_of(space, zone, 0)[0] = DBM_ZERO;
}

static void free_clock(const struct zone_space *space, struct zone *zone, size_t clock)
{
    fill(row_of(space, zone, clock), space->stride, INFINITE);
    for (size_t x = 0; x < space->dimension; x++) {
        lane *row = row_of(space, zone, x);
        row[clock] = row[0];
    }
    row_of(space, zone, clock)[clock] = DBM_ZERO;
}

static void reset(struct zone_space *space, struct zone *zone, size_t clock, int64_t value)
{
    fill(row_of(space, zone, clock), space->stride, INFINITE);
    row_of(space, zone, 0)[clock] = DBM_ZERO;
    if (!tighten_row(space, zone, clock, 0, dbm_weak(value))) {
        return;
    }
    /* The value is a term and upper bounds are positive, so each difference fits. */
    for (size_t x = 0; x < space->dimension; x++) {
        lane *row = row_of(space, zone, x);
        row[clock] = (lane)(row[0] == INFINITE ? INFINITE : row[0] - 2 * value);
    }
}

/* No entry lies beyond the ends of a lane, so a maximum may stop there. */
INLINE lane nearest_lane(dbm_bound bound)
{
    return (lane)(bound > INFINITE ? INFINITE : bound < LANE_MIN ? LANE_MIN : bound);
}

INLINE int64_t maximum_of(const int32_t *maxima, size_t clock)
{
    return clock == 0 || maxima[clock] == NO_LIMIT ? 0 : maxima[clock];
}

static void extrapolate(struct zone_space *space, struct zone *zone, const int32_t *maxima)
{
    lane *floors = (lane *)space->scratch->zones[SPARE_ORIGINAL];
    fill(floors, space->stride, LANE_MIN);
    for (size_t y = 1; y < space->dimension; y++) {
        floors[y] = nearest_lane(dbm_strict(-maximum_of(maxima, y)));
        if (maxima[y] == NO_LIMIT) {
            free_clock(space, zone, y);
        }
    }
    vec changed = vec_splat(0);
    for (size_t x = 0; x < space->dimension; x++) {
        vec ceiling = vec_splat(nearest_lane(dbm_weak(maximum_of(maxima, x))));
        unaligned_vec *row = vectors(row_of(space, zone, x));
        for (size_t c = 0; c < space->stride / LANES; c++) {
            vec entries = vec_select((vec)(row[c] > ceiling), vec_splat(INFINITE),
                                     vec_max(row[c], vectors(floors)[c]));
            changed |= (vec)(entries != row[c]);
            row[c] = entries;
        }
    }
    if (any(changed)) {
        close_zone(space, zone);
    }
}

/* The bound of the path from x through `via` to y. */
INLINE dbm_bound path(const struct zone_space *space, const struct zone *zone, size_t x, size_t via,
                      size_t y)
{
    lane first = row_of(space, zone, x)[via];
    lane second = row_of(space, zone, via)[y];
    return first == INFINITE || second == INFINITE ? DBM_INFINITY : dbm_add(first, second);
}

/* Whether no path implies the bound on x - y. A clock at a fixed distance from x or y does not
 * count, or two bounds would each be dropped for the other. */
static bool is_face(const struct zone_space *space, const struct zone *zone, size_t x, size_t y)
{
    lane bound = row_of(space, zone, x)[y];
    for (size_t via = 0; via < space->dimension; via++) {
        if (path(space, zone, x, via, y) == bound && path(space, zone, x, via, x) != DBM_ZERO &&
            path(space, zone, y, via, y) != DBM_ZERO) {
            return false;
        }
    }
    return true;
}

/* The faces that `other` shares with `common` are enough: any other bound of `common` is a sum of
 * these and of the zone's own. */
static bool is_worth_a_cut(const struct zone_space *space, const struct zone_cutter *cutter,
                           size_t x, size_t y)
{
    return row_of(space, cutter->other, x)[y] == row_of(space, cutter->common, x)[y] &&
           is_face(space, cutter->other, x, y) && is_face(space, cutter->common, x, y);
}

static bool find_face(const struct zone_space *space, const struct zone *zone,
                      struct zone_cutter *cutter)
{
    size_t stride = space->stride;
    for (size_t x = cutter->row, y = cutter->column; x < space->dimension; x++, y = 0) {
        const lane *bounds = row_of(space, cutter->other, x);
        for (; (y = next_tighter(bounds, row_of(space, zone, x), y, stride)) < stride; y++) {
            if (is_worth_a_cut(space, cutter, x, y)) {
                cutter->row = x;
                cutter->column = y;
                return true;
            }
        }
    }
    return false;
}

const struct zone_kernels KERNEL(zone_kernels) = {
    .vector_bytes = VECTOR_BYTES,
    .unbounded = unbounded,
    .zero = zero,
    .close = close_zone,
    .constrain = constrain,
    .intersect = intersect,
    .hull = hull,
    .relation = relation,
    .includes = includes,
    .up = up,
    .down = down,
    .free_clock = free_clock,
    .reset = reset,
    .extrapolate = extrapolate,
    .find_face = find_face,
};
