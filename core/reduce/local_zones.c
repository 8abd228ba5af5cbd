/* The variables of a zone are the timelines, and after them the clocks. A clock's value is its
 * timeline's variable minus its own. */
#include "core/reduce/local_zones.h"

#include "core/reduce/dead_variables.h"
#include "dbm/signature.h"
#include "parallel/region.h"

#include <stdlib.h>

enum { LANES = 4 };
typedef int32_t bounds __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(4), may_alias));
#define UNBOUNDED INT32_MAX

struct header {
    uint32_t compared_bytes, lane_bytes;
};

_Static_assert(sizeof(struct header) == LOCAL_HEADER_BYTES, "the header is a word");

struct local_zones {
    struct stepper stepper;
    const struct timelines *timelines;
    const struct lifetimes *lifetimes;
    struct pool *pool;
    struct expander *expander;
    size_t dimension, stride;
    const int32_t *source; /* NULL before the initial state */
    int32_t *matrix, *opposites, *latest;
    uint64_t meeting, *live;
    struct clock_limits *limits; /* of the target */
    const struct clock_limits **limit_list;
    struct zone_space *space;
    struct zone *agreed;
    bool has_overflowed;
};

static size_t dimension_of(const struct timelines *timelines)
{
    return timelines->count + timelines->system->network->clock_count - 1;
}

static size_t stride_of(const struct timelines *timelines)
{
    return (dimension_of(timelines) + LANES - 1) / LANES * LANES;
}

static size_t matrix_bytes(const struct timelines *timelines)
{
    return dimension_of(timelines) * stride_of(timelines) * sizeof(int32_t);
}

static size_t whole_words(size_t bytes)
{
    return words_for(bytes) * sizeof(uint64_t);
}

size_t local_zones_max_signature_bytes(const struct timelines *timelines)
{
    return LOCAL_HEADER_BYTES + whole_words(system_max_signature_bytes(timelines->system)) +
           matrix_bytes(timelines);
}

static struct header header_of(const void *signature)
{
    struct header header;
    memcpy(&header, signature, sizeof header);
    return header;
}

/* The header is equal within a key, so it may be compared too. */
static enum relation compare(const void *first, const void *second, size_t bytes G_GNUC_UNUSED)
{
    struct header header = header_of(first);
    return signature_order(SIMD_PORTABLE, header.lane_bytes)
        ->compare(first, second, header.compared_bytes);
}

static uint32_t summarize(const void *signature, const void *pivot, size_t bytes G_GNUC_UNUSED)
{
    struct header header = header_of(signature);
    return signature_order(SIMD_PORTABLE, header.lane_bytes)
        ->summarize(signature, pivot, header.compared_bytes);
}

static void choose_lanes(const void *first, const void *second, size_t bytes G_GNUC_UNUSED,
                         size_t pair, struct sampling *sampling)
{
    struct header header = header_of(first);
    signature_order(SIMD_PORTABLE, header.lane_bytes)
        ->choose_lanes(first, second, header.compared_bytes, pair, sampling);
}

/* A space without a column hint never packs what it compares. */
struct signature_order local_zones_order(const struct system *system)
{
    struct signature_order order = *signature_order(SIMD_PORTABLE, system->lane_bytes);
    order.compare = compare;
    order.summarize = summarize;
    order.choose_lanes = choose_lanes;
    order.compare_packed = NULL;
    return order;
}

static size_t variable_of(const struct local_zones *self, uint32_t clock)
{
    return self->timelines->count + clock - 1;
}

static int32_t *row_of(const struct local_zones *self, size_t variable)
{
    return self->matrix + variable * self->stride;
}

static int32_t sum_of(int32_t a, int32_t b)
{
    return a == UNBOUNDED || b == UNBOUNDED ? UNBOUNDED : (int32_t)dbm_add(a, b);
}

static inline bounds lesser(bounds a, bounds b)
{
    bounds is_less = a < b;
    return (a & is_less) | (b & ~is_less);
}

/* Lowers each entry of `row` to the sum of `first` and that of `rest`. */
static inline void shorten(size_t stride, int32_t *row, int32_t first, const int32_t *rest)
{
    for (size_t i = 0; i < stride; i += LANES) {
        bounds second = *(const bounds *)(rest + i);
        bounds is_unbounded = second == UNBOUNDED;
        bounds sum = (second & ~is_unbounded) + first - ((second | first) & 1);
        *(bounds *)(row + i) =
            lesser(*(bounds *)(row + i), (sum & ~is_unbounded) | (second & is_unbounded));
    }
}

/* Bounds x - y. False if nothing is left. */
static bool constrain(struct local_zones *self, size_t x, size_t y, int32_t bound)
{
    if (bound >= row_of(self, x)[y]) {
        return true;
    }
    if (sum_of(row_of(self, y)[x], bound) < DBM_ZERO) {
        return false;
    }
    for (size_t i = 0; i < self->dimension; i++) {
        int32_t *row = row_of(self, i);
        int32_t through = sum_of(row[x], bound);
        if (through < row[y]) {
            shorten(self->stride, row, through, row_of(self, y));
        }
    }
    return true;
}

static bool require(struct local_zones *self, const struct clock_atom *atoms, size_t count)
{
    bool holds = true;
    for (size_t i = 0; holds && i < count; i++) {
        size_t now = self->timelines->of_clock[atom_clock(atoms[i])];
        size_t zero = variable_of(self, atom_clock(atoms[i]));
        holds = atom_is_upper(atoms[i]) ? constrain(self, now, zero, atoms[i].bound)
                                        : constrain(self, zero, now, atoms[i].bound);
    }
    return holds;
}

static bool meet(struct local_zones *self)
{
    size_t first = (size_t)__builtin_ctzll(self->meeting);
    bool can = true;
    for (uint64_t rest = self->meeting & (self->meeting - 1); can && rest; rest &= rest - 1) {
        size_t other = (size_t)__builtin_ctzll(rest);
        can = constrain(self, first, other, DBM_ZERO) && constrain(self, other, first, DBM_ZERO);
    }
    return can;
}

static void assign(struct local_zones *self, struct clock_assignment assignment)
{
    size_t now = self->timelines->of_clock[assignment.clock];
    size_t zero = variable_of(self, assignment.clock);
    for (size_t i = 0; i < self->dimension; i++) {
        row_of(self, zero)[i] = sum_of(row_of(self, now)[i], (int32_t)dbm_weak(-assignment.value));
        row_of(self, i)[zero] = sum_of(row_of(self, i)[now], (int32_t)dbm_weak(assignment.value));
    }
    row_of(self, zero)[zero] = DBM_ZERO;
}

static void lift_upper_bounds(struct local_zones *self, size_t variable)
{
    int32_t *row = row_of(self, variable);
    for (size_t i = 0, stride = self->stride; i < stride; i += LANES) {
        *(bounds *)(row + i) = (bounds){0} + UNBOUNDED;
    }
    row[variable] = DBM_ZERO;
}

/* Lets the timelines that met run on under the target's invariants, and frees inactive clocks. */
static bool arrive(struct local_zones *self, const struct clock_step *step)
{
    struct expander *expander = self->expander;
    uint64_t paused =
        expander->target_pauses ? timelines_paused(self->timelines, expander->target) : 0;
    for (uint64_t rest = self->meeting & ~paused; rest; rest &= rest - 1) {
        lift_upper_bounds(self, (size_t)__builtin_ctzll(rest));
    }
    bool holds = require(self, step->ceilings, step->ceiling_count);
    for (uint32_t clock = 1; holds && clock < expander->system->network->clock_count; clock++) {
        struct clock_limits limits = self->limits[clock] =
            expander_limits(expander, clock, expander->target);
        size_t zero = variable_of(self, clock);
        size_t now = self->timelines->of_clock[clock];
        if (limits.ceiling != NO_CEILING) {
            holds = constrain(self, now, zero, limits.ceiling);
        } else if (limits.lower == NO_LIMIT && limits.upper == NO_LIMIT &&
                   row_of(self, zero)[now] != UNBOUNDED) {
            for (size_t i = 0; i < self->dimension; i++) {
                row_of(self, i)[zero] = UNBOUNDED;
            }
            lift_upper_bounds(self, zero);
        }
    }
    return holds;
}

static dbm_bound widened(int32_t bound)
{
    return bound == UNBOUNDED ? DBM_INFINITY : bound;
}

/* Fills the entries of `agreed` that a signature reads, for the points where all timelines are at
 * one time; false if there are none. They then are one variable, which a shortest path passes at
 * most once. */
static bool agree(struct local_zones *self)
{
    size_t count = self->timelines->count;
    int32_t *latest = self->latest;
    for (size_t i = 0, stride = self->stride; i < stride; i += LANES) {
        const int32_t *column = self->matrix + i;
        bounds least = *(const bounds *)column;
        for (size_t line = 1; line < count; line++) {
            least = lesser(least, *(const bounds *)(column + line * stride));
        }
        *(bounds *)(latest + i) = least;
    }
    for (size_t line = 0; line < count; line++) {
        if (latest[line] < DBM_ZERO) {
            return false;
        }
    }
    const int32_t *uppers = latest + count - 1;
    for (uint32_t x = 1; x < self->space->dimension; x++) {
        zone_set(self->space, self->agreed, x, 0, widened(uppers[x]));
        if (self->limits[x].upper == NO_LIMIT) {
            continue;
        }
        const int32_t *row = row_of(self, variable_of(self, x));
        int32_t floor = DBM_ZERO;
        for (size_t line = 0; line < count; line++) {
            floor = MIN(floor, row[line]);
        }
        zone_set(self->space, self->agreed, 0, x, floor);
        for (uint32_t y = 1; y < self->space->dimension; y++) {
            if (self->limits[y].lower != NO_LIMIT) {
                zone_set(self->space, self->agreed, y, x,
                         widened(MIN(row[variable_of(self, y)], sum_of(floor, uppers[y]))));
            }
        }
    }
    return true;
}

/* A bound that a step makes is a sum of no more of these than there are variables. */
static void write_matrix(struct local_zones *self, int32_t *out)
{
    const int32_t *matrix = self->matrix;
    bounds is_too_large = {0};
    for (size_t i = 0, count = self->dimension * self->stride; i < count; i += LANES) {
        bounds some = *(bounds *)(out + i) = *(const bounds *)(matrix + i);
        is_too_large |=
            (some < -MOST_LOCAL_BOUND) | ((some > MOST_LOCAL_BOUND) & (some != UNBOUNDED));
    }
    for (size_t i = 0; i < LANES; i++) {
        self->has_overflowed |= is_too_large[i] != 0;
    }
}

static void begin_step(struct local_zones *self)
{
    const struct expander *expander = self->expander;
    self->meeting = self->source ? 0 : timelines_all(self->timelines);
    for (size_t i = 0; self->source && i < expander->party_count; i++) {
        const struct move *move = expander->parties[i];
        self->meeting |= self->timelines->of_edge[move->process][move->edge];
    }
    if (self->source) {
        memcpy(self->matrix, self->source, matrix_bytes(self->timelines));
    }
    for (size_t i = 0; !self->source && i < self->dimension * self->stride; i++) {
        self->matrix[i] = i % self->stride < self->dimension ? DBM_ZERO : UNBOUNDED;
    }
}

static size_t take_step(struct stepper *stepper, const struct clock_step *step, void *out)
{
    struct local_zones *self = (struct local_zones *)stepper;
    size_t lane_bytes = self->timelines->system->lane_bytes;
    begin_step(self);
    if (!meet(self) || !require(self, step->guards, step->guard_count)) {
        return 0;
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        assign(self, step->assignments[i]);
    }
    if (!arrive(self, step) || !agree(self)) {
        return 0;
    }
    if (self->lifetimes) {
        lifetimes_forget(self->lifetimes, self->expander->target, self->live);
    }
    size_t compared =
        LOCAL_HEADER_BYTES + signature_from_zone(self->space, self->agreed, self->limit_list,
                                                 lane_bytes, (char *)out + LOCAL_HEADER_BYTES);
    memcpy(out, &(struct header){(uint32_t)compared, (uint32_t)lane_bytes}, LOCAL_HEADER_BYTES);
    memset((char *)out + compared, 0, sizeof(uint64_t));
    write_matrix(self, (int32_t *)((char *)out + whole_words(compared)));
    return self->has_overflowed ? 0 : whole_words(compared) + matrix_bytes(self->timelines);
}

static size_t load(struct stepper *stepper, const struct clock_limits *const *limits G_GNUC_UNUSED,
                   const void *signature G_GNUC_UNUSED)
{
    struct local_zones *self = (struct local_zones *)stepper;
    for (uint32_t clock = 1; clock < self->space->dimension; clock++) {
        size_t now = self->timelines->of_clock[clock];
        size_t zero = variable_of(self, clock);
        const int32_t *source = self->source;
        self->opposites[2 * (size_t)clock] =
            source ? source[now * self->stride + zero] : (int32_t)DBM_ZERO;
        self->opposites[2 * clock + 1] =
            source ? source[zero * self->stride + now] : (int32_t)DBM_ZERO;
    }
    return 0;
}

/* Only code that has failed asks, and is then taken to be reached. */
static bool admits(struct stepper *stepper G_GNUC_UNUSED,
                   const struct clock_atom *atoms G_GNUC_UNUSED, size_t count G_GNUC_UNUSED)
{
    return true;
}

struct local_zones *local_zones_new(const struct timelines *timelines,
                                    const struct lifetimes *lifetimes, enum simd simd)
{
    const struct system *system = timelines->system;
    size_t clock_count = system->network->clock_count;
    struct pool *pool = pool_new();
    struct local_zones *self = POOL_NEW(pool, struct local_zones, 1);
    int32_t *opposites = POOL_NEW(pool, int32_t, 2 * clock_count);
    *self = (struct local_zones){
        .stepper = {.load = load, .admits = admits, .step = take_step, .opposites = opposites},
        .timelines = timelines,
        .lifetimes = lifetimes,
        .pool = pool,
        .expander = expander_new(system, simd),
        .dimension = dimension_of(timelines),
        .stride = stride_of(timelines),
        .matrix = pool_alloc(pool, matrix_bytes(timelines)),
        .opposites = opposites,
        .latest = POOL_NEW(pool, int32_t, stride_of(timelines)),
        .live = POOL_NEW(pool, uint64_t, system->words),
        .limits = POOL_NEW(pool, struct clock_limits, clock_count),
        .limit_list = POOL_NEW(pool, const struct clock_limits *, clock_count),
        .space = zone_space_new(simd, sizeof(int32_t), clock_count),
    };
    self->agreed = self->space ? zone_new(self->space) : NULL;
    if (!self->agreed) {
        g_error("no memory for a zone");
    }
    zone_zero(self->space, self->agreed);
    for (size_t clock = 0; clock < clock_count; clock++) {
        self->limit_list[clock] = &self->limits[clock];
    }
    expander_borrow_stepper(self->expander, &self->stepper);
    return self;
}

void local_zones_free(struct local_zones *zones)
{
    expander_free(zones->expander);
    free(zones->agreed);
    zone_space_free(zones->space);
    pool_free(zones->pool);
}

bool local_zones_expand(struct local_zones *zones, const uint64_t *key, const void *signature,
                        struct batch *out)
{
    if (!key) {
        zones->source = NULL;
        return expander_initial(zones->expander, out) && !zones->has_overflowed;
    }
    zones->source = (const int32_t *)((const char *)signature +
                                      whole_words(header_of(signature).compared_bytes));
    expander_load_words(zones->expander, key);
    return expander_fire(zones->expander, out) && !zones->has_overflowed;
}

const struct expander *local_zones_expander(const struct local_zones *zones)
{
    return zones->expander;
}

uint64_t local_zones_meeting(const struct local_zones *zones)
{
    return zones->meeting;
}
