#include "parallel/search.h"

#include "parallel/exchange.h"
#include "parallel/keeper.h"
#include "parallel/machine.h"
#include "parallel/placement.h"
#include "parallel/worker.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

static size_t thread_stack_bytes(void)
{
    size_t bytes = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

/* Under `ulimit -v` the region must leave room for malloc, and for the team's stacks: OpenMP ends
 * the process if it cannot make a thread. */
static bool open_region(struct search *search)
{
    struct search_settings *settings = &search->settings;
    uint64_t addresses = machine_free_address_space();
    uint64_t stack = thread_stack_bytes();
    uint64_t most_threads = 1 + addresses / 4 / stack;
    settings->threads =
        settings->threads < most_threads ? settings->threads : (unsigned)most_threads;
    addresses -= addresses / 8 + (settings->threads - 1) * stack;
    return region_open(&search->region, settings->memory_limit, addresses);
}

static void *take_zeros(struct search *search, size_t bytes)
{
    return region_take(&search->region, words_for(bytes));
}

static bool open_lasting_parts(struct search *search)
{
    if (!open_region(search)) {
        return false;
    }
    const struct transport *transport = search->settings.transport;
    store_init(&search->store, &search->space, search->region.base,
               transport ? transport->size : 1);
    search->goals.count = search->space.goal_count;
    search->goals.required = search->goals.count - search->space.optional_goals;
    atomic_init(&search->goals.open_required, search->goals.required);
    search->goals.arrivals = take_zeros(search, (search->goals.count + 1) * sizeof(uint32_t));
    if (search->goals.arrivals) {
        search->goals.witnesses = take_zeros(search, search->goals.count * sizeof(state_id));
    }
    return search->goals.witnesses != NULL;
}

static bool open_shared_parts(struct search *search)
{
    if (!search->goals.witnesses && !open_lasting_parts(search)) {
        return false;
    }
    unsigned threads = search->settings.threads;
    search->tallies = take_zeros(search, threads * sizeof *search->tallies);
    search->epochs.marks = take_zeros(search, threads * sizeof *search->epochs.marks);
    search->waiting = take_zeros(search, sizeof *search->waiting);
    if (!search->tallies || !search->epochs.marks || !search->waiting) {
        return false;
    }
    for (unsigned thread = 0; thread < threads; thread++) {
        atomic_init(&search->tallies[thread].level, NO_LEVEL);
    }
    return true;
}

/* Whether every rank has the memory to begin. This is also the barrier that keeps a rank from
 * sending to one that is still winding up the previous search. */
static bool all_are_ready(struct search *search, struct worker *first)
{
    struct transport *transport = search->settings.transport;
    if (!transport) {
        return first != NULL;
    }
    search->exchange = first ? exchange_open(search, &first->heap.arena) : NULL;
    return !over_ranks(transport, REDUCE_MAX, !search->exchange);
}

/* A member of the team without a worker must still attend a recess. */
static void work(struct search *search, struct worker *worker)
{
    do {
        if (worker) {
            worker_run(worker);
        }
    } while (keeper_hold_recess(search, worker));
}

static void run_member(struct search *search, struct worker *first)
{
    unsigned thread = (unsigned)omp_get_thread_num();
    struct worker *worker = thread ? worker_open(search, thread) : first;
    if (!worker) {
        search_stop(search, SEARCH_MEMORY_LIMIT);
        work(search, NULL);
        return;
    }
    worker->heap.epochs = &search->epochs;
    work(search, worker);
    if (worker->is_placed) {
        placement_leave(atomic_load_explicit(&search->placement, memory_order_relaxed));
    }
    if (thread) {
        worker_close(worker);
    }
}

static void run_team(struct search *search, struct worker *first)
{
#pragma omp parallel num_threads(search->settings.threads)
    {
#pragma omp single
        search->epochs.threads = (unsigned)omp_get_num_threads();

        run_member(search, first);
    }
    placement_free(atomic_load_explicit(&search->placement, memory_order_relaxed));
}

static void seed(struct search *search, struct worker *first)
{
    if (search->watcher) {
        keeper_begin_watch(search->watcher, search);
    }
    if (search->keeper && keeper_resume(first)) {
        return;
    }
    if (search->mode) {
        search->mode->seed(first);
    } else if (search_rank(search) == 0 || search->settings.seeds_on_every_rank) {
        worker_seed(first);
    }
}

static void run(struct search *search, struct worker *first)
{
    worker_wake(first);
    seed(search, first);
    work(search, first);
    if (search_is_running(search)) {
        run_team(search, first);
    }
    worker_show_tally(first);
}

void search_wind_up(struct search *search, struct search_result *result)
{
    if (search->exchange) {
        exchange_finish(search->exchange, result);
    } else {
        result->end = (enum search_end)(atomic_load(&search->stop) - 1);
        result->fault = atomic_load(&search->fault);
        result->statistics = search_local_statistics(search);
    }
    if (goals_all_reached(&search->goals)) {
        result->end = SEARCH_GOALS_REACHED;
    }
}

static void conclude(struct search *search)
{
    struct search_result *result = &search->result;
    search_wind_up(search, result);
    for (size_t goal = 0; goal < search->goals.count; goal++) {
        if (!search->goal_results[goal].state) {
            search->goal_results[goal].statistics = result->statistics;
        }
    }
}

void *search_allocate(size_t bytes)
{
    void *memory = NULL;
    if (posix_memalign(&memory, CACHE_LINE, bytes) != 0) {
        abort(); /* as GLib would: without these few kilobytes there is nowhere to put a result */
    }
    return memset(memory, 0, bytes);
}

struct search *search_new(const struct space *space, const struct search_settings *settings,
                          const struct search_mode *mode, void *mode_context)
{
    struct search *search =
        search_allocate(sizeof *search + space->goal_count * sizeof(struct search_goal));
    search->space = *space;
    search->settings = *settings;
    search->settings.threads = settings->threads ? settings->threads : 1;
    search->settings.memory_limit = settings->memory_limit ? settings->memory_limit : UINT64_MAX;
    search->mode = mode;
    search->mode_context = mode_context;
    return search;
}

static void profile_bytes(const struct search *search)
{
    _Atomic uint64_t *counts = search->settings.profile->counts;
    struct search_statistics statistics = search_local_statistics(search);
    if (statistics.bytes > counts[PROFILE_TABLE_BYTES] + counts[PROFILE_STATE_BYTES]) {
        uint64_t table = table_bytes(&search->store.table);
        counts[PROFILE_TABLE_BYTES] = table;
        counts[PROFILE_STATE_BYTES] = statistics.bytes - table;
        counts[PROFILE_STORED] = statistics.stored;
    }
}

void search_launch(struct search *search)
{
    search->start = machine_seconds();
    search->result = (struct search_result){SEARCH_MEMORY_LIMIT, .goals = search->goal_results};
    atomic_store(&search->stop, 0);
    /* A thread may have woken just as the last launch ended, and then never rested. */
    atomic_store(&search->active, 0);
    atomic_store(&search->placement, NULL);
    struct worker *first = open_shared_parts(search) ? worker_open(search, 0) : NULL;
    if (all_are_ready(search, first) && first) {
        search->scratch = (struct successor *)first->buffer;
        run(search, first);
        conclude(search);
    }
    if (first) {
        worker_close(first);
    }
    if (first && search->settings.profile) {
        profile_bytes(search);
    }
    keeper_review(search);
}

struct search *search_run(const struct space *space, const struct search_settings *settings)
{
    struct search *search = search_new(space, settings, NULL, NULL);
    keeper_attach(search, NULL);
    search_launch(search);
    if (search_must_spread(search)) {
        struct search_settings spread = *settings;
        spread.starts_on_one_rank = false;
        search_settings_spend(&spread, search->result.statistics.seconds);
        search_free(search);
        return search_run(space, &spread);
    }
    region_trim(&search->region);
    return search;
}

const struct search_result *search_result(const struct search *search)
{
    return &search->result;
}

void search_each_signature(const struct search *search, const uint64_t *key,
                           void (*visit)(void *context, const void *signature), void *context)
{
    const struct space *space = &search->space;
    void *room = space->columns.column_bytes
                     ? search_allocate(space->max_signature_bytes + SIGNATURE_SLACK)
                     : NULL;
    store_each_signature(&search->store, key, room, visit, context);
    free(room);
}

void search_free(struct search *search)
{
    if (search) {
        keeper_free(search->keeper);
        region_close(&search->region);
        free(search);
    }
}
