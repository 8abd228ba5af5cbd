#include "core/check/growth.h"

#include "core/eval/numbers.h"
#include "core/semantics/survey.h"

struct growth {
    struct network *network;
    struct observations observations;
    struct survey survey;
    int64_t largest_constant;
};

static int64_t raised_by_tests(int64_t largest, const GArray *tests)
{
    for (size_t i = 0; i < tests->len; i++) {
        largest = MAX(largest, clock_use_at(tests, i)->values.low);
    }
    return largest;
}

struct growth *growth_new(struct network *network, const struct expr *const *trees, size_t count)
{
    struct growth *self = g_rc_box_new0(struct growth);
    self->network = network;
    self->observations.goals =
        count ? pool_copy(network->pool, trees, count * sizeof(void *)) : NULL;
    self->observations.goal_count = count;
    survey_init(&self->survey, network, &self->observations);
    self->largest_constant = raised_by_tests(self->survey.largest_assigned, self->survey.tests);
    return self;
}

struct growth *growth_share(struct growth *growth)
{
    return g_rc_box_acquire(growth);
}

static void clear_growth(void *growth)
{
    survey_clear(&((struct growth *)growth)->survey);
}

void growth_release(struct growth *growth)
{
    g_rc_box_release_full(growth, clear_growth);
}

bool growth_has_stopwatches(const struct growth *growth)
{
    return growth->survey.stopped->len > 0;
}

int64_t growth_largest_constant(const struct growth *growth, const struct expr *predicate)
{
    g_autoptr(GArray) tests = clock_uses_new();
    clock_uses_tested(growth->survey.ranges, predicate, tests);
    return raised_by_tests(growth->largest_constant, tests);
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

struct growth_claim growth_claim_of(const struct growth *growth, const struct expr *predicate,
                                    const struct expr *term)
{
    struct network *network = growth->network;
    g_autoptr(GArray) clocks = ranges_handles(growth->survey.ranges, term);
    bool *matters = POOL_NEW(network->pool, bool, network->clock_count);
    struct reading *readings = POOL_NEW(network->pool, struct reading, clocks->len);
    for (size_t i = 0; i < clocks->len; i++) {
        uint32_t clock = number_at(clocks, i);
        const struct expr *is_given = expr_binary(
            network, OP_EQUAL, term, expr_constant(network, (int32_t)clock), term->where);
        /* The test of the clock keeps it active. */
        readings[i] =
            (struct reading){clock, expr_and(network, expr_and(network, predicate, is_given),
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
