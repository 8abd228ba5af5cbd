#include "parallel/keeper.h"

#include "parallel/exchange.h"
#include "parallel/graph_state.h"
#include "parallel/machine.h"
#include "parallel/series.h"
#include "parallel/snapshot.h"

#include <stdlib.h>
#include <sys/mman.h>

/* What a thread may still take from the region while a recess begins, and then needs to save. */
enum { THREAD_RESERVE_BYTES = 6 << 20 };

void keeper_attach(struct search *search, struct graph *graph)
{
    struct checkpoint *checkpoint = search->settings.checkpoint;
    if (!checkpoint || !search->settings.identity) {
        return;
    }
    struct keeper *keeper =
        search_allocate(sizeof *keeper + search->settings.threads * sizeof(struct worker *));
    keeper->checkpoint = checkpoint;
    keeper->search = search;
    keeper->graph = graph;
    keeper->outer = checkpoint->innermost;
    checkpoint->innermost = search->keeper = search->watcher = keeper;
}

void keeper_free(struct keeper *keeper)
{
    if (!keeper) {
        return;
    }
    struct keeper **link = &keeper->checkpoint->innermost;
    while (*link != keeper) {
        link = &(*link)->outer;
    }
    *link = keeper->outer;
    if (keeper->expanded) {
        munmap((void *)keeper->expanded, keeper->expanded_bytes);
    }
    free(keeper);
}

static uint64_t greatest(const struct keeper *keeper, uint64_t value)
{
    return checkpoint_reduce(keeper->checkpoint, REDUCE_MAX, value);
}

static bool map_bits(struct keeper *keeper)
{
    keeper->expanded_bytes = 8 * (keeper->search->region.capacity / 64 + 1);
    void *bits = mmap(NULL, keeper->expanded_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    keeper->expanded = bits == MAP_FAILED ? NULL : bits;
    return keeper->expanded;
}

static uint64_t graph_threads(const struct keeper *keeper)
{
    return (uint64_t)keeper->search->settings.threads * checkpoint_ranks(keeper->checkpoint);
}

static bool has_series(const struct keeper *keeper)
{
    const struct section *section = checkpoint_section(keeper->checkpoint);
    const struct listing *listing = section_next(section, NULL);
    while (listing &&
           !(listing->snapshot.has_luggage && listing->snapshot.graph_serial == keeper->serial)) {
        listing = section_next(section, listing);
    }
    return listing;
}

static void adopt_counts(struct worker *first, const struct snapshot *snapshot)
{
    struct keeper *keeper = first->search->keeper;
    struct graph *graph = keeper->graph;
    keeper->serial = snapshot->serial;
    keeper->saved_explored = snapshot->explored;
    keeper->checkpoint->has_resumed = true;
    if (graph) {
        uint64_t quota = snapshot->expansions_left / graph_threads(keeper);
        graph->quota = quota > graph->quota ? quota : graph->quota;
        /* A series is good only for the graph as it was. */
        atomic_store(&graph->is_paused, has_series(keeper));
        graph->totals.explored = snapshot->explored;
        graph->totals.transitions = snapshot->transitions;
    } else if (search_rank(first->search) == 0) {
        first->explored = snapshot->explored;
        first->transitions = snapshot->transitions;
    }
}

static enum search_end restore(struct worker *first, const struct snapshot *snapshot)
{
    if (search_is_on_one_rank(first->search) && snapshot->waiting > WIDE_STATES) {
        return SEARCH_MEMORY_LIMIT;
    }
    const struct checkpoint *checkpoint = first->search->settings.checkpoint;
    double start = checkpoint_begin_pause(checkpoint);
    enum search_end end = snapshot_read(first, snapshot);
    if (end == SEARCH_EXHAUSTED) {
        adopt_counts(first, snapshot);
    }
    checkpoint_end_pause(checkpoint, start);
    return end;
}

bool keeper_resume(struct worker *first)
{
    struct search *search = first->search;
    struct keeper *keeper = search->keeper;
    keeper->is_at_rest = keeper->has_stopped_in_order = false;
    if (keeper->expanded) {
        return false;
    }
    const struct luggage *luggage = search->settings.luggage;
    const struct listing *listing =
        luggage && luggage->starts_afresh
            ? NULL
            : manifest_find(&keeper->checkpoint->manifest, keeper->checkpoint->step,
                            search->settings.identity);
    enum search_end end = greatest(keeper, !map_bits(keeper)) ? SEARCH_MEMORY_LIMIT
                          : listing                           ? restore(first, &listing->snapshot)
                                                              : SEARCH_EXHAUSTED;
    if (end != SEARCH_EXHAUSTED) {
        keeper->has_stopped_in_order = true;
        search_stop(search, end);
    }
    return listing || end != SEARCH_EXHAUSTED;
}

void keeper_begin_watch(struct keeper *keeper, const struct search *search)
{
    keeper->other_bytes = search->region.bytes_at_start;
    keeper->next_memory_check = 0;
}

/* A search that runs out of memory loses states, so it must stop short of that. */
static bool is_nearly_full(const struct worker *worker, double now)
{
    const struct search *search = worker->search;
    struct keeper *keeper = search->watcher;
    uint64_t used = 8 * region_used(&search->region);
    if (worker->thread == 0 && now >= keeper->next_memory_check) {
        keeper->next_memory_check = now + MEMORY_CHECK_SECONDS;
        uint64_t resident = machine_resident_bytes();
        if (resident > used + search->region.bytes_at_start) {
            atomic_store_explicit(&keeper->other_bytes, resident - used, memory_order_relaxed);
        }
    }
    uint64_t limit = search->settings.memory_limit;
    uint64_t reserve = limit / 32 + (uint64_t)search->settings.threads * THREAD_RESERVE_BYTES;
    reserve = reserve < limit / 4 ? reserve : limit / 4;
    uint64_t others = atomic_load_explicit(&keeper->other_bytes, memory_order_relaxed);
    return used + others + reserve > limit || used + used / 32 > 8 * search->region.capacity;
}

static bool is_due(const struct search *search, double now)
{
    const struct checkpoint *checkpoint = search->settings.checkpoint;
    uint64_t bytes = 0;
    for (const struct keeper *keeper = checkpoint->innermost; keeper; keeper = keeper->outer) {
        bytes += 8 * region_used(&keeper->search->region);
    }
    return search_rank(search) == 0 &&
           cadence_is_due(&checkpoint->cadence, now, bytes, search->settings.threads);
}

void keeper_watch(struct worker *worker, double now, enum search_end halt)
{
    struct search *search = worker->search;
    if (halt == SEARCH_EXHAUSTED && is_nearly_full(worker, now)) {
        halt = SEARCH_MEMORY_LIMIT;
    }
    if (halt != SEARCH_EXHAUSTED) {
        search_call_recess(search, halt);
        if (!checkpoint_is_patient(search->settings.checkpoint)) {
            search_stop(search, halt);
        }
    } else if (is_due(search, now)) {
        search_call_recess(search, SEARCH_EXHAUSTED);
    }
}

static void note_progress(struct keeper *keeper, const struct search_statistics *run)
{
    struct snapshot *progress = &keeper->progress;
    *progress = (struct snapshot){
        .explored = run->explored, .transitions = run->transitions, .waiting = run->waiting};
    const struct graph *graph = keeper->graph;
    if (graph) {
        uint64_t goal = graph->quota * graph_threads(keeper);
        progress->explored += graph->totals.explored;
        progress->transitions += graph->totals.transitions;
        progress->expansions_left = goal > run->explored ? goal - run->explored : 0;
    }
}

static bool has_news(const struct keeper *keeper)
{
    return keeper->progress.explored > keeper->saved_explored;
}

static bool is_sound(const struct keeper *keeper)
{
    const struct luggage *luggage = keeper->search->settings.luggage;
    return !luggage || !luggage->is_sound ||
           !greatest(keeper, !luggage->is_sound(luggage->context));
}

/* A search may read one that is at rest, so those are saved too. The time does not count. */
static void save_all(struct checkpoint *checkpoint, const struct keeper *in_recess)
{
    double start = checkpoint_begin_pause(checkpoint);
    uint64_t bytes = 0;
    for (struct keeper *keeper = checkpoint->innermost; keeper; keeper = keeper->outer) {
        bool has_saved = (keeper->is_at_rest || keeper == in_recess) && has_news(keeper) &&
                         is_sound(keeper) && snapshot_write(keeper);
        has_saved |= keeper->series && keeper_is_saved(keeper) && series_write(keeper);
        bytes += has_saved ? 8 * region_used(&keeper->search->region) : 0;
    }
    cadence_note_save(&checkpoint->cadence, start, bytes, checkpoint_end_pause(checkpoint, start));
}

static enum search_end halt_of(const struct search *search)
{
    return search_settings_halt(&search->settings, machine_seconds() - search->start);
}

static bool has_waiting_states(const struct keeper *keeper)
{
    bool has = false;
    for (unsigned thread = 0; thread < keeper->search->settings.threads; thread++) {
        const struct worker *worker = keeper->workers[thread];
        has |= worker && waiting_level_from(&worker->waiting, 0) != NO_LEVEL;
    }
    return greatest(keeper, has);
}

/* True if the search goes on. */
static bool lead_recess(struct keeper *keeper)
{
    struct search *search = keeper->search;
    struct search_result result = {0};
    search_wind_up(search, &result);
    uint64_t recess = greatest(keeper, atomic_exchange(&search->recess, 0));
    keeper->checkpoint->patience_end = 0;
    if (!recess || result.end != SEARCH_EXHAUSTED || !has_waiting_states(keeper)) {
        return false;
    }
    note_progress(keeper, &result.statistics);
    save_all(keeper->checkpoint, keeper);
    if (search->exchange) {
        rounds_restart(&search->exchange->rounds);
    }
    /* This also keeps a rank from sending to one that is still in recess. */
    enum search_end halt = greatest(keeper, recess > 1 ? recess - 1 : halt_of(search));
    keeper->has_stopped_in_order = halt != SEARCH_EXHAUSTED;
    atomic_store(&search->stop, keeper->has_stopped_in_order ? 1 + halt : 0);
    for (unsigned thread = 0; thread < search->settings.threads; thread++) {
        if (keeper->workers[thread]) {
            worker_wake(keeper->workers[thread]);
        }
    }
    return halt == SEARCH_EXHAUSTED;
}

bool keeper_hold_recess(struct search *search, struct worker *worker)
{
    struct keeper *keeper = search->keeper;
    if (!keeper || search_is_running(search)) {
        return false;
    }
    if (worker) {
        worker_show_tally(worker);
        keeper->workers[worker->thread] = worker;
    }
    /* The others write their parts of the snapshot as tasks, at the second barrier. */
#pragma omp barrier
#pragma omp master
    keeper->goes_on = lead_recess(keeper);
#pragma omp barrier
    return keeper->goes_on;
}

static void review_own_launch(struct keeper *keeper, bool is_cut_short)
{
    const struct search *search = keeper->search;
    memset(keeper->workers, 0, search->settings.threads * sizeof(struct worker *));
    keeper->is_at_rest = search->result.end == SEARCH_EXHAUSTED;
    note_progress(keeper, &search->result.statistics);
    if (is_cut_short && !keeper->has_stopped_in_order && has_news(keeper)) {
        checkpoint_complain(keeper->checkpoint, "the search stopped too suddenly to be saved");
    }
}

/* A run that has not come to rest leaves values that must not be saved. */
static void review_run(struct search *search)
{
    struct keeper *keeper = search->watcher;
    struct search_result *result = &search->result;
    uint64_t recess = greatest(keeper, atomic_load(&search->recess));
    const struct series *series = keeper->series;
    if (result->end == SEARCH_EXHAUSTED && series->is_sound &&
        greatest(keeper, !series->is_sound(series->context))) {
        result->end = SEARCH_FAULT;
    }
    keeper->checkpoint->patience_end = 0;
    keeper->series->spread += result->statistics.explored;
    keeper->series->is_suspended = recess && result->end == SEARCH_EXHAUSTED &&
                                   greatest(keeper, search_local_statistics(search).waiting);
    if (result->end >= SEARCH_TIME_LIMIT) {
        checkpoint_complain(keeper->checkpoint, "the search stopped too suddenly to be saved");
    }
    if (result->end != SEARCH_EXHAUSTED) {
        keeper->series = NULL;
    } else if (recess) {
        result->end = (enum search_end)(recess - 1);
    }
}

void keeper_review(struct search *search)
{
    struct checkpoint *checkpoint = search->settings.checkpoint;
    if (!checkpoint || search->settings.transport != checkpoint->settings.transport) {
        return;
    }
    if (search->watcher && !search->keeper) {
        review_run(search);
    }
    enum search_end end = search->result.end;
    bool is_cut_short = end >= SEARCH_TIME_LIMIT && !search_must_spread(search);
    if (search->keeper) {
        review_own_launch(search->keeper, is_cut_short);
    }
    /* A client that sees the limit itself may end a launch with a fault. */
    enum { IS_DUE = 1, IS_HALTING };
    uint64_t urge = checkpoint_reduce(checkpoint, REDUCE_MAX,
                                      is_cut_short || (end == SEARCH_FAULT && halt_of(search))
                                          ? IS_HALTING
                                          : is_due(search, machine_seconds()));
    checkpoint->step_is_cut_short |= urge == IS_HALTING;
    if (urge) {
        save_all(checkpoint, NULL);
    }
}
