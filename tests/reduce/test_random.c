/* Reductions on against off, and against the oracle where that can answer.
 * FOLIOT_REDUCE_MODELS of each kind are drawn, from FOLIOT_REDUCE_SEED on; one in
 * FOLIOT_REDUCE_ORACLE also goes to the oracle. FOLIOT_REDUCE_TESTS is a pattern for their names.
 */
#include "core/trace/replay.h"
#include "tests/reduce/crowd.h"
#include "tests/trace/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_MODELS = 200, DEFAULT_ORACLE_INTERVAL = 2, TECHNIQUE_BITS = 7, WALK_INTERVAL = 7 };

struct tally {
    unsigned rulings, traces, smaller, errors;
    unsigned uses[TECHNIQUE_BITS];
};

static unsigned setting(const char *name, unsigned fallback)
{
    const char *text = g_getenv(name);
    return text ? (unsigned)strtoul(text, NULL, 10) : fallback;
}

static bool has_witness(const char *query, const struct answer *answer)
{
    return answer->verdict == (query[0] == 'A' ? VERDICT_VIOLATED : VERDICT_SATISFIED);
}

/* Where a witness and a run-time error are both reachable, either may be reported. */
static bool agree(const char *query, const struct answer *on, const struct answer *off,
                  bool is_faulty)
{
    if (is_faulty && !g_str_has_prefix(query, "sup")) {
        return on->verdict == VERDICT_ERROR || has_witness(query, on);
    }
    return on->verdict == off->verdict && g_strcmp0(on->value, off->value) == 0;
}

static struct check_settings settings_of(uint32_t seed, unsigned forgone)
{
    static const enum trace_wish wishes[] = {TRACE_SOME, TRACE_SOME, TRACE_SOME, TRACE_SHORTEST};
    struct check_settings settings = thorough_settings;
    settings.forgone = forgone;
    settings.search.order = seed / 4 % (ORDER_RANDOM + 1);
    settings.trace = wishes[seed % G_N_ELEMENTS(wishes)];
    return settings;
}

/* Now and then some techniques are left out, so that the others are also tried alone. Local time
 * and the sweep line are chosen only for large searches, unless their rivals are left out. */
static unsigned forgone_by(uint32_t seed)
{
    unsigned some = seed * 2654435761U >> 16 & ALL_TECHNIQUES;
    unsigned companions = some & (TECHNIQUE_DEAD_VARIABLES | TECHNIQUE_VARYING_BOUNDS);
    if (seed % 3 == 0) {
        return ALL_TECHNIQUES & ~(TECHNIQUE_LOCAL_TIME | companions);
    }
    if (seed % 11 < 3) {
        return (some & ~TECHNIQUE_SWEEP_LINE) | TECHNIQUE_LOCAL_TIME | TECHNIQUE_RANDOM_WALKS;
    }
    return seed % 5 ? 0 : some;
}

struct trial {
    uint32_t seed;
    const char *text;
    struct model *model;
    bool is_faulty;
    struct tally *tally;
};

/* How far walks get in the time does not matter, but they may claim only a true witness. */
static void try_walks(const struct trial *trial, const struct query *query,
                      const struct answer *off)
{
    struct check_settings settings = thorough_settings;
    settings.only_walks = true;
    settings.search.time_limit = 1e-4;
    struct answer walked = {0};
    check_queries(trial->model->network, query, 1, &settings, NULL, &walked);
    if (walked.verdict != VERDICT_UNKNOWN && walked.techniques == TECHNIQUE_RANDOM_WALKS) {
        assert_true(has_witness(query->text, &walked));
        assert_true(has_witness(query->text, off) || off->verdict == VERDICT_ERROR);
        assert_null(trace_replay(walked.trace, NULL));
        trial->tally->uses[__builtin_ctz(TECHNIQUE_RANDOM_WALKS)]++;
    }
    answer_clear(&walked);
}

static void try_query(struct trial *trial, const char *text, struct ruling ruling)
{
    struct query query = query_of(trial->model, text);
    struct answer on = {0};
    struct answer off = {0};
    struct check_settings settings = settings_of(trial->seed, ALL_TECHNIQUES);
    check_queries(trial->model->network, &query, 1, &settings, NULL, &off);
    settings = settings_of(trial->seed, forgone_by(trial->seed));
    check_queries(trial->model->network, &query, 1, &settings, NULL, &on);
    trial->is_faulty |= off.verdict == VERDICT_ERROR;
    const char *reply = on.value                          ? on.value
                        : on.verdict == VERDICT_SATISFIED ? "satisfied"
                                                          : "violated";
    bool is_shortest =
        settings.trace == TRACE_SHORTEST && on.trace && off.trace && !trial->is_faulty;
    if (!agree(text, &on, &off, trial->is_faulty) || on.verdict == VERDICT_UNKNOWN ||
        (ruling.text[0] && strcmp(ruling.text, reply) != 0) ||
        (is_shortest && on.trace->step_count != off.trace->step_count)) {
        fail_msg("seed %u, %s: %d (%s) with reductions, %d without, '%s' by the oracle, on\n%s",
                 trial->seed, text, on.verdict, on.reason, off.verdict, ruling.text, trial->text);
    }
    assert_true(on.trace || on.value || !has_witness(text, &on));
    assert_null(on.trace ? trace_replay(on.trace, NULL) : NULL);
    assert_int_equal(off.techniques, 0);
    trial->tally->rulings += ruling.text[0] != 0;
    trial->tally->errors += on.verdict == VERDICT_ERROR;
    trial->tally->traces += on.trace != NULL;
    trial->tally->smaller += on.statistics.stored < off.statistics.stored;
    for (unsigned bit = 0; bit < TECHNIQUE_BITS; bit++) {
        trial->tally->uses[bit] += on.techniques >> bit & 1;
    }
    if (trial->seed % WALK_INTERVAL == 0) {
        try_walks(trial, &query, &off);
    }
    answer_clear(&on);
    answer_clear(&off);
}

static struct tally try_crowds(enum crowd_kind kind)
{
    struct tally tally = {0};
    unsigned count = setting("FOLIOT_REDUCE_MODELS", DEFAULT_MODELS);
    unsigned interval = setting("FOLIOT_REDUCE_ORACLE", DEFAULT_ORACLE_INTERVAL);
    for (uint32_t first = setting("FOLIOT_REDUCE_SEED", 0), seed = first; seed < first + count;
         seed++) {
        struct crowd crowd = crowd_draw(kind, seed, seed / 20 % interval == 0);
        struct trial trial = {seed, crowd.model, read_model(crowd.model), false, &tally};
        for (size_t i = 0; i < CROWD_QUESTIONS; i++) {
            try_query(&trial, crowd.queries[i], crowd.rulings[i]);
        }
        model_free(trial.model);
        crowd_clear(&crowd);
    }
    printf(
        "%u models, %u queries: %u also by the oracle, %u traces, %u errors, %u with fewer states;",
        count, count * CROWD_QUESTIONS, tally.rulings, tally.traces, tally.errors, tally.smaller);
    for (unsigned bit = 0; bit < TECHNIQUE_BITS; bit++) {
        printf(" %s %u", technique_name(1U << bit), tally.uses[bit]);
    }
    printf("\n");
    return tally;
}

static void symmetric_models_keep_their_answers(void **state G_GNUC_UNUSED)
{
    assert_true(try_crowds(CROWD_SYMMETRIC).smaller > 0);
}

static void almost_symmetric_models_keep_their_answers(void **state G_GNUC_UNUSED)
{
    assert_true(try_crowds(CROWD_ALMOST_SYMMETRIC).smaller > 0);
}

static void loosely_coupled_models_keep_their_answers(void **state G_GNUC_UNUSED)
{
    struct tally tally = try_crowds(CROWD_LOOSE);
    assert_true(tally.smaller > 0);
    assert_true(tally.uses[__builtin_ctz(TECHNIQUE_SWEEP_LINE)] > 0);
}

static void models_that_only_synchronise_keep_their_answers(void **state G_GNUC_UNUSED)
{
    assert_true(try_crowds(CROWD_APART).uses[__builtin_ctz(TECHNIQUE_LOCAL_TIME)] > 0);
}

static void models_with_variable_bounds_keep_their_answers(void **state G_GNUC_UNUSED)
{
    assert_true(try_crowds(CROWD_VARYING).uses[__builtin_ctz(TECHNIQUE_VARYING_BOUNDS)] > 0);
}

static void models_with_failing_guards_keep_their_errors(void **state G_GNUC_UNUSED)
{
    assert_true(try_crowds(CROWD_FAILING).errors > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symmetric_models_keep_their_answers),
        cmocka_unit_test(almost_symmetric_models_keep_their_answers),
        cmocka_unit_test(loosely_coupled_models_keep_their_answers),
        cmocka_unit_test(models_that_only_synchronise_keep_their_answers),
        cmocka_unit_test(models_with_variable_bounds_keep_their_answers),
        cmocka_unit_test(models_with_failing_guards_keep_their_errors),
    };
    cmocka_set_test_filter(g_getenv("FOLIOT_REDUCE_TESTS"));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
