#include "parallel/worker.h"

#include "parallel/exchange.h"
#include "parallel/keeper.h"

enum {
    BATCH_BYTES = 16 << 10,
    MAX_STRIDE = 16,
    /* A stride expands states that its own successors might have covered. That is only worth it
     * once the store outgrows the cache. */
    STATES_PER_STRIDE = 1024,
    TEAM_STATES = 16, /* waiting, before the team is called in */
};

static const double SLOW_STRIDE_SECONDS = 1e-3;
static const double TEAM_SECONDS = 2e-3;

static _Thread_local struct worker *at_work;

bool space_work_goes_on(void)
{
    if (at_work && !worker_heed_limits(at_work)) {
        at_work->has_given_up = true;
        return false;
    }
    return true;
}

static void reach_goals(struct worker *worker, uint64_t state, size_t count)
{
    struct search *search = worker->search;
    state_id witness = state_id_of(search_rank(search), state);
    store_mark(&worker->storer, state, STATE_PINNED);
    worker_show_tally(worker);
    for (size_t i = 0; i < count; i++) {
        uint32_t goal = worker->reached[i];
        /* With several ranks, the next round settles the witness. */
        if (goals_reach(&search->goals, goal, witness) && !search->exchange) {
            search->goal_results[goal] =
                (struct search_goal){witness, search_local_statistics(search)};
        }
    }
    if (goals_all_reached(&search->goals)) {
        search_stop(search, SEARCH_GOALS_REACHED);
    }
}

void worker_test_goals(struct worker *worker, const struct candidate *candidate)
{
    const struct space *space = &worker->search->space;
    goals_strike_reached(&worker->search->goals, worker->open_goals, &worker->struck_goal_count);
    size_t count =
        space->test(worker->generator, candidate->words, candidate->words + space->key_words,
                    candidate->is_new_key, worker->open_goals, worker->reached);
    if (count && !worker->has_given_up) {
        reach_goals(worker, candidate->state, count);
    }
}

static unsigned ranks_level(const struct search *search)
{
    return search->exchange ? rounds_level(&search->exchange->rounds) : NO_LEVEL;
}

/* A state that covers an expanded one goes next, to catch up with that one's descendants while they
 * still wait (Herbreteau and Tran, 2015). */
static unsigned level_to_wait_at(const struct worker *worker, const struct candidate *candidate)
{
    if (!candidate->overtakes || candidate->level >= LEVEL_GREATEST) {
        return candidate->level;
    }
    unsigned level = ranks_level(worker->search);
    return level == NO_LEVEL ? worker->waiting.positions[0] : level;
}

static void store(struct worker *worker, struct candidate *candidates, size_t count)
{
    struct search *search = worker->search;
    size_t kept = store_insert(&worker->storer, candidates, count);
    bool has_memory = !worker->storer.out_of_memory;
    worker->waiting_count += kept;
    for (const struct candidate *candidate = candidates; candidate < candidates + kept;
         candidate++) {
        if (search->space.test) {
            worker_test_goals(worker, candidate);
        }
        has_memory &=
            waiting_put(&worker->waiting, candidate->state, level_to_wait_at(worker, candidate));
    }
    if (!has_memory) {
        search_stop(search, SEARCH_MEMORY_LIMIT);
    }
}

static void clear_backlog(struct worker *worker)
{
    struct backlog *backlog = &worker->backlog;
    if (backlog->count) {
        store(worker, backlog->candidates, backlog->count);
        backlog->count = backlog->used_words = 0;
    }
}

void worker_store(struct worker *worker, struct candidate *candidates, size_t count)
{
    if (backlog_is_due(&worker->backlog, &worker->search->store.table)) {
        clear_backlog(worker);
    }
    worker->storer.backlog = heap_is_alone(&worker->heap) ? NULL : &worker->backlog;
    store(worker, candidates, count);
    worker->storer.backlog = NULL;
}

static void admit_pending(struct worker *worker)
{
    worker_admit(worker, worker->pending, worker->pending_count);
    worker->pending_count = 0;
}

/* Sends the new successors in the batch to their owners, or queues them for the store. */
static void route(struct worker *worker)
{
    const struct store *store = &worker->search->store;
    const struct transport *transport =
        search_is_on_one_rank(worker->search) ? NULL : worker->search->settings.transport;
    size_t key_words = store->coding.key_words;
    if (worker->has_given_up) {
        worker->batch.next = worker->unrouted;
    }
    for (char *next = worker->unrouted; next < worker->batch.next;) {
        const struct successor *successor = (const struct successor *)next;
        next += successor_bytes(successor, key_words);
        uint64_t hash = hash_key(successor->words, key_words);
        struct candidate *candidate = &worker->pending[worker->pending_count];
        candidate->words = successor->words;
        candidate->hash = hash;
        candidate->parent = worker->parent;
        candidate->signature_bytes = successor->signature_bytes;
        candidate->level = (uint16_t)waiting_level_after(&worker->waiting, successor->level);
        worker->transitions += worker->parent != NO_STATE;
        if (transport && owner_of(hash, transport->size) != transport->rank) {
            worker_send(worker, owner_of(hash, transport->size), candidate);
            continue;
        }
        table_prefetch(&store->table, hash);
        if (++worker->pending_count == GROUP_SIZE) {
            admit_pending(worker);
        }
    }
    worker->unrouted = worker->batch.next;
}

static void look_around(struct worker *worker)
{
    worker_do_chores(worker);
    if (worker->search->exchange) {
        worker_check_mail(worker);
    }
}

static void empty_batch(struct worker *worker)
{
    route(worker);
    admit_pending(worker);
    worker->batch.next = worker->unrouted = worker->buffer;
    look_around(worker);
}

static bool drain(struct batch *batch)
{
    struct worker *worker = (struct worker *)batch;
    empty_batch(worker);
    return search_is_running(worker->search);
}

/* What the failed expansion had generated is dropped. A space may also give up because `drain`
 * told it to, which is no fault. */
static void report_fault(struct worker *worker)
{
    worker->batch.next = worker->unrouted;
    search_fail(worker->search, worker->parent);
}

void worker_seed(struct worker *worker)
{
    at_work = worker;
    worker->parent = NO_STATE;
    if (!worker->search->space.initial(worker->generator, &worker->batch)) {
        report_fault(worker);
    }
    empty_batch(worker);
    at_work = NULL;
}

void worker_expand(struct worker *worker, uint64_t state)
{
    struct search *search = worker->search;
    worker->waiting_count--;
    if (store_is_covered(&search->store, state)) {
        store_let_go(&worker->storer, state, STATE_SKIPPED);
        return;
    }
    worker->parent = state_id_of(search_rank(search), state);
    worker->explored++;
    store_mark(&worker->storer, state, STATE_EXPANDED);
    if (search->keeper) {
        keeper_note_expansion(worker, state);
    }
    struct state_view view = store_view(&search->store, state, worker->source);
    if (!search->space.expand(worker->generator, view.key, view.signature.bytes, &worker->batch)) {
        report_fault(worker);
    }
    route(worker);
}

/* How many states to expand before storing their successors. It must not depend on the clock, or
 * a lone thread would not give the same trace twice. */
static size_t stride(const struct worker *worker)
{
    size_t states =
        worker->search->settings.order == ORDER_DFS ? 1 : 1 + worker->explored / STATES_PER_STRIDE;
    return states < MAX_STRIDE ? states : MAX_STRIDE;
}

static void expand_states(struct worker *worker, const uint64_t *states, size_t count)
{
    struct search *search = worker->search;
    for (size_t i = 0; i < count; i++) {
        const char *state = (const char *)(search->region.base + states[i]);
        __builtin_prefetch(state);
        __builtin_prefetch(state + CACHE_LINE - 8);
    }
    for (size_t i = 0; i < count && search_is_running(search); i++) {
        worker_expand(worker, states[i]);
    }
}

/* False if there was nothing to take. */
static bool expand_stride(struct worker *worker)
{
    struct search *search = worker->search;
    uint64_t states[MAX_STRIDE];
    size_t count = waiting_take(&worker->waiting, ranks_level(search), states, stride(worker));
    if (!count) {
        return false;
    }
    worker_turn_to(worker, PROFILE_GENERATING);
    double start = worker->now - worker->mail_seconds;
    size_t step = worker->is_slow ? 1 : count;
    for (size_t i = 0; i < count; i += step) {
        if (i) {
            look_around(worker);
        }
        (search->mode ? search->mode->expand : expand_states)(worker, states + i, step);
    }
    empty_batch(worker);
    worker->is_slow = worker->now - worker->mail_seconds - start > SLOW_STRIDE_SECONDS;
    return true;
}

void worker_wake(struct worker *worker)
{
    if (!worker->is_active) {
        worker->is_active = true;
        atomic_fetch_add(&worker->search->active, 1);
    }
}

static void rest(struct worker *worker)
{
    struct search *search = worker->search;
    worker->is_active = false;
    if (atomic_fetch_sub(&search->active, 1) == 1 && !search->exchange) {
        search_stop(search, SEARCH_EXHAUSTED);
    }
}

/* For a thread that has nothing to expand, or nothing at the ranks' level. True if mail came. */
static bool seek_work(struct worker *worker)
{
    struct search *search = worker->search;
    clear_backlog(worker);
    worker_turn_to(worker, PROFILE_IDLE);
    if (search->exchange && worker->is_active) {
        worker_flush(worker);
    }
    if (!search_is_in_recess(search) && waiting_level_from(&worker->waiting, 0) != NO_LEVEL) {
        worker_wake(worker);
    } else if (worker->is_active && search_is_running(search)) {
        rest(worker);
    }
    worker_do_chores(worker);
    return search->exchange && worker_receive(worker, true);
}

static bool needs_team(const struct worker *worker)
{
    const struct search *search = worker->search;
    return heap_is_alone(&worker->heap) && search->settings.threads > 1 && worker->is_active &&
           (search->settings.eager_team ||
            (worker->waiting_count >= TEAM_STATES && worker->now - search->start >= TEAM_SECONDS));
}

void worker_run(struct worker *worker)
{
    unsigned pauses = 0;
    unsigned level = NO_LEVEL;
    at_work = worker;
    worker->has_given_up = false;
    while (search_is_running(worker->search) && !needs_team(worker)) {
        bool may_expand = worker->is_active && !search_is_in_recess(worker->search);
        if ((may_expand && expand_stride(worker)) || seek_work(worker)) {
            pauses = 0;
        } else if (search_is_running(worker->search)) {
            /* The other ranks' sweep cannot move on faster than this one answers. */
            pauses = level == ranks_level(worker->search) ? pauses : 0;
            level = ranks_level(worker->search);
            search_pause(&pauses);
        }
    }
    at_work = NULL;
}

static bool open_buffers(struct worker *worker)
{
    const struct search *search = worker->search;
    const struct space *space = &search->space;
    struct arena *arena = &worker->heap.arena;
    size_t largest = words_for(sizeof(struct successor)) + space->key_words +
                     words_for(space->max_signature_bytes + SIGNATURE_SLACK);
    worker->buffer = arena_allocate(arena, words_for(BATCH_BYTES) + largest);
    worker->source = arena_allocate(arena, largest);
    worker->open_goals = arena_allocate(arena, space->goal_count / 64 + 1);
    worker->reached = arena_allocate(arena, space->goal_count / 2 + 1);
    if (!worker->buffer || !worker->source || !worker->open_goals || !worker->reached) {
        return false;
    }
    memset(worker->open_goals, UINT8_MAX, space->goal_count / 64 * sizeof(uint64_t));
    worker->open_goals[space->goal_count / 64] = (UINT64_C(1) << space->goal_count % 64) - 1;
    worker->unrouted = worker->buffer;
    worker->batch = (struct batch){worker->buffer, worker->buffer + BATCH_BYTES, drain, drain};
    const struct transport *transport = search->settings.transport;
    if (!transport) {
        return true;
    }
    worker->inbox = exchange_make_inbox(search, arena);
    return worker->inbox.words &&
           outbox_open(&worker->outbox, space, &search->store, arena, transport);
}

struct worker *worker_open(struct search *search, unsigned thread)
{
    struct worker *worker = (void *)region_take(&search->region, words_for(sizeof *worker));
    if (!worker) {
        return NULL;
    }
    worker->search = search;
    worker->thread = worker->heap.thread = thread;
    worker->now = search->start;
    worker->next_progress = search->start + search->settings.progress_interval;
    worker->heap.arena.region = &search->region;
    worker->waiting.shared = search->waiting;
    worker->waiting.heap = &worker->heap;
    worker->waiting.order = search->settings.order;
    worker->waiting.is_fair = search->space.goal_count > 0;
    const uint64_t seed[] = {search->settings.seed, search_rank(search), thread};
    worker->waiting.random = hash_key(seed, sizeof seed / sizeof *seed);
    if (!storer_open(&worker->storer, &search->store, &worker->heap, &search->space) ||
        !open_buffers(worker)) {
        return NULL;
    }
    worker->generator = search->space.open(search->space.shared);
    return worker;
}

void worker_close(struct worker *worker)
{
    worker_hand_in_profile(worker);
    worker_show_tally(worker);
    worker->search->space.close(worker->generator);
}
