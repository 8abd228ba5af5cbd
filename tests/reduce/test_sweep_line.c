#include "core/trace/replay.h"
#include "tests/reduce/asking.h"

enum {
    SIDE = 100,
    TWO_LINES = 2 * SIDE,
    AREA = SIDE * SIDE,
    FEW_PASSES = 30 * AREA,
    MOST_QUERIES = 4
};

/* A square of SIDE by SIDE states. `lap` counts the steps of i in threes. */
#define SQUARE(more_edges, measure)                                                                \
    "int[0,99] i, j; int[0,2] lap; process P() { state a; init a;"                                 \
    "trans a -> a { guard i < 99; assign i++, lap = i % 3; },"                                     \
    "a -> a { guard j < 99; assign j++; }" more_edges "; } system P; progress { " measure " }"

struct asked {
    struct model *model;
    struct answer answers[MOST_QUERIES];
};

/* Without its rivals, the sweep line is used on any model that has a measure. */
static struct asked ask(const char *text, enum trace_wish wish, const char *const *formulas)
{
    struct asked asked = {.model = read_model(text)};
    struct query queries[MOST_QUERIES];
    size_t count = 0;
    for (; formulas[count]; count++) {
        queries[count] = query_of(asked.model, formulas[count]);
    }
    struct check_settings settings = thorough_settings;
    settings.forgone = ALL_TECHNIQUES & ~TECHNIQUE_SWEEP_LINE;
    settings.trace = wish;
    check_queries(asked.model->network, queries, count, &settings, NULL, asked.answers);
    return asked;
}

#define ASK(text, wish, ...) ask((text), (wish), (const char *[]){__VA_ARGS__, NULL})

static void asked_clear(struct asked *asked)
{
    for (size_t i = 0; i < MOST_QUERIES; i++) {
        answer_clear(&asked->answers[i]);
    }
    model_free(asked->model);
}

static void assert_swept(const char *model, uint64_t most_stored)
{
    struct asked asked = ASK(model, TRACE_DEFAULT, "A[] i + j <= 198", "E<> i + j == 198");
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(asked.answers[i].verdict, VERDICT_SATISFIED);
        assert_int_equal(asked.answers[i].techniques, TECHNIQUE_SWEEP_LINE);
        assert_in_range(asked.answers[i].statistics.stored, 1, most_stored);
    }
    asked_clear(&asked);
}

/* A phase holds one line of the square, and the next. */
static void states_behind_the_measure_are_freed(void **state G_GNUC_UNUSED)
{
    assert_swept(SQUARE("", "i;"), TWO_LINES);
    assert_swept(SQUARE("", "i; j;"), TWO_LINES);
    assert_swept(SQUARE("", "i > 0 : 2 * i;"), TWO_LINES);
}

static void a_measure_may_wrap_round(void **state G_GNUC_UNUSED)
{
    assert_swept(SQUARE("", "lap;"), TWO_LINES);
    assert_swept(SQUARE(", a -> a { guard i == 99; assign i = 0, lap = 0; }", "i;"), TWO_LINES);
}

/* Each of the 100 values of `top` is a pass of its own, over the same 10,000 states with j > 0. */
static void a_sweep_that_repeats_itself_is_given_up(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,99] i, j, top; process P() { state a; init a;"
                        "trans a -> a { guard i < 99; assign i++; },"

                        "a -> a { guard i == 99 && j == 0 && top < 99; assign i = 0, top++; },"
                        "a -> a { select k : int[1,99]; guard i == 0 && j == 0;"
                        "assign i = 1, j = k, top = 0; }; } system P; progress { i; }";
    struct asked asked = ASK(model, TRACE_DEFAULT, "A[] top < 100");
    assert_int_equal(asked.answers[0].verdict, VERDICT_SATISFIED);
    assert_in_range(asked.answers[0].statistics.explored, AREA, FEW_PASSES);
    asked_clear(&asked);
}

static void a_measure_that_fails_is_no_error(void **state G_GNUC_UNUSED)
{
    assert_swept(SQUARE("", "100 / (50 - i);"), AREA);
}

static void a_measure_that_needs_the_zone_is_ignored(void **state G_GNUC_UNUSED)
{
    const char *models[] = {SQUARE("", "deadlock;"), SQUARE("", "i; i > 0 : deadlock;")};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        struct asked asked = ASK(models[i], TRACE_DEFAULT, "A[] i + j <= 198");
        assert_int_equal(asked.answers[0].verdict, VERDICT_SATISFIED);
        assert_int_equal(asked.answers[0].statistics.stored, AREA);
        asked_clear(&asked);
    }
}

static void traces_start_at_the_start(void **state G_GNUC_UNUSED)
{
    struct asked asked =
        ASK(SQUARE("", "i;"), TRACE_SOME, "A[] i + j < 198", "E<> i > 99", "E<> i == 7 && j == 0");
    assert_int_equal(asked.answers[0].trace->step_count, 198);
    assert_int_equal(asked.answers[1].verdict, VERDICT_VIOLATED);
    assert_int_equal(asked.answers[2].trace->step_count, 7);
    assert_null(trace_replay(asked.answers[0].trace, NULL));
    asked_clear(&asked);
}

static void an_error_in_a_late_phase_has_its_trace(void **state G_GNUC_UNUSED)
{
    struct asked asked = ASK(SQUARE(", a -> a { guard i == 60 && j == 9; assign lap = 3; }", "i;"),
                             TRACE_DEFAULT, "A[] true");
    assert_int_equal(asked.answers[0].verdict, VERDICT_ERROR);
    assert_int_equal(asked.answers[0].trace->step_count, 69);
    asked_clear(&asked);
}

static void a_small_search_keeps_its_states(void **state G_GNUC_UNUSED)
{
    assert_unused(TECHNIQUE_SWEEP_LINE, SQUARE("", "i;"), "A[] true", VERDICT_SATISFIED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_behind_the_measure_are_freed),
        cmocka_unit_test(a_measure_may_wrap_round),
        cmocka_unit_test(a_sweep_that_repeats_itself_is_given_up),
        cmocka_unit_test(a_measure_that_fails_is_no_error),
        cmocka_unit_test(a_measure_that_needs_the_zone_is_ignored),
        cmocka_unit_test(traces_start_at_the_start),
        cmocka_unit_test(an_error_in_a_late_phase_has_its_trace),
        cmocka_unit_test(a_small_search_keeps_its_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
