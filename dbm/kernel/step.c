/* Loading a source, and the stages of a step. */
#include "dbm/step.h"

#include "dbm/kernel/step_output.h"

#include <stdlib.h>
#include <string.h>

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
    struct outlet few[FEW_CHUNKS];
    struct outlet *outlets = chunks <= FEW_CHUNKS ? few : space->outlets;
    size_t plan_count = plan_rows(chunks, lines.twice_lower, true, outlets);
    vec *columns = space->columns;
    lane *floors = lanes(space->source_floors);
    int32_t *opposites = space->opposites;
    uint32_t *column_clock = space->column_clocks;
    EACH_CHUNK (c) {
        EACH_CLOCK (x, c, present(lines.twice_upper[c])) {
            vec *column = &columns[x * chunks];
            EACH_BELOW (i, plan_count) {
                vec *chunk = &column[chunk_of(outlets, chunks, i)];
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
    EACH_BELOW (i, plan_count) {
        column_bytes += outlets[i].plan.bytes;
    }
    return space->column_count * column_bytes;
}

/* Lowers the upper bounds `uppers` by the paths through a column and then `bound`. Each such path
 * is at least zero and may fill the sign bit, hence the unsigned minimum. */
INLINE vec tightened(vec uppers, vec column, vec bound)
{
    return vec_min_unsigned(uppers, vec_add(column, vec_even(bound)) &
                                        (vec)((word_vec)bound | (word_vec)vec_splat(~1)));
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
        const uint32_t *end = space->column_clocks + space->column_count;
        dbm_bound bound = guards[i].bound;
        for (const uint32_t *next = space->column_clocks + 1; next < end; next++) {
            size_t x = *next;
            dbm_bound raised = (row[x * chunks * LANES] + (bound & ~1)) & (bound | ~1);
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
            uppers[c] = tightened(uppers[c], space->columns[x * chunks + c],
                                  vec_splat((lane)guards[i].bound));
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
            space->spilled.before[c] = lines->before[c];
        }
        apply_copies(space, step, lanes(space->spilled.before));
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
        size_t first = chunks > FEW_CHUNKS ? clock / LANES : 0;
        size_t count = chunks > FEW_CHUNKS ? 1 : chunks;
        EACH_BELOW (c, count) {
            vec lowered = vec_select(lane_of_clock(c, clock - first * LANES),
                                     vec_splat((lane)step->ceilings[i].bound), vec_splat(LANE_MAX));
            limits.ceiling[first + c] = vec_min(limits.ceiling[first + c], lowered);
        }
    }
    EACH_CHUNK (c) {
        space->spilled.wiped[c] = lines->wiped[c];
        space->spilled.twice_upper[c] = limits.twice_upper[c];
        space->spilled.ceiling[c] = limits.ceiling[c];
    }
}

/* Column x after the assignments, but for the paths via clock 0. */
INLINE const vec *direct_column(const struct workspace *space, size_t chunks, const vec *columns,
                                size_t x)
{
    return lanes(space->spilled.wiped)[x] > 0 ? space->unbounded : &columns[x * chunks];
}

enum clocks { ALL_CLOCKS, RUNNING_CLOCKS, STOPPED_CLOCKS };

INLINE uint64_t with_ceilings(const struct workspace *space, const struct step_lines *lines,
                              size_t c, enum clocks which)
{
    vec mask = (vec)(lines->limits.ceiling[c] < vec_splat(LANE_MAX));
    if (which != ALL_CLOCKS) {
        mask &=
            which == RUNNING_CLOCKS ? (vec)(space->running[c] > 0) : (vec)(space->running[c] < 0);
    }
    return vec_byte_mask(mask);
}

/* Lowers `after` by some of the target's ceilings. False if the zone lies above one. The paths via
 * clock 0 all come down to the least span from a clock's floor to its ceiling. A stopped clock's
 * ceiling does not hold back a running one. */
INLINE bool apply_ceilings(struct workspace *space, size_t chunks, const vec *columns,
                           const struct step_lines *lines, enum clocks which)
{
    const lane *ceilings = lanes(space->spilled.ceiling);
    const lane *floors = lanes(space->floors);
    vec *direct = lines->spare;
    dbm_bound span = LANE_MAX;
    EACH_CHUNK (c) {
        direct[c] = vec_splat(LANE_MAX);
    }
    EACH_CHUNK (chunk) {
        EACH_CLOCK (x, chunk, with_ceilings(space, lines, chunk, which)) {
            dbm_bound own_span = dbm_add(floors[x], ceilings[x]);
            span = own_span < span ? own_span : span;
            const vec *column = direct_column(space, chunks, columns, x);
            vec ceiling = vec_splat(ceilings[x]);
            EACH_CHUNK (c) {
                direct[c] = tightened(direct[c], column[c], ceiling);
            }
        }
    }
    EACH_CHUNK (c) {
        vec bounds =
            tightened(vec_max(direct[c], lines->wiped[c]), lines->before[c], vec_splat((lane)span));
        if (which == STOPPED_CLOCKS) {
            bounds = vec_max(bounds, space->running[c]);
        }
        lines->after[c] = vec_min(lines->after[c], bounds);
    }
    return span >= DBM_ZERO;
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
    if (!apply_ceilings(space, chunks, columns, lines, ALL_CLOCKS)) {
        return false;
    }
    if (stops) {
        mark_running(space, chunks, step);
        EACH_CHUNK (c) {
            vec cap = vec_add(lines->limits.twice_lower[c], vec_splat(2));
            lines->before[c] = lines->after[c];
            lines->after[c] = vec_min(cap, vec_max(lines->after[c], space->running[c]));
        }
        apply_ceilings(space, chunks, columns, lines, RUNNING_CLOCKS);
        apply_ceilings(space, chunks, columns, lines, STOPPED_CLOCKS);
    }
    return true;
}

INLINE size_t take_step(struct workspace *space, size_t chunks, const struct clock_step *step,
                        bool stops, void *out)
{
    vec registers[STEP_LINES * FEW_CHUNKS];
    vec *line = chunks <= FEW_CHUNKS ? registers : space->scratch;
    const struct step_lines lines = {
        .limits = {line, line + chunks, line + 2 * chunks},
        .before = line + 3 * chunks,
        .after = line + 4 * chunks,
        .wiped = line + 5 * chunks,
        .spare = line + 6 * chunks,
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

static size_t load_double(struct stepper *stepper, const struct clock_limits *const *limits,
                          const void *signature)
{
    return load(workspace_of(stepper), 2, limits, signature);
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
    if (space->chunks <= FEW_CHUNKS) {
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

static size_t step_double(struct stepper *stepper, const struct clock_step *step, void *out)
{
    if (step->stopped_count) {
        return step_stopped(workspace_of(stepper), step, out);
    }
    return take_step(workspace_of(stepper), 2, step, false, out);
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
        .load = chunks == 1   ? load_short
                : chunks == 2 ? load_double
                              : load_long,
        .loosen = loosen,
        .admits = admits,
        .entry = entry,
        .step = chunks == 1   ? step_short
                : chunks == 2 ? step_double
                              : step_long,
        .opposites = space->opposites,
    };
    return &space->public;
}

struct stepper *(*const KERNEL(make_stepper))(size_t clock_count) = make;
