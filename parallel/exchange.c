#include "parallel/exchange.h"

#include "parallel/outbox.h"

/* How long a rank that has work may keep the others waiting for a round. */
static const double ROUND_SECONDS = 500e-6;

struct message exchange_make_inbox(const struct search *search, struct arena *arena)
{
    size_t capacity = outbox_longest_message(&search->space);
    return (struct message){.words = arena_allocate(arena, capacity), .capacity = capacity};
}

struct exchange *exchange_open(struct search *search, struct arena *arena)
{
    struct exchange *exchange = (void *)region_take(&search->region, words_for(sizeof *exchange));
    if (!exchange) {
        return NULL;
    }
    exchange->transport = search->settings.transport;
    exchange->landing = exchange_make_inbox(search, arena);
    while (exchange->free_count < TRANSPORT_LANES) {
        exchange->free_lanes[exchange->free_count] = exchange->free_count;
        exchange->free_count++;
    }
    return exchange->landing.words && rounds_open(&exchange->rounds, search, arena) ? exchange
                                                                                    : NULL;
}

static bool take_turn(struct exchange *exchange)
{
    return !atomic_load_explicit(&exchange->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&exchange->is_taken, true, memory_order_acquire);
}

static void end_turn(struct exchange *exchange)
{
    atomic_store_explicit(&exchange->is_taken, false, memory_order_release);
}

static void collect_lanes(struct exchange *exchange)
{
    unsigned lanes[TRANSPORT_LANES];
    size_t count = exchange->transport->finished_sends(exchange->transport, lanes);
    for (size_t i = 0; i < count; i++) {
        exchange->free_lanes[exchange->free_count++] = lanes[i];
    }
}

bool exchange_send(struct exchange *exchange, struct arena *arena, unsigned rank,
                   struct message *message)
{
    if (!take_turn(exchange)) {
        return false;
    }
    /* Sooner than needed, so that few buffers are in use and those stay in the cache. */
    if (exchange->sent % 8 == 0 || !exchange->free_count) {
        collect_lanes(exchange);
    }
    bool can_go = exchange->free_count > 0;
    if (can_go) {
        unsigned lane = exchange->free_lanes[--exchange->free_count];
        /* The sender gets a buffer for the one that it gives, so no thread's arena runs dry. */
        arena_release(arena, exchange->lanes[lane].words, exchange->lanes[lane].capacity);
        exchange->lanes[lane] = *message;
        exchange->transport->send(exchange->transport, lane, rank, message->words,
                                  8 * message->length);
        exchange->sent++;
        *message = (struct message){0};
    }
    end_turn(exchange);
    return can_go;
}

static bool land_message(struct exchange *exchange)
{
    struct message *landing = &exchange->landing;
    landing->length =
        exchange->transport->receive(exchange->transport, landing->words, 8 * landing->capacity) /
        8;
    return landing->length > 0;
}

static void join_round(struct exchange *exchange, enum rank_mood mood)
{
    struct traffic traffic = {.sent = exchange->sent, .received = atomic_load(&exchange->received)};
    rounds_join(&exchange->rounds, traffic, mood);
}

bool exchange_poll(struct exchange *exchange, struct message *inbox, double now, bool is_starving)
{
    if (!take_turn(exchange)) {
        return false;
    }
    bool has_landed = land_message(exchange);
    if (has_landed) {
        struct message empty = *inbox;
        *inbox = exchange->landing;
        exchange->landing = empty;
    }
    /* A starving rank first takes in what has come, since that may be work. */
    bool is_due = now >= exchange->next_round || (is_starving && !has_landed);
    if (exchange->rounds.is_under_way) {
        rounds_advance(&exchange->rounds);
    } else if (is_due) {
        join_round(exchange, is_starving && !has_landed ? RANK_STARVING : RANK_WORKING);
        exchange->next_round = now + ROUND_SECONDS;
    }
    end_turn(exchange);
    return has_landed;
}

void exchange_acknowledge(struct exchange *exchange)
{
    atomic_fetch_add(&exchange->received, 1);
}

bool exchange_statistics(struct exchange *exchange, struct search_statistics *statistics)
{
    if (!take_turn(exchange)) {
        return false;
    }
    *statistics = exchange->rounds.statistics;
    end_turn(exchange);
    return true;
}

void exchange_finish(struct exchange *exchange, struct search_result *result)
{
    struct rounds *rounds = &exchange->rounds;
    unsigned pauses = 0;
    while (!rounds->is_over) {
        if (land_message(exchange)) {
            exchange_acknowledge(exchange);
        } else if (!rounds->is_under_way) {
            join_round(exchange, RANK_STOPPED);
        } else if (rounds_advance(rounds)) {
            pauses = 0;
        } else {
            search_pause(&pauses);
        }
    }
    for (collect_lanes(exchange); exchange->free_count < TRANSPORT_LANES; collect_lanes(exchange)) {
        search_pause(&pauses);
    }
    rounds_conclude(rounds, result);
}
