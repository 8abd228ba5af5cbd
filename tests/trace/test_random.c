/* Traces of random models, against the region graph. FOLIOT_TRACE_MODELS says how many models. */
#include "core/report/trace_text.h"
#include "core/trace/trace_file.h"
#include "tests/trace/samples.h"
#include "tests/trace/support.h"

enum { RUN_LENGTH = 12 };

static uint32_t model_count(void)
{
    const char *text = g_getenv("FOLIOT_TRACE_MODELS");
    return text ? (uint32_t)g_ascii_strtoull(text, NULL, 10) : 60;
}

/* A generated model may draw warnings. */
static struct model *model_of(const struct sample *sample)
{
    struct diag diag = {0};
    struct model *model =
        read_bytes(sample->suffix, sample->text, strlen(sample->text), NULL, &diag);
    assert_non_null(model);
    diag_clear(&diag);
    return model;
}

static int time_of(const struct trace *trace)
{
    mpq_t duration;
    mpq_init(duration);
    trace_duration(trace, duration);
    int time = 2 * (int)mpq_get_d(duration) + (mpz_cmp_ui(mpq_denref(duration), 1) != 0);
    mpq_clear(duration);
    return time;
}

/* On a model that is read afresh, and so is not specialised. */
static void assert_replays_from_json(const struct sample *sample, const struct trace *trace)
{
    struct model *model = model_of(sample);
    json_t *file = trace_file_new("toy", NULL, 0);
    trace_file_add(file, trace, 0, NULL);
    struct saved_trace saved = trace_file_get(file, 0, model->network);
    g_autofree char *fault = saved_trace_replay(&saved);
    g_autofree char *shown = report_trace_text(saved.trace, false);
    assert_string_equal(fault ? fault : "", "");
    assert_contains(shown, "end, at time");
    saved_trace_clear(&saved);
    json_decref(file);
    model_free(model);
}

static void assert_optimal(const struct sample *sample, const char *query, enum trace_wish wish,
                           int expected)
{
    struct model *model = model_of(sample);
    struct answer answer = answer_to(model, query, wish);
    int found = !answer.trace            ? UNREACHABLE
                : wish == TRACE_SHORTEST ? (int)answer.trace->step_count
                                         : time_of(answer.trace);
    if (answer.verdict != VERDICT_UNSUPPORTED && (found != expected || answer.reason)) {
        printf("%s\n", sample->text);
        fail_msg("%s with wish %d: %d, not %d (%s)", query, wish, found, expected, answer.reason);
    }
    if (answer.trace) {
        assert_replays_from_json(sample, answer.trace);
    }
    answer_clear(&answer);
    model_free(model);
}

static void shortest_and_fastest_traces_are_optimal(void **state)
{
    (void)state;
    size_t witnesses = 0;
    for (uint32_t seed = 0; seed < model_count(); seed++) {
        struct sample sample = sample_with_optima(seed);
        for (size_t i = 0; i < sample.optima->len; i++) {
            struct optimum best = g_array_index(sample.optima, struct optimum, i);
            assert_optimal(&sample, best.query, TRACE_SHORTEST, best.steps);
            assert_optimal(&sample, best.query, TRACE_FASTEST, best.time);
            witnesses += best.steps != UNREACHABLE;
        }
        sample_clear(&sample);
    }
    assert_true(witnesses > model_count());
}

static void every_cycle_of_zones_gives_a_lasso(void **state)
{
    (void)state;
    size_t lassos = 0;
    for (uint32_t seed = 0; seed < 10 * model_count(); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct sample sample = sample_of_any_kind(seed);
        struct model *model = model_of(&sample);
        struct trace *trace = random_lasso(model->network, random);
        if (trace) {
            assert_replays_from_json(&sample, trace);
            lassos++;
        }
        trace_free(trace);
        model_free(model);
        sample_clear(&sample);
    }
    assert_true(lassos > model_count());
}

static struct answer ask_for_locations(struct network *network, const struct interpreter *at)
{
    const struct expr *goal = expr_constant(network, 1);
    for (uint32_t p = 0; p < network->process_count; p++) {
        goal =
            expr_and(network, goal, expr_at(network, p, interpreter_location(at, p, SIDE_SOURCE)));
    }
    struct query query = {
        .formula = EXPR_NEW(network, (.kind = EXPR_TEMPORAL, .temporal = TEMPORAL_EF), goal)};
    struct answer answer;
    check_queries(network, &query, 1, &thorough_settings, NULL, &answer);
    return answer;
}

/* The search finds what the interpreter does, so the interpreter allows no more than it should. */
static void random_runs_stay_within_what_is_reachable(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 10 * model_count(); seed++) {
        g_autoptr(GString) why = g_string_new(NULL);
        struct sample sample = sample_of_any_kind(seed);
        struct model *model = model_of(&sample);
        struct simulator *simulator = simulator_new(model->network, seed);
        if (simulator_start(simulator, true, why)) {
            while (simulator->trace->step_count < RUN_LENGTH && simulator_step(simulator, why)) {
            }
            assert_replays_from_json(&sample, simulator->trace);
            bool has_failed = simulator->trace->ending == ENDING_ERROR;
            struct answer answer = has_failed
                                       ? check_explore(model->network, &thorough_settings)
                                       : ask_for_locations(model->network, simulator->interpreter);
            if (answer.verdict != VERDICT_UNSUPPORTED) {
                assert_true(answer.verdict == VERDICT_ERROR ||
                            (answer.verdict == VERDICT_SATISFIED && !has_failed));
                assert_replays_from_json(&sample, answer.trace);
            }
            answer_clear(&answer);
        }
        simulator_free(simulator);
        model_free(model);
        sample_clear(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortest_and_fastest_traces_are_optimal),
        cmocka_unit_test(every_cycle_of_zones_gives_a_lasso),
        cmocka_unit_test(random_runs_stay_within_what_is_reachable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
