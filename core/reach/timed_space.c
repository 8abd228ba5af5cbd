#include "core/reach/timed_space.h"

#include "core/reach/walks.h"

/* A step of a walk costs about as much as a stored state or two sorted ones, and all grow with the
 * model. */
enum { WORK_BEFORE_WALKS = 2 << 20, STATES_BETWEEN_WALKS = 1024, WALK_STEPS = 64 };
/* A search that has gone on this long may well not end, so walks get more of it. */
enum { STEPS_OF_A_LONG_SEARCH = 1 << 18, MORE_WALK_STEPS = 170 };

struct worker {
    const struct timed_space *timed;
    struct expander *expander;
    struct memo *memo;
    struct tester *tester;   /* apart, since goals are tested in the middle of an expansion */
    struct reducer *reducer; /* or NULL */
    struct hiker *hiker;     /* made on first use */
    size_t states_until_walk;
};

static bool has_reducers(const struct timed_space *timed)
{
    return reduction_techniques(&timed->reduction) &
           ~(TECHNIQUE_LOCAL_TIME | TECHNIQUE_VARYING_BOUNDS);
}

static void *open_worker(void *shared)
{
    const struct timed_space *timed = shared;
    struct worker *worker = g_new(struct worker, 1);
    struct expander *expander = expander_new(timed->system, timed->simd);
    *worker = (struct worker){
        timed, expander, memo_new(expander),
        .tester = timed->space.goal_count ? tester_new(timed->system, timed->simd) : NULL};
    const struct network *network = timed->system->network;
    worker->states_until_walk =
        WORK_BEFORE_WALKS / (network->process_count + network->clock_count) + 1;
    worker->hiker = timed->walks ? hiker_resume(timed->walks) : NULL;
    if (worker->hiker) {
        worker->states_until_walk = STATES_BETWEEN_WALKS;
    }
    if (has_reducers(timed)) {
        worker->reducer = reducer_new(&timed->reduction, expander, worker->memo);
    }
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    if (worker->tester) {
        tester_free(worker->tester);
    }
    if (worker->expander->has_lowered_limits) {
        atomic_fetch_or(worker->timed->reduction.effective, TECHNIQUE_VARYING_BOUNDS);
    }
    hiker_rest(worker->hiker);
    reducer_free(worker->reducer);
    memo_free(worker->memo);
    expander_free(worker->expander);
    g_free(worker);
}

static bool initial(void *context, struct batch *out)
{
    return expander_initial(((struct worker *)context)->expander, out);
}

static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    return memo_expand(((struct worker *)context)->memo, key, signature, out);
}

static bool initial_reduced(void *context, struct batch *out)
{
    return reducer_initial(((struct worker *)context)->reducer, out);
}

static bool expand_reduced(void *context, const uint64_t *key, const void *signature,
                           struct batch *out)
{
    struct worker *worker = context;
    size_t sorted = reducer_take_sorted(worker->reducer);
    worker->states_until_walk -= MIN(sorted / 2, worker->states_until_walk - 1);
    return reducer_expand(worker->reducer, key, signature, out);
}

static size_t test(void *context, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached)
{
    struct worker *worker = context;
    const struct timed_space *timed = worker->timed;
    size_t candidates = goal_index_list(timed->index, key, open, reached);
    size_t count = 0;
    tester_load(worker->tester, key, signature);
    for (size_t i = 0; i < candidates; i++) {
        const struct goal *goal = timed->goals[reached[i]];
        if ((is_new_key || goal_reads_signature(goal)) &&
            tester_test(worker->tester, goal) != OUTCOME_IMPOSSIBLE) {
            reached[count++] = reached[i];
        }
    }
    return count;
}

static size_t test_and_walk(void *context, const uint64_t *key, const void *signature,
                            bool is_new_key, const uint64_t *open, uint32_t *reached)
{
    struct worker *worker = context;
    if (--worker->states_until_walk) {
        return test(context, key, signature, is_new_key, open, reached);
    }
    worker->states_until_walk = STATES_BETWEEN_WALKS;
    worker->hiker = worker->hiker ? worker->hiker : hiker_new(worker->timed->walks);
    size_t count = test(context, key, signature, is_new_key, open, reached);
    size_t steps =
        hiker_steps(worker->hiker) < STEPS_OF_A_LONG_SEARCH ? WALK_STEPS : MORE_WALK_STEPS;
    return count ? count : hiker_go(worker->hiker, steps, open, reached);
}

void timed_space_walk(struct timed_space *timed, struct walks *walks)
{
    timed->walks = walks;
    timed->space.test = test_and_walk;
}

void timed_space_init(struct timed_space *timed, const struct system *system,
                      const struct goal *const *goals, size_t goal_count, enum simd simd)
{
    size_t most_bytes = system_max_signature_bytes(system);
    *timed = (struct timed_space){
        .space = {.key_words = system->key_words,
                  .max_signature_bytes = most_bytes,
                  .order = signature_order(order_simd(simd, most_bytes), system->lane_bytes),
                  .columns = {system_column_bytes, system},
                  .shared = timed,
                  .open = open_worker,
                  .close = close_worker,
                  .initial = initial,
                  .expand = expand,
                  .goal_count = goal_count,
                  .test = goal_count ? test : NULL},
        .system = system,
        .goals = goals,
        .index = goal_index_new(system, goals, goal_count),
        .simd = simd,
        .reduction.system = system,
    };
}

void timed_space_reduce(struct timed_space *timed, struct reductions reduction)
{
    timed->reduction = reduction;
    if (has_reducers(timed)) {
        timed->space.initial = initial_reduced;
        timed->space.expand = expand_reduced;
    }
}

struct failure timed_space_failure(const struct timed_space *timed, const struct search_path *path,
                                   uint64_t *state)
{
    g_autofree char *room = g_malloc(system_successor_room(timed->system));
    struct batch out = {room, room, .drain = batch_discard};
    struct expander *expander = expander_new(timed->system, timed->simd);
    expander_continue(expander, path->length ? path->states[path->length - 1] : NULL, &out);
    struct failure failure = expander->failure;
    g_assert(failure.fault.kind != FAULT_NONE);
    memcpy(state, expander->source, timed->system->words * sizeof *state);
    expander_free(expander);
    return failure;
}
