/* Liveness queries on random symmetric models, with the reduced graph and without it. */
#include "core/trace/replay.h"
#include "tests/reduce/asking.h"
#include "tests/reduce/crowd.h"

enum { MODELS = 300, QUANTIFIER_BYTES = sizeof "E<> " - 1 };

static struct answer answer_of(const struct model *model, const struct query *query, bool non_zeno,
                               unsigned forgone)
{
    struct check_settings settings = thorough_settings;
    settings.non_zeno = non_zeno;
    settings.forgone = forgone;
    struct answer answer = {0};
    check_queries(model->network, query, 1, &settings, NULL, &answer);
    return answer;
}

/* True if the reduced graph gave the answer. */
static bool compare(struct model *model, const char *text, uint32_t seed)
{
    const unsigned reduced = TECHNIQUE_SYMMETRY | (seed % 3 ? TECHNIQUE_DEAD_VARIABLES : 0);
    struct query query = query_of(model, text);
    struct answer off = answer_of(model, &query, seed % 2, ALL_TECHNIQUES);
    struct answer on = answer_of(model, &query, seed % 2, ALL_TECHNIQUES & ~reduced);
    if (on.verdict != off.verdict || !on.trace != !off.trace) {
        fail_msg("seed %u, %s: %d with symmetry, %d without", seed, text, on.verdict, off.verdict);
    }
    assert_null(on.trace ? trace_replay(on.trace, NULL) : NULL);
    bool is_reduced = on.techniques & TECHNIQUE_SYMMETRY;
    answer_clear(&on);
    answer_clear(&off);
    return is_reduced;
}

static void the_reduced_graph_keeps_every_verdict(void **state G_GNUC_UNUSED)
{
    static const enum crowd_kind kinds[] = {CROWD_SYMMETRIC, CROWD_SYMMETRIC,
                                            CROWD_ALMOST_SYMMETRIC, CROWD_FAILING, CROWD_VARYING};
    unsigned reduced = 0;
    for (uint32_t seed = 0; seed < MODELS; seed++) {
        struct crowd crowd = crowd_draw(kinds[seed % G_N_ELEMENTS(kinds)], seed, false);
        struct model *model = read_model(crowd.model);
        const char *all = crowd.queries[1] + QUANTIFIER_BYTES;
        const char *no_pair = crowd.queries[2] + QUANTIFIER_BYTES;
        const char *one = crowd.queries[3] + QUANTIFIER_BYTES;
        char *texts[] = {g_strdup_printf("E[] %s", no_pair), g_strdup_printf("A<> %s", all),
                         g_strdup_printf("(%s) --> !(%s)", one, one),
                         g_strdup_printf("(%s) --> !(%s)", all, all),
                         g_strdup_printf("!(%s) --> (%s)", no_pair, no_pair)};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            reduced += compare(model, texts[i], seed);
            g_free(texts[i]);
        }
        model_free(model);
        crowd_clear(&crowd);
    }
    assert_true(reduced > MODELS / 2);
}

/* Each worker is in one of three locations, so the whole graph has over 3^12 = 531,441 states. */
static void many_equal_processes_take_few_states(void **state G_GNUC_UNUSED)
{
    const char *model =
        "process W(const int[0, 11] id) { clock x; state a, b {x <= 2}, c; init a;\n"
        "  trans a -> b { assign x = 0; }, b -> c { guard x >= 1; }; }\n"
        "system W;";
    assert_in_range(stored_with(TECHNIQUE_SYMMETRY, model, "W(0).b --> W(0).c", VERDICT_SATISFIED),
                    1, 531441 / 3);
    assert_unused(TECHNIQUE_SYMMETRY, model, "W(0).a --> W(0).c", VERDICT_VIOLATED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reduced_graph_keeps_every_verdict),
        cmocka_unit_test(many_equal_processes_take_few_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
