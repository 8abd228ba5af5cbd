#include "core/eval/numbers.h"
#include "core/semantics/demands.h"

/* Of one clock. Each may be evaluated for every state. */
enum { MOST_VARYING_BOUNDS = 16 };

struct clock_bounds {
    struct varying_bound *items;
    size_t count;
    bool are_too_many;
};

struct varying_demands {
    struct writers *writers;
    struct clock_bounds by_clock[];
};

struct varying_demands *varying_demands_new(const struct analysis *analysis)
{
    const struct survey *survey = analysis->survey;
    bool may_vary = survey->observations->may_vary_limits && !survey->has_copies &&
                    analysis->diagonals->count == 0;
    struct writers *writers = may_vary ? writers_find(survey) : NULL;
    if (!writers) {
        return NULL;
    }
    struct varying_demands *self = pool_alloc(
        analysis->pool, sizeof *self + survey->network->clock_count * sizeof *self->by_clock);
    self->writers = writers;
    return self;
}

static bool others_may_raise(const struct analysis *self, const struct varying_bound *bound)
{
    for (size_t i = 0; i < bound->writer_count; i++) {
        struct edge_id writer = bound->writers[i];
        if (writer.process != bound->process &&
            !edge_always_sets(self, writer.process, writer.edge, bound->clock)) {
            return true;
        }
    }
    return false;
}

/* NULL if the clock has too many, or another process may raise it. */
static struct varying_bound *varying_bound_for(struct analysis *self, uint32_t process,
                                               const struct clock_use *test)
{
    struct clock_bounds *bounds = &self->varying->by_clock[test->first];
    size_t i = 0;
    while (i < bounds->count && !varying_bound_is(&bounds->items[i], process, test)) {
        i++;
    }
    if (i == MOST_VARYING_BOUNDS) {
        bounds->are_too_many = true;
        return NULL;
    }
    if (i == bounds->count) {
        *POOL_APPEND(self->pool, bounds->items, bounds->count) =
            varying_bound_new(self->varying->writers, self->pool, process, test);
    }
    return others_may_raise(self, &bounds->items[i]) ? NULL : &bounds->items[i];
}

/* The bound counts at the location, and at all that lead there without setting the clock. Before an
 * edge that may change it, its top counts instead. */
static void demand_varying(struct analysis *self, struct varying_bound *bound, uint32_t location,
                           struct clock_limits wanted)
{
    if (!accept_demand(self, &wanted)) {
        return;
    }
    uint32_t process = bound->process;
    uint8_t sides =
        (wanted.lower == NO_LIMIT ? 0 : SIDE_LOWER) | (wanted.upper == NO_LIMIT ? 0 : SIDE_UPPER);
    demand_limits(self, (struct place){process, location}, limits_on(bound->clock, sides, 0));
    const struct grouping *arrivals = &self->processes[process].arrivals;
    g_autoptr(GArray) pending = numbers_new();
    g_array_append_val(pending, location);
    while (pending->len) {
        location = numbers_pop(pending);
        if ((bound->sides[location] & sides) == sides) {
            continue;
        }
        bound->sides[location] |= sides;
        for (size_t i = arrivals->starts[location]; i < arrivals->starts[location + 1]; i++) {
            struct edge_id edge = {process, arrivals->items[i]};
            uint32_t source = self->survey->network->processes[process].edges[edge.edge].source;
            if (edge_always_sets(self, process, edge.edge, bound->clock)) {
                continue;
            }
            if (varying_bound_is_written(bound, edge)) {
                demand_limits(self, (struct place){process, source}, wanted);
            } else {
                g_array_append_val(pending, source);
            }
        }
    }
}

bool demand_as_varying(struct analysis *self, struct place place, const struct clock_use *test,
                       struct clock_limits wanted)
{
    if (!self->varying || place.process == EVERYWHERE ||
        !bound_may_vary(self->varying->writers, test)) {
        return false;
    }
    struct varying_bound *bound = varying_bound_for(self, place.process, test);
    if (bound) {
        demand_varying(self, bound, place.location, wanted);
    }
    return bound != NULL;
}

/* Keeps the bounds that can make a difference. Where there are too many, none is kept, so that
 * equal processes stay equal. */
static void collect_bounds(struct analysis *self, const struct clock_bounds *bounds)
{
    for (size_t i = 0; i < bounds->count; i++) {
        struct varying_bound *bound = &bounds->items[i];
        size_t count = self->survey->network->processes[bound->process].location_count;
        bool counts = false;
        for (size_t k = 0; k < count; k++) {
            if (!bound->sides[k]) {
                continue;
            }
            struct clock_limits *limits = &limit_table_of(self, bound->process, bound->clock)[k];
            if (bounds->are_too_many) {
                raise_to(limits, limits_on(bound->clock, bound->sides[k], bound->top));
            }
            bound->sides[k] &= (limits->lower < bound->top ? SIDE_LOWER : 0) |
                               (limits->upper < bound->top ? SIDE_UPPER : 0);
            counts |= bound->sides[k] != 0;
        }
        if (counts) {
            *POOL_APPEND(self->pool, self->limits->bounds, self->limits->bound_count) = *bound;
        }
    }
}

void varying_demands_finish(struct analysis *self)
{
    if (self->varying) {
        for (size_t clock = 1; clock < self->survey->network->clock_count; clock++) {
            collect_bounds(self, &self->varying->by_clock[clock]);
        }
        writers_free(self->varying->writers);
    }
}
