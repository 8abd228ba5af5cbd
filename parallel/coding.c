#include "parallel/coding.h"

#include <assert.h>
#include <string.h>

enum {
    SHORTEST_SHARED_KEY = 4,
    SHORTEST_KEY_OF_FOUR_PARTS = 6,
    PART_WORDS = 8,
    SHORTEST_PACKED = 256, /* comparing is slower on the packed form */
    /* Nothing repeats at first, so sharing may lose this many bytes before it stops. */
    ALLOWANCE = 128 << 10,
    /* After that it goes on for one hash in this many, to learn when it would pay again. */
    SAMPLE = 32,
    /* Past this many signatures, reading one costs two more cache misses than reading it in place.
     * Each further one is charged this many bytes for that. */
    CACHED_SIGNATURES = 16 << 10,
    UNCACHED_CHARGE = 512,
};

static size_t count_parts(size_t key_words)
{
    if (key_words < SHORTEST_KEY_OF_FOUR_PARTS) {
        return key_words < SHORTEST_SHARED_KEY ? 0 : 2;
    }
    size_t pairs = (key_words + 2 * (size_t)PART_WORDS - 1) / (2 * (size_t)PART_WORDS);
    return pairs < 2 ? 4 : 2 * pairs;
}

void coding_init(struct coding *coding, const struct space *space, uint64_t *base)
{
    assert(space->max_signature_bytes < FORM_PACKED);
    coding->key_words = space->key_words;
    coding->part_count = count_parts(space->key_words);
    if (coding->part_count) {
        coding->part_words = space->key_words / coding->part_count;
        coding->longer_parts = space->key_words % coding->part_count;
    }
    coding->order = *space->order;
    coding->hint = space->columns;
    coding->parts.table.base = coding->signatures.table.base = base;
}

bool coder_open(struct coder *coder, struct coding *coding, struct heap *heap,
                size_t max_signature_bytes)
{
    *coder = (struct coder){
        .coding = coding,
        .heap = heap,
        .numbers = arena_allocate(&heap->arena, coding->part_count / 2 + 1),
        .packed = arena_allocate(&heap->arena, words_for(max_signature_bytes + SIGNATURE_SLACK)),
    };
    return coder->numbers && coder->packed;
}

/* For how many strings this one stands; 0 if it is not to be shared. The hash's top bits choose
 * the rank and its low ones the slot, so the sample is taken between them. */
static int64_t weight_of(int64_t gain, uint64_t hash)
{
    return gain > -ALLOWANCE ? 1 : (hash >> TAG_BITS) % SAMPLE == 0 ? SAMPLE : 0;
}

/* Gains and losses of long ago are forgotten. */
static int64_t gain_after(int64_t gain, int64_t change)
{
    enum { MOST_GAIN = 64 * ALLOWANCE, MOST_LOSS = 2 * ALLOWANCE };
    gain += change;
    return gain > MOST_GAIN ? MOST_GAIN : gain < -MOST_LOSS ? -MOST_LOSS : gain;
}

/* Keys that follow each other mostly differ in one part, so the others need no lookup. */
static bool share_part(struct coder *coder, size_t part, const uint64_t *words, int64_t *saved)
{
    struct coding *coding = coder->coding;
    size_t count = coding_part_words(coding, part);
    uint32_t *number = &coder->numbers[part];
    if (part < coder->known_parts && same_key(coding_part(coding, *number), words, count)) {
        return true;
    }
    bool is_new = false;
    *number = dictionary_number(&coding->parts, coder->heap,
                                (struct string){words, (uint32_t)(8 * count)},
                                hash_key(words, count), &is_new);
    *saved -= is_new ? (int64_t)(8 * count) + DICTIONARY_OVERHEAD : 0;
    return *number != NO_NUMBER;
}

const uint32_t *coder_share_key(struct coder *coder, const uint64_t *key, uint64_t hash)
{
    const struct coding *coding = coder->coding;
    int64_t weight = coding->part_count ? weight_of(coder->key_gain, hash) : 0;
    if (!weight) {
        return NULL;
    }
    int64_t saved = (int64_t)(8 * coding->key_words - sizeof(uint32_t) * coding->part_count);
    for (size_t part = 0; part < coding->part_count; key += coding_part_words(coding, part++)) {
        if (!share_part(coder, part, key, &saved)) {
            coder->known_parts = part;
            return NULL;
        }
    }
    coder->known_parts = coding->part_count;
    coder->key_gain = gain_after(coder->key_gain, weight * saved);
    return coder->numbers;
}

static const uint64_t *numbered_part(const struct coding *coding, const void *numbers, size_t part)
{
    uint32_t number = 0;
    memcpy(&number, (const uint32_t *)numbers + part, sizeof number);
    return coding_part(coding, number);
}

bool coding_is_key(const struct coding *coding, const void *numbers, const uint64_t *key)
{
    for (size_t part = 0; part < coding->part_count; key += coding_part_words(coding, part++)) {
        if (!same_key(numbered_part(coding, numbers, part), key, coding_part_words(coding, part))) {
            return false;
        }
    }
    return true;
}

void coding_restore_key(const struct coding *coding, const void *numbers, uint64_t *key)
{
    for (size_t part = 0; part < coding->part_count; key += coding_part_words(coding, part++)) {
        copy_words(key, numbered_part(coding, numbers, part), coding_part_words(coding, part));
    }
}

static struct string packed_if_shorter(struct coder *coder, const uint64_t *key,
                                       struct string plain)
{
    const struct coding *coding = coder->coding;
    if (plain.size < SHORTEST_PACKED || !coding->hint.column_bytes) {
        return plain;
    }
    if (coder->unpacked_run >= SAMPLE && coder->unpacked_run++ % SAMPLE != 0) {
        return plain;
    }
    size_t size = coding->order.pack(plain.bytes, plain.size,
                                     coding->hint.column_bytes(coding->hint.context, key),
                                     plain.size - plain.size / 4, coder->packed);
    coder->unpacked_run = size ? 0 : coder->unpacked_run + (coder->unpacked_run < SAMPLE);
    return size ? (struct string){coder->packed, (uint32_t)size | FORM_PACKED} : plain;
}

struct coded_signature coder_code_signature(struct coder *coder, const uint64_t *key,
                                            struct string signature)
{
    struct string kept = packed_if_shorter(coder, key, signature);
    size_t size = kept.size % FORM_PACKED;
    uint64_t hash = size <= XXH3_MIDSIZE_MAX ? XXH3_64bits(kept.bytes, size)
                                             : coder->coding->order.hash(kept.bytes, size);
    int64_t weight = kept.size ? weight_of(coder->signature_gain, hash) : 0;
    bool is_new = false;
    uint32_t number =
        weight ? dictionary_number(&coder->coding->signatures, coder->heap, kept, hash, &is_new)
               : NO_NUMBER;
    if (number == NO_NUMBER) {
        return (struct coded_signature){kept.size, kept.bytes};
    }
    /* A shared copy also outlives the covered states that used it. */
    int64_t bytes = (int64_t)(8 * form_words(kept.size));
    int64_t cost =
        DICTIONARY_OVERHEAD + bytes / 4 + (number < CACHED_SIGNATURES ? 0 : UNCACHED_CHARGE);
    int64_t saved = is_new ? -cost : bytes;
    coder->signature_gain = gain_after(coder->signature_gain, weight * saved);
    return (struct coded_signature){FORM_SHARED | number, kept.bytes};
}
