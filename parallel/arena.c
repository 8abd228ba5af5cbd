#include "parallel/arena.h"

/* Each size up to EXACT_WORDS is a class; after that there are four to a doubling. A free piece
 * is filed under the largest class that it can serve, and its first word holds its size and the
 * reference of the next. */
enum {
    EXACT_BITS = 5,
    EXACT_WORDS = 1 << EXACT_BITS,
    STEP_BITS = 2,
    MAX_PIECE = (1 << (64 - REFERENCE_BITS)) - 1,
    MIN_SPAN = 16, /* smaller pieces wait for an exact fit rather than leave crumbs */
    MIN_FRESH = 2 << 10,
    MAX_FRESH = 256 << 10,
};

static unsigned top_bit(size_t words)
{
    return 63 - (unsigned)__builtin_clzll(words);
}

static size_t class_of(size_t words)
{
    if (words <= EXACT_WORDS) {
        return words;
    }
    size_t top = top_bit(words);
    size_t step = (words >> (top - STEP_BITS)) & ((1 << STEP_BITS) - 1);
    return EXACT_WORDS + ((top - EXACT_BITS) << STEP_BITS) + step;
}

size_t arena_round(size_t words)
{
    if (words <= EXACT_WORDS) {
        return words;
    }
    size_t step = (size_t)1 << (top_bit(words) - STEP_BITS);
    return (words + step - 1) & -step;
}

void arena_release(struct arena *arena, void *piece, size_t words)
{
    if (words < 2) {
        return;
    }
    words = words < MAX_PIECE ? words : MAX_PIECE;
    size_t class = class_of(words);
    uint64_t *first = piece;
    *first = (uint64_t)words << REFERENCE_BITS | arena->free[class];
    arena->free[class] = (uint64_t)(first - arena->region->base);
    arena->stocked[class / 64] |= UINT64_C(1) << class % 64;
}

static size_t piece_words(const uint64_t *piece)
{
    return *piece >> REFERENCE_BITS;
}

static uint64_t *unlink_piece(struct arena *arena, size_t class)
{
    uint64_t *piece = arena->region->base + arena->free[class];
    arena->free[class] = *piece & REFERENCE_MASK;
    if (!arena->free[class]) {
        arena->stocked[class / 64] &= ~(UINT64_C(1) << class % 64);
    }
    return piece;
}

/* 0 if there is none. */
static size_t stocked_class_from(const struct arena *arena, size_t class)
{
    for (; class < ARENA_CLASSES; class = (class | 63) + 1) {
        uint64_t stocked = arena->stocked[class / 64] >> class % 64;
        if (stocked) {
            return class + (size_t)__builtin_ctzll(stocked);
        }
    }
    return 0;
}

/* Fresh spans grow with the search, up to a huge page, which then lies on the thread's own NUMA
 * node. */
static size_t fresh_words(const struct arena *arena, size_t words)
{
    size_t fresh = region_used(arena->region) / 512;
    fresh = fresh < MIN_FRESH ? MIN_FRESH : fresh < MAX_FRESH ? fresh : MAX_FRESH;
    return words > fresh / 4 ? words : fresh;
}

/* Freed memory is used up before the region grows. */
static __attribute__((noinline)) void *allocate_from_new_span(struct arena *arena, size_t words)
{
    size_t class = stocked_class_from(arena, words < MIN_SPAN ? MIN_SPAN : class_of(words) + 1);
    size_t size = 0;
    uint64_t *span = NULL;
    if (class) {
        span = unlink_piece(arena, class);
        size = piece_words(span);
    } else {
        size = fresh_words(arena, words);
        span = region_take(arena->region, size);
    }
    if (span) {
        arena_release(arena, arena->next, arena->left);
        arena->next = span + words;
        arena->left = size - words;
    }
    return span;
}

void *arena_allocate(struct arena *arena, size_t words)
{
    if (words > MAX_PIECE) {
        return region_take(arena->region, words);
    }
    size_t class = class_of(words);
    if (arena->free[class] && piece_words(arena->region->base + arena->free[class]) >= words) {
        uint64_t *piece = unlink_piece(arena, class);
        arena_release(arena, piece + words, piece_words(piece) - words);
        return piece;
    }
    if (arena->left < words) {
        return allocate_from_new_span(arena, words);
    }
    uint64_t *piece = arena->next;
    arena->next += words;
    arena->left -= words;
    return piece;
}
