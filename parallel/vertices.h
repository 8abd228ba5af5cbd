/* vertices.h: how vertices and their links lie in the region of a graph's search.
 *
 * From its head on, a vertex is a node of the store (state.h), and the head's reference names it.
 * The edge that found it is that node's parent. Its other links are in a chain of blocks, each of
 * which starts with what `links` held before:
 *
 *   links    block | capacity | slots taken
 *
 * A link is a label above the source's name, or else LONG_LABEL above the reference of a struct
 * link. Links are read only while the graph is not growing. */
#pragma once

#include "parallel/graph.h"
#include "parallel/worker.h"

enum {
    VERTEX_ROOT = 1,
    VERTEX_FOLLOWS_PARENT = 2,
    /* For the attractor. The bits from VERTEX_RUN on count the runs that have seeded it. */
    VERTEX_LOCKED = 4,
    VERTEX_WAITING = 8,
    VERTEX_RUN = 16,

    VERTEX_HEAD = offsetof(struct vertex, head) / 8,
    LINK_COUNT_BITS = 8,
    LINK_COUNT_MASK = (1 << LINK_COUNT_BITS) - 1,
    LINK_LABEL_SHIFT = REFERENCE_BITS + RANK_BITS,
    LONG_LABEL = (1 << (64 - LINK_LABEL_SHIFT)) - 1,
};

struct link {
    state_id source;
    uint64_t label;
};

/* All zeros but for the table's `base` is empty. */
struct vertices {
    size_t key_words;
    struct table table;
};

static inline struct vertex *vertex_at(const struct vertices *vertices, uint64_t reference)
{
    return (struct vertex *)(vertices->table.base + reference - VERTEX_HEAD);
}

static inline uint64_t vertex_reference(const struct vertices *vertices,
                                        const struct vertex *vertex)
{
    return (uint64_t)(&vertex->head - vertices->table.base);
}

static inline uint32_t vertex_control(const struct vertex *vertex)
{
    return atomic_load_explicit(&vertex->control, memory_order_relaxed);
}

static inline uint32_t vertex_stamp(uint32_t control)
{
    return control & -(uint32_t)VERTEX_RUN;
}

static inline uint64_t *links_block(const struct vertices *vertices, uint64_t links)
{
    return vertices->table.base + (links >> 2 * LINK_COUNT_BITS);
}

static inline struct link link_unpacked(const struct vertices *vertices, uint64_t word)
{
    struct link link = {word % (UINT64_C(1) << LINK_LABEL_SHIFT), word >> LINK_LABEL_SHIFT};
    return link.label == LONG_LABEL ? *(const struct link *)(vertices->table.base + link.source)
                                    : link;
}

static inline uint64_t vertices_hash(const struct vertices *vertices, const uint64_t *words,
                                     size_t signature_bytes)
{
    return XXH3_64bits(words, 8 * vertices->key_words + signature_bytes);
}

/* The reference of the vertex, or 0 if there is none. */
uint64_t vertices_find(const struct vertices *vertices, const uint64_t *words,
                       uint32_t signature_bytes);

/* Finds the candidate's vertex by its vertices_hash, or adds it with these control bits, and sets
 * `state` and `is_new_key`. These two return false if there is no memory. */
bool vertices_add(struct vertices *vertices, struct heap *heap, struct candidate *candidate,
                  uint32_t control);
bool vertices_link(struct vertices *vertices, struct heap *heap, uint64_t target, struct link link);

/* Calls `visit` with each vertex of one shard of the table, until it returns false; and then
 * returns false. */
bool vertices_each_in_shard(const struct vertices *vertices, size_t shard,
                            bool (*visit)(void *context, uint64_t vertex), void *context);
