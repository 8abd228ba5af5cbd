#include "tests/parallel/torus.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PADDING = 0x55, LEVELS_USED = 8, INTERRUPTING_EXPANSION = 1000 };

static size_t key_words(const struct torus *torus)
{
    return torus->axes + torus->key_padding;
}

static int8_t *tokens_of(const struct torus *torus, struct successor *state)
{
    return (int8_t *)(state->words + key_words(torus));
}

/* Starts a successor as a copy of a state, or of the initial state if there is none. */
static struct successor *copy(const struct torus *torus, const uint64_t *key, const void *signature,
                              struct batch *out)
{
    struct successor *state = batch_slot(out);
    memset(state->words, 0, 8 * key_words(torus) + torus->lanes);
    if (key) {
        memcpy(state->words, key, 8 * key_words(torus));
        memcpy(tokens_of(torus, state), signature, torus->lanes);
    }
    return state;
}

static bool commit(const struct torus *torus, struct batch *out)
{
    struct successor *state = batch_slot(out);
    size_t padding = state->words[0] % 2 ? 0 : torus->signature_padding;
    memset(tokens_of(torus, state) + torus->lanes, PADDING, padding);
    state->signature_bytes = (uint32_t)(torus->lanes + padding);
    state->level = (uint32_t)(state->words[0] / 3 % LEVELS_USED * (SPACE_LEVELS / LEVELS_USED));
    return batch_commit(out, key_words(torus));
}

static bool initial(void *worker, struct batch *out)
{
    const struct torus *torus = worker;
    copy(torus, NULL, NULL, out);
    return commit(torus, out) && !torus->fails_at_once;
}

bool torus_is_at(const struct torus *torus, const uint64_t *key, uint64_t coordinate)
{
    size_t axis = 0;
    while (axis < torus->axes && key[axis] == coordinate) {
        axis++;
    }
    return axis == torus->axes;
}

static bool step_key(const struct torus *torus, const uint64_t *key, const void *signature,
                     struct batch *out)
{
    bool wanted = true;
    for (size_t axis = 0; wanted && axis < torus->axes; axis++) {
        copy(torus, key, signature, out)->words[axis] = (key[axis] + 1) % torus->side;
        wanted = commit(torus, out);
    }
    uint64_t rays = torus->is_star && torus_is_at(torus, key, 0) ? torus->side : 0;
    for (uint64_t ray = 0; wanted && ray < rays; ray++) {
        copy(torus, key, signature, out)->words[0] = ray;
        wanted = commit(torus, out);
    }
    return wanted;
}

static void step_tokens(const struct torus *torus, const uint64_t *key, const int8_t *tokens,
                        struct batch *out)
{
    unsigned total = 0;
    for (size_t lane = 0; lane < torus->lanes; lane++) {
        total += (uint8_t)tokens[lane];
        if (tokens[lane]) {
            int8_t *moved = tokens_of(torus, copy(torus, key, tokens, out));
            moved[lane]--;
            moved[(lane + 1) % torus->lanes]++;
            if (!commit(torus, out)) {
                return;
            }
        }
    }
    if (total < torus->tokens) {
        tokens_of(torus, copy(torus, key, tokens, out))[0]++;
        commit(torus, out);
    }
}

static bool expand(void *worker, const uint64_t *key, const void *signature, struct batch *out)
{
    struct torus *torus = worker;
    uint64_t number = atomic_fetch_add_explicit(&torus->expansions, 1, memory_order_relaxed) + 1;
    if (torus->interrupt && number == INTERRUPTING_EXPANSION) {
        atomic_store(torus->interrupt, 1);
    }
    if (torus->nanoseconds) {
        nanosleep(&(struct timespec){.tv_nsec = torus->nanoseconds}, NULL);
    }
    if (torus->fault && torus_is_at(torus, key, torus->fault)) {
        return false;
    }
    if (step_key(torus, key, signature, out)) {
        step_tokens(torus, key, signature, out);
    }
    return true;
}

static size_t test(void *worker, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached)
{
    (void)signature;
    struct torus *torus = worker;
    atomic_fetch_add_explicit(&torus->new_keys, is_new_key, memory_order_relaxed);
    size_t count = 0;
    for (uint32_t goal = 0; goal < torus->goal_count; goal++) {
        if ((open[goal / 64] >> goal % 64 & 1) && torus_is_at(torus, key, torus->goals[goal])) {
            reached[count++] = goal;
        }
    }
    return count;
}

static void *open_worker(void *shared)
{
    struct torus *torus = shared;
    atomic_fetch_add_explicit(&torus->open_workers, 1, memory_order_relaxed);
    return torus;
}

static void close_worker(void *worker)
{
    struct torus *torus = worker;
    atomic_fetch_sub_explicit(&torus->open_workers, 1, memory_order_relaxed);
}

static size_t column_bytes(const void *context, const uint64_t *key)
{
    (void)context;
    return 40 + key[0] % 3;
}

struct space torus_space(struct torus *torus)
{
    return (struct space){.key_words = key_words(torus),
                          .max_signature_bytes = torus->lanes + torus->signature_padding,
                          .order = signature_order(simd_best(), 1),
                          .columns = {.column_bytes = column_bytes},
                          .shared = torus,
                          .open = open_worker,
                          .close = close_worker,
                          .initial = initial,
                          .expand = expand,
                          .goal_count = torus->goal_count,
                          .test = test};
}

uint64_t torus_keys(const struct torus *torus)
{
    uint64_t keys = 1;
    for (size_t axis = 0; axis < torus->axes; axis++) {
        keys *= torus->side;
    }
    return keys;
}

/* Stars and bars: tokens + lanes - 1 choose tokens. */
uint64_t torus_uncovered(const struct torus *torus)
{
    uint64_t placements = 1;
    for (uint64_t token = 1; token <= torus->tokens; token++) {
        placements = placements * (torus->lanes - 1 + token) / token;
    }
    return torus_keys(torus) * placements;
}

/* A batch that is drained after every state, and looks for one of them. */
struct lookout {
    struct batch batch;
    size_t key_words;
    const struct successor *wanted;
    bool found;
};

static bool look(struct batch *batch)
{
    struct lookout *lookout = (struct lookout *)batch;
    batch->next = batch->limit;
    const struct successor *state = batch_slot(batch);
    size_t bytes = 8 * lookout->key_words + state->signature_bytes;
    lookout->found |= state->signature_bytes == lookout->wanted->signature_bytes &&
                      memcmp(state->words, lookout->wanted->words, bytes) == 0;
    return true;
}

bool torus_allows(struct torus *torus, const struct search_path *path)
{
    char *buffer = malloc(sizeof(struct successor) + 8 * key_words(torus) + torus->lanes +
                          torus->signature_padding + SIGNATURE_SLACK);
    bool allowed = buffer && path->length;
    for (size_t i = 0; allowed && i < path->length; i++) {
        struct lookout lookout = {
            {buffer, buffer, .drain = look}, key_words(torus), path->states[i], false};
        if (i == 0) {
            initial(torus, &lookout.batch);
        } else {
            struct successor *before = path->states[i - 1];
            expand(torus, before->words, tokens_of(torus, before), &lookout.batch);
        }
        allowed = lookout.found;
    }
    free(buffer);
    return allowed;
}
