#include "tests/reduce/asking.h"

/* `%s` is the bound that a process waits for before it enters. */
#define FISCHER                                                                                    \
    "typedef int[1,%d] id_t; int id;"                                                              \
    "process P(const id_t pid) { clock x; state idle, req {x <= 2}, wait, cs; init idle;"          \
    "trans idle -> req { guard id == 0; assign x = 0; },"                                          \
    "req -> wait { guard x <= 2; assign x = 0, id = pid; },"                                       \
    "wait -> req { guard id == 0; assign x = 0; },"                                                \
    "wait -> cs { guard x > %s && id == pid; }, cs -> idle { assign id = 0; }; } system P;"

#define EXCLUSION "A[] forall (i : id_t) forall (j : id_t) P(i).cs && P(j).cs imply i == j"

/* Without symmetry, each of the 2^20 sets of requesting processes is a state. */
static void fischer_takes_polynomially_many_states(void **state G_GNUC_UNUSED)
{
    g_autofree char *model = g_strdup_printf(FISCHER, 20, "2");
    const char *queries[] = {EXCLUSION, "A[] (sum (i : id_t) P(i).cs) <= 1", "A[] not deadlock",
                             "A[] not (P(3).cs and P(17).cs)"};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_in_range(stored_with(TECHNIQUE_SYMMETRY, model, queries[i], VERDICT_SATISFIED), 1,
                        20 * 20 * 20);
    }
}

/* Together they name every process, and no symmetry would be left. */
static void queries_about_different_processes_are_searched_apart(void **state G_GNUC_UNUSED)
{
    enum { COUNT = 8 };
    g_autofree char *text = g_strdup_printf(FISCHER, 2 * COUNT, "2");
    struct model *model = read_model(text);
    struct query queries[COUNT];
    struct answer *answers = POOL_NEW(model->network->pool, struct answer, COUNT);
    for (int i = 0; i < COUNT; i++) {
        g_autofree char *query = g_strdup_printf("E<> P(%d).cs and P(%d).cs", 2 * i + 1, 2 * i + 2);
        queries[i] = query_of(model, query);
    }
    check_queries(model->network, queries, COUNT, &thorough_settings, NULL, answers);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(answers[i].verdict, VERDICT_VIOLATED);
        assert_in_range(answers[i].statistics.stored, 1, 1 << 2 * COUNT);
        answer_clear(&answers[i]);
    }
    model_free(model);
}

static void one_wrong_constant_is_found(void **state G_GNUC_UNUSED)
{
    g_autofree char *model = g_strdup_printf(FISCHER, 20, "(pid == 13 ? 1 : 2)");
    stored_with(TECHNIQUE_SYMMETRY, model, EXCLUSION, VERDICT_VIOLATED);
    stored_with(TECHNIQUE_SYMMETRY, model, "E<> P(2).cs and P(13).cs", VERDICT_SATISFIED);
}

/* An orbit is how many of 8 processes are in each of 3 locations: 10 choose 2. */
static void states_are_multisets(void **state G_GNUC_UNUSED)
{
    const char *model = "typedef scalar[8] id_t; process P(const id_t i) { state a, b, c; init a;"
                        "trans a -> b {}, b -> c {}, c -> a {}; } system P;";
    assert_int_equal(stored_with(TECHNIQUE_SYMMETRY, model, "A[] true", VERDICT_SATISFIED), 45);
}

/* 4 multisets of three and 5 of four, over two locations. */
static void two_families_are_sorted_apart(void **state G_GNUC_UNUSED)
{
    const char *model =
        "process P(const int[0,2] i) { state a, b; init a; trans a -> b {}; }"
        "process Q(const int[0,3] i) { state a, b; init a; trans a -> b {}, b -> a {}; }"
        "system P, Q;";
    assert_int_equal(stored_with(TECHNIQUE_SYMMETRY, model, "A[] true", VERDICT_SATISFIED), 20);
}

static void identifiers_pass_through_structs_functions_and_matrices(void **state G_GNUC_UNUSED)
{
    const char *model =
        "typedef int[0,3] id_t; typedef struct { id_t from; bool full; } letter_t;"
        "letter_t box[id_t]; bool met[id_t][id_t]; chan call[id_t][id_t];"
        "void post(id_t to, id_t from) { box[to].from = from; box[to].full = true; }"
        "process P(id_t me) { letter_t mine; state a, b; init a;"
        "trans a -> b { select j : id_t; sync call[me][j]!; assign post(j, me); },"
        "a -> b { select j : id_t; sync call[j][me]?; assign mine = box[me],"
        "met[me][mine.from] = true; }; } system P;";
    stored_with(TECHNIQUE_SYMMETRY, model,
                "A[] forall (i : id_t) forall (j : id_t) not (met[i][j] and met[j][i])",
                VERDICT_SATISFIED);
    stored_with(TECHNIQUE_SYMMETRY, model, "E<> met[3][1] and forall (i : id_t) P(i).b",
                VERDICT_SATISFIED);
}

static void ordered_identifiers_are_no_symmetry(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,4] top; process P(const int[1,4] i) { state a, b; init a;"
                        "trans a -> b { guard i > top; assign top = i; }; } system P;";
    assert_unused(TECHNIQUE_SYMMETRY, model, "E<> forall (i : int[1,4]) P(i).b", VERDICT_SATISFIED);
}

/* The last receiver always wins, so only it can move on. */
static void the_order_of_receivers_is_no_symmetry(void **state G_GNUC_UNUSED)
{
    const char *model = "int[0,3] last; broadcast chan go;"
                        "process S() { state a, b; init a; trans a -> b { sync go!; }; }"
                        "process P(const int[1,3] i) { state a, b, c; init a;"
                        "trans a -> b { sync go?; assign last = i; }, b -> c { guard last == i; };"
                        "} system S, P;";
    assert_unused(TECHNIQUE_SYMMETRY, model, "E<> exists (i : int[1,3]) P(i).c", VERDICT_SATISFIED);
}

static void a_ring_is_not_sorted(void **state G_GNUC_UNUSED)
{
    const char *model = "bool fork[5]; process P(const int[0,4] i) { state a, b; init a;"
                        "trans a -> b { guard !fork[i] && !fork[(i + 1) % 5];"
                        "assign fork[i] = true, fork[(i + 1) % 5] = true; }; } system P;";
    assert_unused(TECHNIQUE_SYMMETRY, model, "A[] (sum (i : int[0,4]) P(i).b) <= 2",
                  VERDICT_SATISFIED);
}

static void parties_behind_a_guard_that_may_fail_keep_their_order(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) model =
        g_string_new("system:s\nevent:e\nevent:t\nint:2:0:1:0:v\nint:1:0:5:0:i\n"
                     "process:S\nlocation:S:a{initial:}\nedge:S:a:a:e{provided:v[i]==0}\n");
    for (int i = 0; i < 4; i++) {
        g_string_append_printf(model, "process:P%d\nlocation:P%d:a{initial:}\nlocation:P%d:b\n", i,
                               i, i);
        g_string_append_printf(model, "edge:P%d:a:b:t\nedge:P%d:b:b:e{}\n", i, i);
    }
    g_string_append(model, "process:I\nlocation:I:a{initial:}\nedge:I:a:a:t{do:i=3}\n"
                           "sync:S@e:P0@e:P1@e:P2@e:P3@e\n");
    assert_unused(TECHNIQUE_SYMMETRY, model->str, "A[] true", VERDICT_ERROR);
}

static void a_value_names_its_reductions(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = g_strdup_printf(FISCHER, 8, "2");
    struct model *model = read_model(text);
    struct query query = query_of(model, "sup: sum (i : id_t) P(i).cs");
    struct answer answer = {0};
    check_queries(model->network, &query, 1, &thorough_settings, NULL, &answer);
    assert_string_equal(answer.value, "1");
    assert_true(answer.techniques & TECHNIQUE_SYMMETRY);
    answer_clear(&answer);
    model_free(model);
}

static void one_urgent_sender_hides_no_error_of_another(void **state G_GNUC_UNUSED)
{
    const char *model =
        "urgent chan u[2]; int[0,5] i = 3; int v[2]; bool is_taken;"
        "process S(const int[0,1] k) { state a, good, bad; commit a; init a;"
        "trans a -> good { guard !is_taken; assign is_taken = true; }, a -> bad { guard is_taken; "
        "},"
        "good -> good { sync u[k]!; }, bad -> bad { guard v[i] == 1; sync u[k]!; }; }"
        "process R(const int[0,1] k) { state a, b; init a;"
        "trans a -> b { sync u[k]?; }, a -> a { sync u[k]?; }; } system S, R;";
    assert_unused(TECHNIQUE_SYMMETRY, model, "A[] true", VERDICT_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fischer_takes_polynomially_many_states),
        cmocka_unit_test(queries_about_different_processes_are_searched_apart),
        cmocka_unit_test(one_wrong_constant_is_found),
        cmocka_unit_test(states_are_multisets),
        cmocka_unit_test(two_families_are_sorted_apart),
        cmocka_unit_test(identifiers_pass_through_structs_functions_and_matrices),
        cmocka_unit_test(ordered_identifiers_are_no_symmetry),
        cmocka_unit_test(the_order_of_receivers_is_no_symmetry),
        cmocka_unit_test(a_ring_is_not_sorted),
        cmocka_unit_test(parties_behind_a_guard_that_may_fail_keep_their_order),
        cmocka_unit_test(a_value_names_its_reductions),
        cmocka_unit_test(one_urgent_sender_hides_no_error_of_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
