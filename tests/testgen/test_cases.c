#include "core/game/burst.h"
#include "core/testgen/survey.h"
#include "tests/testgen/exercise.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define HEAD                                                                                       \
    "system:s\nevent:a\nevent:b\nevent:c\nevent:p\nevent:q\nevent:r\nevent:tau\nclock:1:x\nclock:" \
    "1:y\nprocess:P\n"
#define GOAL                                                                                       \
    "system:g\nevent:p\nevent:r\nevent:tau\nprocess:G\nlocation:G:s{initial:}\nlocation:G:t{"      \
    "labels:accepting}\n"
#define FOR_PURPOSE                                                                                \
    ((struct generation){.clock_count = DEFAULT_RESOURCE, .max_constant = DEFAULT_RESOURCE})

enum { A, B, C, P, Q, R, TENTHS = 10 };

static uint32_t cooperations_for(const char *text)
{
    struct exercise exercise;
    exercise_open(&exercise, text, GOAL "edge:G:s:t:r{}\n", FOR_PURPOSE);
    const struct script *script = exercise_script(&exercise, 0);
    uint32_t count = ranks_at_start(script->ranks, script->automaton)->cooperations;
    exercise_close(&exercise);
    return count;
}

static void a_rank_counts_the_choices_left_to_the_implementation(void **state)
{
    (void)state;
#define SITES(invariant)                                                                           \
    HEAD "location:P:s{initial:}\nlocation:P:t{" invariant "}\nlocation:P:u{" invariant            \
         "}\nlocation:P:v{}\nedge:P:s:t:a{do:x=0}\n"
#define CHAIN "edge:P:t:u:p{do:x=0}\nedge:P:u:v:r{}\n"
    assert_int_equal(cooperations_for(SITES("invariant:x<=2") CHAIN), 0);
    assert_int_equal(cooperations_for(SITES("") CHAIN), 2);
    assert_int_equal(cooperations_for(SITES("invariant:x<=2") CHAIN "edge:P:t:v:q{provided:x>1}\n"),
                     1);
    assert_int_equal(
        cooperations_for(SITES("invariant:x<=2") CHAIN
                         "edge:P:t:v:q{provided:x>1}\nedge:P:t:u:b{provided:x>=1 : do:x=0}\n"),
        0);
    /* An output wins a tie. */
    assert_int_equal(
        cooperations_for(SITES("invariant:x<=2") CHAIN
                         "edge:P:t:v:q{provided:x>=1}\nedge:P:t:u:b{provided:x>=1 : do:x=0}\n"),
        1);
}

static struct test_result run_on(struct exercise *exercise, const struct blueprint *blueprint,
                                 uint32_t seed, int64_t unit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct mock mock = {.blueprint = blueprint, random, .most_lag = unit / TENTHS};
    struct trial trial = exercise_trial(exercise, &mock, seed);
    trial.time.unit = unit;
    trial.time.tolerance = unit / TENTHS;
    trial.steps = 100;
    struct test_result result = exercise->suite ? test_off_line(exercise_script(exercise, 0),
                                                                exercise->suite->tests, &trial)
                                                : test_on_line(exercise->specification, &trial);
    mock_close(&mock);
    return result;
}

static enum test_verdict verdict_on(struct exercise *exercise, const struct blueprint *blueprint,
                                    uint32_t seed, int64_t unit)
{
    struct test_result result = run_on(exercise, blueprint, seed, unit);
    test_result_clear(&result);
    return result.verdict;
}

/* Only an a in (1, 2) leads to r, and q may come instead until 1 later. */
static void a_test_steers_to_its_goal(void **state)
{
    (void)state;
    const struct blueprint blueprint = {
        4,
        2,
        5,
        3,
        {{0}, {2, .constant = 1}},
        {{0, 1, A, .resets = 4},
         {0, 3, .letter = B},
         {1, 2, R, .guard = {{1, 2, 1, true, true}, {1, 2, 2, false, true}}},
         {1, 3, .letter = Q},
         {2, 3, .letter = A}},
        {0, 2, 4, 5, 5}};
    g_autofree char *text = blueprint_text(&blueprint);
    struct exercise exercise;
    exercise_open(&exercise, text, GOAL "edge:G:s:t:r{}\n", FOR_PURPOSE);
    assert_true(exercise.is_exact);
    for (uint32_t seed = 0; seed < 20; seed++) {
        struct test_result result = run_on(&exercise, &blueprint, seed, 0);
        assert_int_equal(result.verdict, TEST_PASS);
        assert_true(g_regex_match_simple("^(9/8|5/4|11/8|3/2|13/8|7/4|15/8) a [0-9/]+ r$",
                                         result.trace, 0, 0));
        assert_int_equal(result.steps, 2 * result.starts);
        test_result_clear(&result);
    }
    exercise_close(&exercise);
}

static void a_silent_goal_is_passed_only_once_it_can_be_met(void **state)
{
    (void)state;
    const struct blueprint blueprint = {
        2, 1, 1, 3, .edges = {{0, 1, SILENT, .guard = {{1, 0, 3, .is_lower = true}}}}, {0, 1, 1}};
    g_autofree char *text = blueprint_text(&blueprint);
    struct exercise exercise;
    exercise_open(&exercise, text, GOAL "edge:G:s:t:tau{}\n", FOR_PURPOSE);
    struct test_result result = run_on(&exercise, &blueprint, 0, 0);
    assert_int_equal(result.verdict, TEST_PASS);
    assert_string_equal(result.trace, "3");
    test_result_clear(&result);
    exercise_close(&exercise);
}

/* After an a that this guard allows, p comes in [2, deadline]. */
static struct blueprint responder(int earliest, int latest, int deadline)
{
    return (struct blueprint){
        2,
        1,
        2,
        5,
        {{0}, {1, .constant = deadline}},
        {{0, 1, A, {{1, 0, earliest, .is_lower = true}, {1, .constant = latest}}, 2},
         {1, 0, P, {{1, 0, 2, .is_lower = true}}, 2}},
        {0, 1, 2}};
}

static void in_real_time_a_fault_after_a_point_guard_is_inconclusive(void **state)
{
    (void)state;
    for (int latest = 1; latest <= 2; latest++) {
        struct blueprint specification = responder(1, latest, 3);
        struct blueprint slow = responder(0, 5, 4);
        struct blueprint lenient = responder(0, 5, 3);
        g_autofree char *text = blueprint_text(&specification);
        struct exercise exercise;
        exercise_open(&exercise, text, NULL, (struct generation){0});
        enum test_verdict verdict = verdict_on(&exercise, &lenient, 0, UNIT);
        assert_true(verdict == TEST_PASS || (verdict == TEST_INCONC && latest == 1));
        assert_int_equal(verdict_on(&exercise, &slow, 0, UNIT),
                         latest == 1 ? TEST_INCONC : TEST_FAIL);
        assert_int_equal(verdict_on(&exercise, &slow, 0, 0), TEST_FAIL);
        exercise_close(&exercise);
    }
}

static struct dating follow(const char *text, struct sighting input, struct sighting output,
                            int64_t end)
{
    struct exercise exercise;
    exercise_open(&exercise, text, NULL, (struct generation){0});
    struct estimate *estimate = estimate_new(exercise.specification, simd_best(), &exercise.pace);
    struct dating dating =
        estimate_follow(estimate, &(struct burst){TENTHS, 0, input, &output,
                                                  output.letter != NO_LETTER, end, true});
    estimate_free(estimate);
    exercise_close(&exercise);
    return dating;
}

static void a_burst_fails_only_if_no_dating_is_allowed(void **state)
{
    (void)state;
    const char *text = HEAD
        "location:P:s{initial: : invariant:x<=3}\nlocation:P:t{}\nlocation:P:u{invariant:y<=1}\n"
        "edge:P:s:t:p{provided:x>2}\nedge:P:s:u:a{do:y=0}\nedge:P:t:t:a{}\nedge:P:u:t:q{}\nedge:P:"
        "s:s:b{}\n";
    const struct sighting none = {.letter = NO_LETTER};
    assert_false(follow(text, none, (struct sighting){P, 19, 20}, 20).exists);
    assert_true(follow(text, none, (struct sighting){P, 20, 21}, 21).exists);
    assert_true(follow(text, none, (struct sighting){P, 30, 31}, 31).exists);
    assert_false(follow(text, none, (struct sighting){P, 31, 32}, 32).exists);
    assert_true(follow(text, none, none, 30).exists);
    assert_false(follow(text, none, none, 31).exists);
    /* The output crosses the input, or clearly follows it. */
    assert_true(
        follow(text, (struct sighting){A, 24, 26}, (struct sighting){P, 26, 28}, 28).exists);
    assert_false(
        follow(text, (struct sighting){A, 24, 26}, (struct sighting){P, 27, 28}, 28).exists);
    assert_true(follow(text, (struct sighting){A, 4, 6}, (struct sighting){Q, 16, 18}, 18).exists);
    assert_false(follow(text, (struct sighting){A, 4, 6}, (struct sighting){Q, 17, 18}, 18).exists);
    assert_false(
        follow(text, (struct sighting){A, 24, 26}, (struct sighting){P, 26, 28}, 28).is_doubtful);
    assert_true(
        follow(text, (struct sighting){B, 24, 26}, (struct sighting){P, 26, 28}, 28).is_doubtful);
    assert_false(
        follow(text, (struct sighting){B, 24, 26}, (struct sighting){P, 27, 28}, 28).is_doubtful);
}

static bool has_time_lock(const char *text)
{
    struct diag diag = {0};
    struct exercise exercise;
    exercise_open(&exercise, text, NULL, (struct generation){0});
    survey_time_locks(exercise.specification, exercise.model->network, simd_best(), &exercise.pace,
                      &diag);
    bool has = diag.warnings > 0;
    diag_clear(&diag);
    exercise_close(&exercise);
    return has;
}

static void only_a_reachable_time_lock_is_warned_of(void **state)
{
    (void)state;
#define BUSY(entry)                                                                                \
    HEAD "location:P:s{initial:}\nlocation:P:t{invariant:x<=2}\nedge:P:s:t:a{" entry "}\n"
    assert_false(has_time_lock(BUSY("do:x=0") "edge:P:t:s:p{}\n"));
    assert_false(has_time_lock(BUSY("do:x=0") "edge:P:t:t:tau{provided:x==2 : do:x=0}\n"));
    assert_false(has_time_lock(BUSY("do:x=0;y=0") "edge:P:t:s:p{provided:y<=2}\n"));
    assert_true(has_time_lock(BUSY("do:x=0") "edge:P:t:s:p{provided:y<=2}\n"));
    assert_true(has_time_lock(BUSY("do:x=0") "edge:P:t:s:b{}\n"));
    assert_true(has_time_lock(BUSY("do:x=0") "edge:P:t:t:p{}\n"));
    assert_true(has_time_lock(BUSY("do:x=0") "edge:P:t:s:p{provided:x<2}\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_counts_the_choices_left_to_the_implementation),
        cmocka_unit_test(a_test_steers_to_its_goal),
        cmocka_unit_test(a_silent_goal_is_passed_only_once_it_can_be_met),
        cmocka_unit_test(in_real_time_a_fault_after_a_point_guard_is_inconclusive),
        cmocka_unit_test(a_burst_fails_only_if_no_dating_is_allowed),
        cmocka_unit_test(only_a_reachable_time_lock_is_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
