/* Remembered steps against steps that are worked out afresh, on walks through random models. */
#include "core/eval/specialize.h"
#include "core/semantics/habits.h"
#include "core/semantics/memo.h"
#include "tests/lang/reading.h"
#include "tests/reduce/crowd.h"
#include "tests/trace/samples.h"

enum { MODELS = 400, STEPS = 60, WARMING_ROUNDS = 600 };
/* Habits are made for each trigger on its own, after many uses. */
enum { HABIT_WALKS = 25 };

/* Keeps each state without the bytes that pad it. */
struct catcher {
    struct batch batch;
    size_t key_words;
    GPtrArray *states;
};

static bool catch_state(struct batch *batch)
{
    struct catcher *self = (struct catcher *)batch;
    batch->next = batch->limit;
    const struct successor *state = batch_slot(batch);
    size_t bytes = sizeof *state + 8 * self->key_words + state->signature_bytes;
    g_ptr_array_add(self->states, memcpy(g_malloc0(bytes + SIGNATURE_SLACK), state, bytes));
    return true;
}

static struct catcher catcher_new(const struct system *system, char *room)
{
    return (struct catcher){{room, room, .drain = catch_state},
                            system->key_words,
                            g_ptr_array_new_with_free_func(g_free)};
}

static void assert_same_states(const struct catcher *found, const struct catcher *expected)
{
    assert_int_equal(found->states->len, expected->states->len);
    for (size_t i = 0; i < expected->states->len; i++) {
        const struct successor *state = expected->states->pdata[i];
        assert_memory_equal(found->states->pdata[i], state,
                            sizeof *state + 8 * expected->key_words + state->signature_bytes);
    }
}

struct pair {
    struct expander *plain, *remembering;
    struct memo *memo;
    struct habits *habits; /* in place of the memo, or NULL */
    char *room;
};

static bool expand_remembering(const struct pair *pair, const struct successor *state,
                               struct batch *out)
{
    struct expander *expander = pair->remembering;
    const void *signature = state->words + expander->system->key_words;
    if (!pair->habits) {
        return memo_expand(pair->memo, state->words, signature, out);
    }
    expander_load(expander, state->words, signature);
    expander->out = out;
    habits_fire(pair->habits);
    return expander->failure.fault.kind == FAULT_NONE;
}

/* Returns the successors; none after a fault. */
static GPtrArray *expand_both_ways(const struct pair *pair, const struct successor *state,
                                   size_t rounds)
{
    const struct system *system = pair->plain->system;
    const void *signature = state->words + system->key_words;
    struct catcher expected = catcher_new(system, pair->room);
    bool works = expander_expand(pair->plain, state->words, signature, &expected.batch);
    for (size_t round = 0; round < rounds; round++) {
        struct catcher found = catcher_new(system, pair->room);
        assert_int_equal(expand_remembering(pair, state, &found.batch), works);
        assert_same_states(&found, &expected);
        g_ptr_array_unref(found.states);
    }
    if (!works) {
        g_ptr_array_set_size(expected.states, 0);
    }
    return expected.states;
}

/* A memo starts to remember only once states have repeated. */
static size_t walk(const struct pair *pair, GRand *random)
{
    struct catcher start = catcher_new(pair->plain->system, pair->room);
    expander_initial(pair->plain, &start.batch);
    GPtrArray *states = start.states;
    size_t steps = 0;
    for (; states->len && steps < STEPS; steps++) {
        const struct successor *state =
            states->pdata[g_rand_int_range(random, 0, (int)states->len)];
        size_t rounds = steps ? 3 : WARMING_ROUNDS;
        GPtrArray *next = expand_both_ways(pair, state, pair->habits ? 1 : rounds);
        g_ptr_array_unref(states);
        states = next;
    }
    g_ptr_array_unref(states);
    return steps;
}

static size_t walk_system(const struct system *system, uint32_t seed, bool by_habit)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct pair pair = {expander_new(system, simd_best()), expander_new(system, simd_best()),
                        .room = g_malloc0(system_successor_room(system))};
    pair.memo = memo_new(pair.remembering);
    struct habits *habits = habits_new(pair.remembering);
    pair.habits = by_habit ? habits : NULL;
    size_t steps = 0;
    for (size_t walks = by_habit ? HABIT_WALKS : 1; walks > 0; walks--) {
        steps += walk(&pair, random);
    }
    habits_free(habits);
    memo_free(pair.memo);
    expander_free(pair.plain);
    expander_free(pair.remembering);
    g_free(pair.room);
    return steps;
}

static size_t walk_text(const char *suffix, const char *text, uint32_t seed, bool by_habit)
{
    struct diag diag = {0};
    struct model *model = read_bytes(suffix, text, strlen(text), NULL, &diag);
    assert_non_null(model);
    specialize_network(model->network);
    struct lessons lessons = lessons_new(model->network);
    /* Meta variables are in the state for one seed, and last only a step for the next. */
    memset(lessons.kept_meta, seed % 2 == 0, model->network->cell_count);
    struct system *system = system_new(
        model->network, &(struct observations){.may_vary_limits = true, .lessons = &lessons});
    size_t steps = system->unsupported ? 0 : walk_system(system, seed, by_habit);
    system_free(system);
    lessons_clear(&lessons);
    model_free(model);
    diag_clear(&diag);
    return steps;
}

static void walk_models(bool by_habit)
{
    size_t steps = 0;
    for (uint32_t seed = 0; seed < MODELS; seed++) {
        struct sample sample = sample_of_any_kind(seed);
        steps += walk_text(sample.suffix, sample.text, seed, by_habit);
        sample_clear(&sample);
        struct crowd crowd = crowd_draw(seed % CROWD_KINDS, seed, false);
        steps += walk_text("xta", crowd.model, seed, by_habit);
        crowd_clear(&crowd);
    }
    assert_true(steps > 20 * (size_t)MODELS);
}

static void remembered_states_give_the_same_successors(void **state)
{
    (void)state;
    walk_models(false);
}

static void remembered_triggers_give_the_same_successors(void **state)
{
    (void)state;
    walk_models(true);
}

#define TOGGLE "process P() { state a, b; init a; trans a -> b {}, b -> a {}; }\n"
#define COUNTER "process Q() { state a; init a; trans a -> a { assign n = (n + 1) % 4; }; }\n"
#define P_DOES(labels) "process P() { state a; init a; trans a -> a { " labels " }; }\n"

/* Where an edge of P names no `n`, or no array, its steps still depend on it. */
static void triggers_heed_what_they_do_not_name(void **state)
{
    (void)state;
    static const char *const models[] = {
        "int[0, 3] n; after_update { n = (n + 1) % 3 }\n" TOGGLE COUNTER "system P, Q;",

        "int[0, 3] n, m; before_update { m = n }\n" TOGGLE COUNTER "system P, Q;",

        "int[0, 3] n; clock x;\n"
        "process P() { state a, b; init a;\n"
        "  trans a -> b { assign x = 0; }, b -> a { guard x > n; }; }\n"
        "process Q() { state a; init a; trans a -> a { assign n = (n + 1) % 4, x = 0; }; }\n"
        "system P, Q;",

        /* References that cannot be inlined, passed on, and to the middle of a variable. */
        "int[0, 3] n; typedef struct { int[0, 2] u, v[3]; } s; s t[2];\n"
        "void up(int[0, 2] &r) { r = (r + 1) % 3; } void pass(s &r) { up(r.v[r.u]); up(r.u); }\n"
        "void go() { pass(t[n % 2]); }\n" P_DOES("assign go();") COUNTER "system P, Q;",

        "int[0, 3] n; typedef struct { int[0, 3] u, v; } s; s t;\n"
        "s made() { s r; while (r.v < n) { r.v++; } r.u = t.v; return r; }\n" P_DOES(
            "assign t = made();") COUNTER "system P, Q;",

        "meta int[0, 3] n; int[0, 3] m; int last() { return n; }\n" P_DOES("assign m = last();")
            COUNTER "system P, Q;",

        "int[0, 3] n; chan c[4];\n" P_DOES("select i : int[0, 1]; sync c[i]!;") COUNTER
        "process R() { state a, b; init a; trans a -> b { sync c[n]?; }, b -> a {}; }\n"
        "system P, Q, R;",

        "int[0, 3] n; broadcast chan c; clock x;\n" P_DOES("sync c!;") COUNTER
        "process R() { state a, b; init a; trans a -> b { guard n == 1; sync c?; },\n"
        "  a -> a { guard n == 2 && x > 1; sync c?; assign x = 0; }, b -> a {}; }\n"
        "system P, Q, R;",

        "int[0, 3] n; urgent chan c; clock x;\n" P_DOES("guard x < 5; assign x = 0;") COUNTER
        "process S() { state a; init a; trans a -> a { sync c!; }; }\n"
        "process R() { state a, b; init a;\n"
        "  trans a -> a { guard n == 1; sync c?; }, a -> b {}, b -> a {}; }\n"
        "system P, Q, S, R;",

        "int[0, 3] n; clock x, y;\n" P_DOES("guard y >= 1; assign x = 0;") COUNTER
        "process R() { state a {x <= n + 1 && y' == n % 2}, b; init a; trans a -> b {}, b -> a {}; "
        "}\n"
        "system P, Q, R;",

        /* Another process sets the limits of a shared clock, or stops time. */
        "clock x;\n"
        "process P() { state a, b {x <= 3}; init a; trans a -> b { assign x = 0; }, b -> a {}; }\n"
        "process R() { state a, b {x <= 2}, c, d; commit c; urgent d; init a;\n"
        "  trans a -> b { assign x = 0; }, b -> c {}, c -> d {}, d -> a {}; }\n"
        "system P, R;",

        /* Too long a loop to be run without a zone. */
        "int[0, 3] n, m; clock x;\n"
        "void slow() { int i; while (i < 1000 * n) { i++; } m = i / 1000; }\n" P_DOES(
            "guard x < 2; assign slow(), x = 0;") COUNTER "system P, Q;",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        assert_int_equal(walk_text("xta", models[i], 0, true), HABIT_WALKS * STEPS);
    }
}

static void a_trigger_heeds_its_weak_parties(void **state)
{
    (void)state;
    const char *model = "system:s\nevent:e\nevent:tau\n"
                        "process:P\nlocation:P:a{initial:}\nedge:P:a:a:e\n"
                        "process:Q\nlocation:Q:a{initial:}\nlocation:Q:b\nlocation:Q:c\n"
                        "edge:Q:a:b:e\nedge:Q:b:c:tau\nedge:Q:c:a:tau\nsync:P@e:Q@e?\n";
    assert_int_equal(walk_text("tck", model, 0, true), HABIT_WALKS * STEPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembered_states_give_the_same_successors),
        cmocka_unit_test(remembered_triggers_give_the_same_successors),
        cmocka_unit_test(triggers_heed_what_they_do_not_name),
        cmocka_unit_test(a_trigger_heeds_its_weak_parties),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
