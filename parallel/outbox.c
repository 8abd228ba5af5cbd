#include "parallel/outbox.h"

/* In words. A thread's messages share one budget, so they shrink as ranks are added. */
enum {
    MESSAGE_BUDGET = 32 << 10,
    SHORTEST_MESSAGE = 256,
    LONGEST_MESSAGE = 2 << 10,
    FILTER_BUDGET = 16 << 10,
    LONGEST_FILTERED_SIGNATURE = 32,
};

/* In each period the filter gets a trial, and then works only while it saves more than it costs. */
enum { FILTER_PERIOD = 256 << 10, FILTER_TRIAL = 16 << 10, OFFERS_TO_A_HIT = 8 };

static size_t larger(size_t first, size_t second)
{
    return first > second ? first : second;
}

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

size_t outbox_longest_message(const struct space *space)
{
    size_t record = record_words(space->key_words, space->max_signature_bytes);
    return larger(LONGEST_MESSAGE, arena_round(1 + record));
}

static void *allocate_zeros(struct arena *arena, size_t bytes)
{
    void *piece = arena_allocate(arena, words_for(bytes));
    return piece ? memset(piece, 0, bytes) : NULL;
}

bool outbox_open(struct outbox *outbox, const struct space *space, const struct store *store,
                 struct arena *arena, const struct transport *transport)
{
    size_t share = arena_round(MESSAGE_BUDGET / transport->size);
    size_t signature_words = words_for(space->max_signature_bytes);
    size_t slot_words = 1 + space->key_words + smaller(signature_words, LONGEST_FILTERED_SIGNATURE);
    size_t slot_count = larger(FILTER_BUDGET / slot_words, 1);
    *outbox = (struct outbox){
        .store = store,
        .arena = arena,
        .rank = transport->rank,
        .message_words = smaller(larger(share, SHORTEST_MESSAGE), LONGEST_MESSAGE),
        .messages = allocate_zeros(arena, transport->size * sizeof(struct message)),
        .sent = allocate_zeros(arena, 8 * slot_words * slot_count),
        .slot_words = slot_words,
        .slot_count = slot_count,
    };
    return outbox->messages && outbox->sent;
}

static bool filter(struct outbox *outbox, const struct candidate *candidate)
{
    size_t key_words = outbox->store->coding.key_words;
    size_t bytes = candidate->signature_bytes;
    size_t words = key_words + words_for(bytes);
    if (words >= outbox->slot_words) {
        return false;
    }
    uint64_t *slot =
        outbox->sent + home_slot(candidate->hash, outbox->slot_count) * outbox->slot_words;
    if (slot[0] == 1 + bytes && same_key(slot + 1, candidate->words, key_words) &&
        (outbox->store->coding.order.compare(candidate->words + key_words, slot + 1 + key_words,
                                             bytes) &
         RELATION_COVERED)) {
        return true;
    }
    slot[0] = 1 + bytes;
    copy_words(slot + 1, candidate->words, words);
    return false;
}

bool outbox_has_sent(struct outbox *outbox, const struct candidate *candidate)
{
    size_t turn = outbox->offers++ % FILTER_PERIOD;
    if (turn == 0) {
        outbox->hits = 0;
    }
    if (turn >= FILTER_TRIAL && outbox->hits < turn / OFFERS_TO_A_HIT) {
        return false;
    }
    bool has_sent = filter(outbox, candidate);
    outbox->hits += has_sent;
    return has_sent;
}

bool outbox_start(struct outbox *outbox, struct message *message, const struct candidate *candidate)
{
    size_t needed = 1 + record_words(outbox->store->coding.key_words, candidate->signature_bytes);
    size_t capacity = larger(outbox->message_words, arena_round(needed));
    uint64_t *words = arena_allocate(outbox->arena, capacity);
    if (!words) {
        return false;
    }
    words[0] = outbox->rank;
    *message = (struct message){.words = words, .length = 1, .capacity = capacity};
    return true;
}
