#include "core/reach/goal_index.h"

#include "core/eval/numbers.h"
#include "parallel/hash.h"

/* Fewer goals on one field are tested as fast as they are looked up. */
enum { FEWEST_ON_A_SHELF = 8 };

struct entry {
    uint32_t bucket, goal;
};

/* The goals that need some content of one field, as a hash table with a bucket for each. */
struct shelf {
    const struct field *field;
    struct entry *entries;
    size_t count;
    struct grouping buckets;
};

/* The goals among 64 that are on no shelf. */
struct loose_goals {
    size_t word;
    uint64_t bits;
};

struct goal_index {
    struct shelf *shelves;
    struct loose_goals *loose;
    size_t shelf_count, loose_count;
};

static uint32_t bucket_of(const struct shelf *shelf, uint64_t bits)
{
    return (uint32_t)((uint32_t)hash_key(&bits, 1) * shelf->count >> 32);
}

static void add_loose(struct goal_index *self, struct pool *pool, size_t goal)
{
    if (self->loose_count == 0 || self->loose[self->loose_count - 1].word != goal / 64) {
        POOL_APPEND(pool, self->loose, self->loose_count)->word = goal / 64;
    }
    self->loose[self->loose_count - 1].bits |= (uint64_t)1 << goal % 64;
}

/* For some goals that need the same field. */
static struct shelf shelf_of(struct pool *pool, const struct goal *const *goals,
                             const GArray *numbers)
{
    struct shelf shelf = {goal_need(goals[number_at(numbers, 0)]).field,
                          POOL_NEW(pool, struct entry, numbers->len), .count = numbers->len};
    for (size_t i = 0; i < shelf.count; i++) {
        uint32_t goal = number_at(numbers, i);
        shelf.entries[i] = (struct entry){bucket_of(&shelf, goal_need(goals[goal]).bits), goal};
    }
    shelf.buckets =
        grouping_new(pool, &shelf.entries->bucket, sizeof *shelf.entries, shelf.count, shelf.count);
    return shelf;
}

const struct goal_index *goal_index_new(const struct system *system,
                                        const struct goal *const *goals, size_t count)
{
    g_autoptr(GHashTable) by_field =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (uint32_t i = 0; i < count; i++) {
        const struct field *field = goal_need(goals[i]).field;
        if (!g_hash_table_contains(by_field, field)) {
            g_hash_table_insert(by_field, (void *)field, numbers_new());
        }
        numbers_add(g_hash_table_lookup(by_field, field), i);
    }
    struct goal_index *self = POOL_NEW(system->pool, struct goal_index, 1);
    for (size_t i = 0; i < count; i++) {
        const struct field *field = goal_need(goals[i]).field;
        const GArray *numbers = g_hash_table_lookup(by_field, field);
        if (!field || numbers->len < FEWEST_ON_A_SHELF) {
            add_loose(self, system->pool, i);
        } else if (number_at(numbers, 0) == i) {
            *POOL_APPEND(system->pool, self->shelves, self->shelf_count) =
                shelf_of(system->pool, goals, numbers);
        }
    }
    return self;
}

size_t goal_index_list(const struct goal_index *index, const uint64_t *key, const uint64_t *open,
                       uint32_t *numbers)
{
    size_t count = 0;
    for (size_t i = 0; i < index->loose_count; i++) {
        struct loose_goals loose = index->loose[i];
        for (uint64_t bits = loose.bits & open[loose.word]; bits; bits &= bits - 1) {
            numbers[count++] = (uint32_t)(64 * loose.word) + (uint32_t)__builtin_ctzll(bits);
        }
    }
    for (size_t i = 0; i < index->shelf_count; i++) {
        const struct shelf *shelf = &index->shelves[i];
        const uint32_t *starts =
            &shelf->buckets.starts[bucket_of(shelf, field_bits(shelf->field, key))];
        for (size_t k = starts[0]; k < starts[1]; k++) {
            uint32_t goal = shelf->entries[shelf->buckets.items[k]].goal;
            if (open[goal / 64] >> goal % 64 & 1) {
                numbers[count++] = goal;
            }
        }
    }
    return count;
}
