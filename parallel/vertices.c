#include "parallel/vertices.h"

enum { FIRST_LINKS = 2, MOST_LINKS = 31, SLOTS_AHEAD = 12 };

/* A record for a table: `header_words` that are copied, then `bytes` that identify it. */
struct record {
    uint64_t hash;
    const void *header;
    size_t header_words;
    const void *body;
    size_t bytes;
};

static inline bool is_same(const uint64_t *start, const struct record *record)
{
    const struct vertex *header = record->header;
    return ((const struct vertex *)start)->signature_bytes == header->signature_bytes &&
           memcmp(start + record->header_words, record->body, record->bytes) == 0;
}

static inline uint64_t find(const struct table *table, struct probe *probe,
                            const struct record *record)
{
    uint64_t found = 0;
    while ((found = probe_match(probe, record->hash)) && !is_same(table->base + found, record)) {
        if (!probe_step(probe)) {
            return 0;
        }
    }
    return found;
}

/* The reference of the record's start, or 0 if there is no memory. */
static inline uint64_t intern(struct table *table, struct heap *heap, const struct record *record,
                              bool *is_new)
{
    size_t words = record->header_words + words_for(record->bytes);
    enum claim claim = CLAIM_LOST;
    *is_new = false;
    while (claim == CLAIM_LOST) {
        struct probe probe = table_probe(table, record->hash);
        uint64_t found = find(table, &probe, record);
        uint64_t *piece = found ? NULL : arena_allocate(&heap->arena, words);
        if (!piece) {
            return found;
        }
        memcpy(piece, record->header, 8 * record->header_words);
        memcpy(piece + record->header_words, record->body, record->bytes);
        claim = table_claim(table, heap, &probe, record->hash, 0, (uint64_t)(piece - table->base));
        if (claim == CLAIM_WON) {
            *is_new = true;
            return (uint64_t)(piece - table->base);
        }
        arena_release(&heap->arena, piece, words);
    }
    return 0;
}

uint64_t vertices_find(const struct vertices *vertices, const uint64_t *words,
                       uint32_t signature_bytes)
{
    struct vertex header = {.signature_bytes = signature_bytes};
    struct record record = {vertices_hash(vertices, words, signature_bytes), &header,
                            words_for(sizeof header), words,
                            8 * vertices->key_words + signature_bytes};
    struct probe probe = table_probe(&vertices->table, record.hash);
    uint64_t start = find(&vertices->table, &probe, &record);
    return start ? start + VERTEX_HEAD : 0;
}

bool vertices_add(struct vertices *vertices, struct heap *heap, struct candidate *candidate,
                  uint32_t control)
{
    struct vertex header = {.signature_bytes = candidate->signature_bytes,
                            .control = control,
                            .head = candidate->parent << PARENT_SHIFT |
                                    LONG_SIGNATURE << FLAG_BITS | KIND_SOLE};
    struct record record = {candidate->hash, &header, words_for(sizeof header), candidate->words,
                            8 * vertices->key_words + candidate->signature_bytes};
    uint64_t start = intern(&vertices->table, heap, &record, &candidate->is_new_key);
    candidate->state = start + VERTEX_HEAD;
    return start != 0;
}

static size_t links_capacity(uint64_t links)
{
    return links >> LINK_COUNT_BITS & LINK_COUNT_MASK;
}

/* A slot is won before it is written, which is soon enough. */
static bool add_link(struct vertices *vertices, struct heap *heap, uint64_t target, uint64_t link)
{
    _Atomic uint64_t *head = &vertex_at(vertices, target)->links;
    for (;;) {
        uint64_t links = atomic_load_explicit(head, memory_order_acquire);
        size_t taken = links & LINK_COUNT_MASK;
        if (taken < links_capacity(links)) {
            if (heap_publish(heap, head, links, links + 1)) {
                links_block(vertices, links)[1 + taken] = link;
                return true;
            }
            continue;
        }
        size_t capacity = taken ? 2 * taken : FIRST_LINKS;
        capacity = capacity < MOST_LINKS ? capacity : MOST_LINKS;
        uint64_t *block = arena_allocate(&heap->arena, 1 + capacity);
        if (!block) {
            return false;
        }
        block[0] = links;
        block[1] = link;
        uint64_t reference = (uint64_t)(block - vertices->table.base);
        if (heap_publish(heap, head, links,
                         (reference << LINK_COUNT_BITS | capacity) << LINK_COUNT_BITS | 1)) {
            return true;
        }
        arena_release(&heap->arena, block, 1 + capacity);
    }
}

bool vertices_link(struct vertices *vertices, struct heap *heap, uint64_t target, struct link link)
{
    if (link.label >= LONG_LABEL) {
        uint64_t *copy = arena_allocate(&heap->arena, words_for(sizeof link));
        if (!copy) {
            return false;
        }
        memcpy(copy, &link, sizeof link);
        link = (struct link){(uint64_t)(copy - vertices->table.base), LONG_LABEL};
    }
    return add_link(vertices, heap, target, link.label << LINK_LABEL_SHIFT | link.source);
}

bool vertices_each_in_shard(const struct vertices *vertices, size_t shard,
                            bool (*visit)(void *context, uint64_t vertex), void *context)
{
    struct probe probe = table_probe(&vertices->table, (uint64_t)shard << TAG_BITS);
    size_t capacity = shard_capacity(probe.shard);
    for (size_t i = 0; i < capacity; i++) {
        if (i + SLOTS_AHEAD < capacity) {
            uint64_t ahead =
                atomic_load_explicit(&probe.slots[i + SLOTS_AHEAD], memory_order_relaxed);
            __builtin_prefetch(vertices->table.base + (ahead >> SLOT_SHIFT));
            __builtin_prefetch(vertices->table.base + (ahead >> SLOT_SHIFT) + VERTEX_HEAD + 1);
        }
        uint64_t start = atomic_load_explicit(&probe.slots[i], memory_order_relaxed) >> SLOT_SHIFT;
        if (start && !visit(context, start + VERTEX_HEAD)) {
            return false;
        }
    }
    return true;
}

bool vertex_is_root(const struct vertex *vertex)
{
    return vertex_control(vertex) & VERTEX_ROOT;
}
