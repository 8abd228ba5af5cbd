#include "core/trace/schedule.h"

struct schedule schedule_new(void)
{
    return (struct schedule){1, g_array_sized_new(FALSE, FALSE, sizeof(struct time_term), 1),
                             .constraints =
                                 g_array_new(FALSE, FALSE, sizeof(struct time_constraint))};
}

void schedule_free(struct schedule *schedule)
{
    g_array_unref(schedule->terms);
    g_array_unref(schedule->constraints);
}

static int earlier_first(const void *left, const void *right)
{
    const struct time_term *a = left;
    const struct time_term *b = right;
    return (a->instant > b->instant) - (a->instant < b->instant);
}

struct time_constraint schedule_phrase(struct schedule *schedule, GArray *terms, dbm_bound bound)
{
    struct time_constraint constraint = {schedule->terms->len, 0, bound};
    g_array_sort(terms, earlier_first);
    const struct time_term *items = (const struct time_term *)terms->data;
    for (size_t i = 0; i < terms->len;) {
        struct time_term sum = {items[i].instant, 0};
        for (; i < terms->len && items[i].instant == sum.instant; i++) {
            sum.factor += items[i].factor;
        }
        if (sum.factor) {
            g_array_append_val(schedule->terms, sum);
            constraint.term_count++;
        }
    }
    return constraint;
}

bool schedule_holds(const struct schedule *schedule, struct time_constraint constraint,
                    mpq_t *times)
{
    const struct time_term *terms = schedule_terms(schedule, constraint);
    mpq_t sum;
    mpq_t product;
    mpq_inits(sum, product, NULL);
    for (size_t i = 0; i < constraint.term_count; i++) {
        mpq_set_si(product, terms[i].factor, 1);
        mpq_mul(product, product, times[terms[i].instant]);
        mpq_add(sum, sum, product);
    }
    int order = mpq_cmp_si(sum, dbm_constant(constraint.bound), 1);
    mpq_clears(sum, product, NULL);
    return order < 0 || (order == 0 && dbm_is_weak(constraint.bound));
}

bool schedule_solve(const struct schedule *schedule, mpq_t *times)
{
    bool has_sums = false;
    for (size_t i = 0; i < schedule->constraints->len; i++) {
        struct time_constraint constraint = schedule_constraint(schedule, i);
        if (constraint.term_count == 0 && constraint.bound < DBM_ZERO) {
            return false;
        }
        has_sums |=
            constraint.term_count > 2 ||
            (constraint.term_count && ABS(schedule_terms(schedule, constraint)->factor) > 1);
    }
    return has_sums ? schedule_solve_sums(schedule, times)
                    : schedule_solve_differences(schedule, times);
}
