#include "core/check/growth.h"

#include "core/semantics/survey.h"

struct growth {
    struct network *network;
    const struct expr *predicate;
    GPtrArray *trees;
    struct observations observations;
    struct survey survey;
};

struct growth *growth_new(struct network *network, const struct expr *predicate,
                          const struct expr *const *terms, size_t term_count)
{
    struct growth *self = g_new(struct growth, 1);
    *self = (struct growth){network, predicate, .trees = g_ptr_array_new()};
    g_ptr_array_add(self->trees, (void *)predicate);
    for (size_t i = 0; i < term_count; i++) {
        g_ptr_array_add(self->trees, (void *)terms[i]);
    }
    self->observations.goals = (const struct expr *const *)self->trees->pdata;
    self->observations.goal_count = self->trees->len;
    survey_init(&self->survey, network, &self->observations);
    return self;
}

void growth_free(struct growth *growth)
{
    survey_clear(&growth->survey);
    g_ptr_array_unref(growth->trees);
    g_free(growth);
}

bool growth_has_stopwatches(const struct growth *growth)
{
    return growth->survey.stopped->len > 0;
}

int64_t growth_largest_constant(const struct growth *growth)
{
    int64_t largest = growth->survey.largest_assigned;
    for (size_t i = 0; i < growth->survey.tests->len; i++) {
        largest = MAX(largest, clock_use_at(growth->survey.tests, i)->values.low);
    }
    return largest;
}

static bool is_copied(const struct growth *self, uint32_t clock)
{
    const GArray *assignments = self->survey.assignments;
    bool copied = false;
    for (size_t i = 0; i < assignments->len; i++) {
        copied |= clock_use_at(assignments, i)->first == clock &&
                  clock_use_at(assignments, i)->second != 0;
    }
    return copied;
}

bool growth_is_copied(const struct growth *growth, const struct expr *term)
{
    g_autoptr(GArray) clocks = ranges_handles(growth->survey.ranges, term);
    bool copied = false;
    for (size_t i = 0; i < clocks->len; i++) {
        copied |= is_copied(growth, g_array_index(clocks, uint32_t, i));
    }
    return copied;
}

/* While this holds, neither the clock nor one that it may be copied from is set to a number. So the
 * least of them grows at least as time does. */
static const struct expr *stays_unset(const struct growth *self, uint32_t clock, bool *is_listed)
{
    struct network *network = self->network;
    const GArray *assignments = self->survey.assignments;
    const struct expr *sources = expr_constant(network, 1);
    int64_t largest = 0;
    is_listed[clock] = true;
    for (size_t i = 0; i < assignments->len; i++) {
        const struct clock_use *use = clock_use_at(assignments, i);
        if (use->first == clock && use->second == 0) {
            largest = MAX(largest, use->values.high);
        } else if (use->first == clock && !is_listed[use->second]) {
            sources = expr_and(network, sources, stays_unset(self, use->second, is_listed));
        }
    }
    return expr_and(network, expr_clock_bound(network, clock, OP_GREATER, (int32_t)largest),
                    sources);
}

/* On some run, at every instant, the term can come to give this clock where the predicate holds,
 * without the clock being set on the way. `until` says whether time may pass on that way. */
static const struct expr *stays_readable(const struct growth *self, const struct expr *term,
                                         uint32_t clock, enum temporal until)
{
    struct network *network = self->network;
    bool *is_listed = POOL_NEW(network->pool, bool, network->clock_count);
    const struct expr *is_unset = stays_unset(self, clock, is_listed);
    const struct expr *is_given =
        expr_binary(network, OP_EQUAL, term, expr_constant(network, (int32_t)clock), term->where);
    const struct expr *is_read =
        expr_and(network, expr_and(network, self->predicate, is_given), is_unset);
    return expr_temporal(
        network, TEMPORAL_EG,
        EXPR_NEW(network, (.kind = EXPR_TEMPORAL, .temporal = until), is_unset, is_read));
}

/* The converse holds since a long enough run to a reading passes a cycle of regions on which time
 * advances. */
const struct expr *growth_unbounded(const struct growth *growth, const struct expr *term)
{
    struct network *network = growth->network;
    g_autoptr(GArray) clocks = ranges_handles(growth->survey.ranges, term);
    const struct expr *any = expr_constant(network, 0);
    for (size_t i = 0; i < clocks->len; i++) {
        uint32_t clock = g_array_index(clocks, uint32_t, i);
        any = expr_or(network, any, stays_readable(growth, term, clock, TEMPORAL_EU));
    }
    return expr_temporal(network, TEMPORAL_EF, any);
}

const struct expr *growth_sweeps(const struct growth *growth, const struct expr *term, int32_t from)
{
    struct network *network = growth->network;
    g_autoptr(GArray) clocks = ranges_handles(growth->survey.ranges, term);
    const struct expr *any = expr_constant(network, 0);
    for (size_t i = 0; i < clocks->len; i++) {
        uint32_t clock = g_array_index(clocks, uint32_t, i);
        const struct expr *sweep = stays_readable(growth, term, clock, TEMPORAL_EU_AT_ONCE);
        if (from != FROM_ANY_VALUE) {
            sweep = expr_and(network, expr_clock_bound(network, clock, OP_LESS_EQUAL, from), sweep);
        }
        /* A copy may skip values. */
        any = is_copied(growth, clock) ? any : expr_or(network, any, sweep);
    }
    return expr_temporal(network, TEMPORAL_EF, any);
}
