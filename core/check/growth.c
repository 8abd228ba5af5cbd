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

/* Marks the clocks that this one may get its value from, and itself. */
static void mark_sources(const struct growth *self, uint32_t clock, bool *is_source)
{
    const GArray *assignments = self->survey.assignments;
    is_source[clock] = true;
    for (size_t i = 0; i < assignments->len; i++) {
        const struct clock_use *use = clock_use_at(assignments, i);
        if (use->first == clock && use->second && !is_source[use->second]) {
            mark_sources(self, use->second, is_source);
        }
    }
}

/* A family has the number of its first clock. */
static const uint32_t *find_families(const struct growth *self, const bool *matters)
{
    size_t count = self->network->clock_count;
    uint32_t *families = POOL_NEW(self->network->pool, uint32_t, count);
    bool *sources = g_new0(bool, count *count);
    for (uint32_t clock = 1; clock < count; clock++) {
        if (matters[clock]) {
            mark_sources(self, clock, &sources[clock * count]);
            uint32_t first = 1;
            while (!sources[clock * count + first] || !sources[first * count + clock]) {
                first++;
            }
            families[clock] = first;
        }
    }
    g_free(sources);
    return families;
}

struct growth_claim growth_claim_of(const struct growth *growth, const struct expr *term)
{
    struct network *network = growth->network;
    g_autoptr(GArray) clocks = ranges_handles(growth->survey.ranges, term);
    bool *matters = POOL_NEW(network->pool, bool, network->clock_count);
    struct reading *readings = POOL_NEW(network->pool, struct reading, clocks->len);
    for (size_t i = 0; i < clocks->len; i++) {
        uint32_t clock = g_array_index(clocks, uint32_t, i);
        const struct expr *is_given = expr_binary(
            network, OP_EQUAL, term, expr_constant(network, (int32_t)clock), term->where);
        /* The test of the clock keeps it active. */
        readings[i] = (struct reading){
            clock, expr_and(network, expr_and(network, growth->predicate, is_given),
                            expr_clock_bound(network, clock, OP_GREATER, 0))};
        mark_sources(growth, clock, matters);
    }
    return (struct growth_claim){readings, clocks->len, find_families(growth, matters),
                                 GROWTH_BY_TIME, FROM_ANY_VALUE};
}

bool growth_may_accumulate(const struct growth *growth, const struct growth_claim *claim)
{
    const GArray *assignments = growth->survey.assignments;
    bool may = false;
    for (size_t i = 0; i < assignments->len; i++) {
        const struct clock_use *use = clock_use_at(assignments, i);
        may |= use->values.high > 0 && claim->families[use->first] &&
               claim->families[use->first] == claim->families[use->second];
    }
    return may;
}
