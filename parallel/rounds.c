#include "parallel/rounds.h"

#include <assert.h>

static size_t maxima_words(const struct search *search)
{
    return words_for(sizeof(struct round_maxima)) + search->goals.count;
}

bool rounds_open(struct rounds *rounds, struct search *search, struct arena *arena)
{
    *rounds = (struct rounds){.search = search,
                              .maxima = arena_allocate(arena, maxima_words(search)),
                              .level = search->settings.order == ORDER_LEVELS &&
                                               !search_is_on_one_rank(search)
                                           ? 0
                                           : NO_LEVEL};
    return rounds->maxima != NULL;
}

static unsigned nearness(const struct rounds *rounds)
{
    const struct search *search = rounds->search;
    unsigned nearest = RING_LEVELS;
    for (unsigned thread = 0; thread < search->settings.threads; thread++) {
        unsigned level = atomic_load_explicit(&search->tallies[thread].level, memory_order_relaxed);
        unsigned way = (level - rounds_level(rounds)) % RING_LEVELS;
        nearest = level != NO_LEVEL && way < nearest ? way : nearest;
    }
    return RING_LEVELS - nearest;
}

void rounds_join(struct rounds *rounds, struct traffic traffic, enum rank_mood mood)
{
    struct search *search = rounds->search;
    bool is_busy = atomic_load(&search->active) != 0;
    struct search_statistics statistics = search_local_statistics(search);
    rounds->sums = (struct round_sums){.traffic = traffic,
                                       .busy = is_busy,
                                       .starving = mood == RANK_STARVING,
                                       .running = mood != RANK_STOPPED,
                                       .keys = statistics.keys,
                                       .stored = statistics.stored,
                                       .waiting = statistics.waiting,
                                       .explored = statistics.explored,
                                       .transitions = statistics.transitions,
                                       .bytes = statistics.bytes};
    struct round_maxima *maxima = rounds->maxima;
    maxima->stop = atomic_load(&search->stop);
    maxima->recess = atomic_load(&search->recess);
    maxima->fault = atomic_load(&search->fault);
    maxima->nearness = nearness(rounds);
    maxima->nanoseconds = (uint64_t)(1e9 * statistics.seconds);
    for (size_t goal = 0; goal < search->goals.count; goal++) {
        maxima->witnesses[goal] = goals_witness(&search->goals, goal);
    }
    struct transport *transport = search->settings.transport;
    transport->start_round(transport, (uint64_t *)&rounds->sums, words_for(sizeof rounds->sums),
                           (uint64_t *)maxima, maxima_words(search));
    rounds->is_under_way = true;
}

static void adopt_statistics(struct rounds *rounds)
{
    const struct round_sums *sums = &rounds->sums;
    rounds->statistics =
        (struct search_statistics){.keys = sums->keys,
                                   .stored = sums->stored,
                                   .waiting = sums->waiting,
                                   .explored = sums->explored,
                                   .transitions = sums->transitions,
                                   .bytes = sums->bytes,
                                   .seconds = 1e-9 * (double)rounds->maxima->nanoseconds};
}

static void adopt_goals(struct rounds *rounds)
{
    struct search *search = rounds->search;
    for (size_t goal = 0; goal < search->goals.count; goal++) {
        state_id witness = rounds->maxima->witnesses[goal];
        if (witness && !search->goal_results[goal].state) {
            search->goal_results[goal] = (struct search_goal){witness, rounds->statistics};
            goals_reach(&search->goals, goal, witness);
        }
    }
    if (goals_all_reached(&search->goals)) {
        search_stop(search, SEARCH_GOALS_REACHED);
    }
}

/* One quiet round proves nothing, since ranks are counted at different moments. Two with the same
 * totals do: no rank received anything in between, so all were idle at once (Mattern, 1987). */
static void detect_end(struct rounds *rounds)
{
    const struct round_sums *sums = &rounds->sums;
    uint64_t stop = rounds->maxima->stop;
    bool all_arrived = sums->traffic.sent == sums->traffic.received;
    bool is_quiet = all_arrived && !sums->busy && !stop;
    if (is_quiet && rounds->was_quiet && rounds->quiet_messages == sums->traffic.sent) {
        rounds->is_exhausted = true;
        search_stop(rounds->search, SEARCH_EXHAUSTED);
    } else if (stop) {
        search_stop(rounds->search, (enum search_end)(stop - 1));
    }
    rounds->was_quiet = is_quiet;
    rounds->quiet_messages = sums->traffic.sent;
    rounds->is_over = all_arrived && !sums->running;
}

static void steer(struct rounds *rounds)
{
    const struct traffic *traffic = &rounds->sums.traffic;
    unsigned level = rounds_level(rounds);
    if (level != NO_LEVEL && traffic->sent == traffic->received) {
        level = (level + RING_LEVELS - (unsigned)rounds->maxima->nearness) % RING_LEVELS;
        atomic_store_explicit(&rounds->level, level, memory_order_relaxed);
    }
    if (rounds->maxima->recess) {
        search_call_recess(rounds->search, (enum search_end)(rounds->maxima->recess - 1));
    }
    if (rounds->sums.starving) {
        atomic_fetch_add_explicit(&rounds->appeals, 1, memory_order_relaxed);
    }
}

bool rounds_advance(struct rounds *rounds)
{
    struct transport *transport = rounds->search->settings.transport;
    if (!rounds->is_under_way || !transport->round_finished(transport)) {
        return false;
    }
    rounds->is_under_way = false;
    adopt_statistics(rounds);
    adopt_goals(rounds);
    detect_end(rounds);
    steer(rounds);
    return true;
}

/* The reasons to stop are ranked by their order in search_end, but a fault is worth more to the
 * user than any limit. */
void rounds_conclude(const struct rounds *rounds, struct search_result *result)
{
    assert(rounds->is_over && rounds->maxima->stop);
    result->statistics = rounds->statistics;
    result->fault = rounds->maxima->fault;
    result->end = rounds->is_exhausted ? SEARCH_EXHAUSTED
                  : result->fault      ? SEARCH_FAULT
                                       : (enum search_end)(rounds->maxima->stop - 1);
}

void rounds_restart(struct rounds *rounds)
{
    rounds->was_quiet = rounds->is_exhausted = rounds->is_over = false;
}
