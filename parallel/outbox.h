/* outbox.h: one thread's unfinished messages to the other ranks, and its memory of what it sent. */
#pragma once

#include "parallel/message.h"

struct outbox {
    const struct store *store;
    struct arena *arena;
    unsigned rank;
    size_t message_words;
    struct message *messages; /* for each rank; without words until needed */

    /* Slots chosen by hash: one more than the signature's bytes, the key and the signature. */
    uint64_t *sent;
    size_t slot_words, slot_count;
    size_t offers, hits; /* the hits are those of this period */
};

/* The most words that a message of this space can have. */
size_t outbox_longest_message(const struct space *space);

/* False if there is no memory. */
bool outbox_open(struct outbox *outbox, const struct space *space, const struct store *store,
                 struct arena *arena, const struct transport *transport);

/* True if a state that was sent lately covers this one; otherwise it must now be sent. */
bool outbox_has_sent(struct outbox *outbox, const struct candidate *candidate);

/* False if the message is too full. */
static inline bool outbox_has_room(const struct outbox *outbox, const struct message *message,
                                   const struct candidate *candidate)
{
    return message->length +
               record_words(outbox->store->coding.key_words, candidate->signature_bytes) <=
           message->capacity;
}

/* Starts a message with room for the candidate. False if there is no memory. */
bool outbox_start(struct outbox *outbox, struct message *message,
                  const struct candidate *candidate);
