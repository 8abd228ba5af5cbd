/* message.h: states on their way to the rank that owns their key.
 *
 * A message is a word with the sender's rank, then records. A record is a header word, the key and
 * the signature. The header holds the parent's reference, the level and the signature's bytes; a
 * length that does not fit there follows in a word of its own. */
#pragma once

#include "parallel/space.h"
#include "parallel/store.h"

enum {
    LEVEL_BITS = 12, /* with a graph_mark */
    RECORD_LENGTH_SHIFT = REFERENCE_BITS + LEVEL_BITS,
    LONG_RECORD = (1 << (64 - RECORD_LENGTH_SHIFT)) - 1,
};

_Static_assert(SPACE_LEVELS <= 1 << LEVEL_BITS, "a record's header holds its level");

struct message {
    uint64_t *words;
    size_t length, capacity;
};

static inline unsigned owner_of(uint64_t hash, unsigned ranks)
{
    return (unsigned)((hash >> TABLE_HASH_BITS) * ranks >> (64 - TABLE_HASH_BITS));
}

static inline size_t record_words(size_t key_words, size_t signature_bytes)
{
    return 1 + (signature_bytes >= LONG_RECORD) + key_words + words_for(signature_bytes);
}

static inline void message_append(struct message *message, const struct candidate *candidate,
                                  size_t key_words)
{
    uint64_t bytes = candidate->signature_bytes;
    uint64_t *next = message->words + message->length;
    *next++ = (bytes < LONG_RECORD ? bytes : LONG_RECORD) << RECORD_LENGTH_SHIFT |
              (uint64_t)candidate->level << REFERENCE_BITS | (candidate->parent & REFERENCE_MASK);
    if (bytes >= LONG_RECORD) {
        *next++ = bytes;
    }
    copy_words(next, candidate->words, key_words + words_for(bytes));
    message->length += record_words(key_words, bytes);
}

/* Reads the record at `position`, all but its hash, and returns the position of the next. */
static inline size_t message_read(const struct message *message, size_t position, size_t key_words,
                                  struct candidate *candidate)
{
    const uint64_t *next = message->words + position;
    uint64_t header = *next++;
    uint64_t parent = header & REFERENCE_MASK;
    uint64_t bytes = header >> RECORD_LENGTH_SHIFT;
    if (bytes == LONG_RECORD) {
        bytes = *next++;
    }
    candidate->words = next;
    candidate->parent = parent ? message->words[0] << REFERENCE_BITS | parent : 0;
    candidate->signature_bytes = (uint32_t)bytes;
    candidate->level = (header >> REFERENCE_BITS) % (1 << LEVEL_BITS);
    return position + record_words(key_words, bytes);
}
