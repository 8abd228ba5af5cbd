#include "core/semantics/diagonals.h"

#include <stdlib.h>

/* A bound with more possible values than this counts with those that searches have met. */
enum { FEW_VALUES = 8 };

static int compare_clocks(const void *left, const void *right)
{
    const uint32_t *a = left;
    const uint32_t *b = right;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

static int compare_tests(const void *left, const void *right)
{
    const struct clock_test *a = left;
    const struct clock_test *b = right;
    int order = compare_clocks(a, b);
    return order ? order : (a->bound > b->bound) - (a->bound < b->bound);
}

static struct clock_test oriented(struct clock_test test)
{
    return test.first < test.second ? test : clock_test_negated(test);
}

static bool is_diagonal(struct clock_test test)
{
    return test.first && test.second && test.first != test.second;
}

struct finder {
    struct pool *pool;
    struct diagonals *found;
    GHashTable *seen; /* of gint64 */
};

/* False once there are too many. */
static bool add(struct finder *finder, struct clock_test test)
{
    if (!is_diagonal(test)) {
        return true;
    }
    test = oriented(test);
    gint64 key = (test.bound * NETWORK_MAX_CLOCKS + test.first) * NETWORK_MAX_CLOCKS + test.second;
    if (!g_hash_table_contains(finder->seen, &key)) {
        g_hash_table_add(finder->seen, g_memdup2(&key, sizeof key));
        *POOL_APPEND(finder->pool, finder->found->tests, finder->found->count) = test;
    }
    return finder->found->count <= MAX_DIAGONALS && llabs(test.bound) < INT32_MAX;
}

/* Adds the values of `series` that `use` can have. */
static bool add_series(struct finder *finder, const struct clock_use *use,
                       const struct clock_use *series)
{
    int64_t last = MIN(series->values.high, use->values.high);
    for (int64_t value = series->values.low; value <= last; value += series->stride) {
        struct clock_test tests[2];
        size_t count = clock_tests_of(use->first, use->second, use->op, value, tests);
        for (size_t i = 0; value >= use->values.low && i < count; i++) {
            if (!add(finder, tests[i])) {
                return false;
            }
        }
    }
    return true;
}

static bool add_tested(struct finder *finder, const struct clock_use *use,
                       const struct lessons *lessons)
{
    if (!use->second || use->first == use->second) {
        return true;
    }
    if ((use->values.high - use->values.low) / use->stride < FEW_VALUES) {
        return add_series(finder, use, use);
    }
    finder->found->is_partial = true;
    bool fits = true;
    for (size_t i = 0; fits && lessons && i < lessons->differences->len; i++) {
        const struct clock_use *series = clock_use_at(lessons->differences, i);
        fits = series->first != use->first || series->second != use->second ||
               add_series(finder, use, series);
    }
    return fits;
}

/* After x = y + c, a test of x is one of y. */
static bool add_copied(struct finder *finder, struct clock_test test, const struct clock_use *copy)
{
    if (copy->first == test.second) {
        test = clock_test_negated(test);
    }
    if (!copy->second || copy->first != test.first || copy->second == test.second) {
        return true;
    }
    for (int64_t value = MAX(copy->values.low, 0); value <= copy->values.high;
         value += copy->stride) {
        if (!add(finder, (struct clock_test){copy->second, test.second, test.bound - 2 * value})) {
            return false;
        }
    }
    return true;
}

static bool add_all(struct finder *finder, const struct survey *survey)
{
    bool fits = true;
    for (size_t i = 0; fits && i < survey->tests->len; i++) {
        fits = add_tested(finder, clock_use_at(survey->tests, i), survey->observations->lessons);
    }
    for (size_t i = 0; survey->has_copies && i < finder->found->count; i++) {
        for (size_t k = 0; fits && k < survey->assignments->len; k++) {
            fits =
                add_copied(finder, finder->found->tests[i], clock_use_at(survey->assignments, k));
        }
    }
    return fits;
}

static void group_by_pair(struct pool *pool, struct diagonals *diagonals)
{
    qsort(diagonals->tests, diagonals->count, sizeof *diagonals->tests, compare_tests);
    for (uint32_t i = 0; i < diagonals->count; i++) {
        struct clock_test test = diagonals->tests[i];
        if (i == 0 || compare_clocks(&test, &diagonals->tests[i - 1]) != 0) {
            *POOL_APPEND(pool, diagonals->pairs, diagonals->pair_count) =
                (struct clock_pair){test.first, test.second, i, i};
        }
        diagonals->pairs[diagonals->pair_count - 1].end++;
    }
}

const char *diagonals_find(const struct survey *survey, struct pool *pool,
                           struct diagonals *diagonals)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    *diagonals = (struct diagonals){0};
    if (!add_all(&(struct finder){pool, diagonals, seen}, survey)) {
        const struct clock *clocks = survey->network->clocks;
        struct clock_test last = diagonals->tests[diagonals->count - 1];
        return pool_printf(
            pool, "differences of clocks, among them %s - %s, need more than %d constraints%s",
            clocks[last.first].name, clocks[last.second].name, MAX_DIAGONALS,
            survey->has_copies ? "; each copy with an offset makes new ones" : "");
    }
    if (diagonals->count == 0) {
        return NULL;
    }
    group_by_pair(pool, diagonals);
    for (size_t i = 0; i < diagonals->pair_count; i++) {
        struct clock_pair pair = diagonals->pairs[i];
        for (size_t k = 0; k < survey->stopped->len; k++) {
            uint32_t clock = clock_use_at(survey->stopped, k)->first;
            if (clock == pair.first || clock == pair.second) {
                return pool_printf(pool, "the stopwatch %s is compared with another clock",
                                   survey->network->clocks[clock].name);
            }
        }
    }
    return NULL;
}

static const struct clock_test *find(const struct diagonals *diagonals, struct clock_test test)
{
    test = oriented(test);
    return diagonals->count
               ? bsearch(&test, diagonals->tests, diagonals->count, sizeof test, compare_tests)
               : NULL;
}

static bool is_foreseen(const void *diagonals, const struct clock_test *test)
{
    return !is_diagonal(*test) || find(diagonals, *test);
}

void diagonals_guard_program(const struct diagonals *diagonals, struct program *program)
{
    program->is_foreseen = diagonals->is_partial ? is_foreseen : NULL;
    program->foresight = diagonals;
}

size_t diagonals_lookup(const struct diagonals *diagonals, struct clock_test test, bool *is_negated)
{
    const struct clock_test *found = find(diagonals, test);
    g_assert(found);
    *is_negated = found->first != test.first;
    return (size_t)(found - diagonals->tests);
}

size_t diagonals_pair_of(const struct diagonals *diagonals, uint32_t one, uint32_t other)
{
    struct clock_pair key = {.first = MIN(one, other), .second = MAX(one, other)};
    const struct clock_pair *found =
        diagonals->count
            ? bsearch(&key, diagonals->pairs, diagonals->pair_count, sizeof key, compare_clocks)
            : NULL;
    return found ? (size_t)(found - diagonals->pairs) : diagonals->pair_count;
}
