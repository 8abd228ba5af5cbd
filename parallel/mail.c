#include "parallel/exchange.h"
#include "parallel/machine.h"
#include "parallel/worker.h"

/* A poll may be a system call. */
static const double POLL_SECONDS = 20e-6;
static const double LONGEST_POLL_GAP = 500e-6;

static void admit_inbox(struct worker *worker)
{
    const struct store *store = &worker->search->store;
    struct candidate group[GROUP_SIZE];
    for (size_t position = 1; position < worker->inbox.length;) {
        size_t count = 0;
        for (; count < GROUP_SIZE && position < worker->inbox.length; count++) {
            position =
                message_read(&worker->inbox, position, store->coding.key_words, &group[count]);
            group[count].hash = hash_key(group[count].words, store->coding.key_words);
            table_prefetch(&store->table, group[count].hash);
        }
        worker_admit(worker, group, count);
    }
}

/* A thread lets the sweep move on only once it has sent its successors. */
static void show_level(struct worker *worker, bool is_starving)
{
    unsigned level = rounds_level(&worker->search->exchange->rounds);
    if (is_starving) {
        level = waiting_level_from(&worker->waiting, level % RING_LEVELS);
    }
    atomic_store_explicit(&worker->search->tallies[worker->thread].level, level,
                          memory_order_relaxed);
}

bool worker_receive(struct worker *worker, bool is_starving)
{
    struct exchange *exchange = worker->search->exchange;
    size_t count = 0;
    /* Bounded, so that a flood of messages cannot hold up the chores. */
    for (; count < TRANSPORT_LANES; count++) {
        is_starving = is_starving && !count;
        show_level(worker, is_starving);
        if (!exchange_poll(exchange, &worker->inbox, worker->now, is_starving)) {
            break;
        }
        worker_wake(worker);
        show_level(worker, false);
        exchange_acknowledge(exchange);
        admit_inbox(worker);
    }
    worker->next_poll = worker->now + POLL_SECONDS;
    return count > 0;
}

/* False if the search stopped first. */
static bool post(struct worker *worker, unsigned rank)
{
    struct search *search = worker->search;
    struct message *message = &worker->outbox.messages[rank];
    if (!message->words) {
        return true;
    }
    enum profile_count before = worker_turn_to(worker, PROFILE_EXCHANGING);
    profile_add(search->settings.profile, PROFILE_MESSAGES, 1);
    profile_add(search->settings.profile, PROFILE_SENT_BYTES, 8 * message->length);
    unsigned pauses = 0;
    while (!exchange_send(search->exchange, &worker->heap.arena, rank, message)) {
        worker_turn_to(worker, PROFILE_IDLE);
        worker_do_chores(worker);
        if (!search_is_running(search)) {
            return false;
        }
        if (!worker_receive(worker, false)) {
            search_pause(&pauses);
        }
    }
    worker_turn_to(worker, before);
    return true;
}

void worker_send(struct worker *worker, unsigned rank, const struct candidate *candidate)
{
    struct outbox *outbox = &worker->outbox;
    struct message *message = &outbox->messages[rank];
    /* In a graph every edge counts, also one to a state that has been sent before. */
    if (!worker->search->mode && outbox_has_sent(outbox, candidate)) {
        return;
    }
    if (!outbox_has_room(outbox, message, candidate) &&
        !(post(worker, rank) && outbox_start(outbox, message, candidate))) {
        search_stop(worker->search, SEARCH_MEMORY_LIMIT); /* unless it has stopped already */
        return;
    }
    message_append(message, candidate, outbox->store->coding.key_words);
}

void worker_flush(struct worker *worker)
{
    const struct transport *transport = worker->search->settings.transport;
    /* Each rank starts with its neighbour, so that they do not all write to one at once. */
    for (unsigned step = 1; step < transport->size; step++) {
        post(worker, (transport->rank + step) % transport->size);
    }
}

/* Where ranks share a processor, a poll gives it away. Work then gets about as long a turn. */
static void pace_polls(struct worker *worker)
{
    double spent = machine_seconds() - worker->now;
    worker->now += spent;
    worker->mail_seconds += spent;
    worker->next_poll =
        worker->now + POLL_SECONDS + (spent < LONGEST_POLL_GAP ? spent : LONGEST_POLL_GAP);
}

void worker_check_mail(struct worker *worker)
{
    if (worker->now < worker->next_poll) {
        return;
    }
    enum profile_count before = worker_turn_to(worker, PROFILE_EXCHANGING);
    worker_receive(worker, false);
    worker_turn_to(worker, before);
    pace_polls(worker);
    unsigned appeals =
        atomic_load_explicit(&worker->search->exchange->rounds.appeals, memory_order_relaxed);
    if (appeals != worker->appeals_heard) {
        worker->appeals_heard = appeals;
        worker_flush(worker);
    }
}
