/* The largest lane value stands for no bound, and its negation heads a dead column. */
#include "core/ctl/outline.h"

/* Calls a function that is inlined for each width, since these run for every successor. */
#define FOR_WIDTH(function, shape, ...)                                                            \
    ((shape)->lane_bytes == 1   ? function(*(shape), 1, __VA_ARGS__)                               \
     : (shape)->lane_bytes == 2 ? function(*(shape), 2, __VA_ARGS__)                               \
                                : function(*(shape), 4, __VA_ARGS__))
#define SPECIALIZED static inline __attribute__((always_inline))

struct outline_shape outline_shape_new(const struct system *system, size_t clock_count)
{
    struct outline_shape shape = {.limits = g_new(struct clock_limits, clock_count),
                                  .lane_bytes = system->lane_bytes,
                                  .rows = g_new0(uint32_t, clock_count),
                                  .columns = g_new0(uint32_t, clock_count),
                                  .row_of = g_new0(uint32_t, clock_count),
                                  .column_of = g_new0(uint32_t, clock_count)};
    for (uint32_t i = 0; i < clock_count; i++) {
        shape.limits[i] = (struct clock_limits){i, NO_LIMIT, NO_LIMIT, NO_CEILING};
    }
    return shape;
}

void outline_shape_free(struct outline_shape *shape)
{
    g_free(shape->limits);
    g_free(shape->rows);
    g_free(shape->columns);
    g_free(shape->row_of);
    g_free(shape->column_of);
}

void outline_shape_set(struct outline_shape *shape, const struct system *system,
                       const uint64_t *key)
{
    size_t rows = 1;
    size_t columns = 1;
    for (uint32_t clock = 1, count = system->network->clock_count; clock < count; clock++) {
        struct clock_limits limits = subject_limits(&system->subjects[clock], key);
        shape->limits[clock] = limits;
        shape->rows[rows] = shape->columns[columns] = clock;
        shape->row_of[clock] = (uint32_t)rows;
        shape->column_of[clock] = (uint32_t)columns;
        rows += limits.lower != NO_LIMIT;
        columns += limits.upper != NO_LIMIT;
    }
    shape->row_count = rows;
    shape->column_count = columns;
}

SPECIALIZED dbm_bound floor_of(struct outline_shape shape, size_t width, const void *lanes,
                               size_t column)
{
    dbm_bound floor = lanes_get(lanes, width, column * shape.row_count);
    return floor == -lanes_largest(width) ? dbm_strict(-shape.limits[shape.columns[column]].upper)
                                          : floor;
}

/* An entry that says nothing gets what the bounds of its two clocks imply, so that it compares
 * well. Column 0 comes first, and has the upper bounds. */
SPECIALIZED void widen(struct outline_shape shape, size_t width, void *lanes)
{
    int64_t none = lanes_largest(width);
    for (size_t column = 0; column < shape.column_count; column++) {
        size_t first = column * shape.row_count;
        bool is_live = lanes_get(lanes, width, first) != -none;
        dbm_bound floor = floor_of(shape, width, lanes, column);
        for (size_t row = 1; row < shape.row_count; row++) {
            const struct clock_limits *limits = &shape.limits[shape.rows[row]];
            dbm_bound entry = lanes_get(lanes, width, first + row);
            if (shape.rows[row] == shape.columns[column]) {
                entry = DBM_ZERO;
            } else if (!is_live || entry >= signature_cap(limits->lower, floor)) {
                dbm_bound upper = column ? lanes_get(lanes, width, row) : limits->ceiling;
                entry = upper >= none ? none : dbm_add(upper, floor);
            }
            lanes_set(lanes, width, first + row, entry);
        }
    }
}

SPECIALIZED void narrow(struct outline_shape shape, size_t width, void *lanes)
{
    for (size_t first = 0; first < shape.column_count * shape.row_count; first += shape.row_count) {
        dbm_bound floor = lanes_get(lanes, width, first);
        for (size_t row = 1; row < shape.row_count; row++) {
            dbm_bound cap = floor == -lanes_largest(width)
                                ? floor
                                : signature_cap(shape.limits[shape.rows[row]].lower, floor);
            lanes_set(lanes, width, first + row, MIN(lanes_get(lanes, width, first + row), cap));
        }
    }
}

SPECIALIZED void join(struct outline_shape shape, size_t width, void *lanes, const void *other)
{
    for (size_t i = 0; i < shape.column_count * shape.row_count; i++) {
        lanes_set(lanes, width, i, MAX(lanes_get(lanes, width, i), lanes_get(other, width, i)));
    }
}

SPECIALIZED void spread(struct outline_shape shape, size_t width, const void *lanes, bool delays,
                        struct zone_space *space, struct zone *zone)
{
    /* Writing a lane could change anything but a local. */
    struct zone_space local = *space;
    for (size_t column = delays; column < shape.column_count; column++) {
        uint32_t x = shape.columns[column];
        zone_set(&local, zone, 0, x, floor_of(shape, width, lanes, column));
        for (size_t row = 1; row < shape.row_count; row++) {
            dbm_bound entry = lanes_get(lanes, width, column * shape.row_count + row);
            if (entry != lanes_largest(width)) {
                zone_set(&local, zone, shape.rows[row], x, entry);
            }
        }
        if (x && shape.limits[x].ceiling != NO_CEILING) {
            zone_set(&local, zone, x, 0,
                     MIN(shape.limits[x].ceiling, zone_get(&local, zone, x, 0)));
        }
    }
    space->fault = local.fault;
}

void outline_from_signature(const struct outline_shape *shape, void *lanes)
{
    FOR_WIDTH(widen, shape, lanes);
}

void outline_to_signature(const struct outline_shape *shape, void *lanes)
{
    FOR_WIDTH(narrow, shape, lanes);
}

void outline_join(const struct outline_shape *shape, void *lanes, const void *other)
{
    FOR_WIDTH(join, shape, lanes, other);
}

void outline_to_zone(const struct outline_shape *shape, const void *lanes, bool delays,
                     struct zone_space *space, struct zone *zone)
{
    zone_unbounded(space, zone);
    FOR_WIDTH(spread, shape, lanes, delays, space, zone);
    zone_close(space, zone);
}

/* Whether the bound on low - high contradicts this one on high - low. Either may be clock 0. */
static bool contradict(const struct outline_shape *shape, const void *lanes, uint32_t low,
                       uint32_t high, dbm_bound sum)
{
    size_t width = shape->lane_bytes;
    size_t column = shape->column_of[high];
    dbm_bound entry = low ? lanes_get(lanes, width, column * shape->row_count + shape->row_of[low])
                          : floor_of(*shape, width, lanes, column);
    return entry != lanes_largest(width) && dbm_add(entry, sum) < DBM_ZERO;
}

bool outline_may_meet(const struct outline_shape *shape, const void *lanes,
                      const struct clock_atom *atoms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t clock = atom_clock(atoms[i]);
        bool is_upper = atom_is_upper(atoms[i]);
        if (contradict(shape, lanes, is_upper ? 0 : clock, is_upper ? clock : 0, atoms[i].bound)) {
            return false;
        }
        for (size_t k = 0; is_upper && k < count; k++) {
            if (!atom_is_upper(atoms[k]) && contradict(shape, lanes, atom_clock(atoms[k]), clock,
                                                       dbm_add(atoms[i].bound, atoms[k].bound))) {
                return false;
            }
        }
    }
    return true;
}
