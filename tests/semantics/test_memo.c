/* Remembered steps against steps that are worked out afresh, on walks through random models. */
#include "core/eval/specialize.h"
#include "core/semantics/memo.h"
#include "tests/lang/reading.h"
#include "tests/trace/samples.h"

enum { MODELS = 400, STEPS = 60, WARMING_ROUNDS = 600 };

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
    char *room;
};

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
        assert_int_equal(memo_expand(pair->memo, state->words, signature, &found.batch), works);
        assert_same_states(&found, &expected);
        g_ptr_array_unref(found.states);
    }
    if (!works) {
        g_ptr_array_set_size(expected.states, 0);
    }
    return expected.states;
}

/* A memo starts to remember only once states have repeated. */
static size_t walk(const struct system *system, GRand *random)
{
    struct pair pair = {expander_new(system, simd_best()), expander_new(system, simd_best()),
                        .room = g_malloc0(system_successor_room(system))};
    pair.memo = memo_new(pair.remembering);
    struct catcher start = catcher_new(system, pair.room);
    expander_initial(pair.plain, &start.batch);
    GPtrArray *states = start.states;
    size_t steps = 0;
    for (; states->len && steps < STEPS; steps++) {
        const struct successor *state =
            states->pdata[g_rand_int_range(random, 0, (int)states->len)];
        GPtrArray *next = expand_both_ways(&pair, state, steps ? 3 : WARMING_ROUNDS);
        g_ptr_array_unref(states);
        states = next;
    }
    g_ptr_array_unref(states);
    memo_free(pair.memo);
    expander_free(pair.plain);
    expander_free(pair.remembering);
    g_free(pair.room);
    return steps;
}

static void remembered_steps_give_the_same_successors(void **state)
{
    (void)state;
    size_t steps = 0;
    for (uint32_t seed = 0; seed < MODELS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct sample sample = sample_of_any_kind(seed);
        struct diag diag = {0};
        struct model *model =
            read_bytes(sample.suffix, sample.text, strlen(sample.text), NULL, &diag);
        assert_non_null(model);
        specialize_network(model->network);
        struct system *system = system_new(model->network, &(struct observations){0});
        steps += system->unsupported ? 0 : walk(system, random);
        system_free(system);
        model_free(model);
        diag_clear(&diag);
        sample_clear(&sample);
    }
    assert_true(steps > 10 * (size_t)MODELS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembered_steps_give_the_same_successors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
