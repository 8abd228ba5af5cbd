/* exchange.h: a rank's traffic with the others during one search. Its threads take turns at the
 * transport, and none waits for its turn: a call that finds it taken does nothing. */
#pragma once

#include "parallel/message.h"
#include "parallel/rounds.h"

struct exchange {
    struct transport *transport;
    struct rounds rounds;

    _Alignas(CACHE_LINE) atomic_bool is_taken;
    _Atomic uint64_t received;
    uint64_t sent;
    double next_round;
    struct message landing; /* where the next message arrives */
    unsigned free_count;
    unsigned free_lanes[TRANSPORT_LANES];
    struct message lanes[TRANSPORT_LANES]; /* what each is sending, or sent last */
};

/* NULL if there is no memory. */
struct exchange *exchange_open(struct search *search, struct arena *arena);
/* A buffer for exchange_poll, without words if there is no memory. */
struct message exchange_make_inbox(const struct search *search, struct arena *arena);

/* Takes over the message and leaves it without words, or returns false if it cannot go yet. The
 * caller must then keep receiving, or two full ranks would wait for each other. */
bool exchange_send(struct exchange *exchange, struct arena *arena, unsigned rank,
                   struct message *message);

/* Keeps transfers and rounds going. True if it has put a message in `inbox`; the caller must then
 * become active, and only after that call exchange_acknowledge. */
bool exchange_poll(struct exchange *exchange, struct message *inbox, double now, bool is_starving);
void exchange_acknowledge(struct exchange *exchange);

/* The totals of the last round; false if it is not this thread's turn. */
bool exchange_statistics(struct exchange *exchange, struct search_statistics *statistics);

/* Collective, once this rank's threads have stopped. Leaves no message in flight. */
void exchange_finish(struct exchange *exchange, struct search_result *result);
