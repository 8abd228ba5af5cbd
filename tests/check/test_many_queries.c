#include "tests/check/answers.h"

enum { SIZE = 120, REACHED = 100 };

/* P passes l0 to l99, and spends one to two time units in each. In l(i), v is 7 i - 30. Beside it
 * Q has a clock of its own, and a variable that is dead half of the time. */
static struct model *chain_new(void)
{
    g_autoptr(GString) text = g_string_new("int v = -30; int a[2]; process P() { clock x; state ");
    for (int i = 0; i < SIZE; i++) {
        g_string_append_printf(text, "%sl%d {x <= 2}", i ? ", " : "", i);
    }
    g_string_append(text, "; init l0; trans ");
    for (int i = 1; i < REACHED; i++) {
        g_string_append_printf(text, "%sl%d -> l%d { guard x >= 1; assign x = 0, v += 7; }",
                               i > 1 ? ", " : "", i - 1, i);
    }
    g_string_append(text, "; } process Q() { clock y; bool b; state s, t; init s; trans "
                          "s -> t { guard y > 3; assign b = true, y = 0; }, t -> s { guard b; }; }"
                          "system P, Q;");
    return read_model(text->str);
}

/* Asks `pattern` for each number in place of its @, all at once. The answers for the numbers below
 * `turn` are `before`, and the others `after`. */
static void assert_each(const char *pattern, int turn, enum verdict before, enum verdict after,
                        const char *value)
{
    static const unsigned forgone[] = {0, ALL_TECHNIQUES, ALL_TECHNIQUES & ~TECHNIQUE_LOCAL_TIME};
    for (size_t k = 0; k < G_N_ELEMENTS(forgone); k++) {
        struct model *model = chain_new();
        struct query queries[SIZE];
        struct answer answers[SIZE];
        for (int i = 0; i < SIZE; i++) {
            g_autoptr(GString) formula = g_string_new(pattern);
            g_autofree char *number = g_strdup_printf("%d", i);
            g_string_replace(formula, "@", number, 0);
            queries[i] = query_of(model, pool_strdup(model->network->pool, formula->str));
            assert_null(queries[i].diagnostics);
        }
        struct check_settings settings = {
            .search = {.threads = 1, .memory_limit = (uint64_t)1 << 40}, .forgone = forgone[k]};
        check_queries(model->network, queries, SIZE, &settings, NULL, answers);
        for (int i = 0; i < SIZE; i++) {
            if (answers[i].verdict != (i < turn ? before : after)) {
                fail_msg("%s has the verdict %d for %d", pattern, answers[i].verdict, i);
            }
            if (value && i < turn) {
                assert_string_equal(answers[i].value, value);
            }
            answer_clear(&answers[i]);
        }
        model_free(model);
    }
}

static void assert_reached_below(const char *pattern, int turn)
{
    assert_each(pattern, turn, VERDICT_SATISFIED, VERDICT_VIOLATED, NULL);
}

static void each_location_is_asked_for(void **state G_GNUC_UNUSED)
{
    assert_reached_below("E<> P.l@", REACHED);
    assert_reached_below("E<> P.x == 2 and Q.s and P.l@", REACHED);
    assert_each("A[] P.l@ imply P.x < 2", REACHED, VERDICT_VIOLATED, VERDICT_SATISFIED, NULL);
    assert_each("sup{P.l@}: P.x", REACHED, VERDICT_SATISFIED, VERDICT_VIOLATED, "<= 2");
}

static void each_value_is_asked_for(void **state G_GNUC_UNUSED)
{
    assert_reached_below("E<> v == 7 * @ - 30", REACHED);
    assert_reached_below("E<> 7 * @ - 30 == v", REACHED);
    assert_reached_below("E<> v == 7 * @ - 29", 0);
    assert_reached_below("A[] P.l@ imply v == 7 * @ - 30", SIZE);
    assert_each("A[] v != 7 * @ - 30", REACHED, VERDICT_VIOLATED, VERDICT_SATISFIED, NULL);
}

static void what_a_goal_names_is_not_always_needed(void **state G_GNUC_UNUSED)
{
    assert_reached_below("E<> not P.l@", SIZE);
    assert_reached_below("E<> v != 7 * @ - 30", SIZE);
    assert_reached_below("E<> P.l@ or Q.t", SIZE);
    assert_reached_below("E<> not (P.l@ and v == 7 * @ - 30)", SIZE);
}

static void an_error_before_the_location_is_met_elsewhere(void **state G_GNUC_UNUSED)
{
    assert_each("E<> a[v] == 0 and P.l@", SIZE, VERDICT_ERROR, VERDICT_ERROR, NULL);
    assert_each("E<> P.l@ and a[v] == 0", REACHED, VERDICT_ERROR, VERDICT_VIOLATED, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_location_is_asked_for),
        cmocka_unit_test(each_value_is_asked_for),
        cmocka_unit_test(what_a_goal_names_is_not_always_needed),
        cmocka_unit_test(an_error_before_the_location_is_met_elsewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
