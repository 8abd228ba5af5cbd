/* A signature's prefix counts the steps that are left. The count fills one lane after the other,
 * each from its least value to its largest, so that more steps mean no smaller a lane. */
#include "core/reach/narrowed_space.h"

#include "dbm/lanes.h"

struct worker {
    struct batch inner; /* has room for one state */
    const struct narrowed_space *narrowed;
    void *timed_worker;
    struct tester *tester;
    struct batch *out;
    size_t steps_left; /* after the step being made */
    bool is_at_limit;
    uint64_t expansions;
};

static size_t steps_in_a_lane(size_t lane_bytes)
{
    return 2 * (size_t)lanes_largest(lane_bytes);
}

static void write_steps(const struct narrowed_space *narrowed, void *prefix, size_t steps)
{
    size_t lane_bytes = narrowed->timed->system->lane_bytes;
    for (size_t i = 0; i * lane_bytes < narrowed->prefix_bytes; i++) {
        size_t part = MIN(steps, steps_in_a_lane(lane_bytes));
        lanes_set(prefix, lane_bytes, i, (int64_t)part - lanes_largest(lane_bytes));
        steps -= part;
    }
}

static size_t read_steps(const struct narrowed_space *narrowed, const void *prefix)
{
    size_t lane_bytes = narrowed->timed->system->lane_bytes;
    size_t steps = 0;
    for (size_t i = 0; i * lane_bytes < narrowed->prefix_bytes; i++) {
        steps += (size_t)(lanes_get(prefix, lane_bytes, i) + lanes_largest(lane_bytes));
    }
    return steps;
}

static bool forward(struct batch *batch)
{
    struct worker *worker = (struct worker *)batch;
    const struct narrowed_space *narrowed = worker->narrowed;
    batch->next = batch->limit;
    if (worker->is_at_limit) {
        return true;
    }
    size_t key_words = narrowed->space.key_words;
    const struct successor *made = batch_slot(batch);
    struct successor *copy = batch_slot(worker->out);
    char *prefix = (char *)(copy->words + key_words);
    memcpy(copy, made, sizeof *made + key_words * sizeof *made->words);
    write_steps(narrowed, prefix, worker->steps_left);
    memcpy(prefix + narrowed->prefix_bytes, made->words + key_words, made->signature_bytes);
    copy->signature_bytes += narrowed->prefix_bytes;
    return batch_commit(worker->out, key_words);
}

static void *open_worker(void *shared)
{
    const struct narrowed_space *narrowed = shared;
    const struct timed_space *timed = narrowed->timed;
    char *room = g_malloc(system_successor_room(timed->system));
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .inner = {room, room, .drain = forward},
        .narrowed = narrowed,
        .timed_worker = timed->space.open(timed->space.shared),
        .tester = narrowed->narrowing.horizon ? tester_new(timed->system, timed->simd) : NULL,
    };
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    if (worker->tester) {
        tester_free(worker->tester);
    }
    worker->narrowed->timed->space.close(worker->timed_worker);
    g_free(worker->inner.limit);
    g_free(worker);
}

static bool initial(void *context, struct batch *out)
{
    struct worker *worker = context;
    worker->out = out;
    worker->steps_left = worker->narrowed->narrowing.max_steps;
    worker->is_at_limit = false;
    return worker->narrowed->timed->space.initial(worker->timed_worker, &worker->inner);
}

static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    struct worker *worker = context;
    const struct narrowed_space *narrowed = worker->narrowed;
    const struct narrowing *narrowing = &narrowed->narrowing;
    const void *rest = (const char *)signature + narrowed->prefix_bytes;
    if (narrowing->max_expansions && worker->expansions++ >= narrowing->max_expansions) {
        return true;
    }
    if (worker->tester) {
        tester_load(worker->tester, key, rest);
        if (tester_test(worker->tester, narrowing->horizon) == OUTCOME_IMPOSSIBLE) {
            return true;
        }
    }
    size_t steps_left = read_steps(narrowed, signature);
    worker->out = out;
    worker->is_at_limit = narrowed->prefix_bytes && steps_left == 0;
    worker->steps_left = steps_left - 1;
    return narrowed->timed->space.expand(worker->timed_worker, key, rest, &worker->inner);
}

static size_t test(void *context, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached)
{
    struct worker *worker = context;
    const struct narrowed_space *narrowed = worker->narrowed;
    const GPtrArray *rejected = narrowed->narrowing.rejected;
    const char *rest = (const char *)signature + narrowed->prefix_bytes;
    size_t key_words = narrowed->space.key_words;
    for (size_t i = 0; rejected && i < rejected->len; i++) {
        const struct successor *state = rejected->pdata[i];
        if (memcmp(state->words, key, key_words * sizeof *key) == 0) {
            if (memcmp(state->words + key_words, rest, state->signature_bytes) == 0) {
                return 0;
            }
            is_new_key = true;
        }
    }
    return narrowed->timed->space.test(worker->timed_worker, key, rest, is_new_key, open, reached);
}

void narrowed_space_init(struct narrowed_space *narrowed, const struct timed_space *timed,
                         struct narrowing narrowing)
{
    size_t lane_bytes = timed->system->lane_bytes;
    size_t steps_in_a_word = sizeof(uint64_t) / lane_bytes * steps_in_a_lane(lane_bytes);
    size_t words = narrowing.max_steps / steps_in_a_word + 1;
    *narrowed = (struct narrowed_space){
        timed->space, timed, narrowing,
        narrowing.max_steps == NO_STEP_LIMIT ? 0 : words * sizeof(uint64_t)};
    struct space *space = &narrowed->space;
    space->max_signature_bytes += narrowed->prefix_bytes;
    space->shared = narrowed;
    space->open = open_worker;
    space->close = close_worker;
    space->initial = initial;
    space->expand = expand;
    space->test = space->test ? test : NULL;
}

void narrowed_space_widen(const struct narrowed_space *narrowed, struct search_path *path)
{
    for (size_t i = 0; narrowed->prefix_bytes && i < path->length; i++) {
        struct successor *state = path->states[i];
        char *signature = (char *)(state->words + narrowed->space.key_words);
        state->signature_bytes -= narrowed->prefix_bytes;
        memmove(signature, signature + narrowed->prefix_bytes, state->signature_bytes);
    }
}
