#include "tests/parallel/tangle.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HUB_EVERY = 16, PURPOSES = 1000 };

uint64_t tangle_random(const struct tangle *tangle, size_t point, size_t purpose)
{
    const uint64_t words[] = {tangle->seed, point, purpose};
    return XXH3_64bits(words, sizeof words);
}

size_t tangle_successors(const struct tangle *tangle, size_t point,
                         size_t successors[TANGLE_MOST_EDGES])
{
    size_t wanted = point ? tangle_random(tangle, point, PURPOSES) % (TANGLE_MOST_EDGES + 1)
                          : TANGLE_MOST_EDGES;
    size_t count = 0;
    for (size_t i = 1; i <= wanted; i++) {
        uint64_t random = tangle_random(tangle, point, PURPOSES + i);
        size_t low = point >= tangle->first_marked ? tangle->first_marked : 0;
        low = tangle->back_edges && (random >> 40) % tangle->back_edges == 0 ? low : point + 1;
        size_t choices = tangle->size - low;
        if (choices) {
            size_t step = random % (tangle->back_edges == 1 || choices < 40 ? choices : 40);
            successors[count++] = (random >> 32) % HUB_EVERY ? low + step : tangle->size - 1;
        }
    }
    return count;
}

size_t tangle_point(const uint64_t *words)
{
    return words[0] * TANGLE_RANKS + *(const uint8_t *)(words + 1);
}

bool *tangle_reachable(const struct tangle *tangle)
{
    bool *reached = calloc(tangle->size, sizeof *reached);
    size_t *stack = calloc(tangle->size, sizeof *stack);
    reached[0] = true;
    for (size_t height = 1; height;) {
        size_t successors[TANGLE_MOST_EDGES];
        for (size_t i = tangle_successors(tangle, stack[--height], successors); i-- > 0;) {
            if (!reached[successors[i]]) {
                reached[successors[i]] = true;
                stack[height++] = successors[i];
            }
        }
    }
    free(stack);
    return reached;
}

/* Where states may be covered, the lane is repeated as its complement, like a tag. */
static bool emit(const struct tangle *tangle, struct batch *out, size_t point, size_t edge)
{
    struct successor *successor = batch_slot(out);
    uint8_t *lanes = (uint8_t *)(successor->words + 1);
    successor->words[0] = point / TANGLE_RANKS;
    lanes[0] = (uint8_t)(point % TANGLE_RANKS);
    lanes[1] = (uint8_t)~lanes[0];
    successor->level = (uint32_t)(point % 5);
    successor->signature_bytes = tangle->kind == GRAPH_OF_MARKED_STATES ? 2 : 1;
    if (tangle->kind == GRAPH_WITH_LABELS) {
        return graph_commit(out, edge % TANGLE_LABELS * TANGLE_LABEL_STEP);
    }
    if (tangle->kind == GRAPH_OF_MARKED_STATES && point >= tangle->first_marked) {
        successor->level += graph_source_is_vertex(out) ? GRAPH_SUCCESSOR : GRAPH_ROOT;
    }
    return batch_commit(out, 1);
}

static bool initial(void *tangle, struct batch *out)
{
    emit(tangle, out, 0, 0);
    return true;
}

static bool expand(void *tangle, const uint64_t *key, const void *signature, struct batch *out)
{
    size_t successors[TANGLE_MOST_EDGES];
    size_t point = key[0] * TANGLE_RANKS + *(const uint8_t *)signature;
    size_t count = tangle_successors(tangle, point, successors);
    for (size_t i = 0; i < count && emit(tangle, out, successors[i], i); i++) {
    }
    return true;
}

static void *open_worker(void *tangle)
{
    return tangle;
}

static void close_worker(void *tangle)
{
    (void)tangle;
}

struct graph_space tangle_space(struct tangle *tangle)
{
    return (struct graph_space){.space = {.key_words = 1,
                                          .max_signature_bytes = 2,
                                          .order = signature_order(SIMD_PORTABLE, 1),
                                          .shared = tangle,
                                          .open = open_worker,
                                          .close = close_worker,
                                          .initial = initial,
                                          .expand = expand},
                                .kind = tangle->kind};
}
