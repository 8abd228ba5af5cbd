/* The two solvers against brute force, and the choice of simple numbers. */
#include "core/trace/outlook.h"
#include "core/trace/schedule.h"
#include "tests/lang/reading.h"

enum { INSTANTS = 4, LARGEST = 2 };

static struct schedule random_schedule(GRand *random, int pairs)
{
    struct schedule schedule = schedule_new();
    schedule.instant_count = INSTANTS;
    for (int i = g_rand_int_range(random, 1, 7); i > 0; i--) {
        g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(struct time_term));
        for (int k = 0; k < 2 * pairs; k++) {
            struct time_term term = {g_rand_int_range(random, 0, INSTANTS), k % 2 ? 1 : -1};
            g_array_append_val(terms, term);
        }
        dbm_bound bound =
            g_rand_int_range(random, (int)dbm_strict(-LARGEST), (int)dbm_weak(LARGEST) + 1);
        struct time_constraint constraint = schedule_phrase(&schedule, terms, bound);
        g_array_append_vals(schedule.constraints, &constraint, constraint.term_count > 0);
    }
    return schedule;
}

static bool holds_in_ticks(const struct schedule *schedule, const int *ticks, int unit)
{
    bool holds = true;
    for (size_t i = 0; holds && i < schedule->constraints->len; i++) {
        struct time_constraint constraint = schedule_constraint(schedule, i);
        const struct time_term *terms = schedule_terms(schedule, constraint);
        int sum = 0;
        for (size_t k = 0; k < constraint.term_count; k++) {
            sum += terms[k].factor * ticks[terms[k].instant];
        }
        holds = sum < unit * dbm_constant(constraint.bound) + dbm_is_weak(constraint.bound);
    }
    return holds;
}

/* Complete for differences if the unit is at least the number of instants. */
static bool is_solvable_in(const struct schedule *schedule, int unit)
{
    int longest = (LARGEST + 1) * unit;
    for (int a = 0; a <= 3 * longest; a++) {
        for (int b = a; b <= 3 * longest; b++) {
            for (int c = b; c <= 3 * longest; c++) {
                if (holds_in_ticks(schedule, (int[]){0, a, b, c}, unit)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static void assert_solution(const struct schedule *schedule, mpq_t *times)
{
    assert_int_equal(mpq_sgn(times[0]), 0);
    for (size_t i = 1; i < INSTANTS; i++) {
        assert_true(mpq_cmp(times[i - 1], times[i]) <= 0);
    }
    for (size_t i = 0; i < schedule->constraints->len; i++) {
        assert_true(schedule_holds(schedule, schedule_constraint(schedule, i), times));
    }
}

static void both_solvers_decide_differences_exactly(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    mpq_t *times = rationals_new(INSTANTS);
    for (int round = 0; round < 3000; round++) {
        struct schedule schedule = random_schedule(random, 1);
        bool is_solvable = is_solvable_in(&schedule, INSTANTS);
        assert_int_equal(schedule_solve_sums(&schedule, times), is_solvable);
        if (is_solvable) {
            assert_solution(&schedule, times);
        }
        assert_int_equal(schedule_solve_differences(&schedule, times), is_solvable);
        if (is_solvable) {
            assert_solution(&schedule, times);
        }
        for (size_t i = 0; i < INSTANTS && is_solvable_in(&schedule, 1); i++) {
            assert_int_equal(mpz_get_ui(mpq_denref(times[i])), 1);
        }
        schedule_free(&schedule);
    }
    rationals_free(times, INSTANTS);
}

static void sums_are_solved_whenever_a_grid_holds_a_solution(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    mpq_t *times = rationals_new(INSTANTS);
    for (int round = 0; round < 2000; round++) {
        struct schedule schedule = random_schedule(random, 3);
        if (schedule_solve(&schedule, times)) {
            assert_solution(&schedule, times);
        } else {
            assert_false(is_solvable_in(&schedule, 6));
        }
        schedule_free(&schedule);
    }
    rationals_free(times, INSTANTS);
}

static void the_simplest_number_of_a_window_has_the_least_denominator(void **state)
{
    (void)state;
    const struct {
        const char *from, *to;
        bool is_open;
        const char *simplest;
    } cases[] = {{"2", "5", false, "2"},        {"2", "5", true, "3"},
                 {"2", "3", true, "5/2"},       {"1/3", "1/2", true, "2/5"},
                 {"1/3", "1/2", false, "1/2"},  {"22/7", "22/7", false, "22/7"},
                 {"0", "1/100", true, "1/101"}, {"3.14", "3.15", true, "22/7"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct window window = {.excludes_from = cases[i].is_open, .excludes_to = cases[i].is_open};
        g_autoptr(GString) text = g_string_new(NULL);
        mpq_t simplest;
        mpq_inits(window.from, window.to, simplest, NULL);
        assert_true(rational_parse(window.from, cases[i].from));
        assert_true(rational_parse(window.to, cases[i].to));
        window_simplest(&window, simplest);
        rational_append(text, simplest);
        assert_string_equal(text->str, cases[i].simplest);
        mpq_clears(window.from, window.to, simplest, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_solvers_decide_differences_exactly),
        cmocka_unit_test(sums_are_solved_whenever_a_grid_holds_a_solution),
        cmocka_unit_test(the_simplest_number_of_a_window_has_the_least_denominator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
