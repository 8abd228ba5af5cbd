#include "parallel/exchange.h"
#include "parallel/keeper.h"
#include "parallel/machine.h"
#include "parallel/placement.h"
#include "parallel/worker.h"

/* Reading the topology takes several milliseconds, which a short search would not win back. */
static const double PLACEMENT_SECONDS = 0.25;

static void show(_Atomic uint64_t *count, uint64_t value)
{
    atomic_store_explicit(count, value, memory_order_relaxed);
}

void worker_show_tally(struct worker *worker)
{
    struct tally *tally = &worker->search->tallies[worker->thread];
    show(&tally->keys, worker->storer.keys);
    show(&tally->stored, worker->storer.stored);
    show(&tally->waiting, worker->waiting_count);
    show(&tally->explored, worker->explored);
    show(&tally->transitions, worker->transitions);
}

enum profile_count worker_time_activity(struct worker *worker, enum profile_count activity)
{
    enum profile_count before = worker->activity;
    double now = machine_seconds();
    worker->spent[before] += worker->activity_start > 0 ? now - worker->activity_start : 0;
    worker->activity = activity;
    worker->activity_start = now;
    return before;
}

void worker_hand_in_profile(struct worker *worker)
{
    struct profile *profile = worker->search->settings.profile;
    worker_turn_to(worker, PROFILE_IDLE);
    for (enum profile_count activity = 0; activity <= PROFILE_EXCHANGING; activity++) {
        profile_add(profile, activity, (uint64_t)(1e9 * worker->spent[activity]));
    }
    profile_add(profile, PROFILE_EXPLORED, worker->explored);
    profile_add(profile, PROFILE_TRANSITIONS, worker->transitions);
}

/* False if that stops the search. */
static bool heed_halt(struct worker *worker, double now)
{
    struct search *search = worker->search;
    enum search_end halt = search_settings_halt(&search->settings, now - search->start);
    if (search->watcher) {
        keeper_watch(worker, now, halt);
    } else if (halt != SEARCH_EXHAUSTED) {
        search_stop(search, halt);
    }
    return halt == SEARCH_EXHAUSTED || search_is_running(search);
}

static void check_limits(struct worker *worker)
{
    struct search *search = worker->search;
    const struct search_settings *settings = &search->settings;
    /* It has outgrown its rank just as if the memory were full. */
    if (search_is_on_one_rank(search) && worker->thread == 0 &&
        search_local_statistics(search).waiting > WIDE_STATES) {
        search_stop(search, SEARCH_MEMORY_LIMIT);
    }
    double seconds = worker->now - search->start;
    heed_halt(worker, worker->now);
    if (worker->thread == 0 && seconds >= worker->last_memory_check + MEMORY_CHECK_SECONDS) {
        worker->last_memory_check = seconds;
        if (machine_resident_bytes() > settings->memory_limit) {
            search_stop(search, SEARCH_MEMORY_LIMIT);
        }
    }
}

bool worker_heed_limits(struct worker *worker)
{
    return heed_halt(worker, machine_seconds());
}

static void report_progress(struct worker *worker)
{
    const struct search *search = worker->search;
    const struct search_settings *settings = &search->settings;
    if (!settings->progress || worker->now < worker->next_progress || search_rank(search) != 0) {
        return;
    }
    struct search_statistics statistics = search_local_statistics(search);
    if (!search->exchange || exchange_statistics(search->exchange, &statistics)) {
        settings->progress(settings->progress_context, &statistics);
        worker->next_progress = worker->now + settings->progress_interval;
    }
}

static void take_place(struct worker *worker)
{
    struct search *search = worker->search;
    if (worker->thread == 0 && !worker->has_planned_placement &&
        worker->now - search->start >= PLACEMENT_SECONDS) {
        worker->has_planned_placement = true;
        atomic_store_explicit(&search->placement, placement_plan(search->epochs.threads),
                              memory_order_release);
    }
    struct placement *placement = atomic_load_explicit(&search->placement, memory_order_acquire);
    if (placement && !worker->is_placed) {
        worker->is_placed = true;
        placement_enter(placement, worker->thread);
    }
}

static void help_team(struct worker *worker)
{
    struct search *search = worker->search;
    epoch_pass(&worker->heap);
    if (epoch_is_backed_up(&worker->heap)) {
        search_pause(&worker->backed_up_pauses);
    } else {
        worker->backed_up_pauses = 0;
    }
    take_place(worker);
    if (atomic_load_explicit(&search->active, memory_order_relaxed) < search->epochs.threads &&
        !waiting_share(&worker->waiting)) {
        search_stop(search, SEARCH_MEMORY_LIMIT);
    }
}

void worker_do_chores(struct worker *worker)
{
    worker->now = machine_seconds();
    worker_show_tally(worker);
    check_limits(worker);
    if (worker->thread == 0) {
        report_progress(worker);
    }
    if (!heap_is_alone(&worker->heap)) {
        help_team(worker);
    }
}
