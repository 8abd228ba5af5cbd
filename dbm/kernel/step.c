/* A column is kept as a line of vectors with a lane for every clock, so that limits, resets and
 * bounds all line up. Lanes of clocks without an L hold anything, and are never written out. */
#include "dbm/step.h"

#include "dbm/kernel/pack.h"

#include <stdlib.h>
#include <string.h>

enum { DEAD = LANE_MIN + 1 };

/* Lines that describe the limits. Absent limits are negative. */
struct limit_lines {
    vec *twice_lower, *twice_upper, *ceiling;
};

/* Lines that a step works on. When a line is one vector they live in registers. */
struct step_lines {
    struct limit_lines limits;
    vec *before; /* upper bounds before the delay */
    vec *after;  /* and after it */
    vec *wiped;  /* LANE_MAX where a clock is reset, else LANE_MIN */
};

enum { STEP_LINES = 6 };

/* All that writing one chunk of each column needs. */
struct outlet {
    struct pack_plan plan;
    vec wiped;
    vec through_strict, through_weak; /* added to such a lower bound to go via clock 0 */
    vec loosest;                      /* the entries of a zone without constraints */
    uint64_t rows;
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
    vec *spilled;       /* limits and resets of the step, to be read lane by lane */
    vec *running;       /* like `wiped`, for clocks that advance */
    vec *scratch;
    struct outlet *outlets;
    uint32_t *column_clocks;
    size_t column_count;
    int32_t *opposites;
    struct clock_assignment *origins;
};

/* One function body serves lines of one vector and of many: `chunks` is a constant in the first. */
#define EACH_CHUNK(c) for (size_t c = 0; c < chunks; c++) /* NOLINT */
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

INLINE uint64_t present(vec limit)
{
    return vec_byte_mask((vec)(limit > vec_splat(-1)));
}

INLINE void set_lane(vec *line, size_t chunks, uint32_t clock, lane value)
{
    vec *chunk = &line[chunks == 1 ? 0 : clock / LANES];
    vec mask = (vec)(vec_iota() == vec_splat((lane)(clock % LANES)));
    *chunk = vec_select(mask, vec_splat(value), *chunk);
}

INLINE lane ceiling_lane(int32_t ceiling)
{
    /* NO_CEILING is all ones below its sign, at every width. */
    return (lane)(ceiling & LANE_MAX);
}

/* Lowers the upper bounds `uppers` by the paths through a column and then `bound`. Each such path
 * is at least zero and may fill the sign bit, hence the unsigned minimum. */
INLINE vec tightened(vec uppers, vec column, int64_t bound)
{
    vec strictness = vec_splat((lane)(bound | ~1));
    return vec_min_unsigned(uppers, vec_add(column, vec_splat((lane)(bound & ~1))) & strictness);
}

/* Makes an outlet for each chunk that holds some row, and returns their number. */
INLINE size_t plan_rows(size_t chunks, const vec *twice_lower, bool unpacks, struct outlet *outlets)
{
    size_t count = 0;
    EACH_CHUNK (c) {
        uint64_t rows = present(twice_lower[c]);
        if (chunks == 1 || rows) {
            outlets[count].chunk = c;
            outlets[count++].plan = pack_plan(rows, unpacks);
        }
    }
    return count;
}

INLINE size_t load(struct workspace *space, size_t chunks, const struct clock_limits *const *limits,
                   const char *signature)
{
    struct limit_lines lines = space->limits;
    size_t clock_count = space->clock_count;
    for (size_t x = 1; x < clock_count; x++) {
        struct clock_limits limit = *limits[x];
        lanes(lines.twice_lower)[x] = (lane)(2 * limit.lower);
        lanes(lines.twice_upper)[x] = (lane)(2 * limit.upper);
        lanes(lines.ceiling)[x] = ceiling_lane(limit.ceiling);
    }
    struct outlet single;
    struct outlet *outlets = chunks == 1 ? &single : space->outlets;
    size_t plan_count = plan_rows(chunks, lines.twice_lower, true, outlets);
    vec *columns = space->columns;
    lane *floors = lanes(space->source_floors);
    int32_t *opposites = space->opposites;
    uint32_t *column_clock = space->column_clocks;
    EACH_CHUNK (c) {
        EACH_CLOCK (x, c, present(lines.twice_upper[c])) {
            vec *column = &columns[x * chunks];
            for (size_t i = 0; i < plan_count; i++) {
                vec *chunk = &column[chunks == 1 ? 0 : outlets[i].chunk];
                if (signature) {
                    *chunk = unpack(&outlets[i].plan, signature);
                    signature += outlets[i].plan.bytes;
                } else {
                    *chunk = vec_splat(DBM_ZERO);
                }
            }
            floors[x] = lanes(column)[0];
            opposites[2 * x + 1] = (int32_t)floors[x];
            *column_clock++ = (uint32_t)x;
        }
    }
    space->column_count = (size_t)(column_clock - space->column_clocks);
    for (size_t y = 1; y < clock_count; y++) {
        opposites[2 * y] = (int32_t)lanes(columns)[y];
    }
    size_t column_bytes = 0;
    for (size_t i = 0; i < plan_count; i++) {
        column_bytes += outlets[i].plan.bytes;
    }
    return space->column_count * column_bytes;
}

/* Sets `floors` under the guards. False if they leave nothing. */
INLINE bool raise_floors(struct workspace *space, size_t chunks, const struct clock_atom *guards,
                         size_t count)
{
    EACH_CHUNK (c) {
        space->floors[c] = space->source_floors[c];
    }
    lane *floors = lanes(space->floors);
    for (size_t i = 0; i < count; i++) {
        if (atom_is_upper(guards[i])) {
            continue;
        }
        if (!stepper_admits(&space->public, guards[i])) {
            return false;
        }
        const lane *row = lanes(space->columns) + atom_clock(guards[i]);
        for (size_t k = 1; k < space->column_count; k++) {
            size_t x = space->column_clocks[k];
            dbm_bound raised = dbm_add(guards[i].bound, row[x * chunks * LANES]);
            raised = raised < floors[x] ? raised : floors[x];
            floors[x] = (lane)(raised > DEAD ? raised : DEAD);
        }
    }
    return true;
}

INLINE bool fits_under(const struct workspace *space, size_t clock, int64_t bound)
{
    return lanes(space->floors)[clock] > dbm_negate(bound);
}

INLINE bool apply_guards(struct workspace *space, size_t chunks, const struct clock_atom *guards,
                         size_t count, vec *uppers)
{
    if (!raise_floors(space, chunks, guards, count)) {
        return false;
    }
    EACH_CHUNK (c) {
        uppers[c] = space->columns[c];
    }
    for (size_t i = 0; i < count; i++) {
        size_t x = atom_clock(guards[i]);
        if (!atom_is_upper(guards[i])) {
            continue;
        }
        if (!fits_under(space, x, guards[i].bound)) {
            return false;
        }
        EACH_CHUNK (c) {
            uppers[c] = tightened(uppers[c], space->columns[x * chunks + c], guards[i].bound);
        }
    }
    return true;
}

static lane clamped(dbm_bound bound)
{
    return (lane)(bound < DEAD ? DEAD : bound < LANE_MAX ? bound : LANE_MAX - 1);
}

/* Copies move lanes, so the guarded matrix is written out whole, with all assignments made. A copy
 * of a clock that lacks a limit lies beyond its own: its column is dead, or its row at the caps. */
static void apply_copies(struct workspace *space, const struct clock_step *step, const lane *uppers)
{
    size_t line_lanes = space->chunks * LANES;
    struct clock_assignment *origins = space->origins;
    for (uint32_t x = 0; x < space->clock_count; x++) {
        origins[x] = (struct clock_assignment){x, x, 0};
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        origins[step->assignments[i].clock] = step->assignments[i];
    }
    for (size_t x = 0; x < space->clock_count; x++) {
        size_t source = origins[x].source;
        const lane *from = lanes(space->columns) + source * line_lanes;
        lane *to = lanes(space->copied) + x * line_lanes;
        lane floor = lanes(space->floors)[source];
        bool is_dead = floor == DEAD || lanes(space->limits.twice_upper)[source] < 0;
        for (size_t y = 0; y < space->clock_count; y++) {
            dbm_bound bound = dbm_add(uppers[origins[y].source], floor);
            bound = bound < from[origins[y].source] ? bound : from[origins[y].source];
            bound += 2 * ((dbm_bound)origins[y].value - origins[x].value);
            bool has_row = lanes(space->limits.twice_lower)[origins[y].source] >= 0;
            to[y] = clamped(is_dead ? DEAD : has_row ? bound : LANE_MAX);
        }
    }
    for (size_t x = 0; x < space->clock_count; x++) {
        lanes(space->floors)[x] = lanes(space->copied)[x * line_lanes];
    }
}

/* Returns the columns to go on with. A reset clock's row and column are marked in `wiped`, and then
 * come out of the paths via clock 0 alone. */
INLINE const vec *apply_assignments(struct workspace *space, size_t chunks,
                                    const struct clock_step *step, const struct step_lines *lines)
{
    EACH_CHUNK (c) {
        lines->wiped[c] = vec_splat(LANE_MIN);
    }
    if (__builtin_expect(step->copies, false)) {
        EACH_CHUNK (c) {
            space->spilled[c] = lines->before[c];
        }
        apply_copies(space, step, lanes(space->spilled));
        EACH_CHUNK (c) {
            lines->before[c] = space->copied[c];
        }
        return space->copied;
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        struct clock_assignment reset = step->assignments[i];
        set_lane(lines->wiped, chunks, reset.clock, LANE_MAX);
        set_lane(lines->before, chunks, reset.clock, (lane)dbm_weak(reset.value));
        lanes(space->floors)[reset.clock] = (lane)dbm_weak(-reset.value);
    }
    return space->columns;
}

INLINE void apply_changes(struct workspace *space, size_t chunks, const struct clock_step *step,
                          const struct step_lines *lines)
{
    struct limit_lines limits = lines->limits;
    EACH_CHUNK (c) {
        limits.twice_lower[c] = space->limits.twice_lower[c];
        limits.twice_upper[c] = space->limits.twice_upper[c];
        limits.ceiling[c] = space->limits.ceiling[c];
    }
    for (size_t i = 0; i < step->change_count; i++) {
        struct clock_limits change = step->changes[i];
        set_lane(limits.twice_lower, chunks, change.clock, (lane)(2 * change.lower));
        set_lane(limits.twice_upper, chunks, change.clock, (lane)(2 * change.upper));
        set_lane(limits.ceiling, chunks, change.clock, ceiling_lane(change.ceiling));
    }
    for (size_t i = 0; i < step->ceiling_count; i++) {
        uint32_t clock = atom_clock(step->ceilings[i]);
        vec *chunk = &limits.ceiling[chunks == 1 ? 0 : clock / LANES];
        vec lowered = vec_splat(LANE_MAX);
        set_lane(&lowered, 1, clock, (lane)step->ceilings[i].bound);
        *chunk = vec_min(*chunk, lowered);
    }
    EACH_CHUNK (c) {
        space->spilled[c] = lines->wiped[c];
        space->spilled[chunks + c] = limits.twice_upper[c];
        space->spilled[2 * chunks + c] = limits.ceiling[c];
    }
}

/* Column x after the assignments, but for the paths via clock 0. */
INLINE const vec *direct_column(const struct workspace *space, size_t chunks, const vec *columns,
                                size_t x)
{
    return lanes(space->spilled)[x] > 0 ? space->unbounded : &columns[x * chunks];
}

INLINE bool is_stopped(const struct workspace *space, size_t clock)
{
    return lanes(space->running)[clock] < 0;
}

/* Lowers `after` by the target's ceilings. False if the zone lies above one. With `stops`, the
 * differences between running and stopped clocks have lost their bounds. */
INLINE bool apply_ceilings(struct workspace *space, size_t chunks, const vec *columns,
                           const struct step_lines *lines, bool stops)
{
    EACH_CHUNK (chunk) {
        EACH_CLOCK (x, chunk,
                    vec_byte_mask((vec)(lines->limits.ceiling[chunk] < vec_splat(LANE_MAX)))) {
            int64_t ceiling = (int64_t)lanes(space->spilled + 2 * chunks)[x];
            if (!fits_under(space, x, ceiling)) {
                return false;
            }
            const vec *column = direct_column(space, chunks, columns, x);
            lane floor = lanes(space->floors)[x];
            EACH_CHUNK (c) {
                vec via_zero = vec_add(lines->before[c], vec_splat((lane)(floor & ~1))) &
                               vec_splat((lane)(floor | ~1));
                vec entries = vec_min(vec_max(column[c], lines->wiped[c]), via_zero);
                vec lowered = tightened(lines->after[c], entries, ceiling);
                if (stops && is_stopped(space, x)) {
                    lowered = vec_select((vec)(space->running[c] > 0), lines->after[c], lowered);
                }
                lines->after[c] = lowered;
            }
        }
    }
    return true;
}

INLINE void mark_running(struct workspace *space, size_t chunks, const struct clock_step *step)
{
    EACH_CHUNK (c) {
        space->running[c] = vec_splat(LANE_MAX);
    }
    lanes(space->running)[0] = LANE_MIN;
    for (size_t i = 0; i < step->stopped_count; i++) {
        lanes(space->running)[step->stopped[i]] = LANE_MIN;
    }
}

/* Sets `after` to the upper bounds of the successor, capped. */
INLINE bool let_time_pass(struct workspace *space, size_t chunks, const vec *columns,
                          const struct clock_step *step, const struct step_lines *lines, bool stops)
{
    vec frees = vec_splat(step->delays && !stops ? LANE_MAX : LANE_MIN);
    EACH_CHUNK (c) {
        vec cap = vec_add(lines->limits.twice_lower[c], vec_splat(2));
        lines->after[c] = vec_min(cap, vec_max(lines->before[c], frees));
    }
    set_lane(lines->after, chunks, 0, DBM_ZERO);
    if (!apply_ceilings(space, chunks, columns, lines, false)) {
        return false;
    }
    if (stops) {
        mark_running(space, chunks, step);
        EACH_CHUNK (c) {
            vec cap = vec_add(lines->limits.twice_lower[c], vec_splat(2));
            lines->before[c] = lines->after[c];
            lines->after[c] = vec_min(cap, vec_max(lines->after[c], space->running[c]));
        }
        apply_ceilings(space, chunks, columns, lines, true);
    }
    return true;
}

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
    outlet->rows = present(twice_lower);
}

/* The bytes of the lanes that are tighter than in a zone without constraints. */
INLINE int count_tight(const struct outlet *outlet, vec entries)
{
    return __builtin_popcountll(vec_byte_mask((vec)(entries < outlet->loosest)) & outlet->rows);
}

INLINE size_t write_signature(struct workspace *space, size_t chunks, const vec *columns,
                              const struct step_lines *lines, bool stops, char *start)
{
    struct outlet single;
    struct outlet *outlets = chunks == 1 ? &single : space->outlets;
    const struct outlet *end =
        outlets + plan_rows(chunks, lines->limits.twice_lower, false, outlets);
    const lane *floors = lanes(space->floors);
    const lane *wiped = lanes(space->spilled);
    const lane *twice_upper = lanes(space->spilled + chunks);
    const vec *unbounded = space->unbounded;
    char *out = start;
    int tight = 0;
    for (struct outlet *outlet = outlets; outlet < end; outlet++) {
        size_t c = chunks == 1 ? 0 : outlet->chunk;
        prepare_outlet(outlet, lines, c);
        out = pack(&outlet->plan, lines->after[c], out);
        /* The diagonal is tight in every zone. */
        uint64_t diagonal = present(lines->limits.twice_upper[c]) & outlet->rows;
        tight += count_tight(outlet, lines->after[c]) - __builtin_popcountll(diagonal);
    }
    EACH_CHUNK (chunk) {
        uint64_t unwritten = chunk == 0 ? ~(uint64_t)1 : UINT64_MAX;
        EACH_CLOCK (x, chunk, present(lines->limits.twice_upper[chunk]) & unwritten) {
            const vec *column = wiped[x] > 0 ? unbounded : &columns[x * chunks];
            vec floor = vec_splat(floors[x]);
            vec is_weak = (vec)((floor & 1) != 0);
            vec least = vec_select((vec)(vec_add(floor, vec_splat(twice_upper[x])) > 0),
                                   vec_splat(LANE_MAX), vec_splat(DEAD));
            for (const struct outlet *outlet = outlets; outlet < end; outlet++) {
                size_t c = chunks == 1 ? 0 : outlet->chunk;
                vec direct = vec_max(column[c], outlet->wiped);
                vec through = vec_select(is_weak, outlet->through_weak, outlet->through_strict);
                if (stops && is_stopped(space, x)) {
                    direct = vec_max(direct, space->running[c]);
                    through = through_zero(lines->after[c], lines->limits.twice_lower[c],
                                           dbm_is_weak(floors[x]));
                }
                vec entries = vec_min(vec_min(direct, vec_add(through, floor & ~1)), least);
                tight += count_tight(outlet, entries);
                out = pack(&outlet->plan, entries, out);
            }
        }
    }
    space->public.is_unconstrained = tight == -LANE_BYTES;
    return (size_t)(out - start);
}

INLINE size_t take_step(struct workspace *space, size_t chunks, const struct clock_step *step,
                        bool stops, void *out)
{
    vec registers[STEP_LINES];
    vec *line = chunks == 1 ? registers : space->scratch;
    const struct step_lines lines = {
        .limits = {line, line + chunks, line + 2 * chunks},
        .before = line + 3 * chunks,
        .after = line + 4 * chunks,
        .wiped = line + 5 * chunks,
    };
    if (!apply_guards(space, chunks, step->guards, step->guard_count, lines.before)) {
        return 0;
    }
    const vec *columns = apply_assignments(space, chunks, step, &lines);
    apply_changes(space, chunks, step, &lines);
    if (!let_time_pass(space, chunks, columns, step, &lines, stops)) {
        return 0;
    }
    return write_signature(space, chunks, columns, &lines, stops, out);
}

static struct workspace *workspace_of(struct stepper *stepper)
{
    return (struct workspace *)stepper;
}

static size_t load_short(struct stepper *stepper, const struct clock_limits *const *limits,
                         const void *signature)
{
    return load(workspace_of(stepper), 1, limits, signature);
}

static size_t load_long(struct stepper *stepper, const struct clock_limits *const *limits,
                        const void *signature)
{
    return load(workspace_of(stepper), workspace_of(stepper)->chunks, limits, signature);
}

static size_t step_stopped(struct workspace *space, const struct clock_step *step, void *out)
{
    return take_step(space, space->chunks, step, step->delays, out);
}

static size_t step_long(struct stepper *stepper, const struct clock_step *step, void *out)
{
    struct workspace *space = workspace_of(stepper);
    if (space->chunks < 2) {
        __builtin_unreachable();
    }
    return step->stopped_count ? step_stopped(space, step, out)
                               : take_step(space, space->chunks, step, false, out);
}

static size_t step_short(struct stepper *stepper, const struct clock_step *step, void *out)
{
    if (step->stopped_count) {
        return step_stopped(workspace_of(stepper), step, out);
    }
    return take_step(workspace_of(stepper), 1, step, false, out);
}

static bool admits(struct stepper *stepper, const struct clock_atom *atoms, size_t count)
{
    struct workspace *space = workspace_of(stepper);
    return apply_guards(space, space->chunks, atoms, count, space->scratch);
}

static void loosen(struct stepper *stepper)
{
    struct workspace *space = workspace_of(stepper);
    size_t chunks = space->chunks;
    for (size_t k = 0; k < space->column_count; k++) {
        size_t x = space->column_clocks[k];
        vec *column = &space->columns[x * chunks];
        EACH_CHUNK (c) {
            column[c] = vec_add(space->limits.twice_lower[c], vec_splat(2));
        }
        lanes(column)[0] = lanes(space->source_floors)[x] = DBM_ZERO;
        space->opposites[2 * x + 1] = DBM_ZERO;
    }
    for (size_t y = 1; y < space->clock_count; y++) {
        space->opposites[2 * y] = (int32_t)lanes(space->columns)[y];
    }
}

static dbm_bound entry(struct stepper *stepper, uint32_t y, uint32_t x)
{
    struct workspace *space = workspace_of(stepper);
    return lanes(&space->columns[x * space->chunks])[y];
}

/* Hands out parts of one allocation. With no base, it only measures. */
struct carver {
    char *base;
    size_t used;
};

static void *carve(struct carver *carver, size_t bytes)
{
    char *part = carver->base ? carver->base + carver->used : NULL;
    carver->used += (bytes + 63) & ~(size_t)63;
    return part;
}

static struct workspace lay_out(struct carver *carver, size_t clock_count)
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
    space.spilled = carve(carver, 3 * line);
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

static struct stepper *make(size_t clock_count)
{
    struct carver carver = {0};
    lay_out(&carver, clock_count);
    carver = (struct carver){.base = aligned_alloc(64, carver.used)};
    if (!carver.base) {
        return NULL;
    }
    struct workspace laid_out = lay_out(&carver, clock_count);
    memset(carver.base, 0, (size_t)((char *)laid_out.copied - carver.base));
    struct workspace *space = memcpy(carver.base, &laid_out, sizeof laid_out);
    size_t chunks = space->chunks;
    EACH_CHUNK (c) {
        space->limits.twice_lower[c] = space->limits.twice_upper[c] = vec_splat(NO_LIMIT);
        space->limits.ceiling[c] = space->unbounded[c] = vec_splat(LANE_MAX);
    }
    lanes(space->limits.twice_lower)[0] = lanes(space->limits.twice_upper)[0] = 0;
    space->public = (struct stepper){
        .load = chunks == 1 ? load_short : load_long,
        .loosen = loosen,
        .admits = admits,
        .entry = entry,
        .step = chunks == 1 ? step_short : step_long,
        .opposites = space->opposites,
    };
    return &space->public;
}

struct stepper *(*const KERNEL(make_stepper))(size_t clock_count) = make;
