/* A run is a search whose waiting items are shards to seed and vertices that have changed. What it
 * sends is a record whose key is the predecessor, whose parent is the changed vertex, and whose
 * signature is the label, if there is one, and the news. */
#include "parallel/attractor.h"

#include "parallel/graph_state.h"
#include "parallel/keeper.h"

#include <stdlib.h>

#define ITEM_IS_SHARD (UINT64_C(1) << REFERENCE_BITS)
enum { SEEDS_BETWEEN_CHORES = 64, BLOCKS_AHEAD = 3 };

struct run {
    const struct attractor *attractor;
    const struct vertices *vertices;
    uint32_t stamp; /* of the vertices that this run has seeded */
    size_t label_words;
    /* For each thread, room for a record's key, label and news. */
    uint64_t *records;
    size_t record_words;
    bool seeds_all, was_suspended;
    struct vertex *const *starts;
    size_t start_count;
};

/* One thread at work. Deliveries on this rank are held back so that their cache misses overlap. */
struct courier {
    struct worker *worker;
    const struct run *run;
    uint64_t *record;
    size_t news_bytes;
    size_t seeds;
    size_t count;
    struct {
        uint64_t target;
        state_id from;
        uint64_t label;
    } held[GROUP_SIZE];
};

/* Returns the control bits, without the lock. */
static inline uint32_t lock(const struct worker *worker, struct vertex *vertex)
{
    uint32_t control = vertex_control(vertex);
    unsigned pauses = 0;
    while (!heap_is_alone(&worker->heap) &&
           ((control & VERTEX_LOCKED) || !atomic_compare_exchange_strong_explicit(
                                             &vertex->control, &control, control | VERTEX_LOCKED,
                                             memory_order_acquire, memory_order_relaxed))) {
        search_pause(&pauses);
        control = vertex_control(vertex);
    }
    return control;
}

static inline void unlock(struct vertex *vertex, uint32_t control)
{
    atomic_store_explicit(&vertex->control, control, memory_order_release);
}

static state_id name_of(const struct worker *worker, uint64_t vertex)
{
    return state_id_of(search_rank(worker->search), vertex);
}

static void put_waiting(struct worker *worker, uint64_t item)
{
    worker->waiting_count++;
    if (!waiting_put(&worker->waiting, item, 0)) {
        search_stop(worker->search, SEARCH_MEMORY_LIMIT);
    }
}

/* Acts on the result of a call for a locked vertex, and returns its new control bits. */
static uint32_t note_change(struct worker *worker, uint64_t vertex, uint32_t control,
                            enum change change)
{
    if (change == CHANGE_FAILED) {
        search_fail(worker->search, name_of(worker, vertex));
    } else if (!(control & VERTEX_WAITING)) {
        put_waiting(worker, vertex);
    }
    return control | VERTEX_WAITING;
}

/* Seeds the vertex unless that has been done, and folds in the news if there is any. */
static inline void update(struct worker *worker, const struct run *run, uint64_t reference,
                          const struct news *news)
{
    const struct attractor *attractor = run->attractor;
    struct vertex *vertex = vertex_at(run->vertices, reference);
    uint32_t control = lock(worker, vertex);
    enum change change = CHANGE_NONE;
    if (vertex_stamp(control) != run->stamp) {
        control = run->stamp | (control & (VERTEX_ROOT | VERTEX_FOLLOWS_PARENT));
        change = attractor->seed(worker->generator, vertex, name_of(worker, reference));
    }
    if (news && change != CHANGE_FAILED) {
        enum change folded = attractor->fold(worker->generator, vertex, news);
        change = folded ? folded : change;
    }
    unlock(vertex, change ? note_change(worker, reference, control, change) : control);
}

static void deliver_held(struct courier *self)
{
    const struct run *run = self->run;
    struct news news = {.bytes = self->record + 1 + run->label_words, .size = self->news_bytes};
    for (size_t i = 0; i < self->count; i++) {
        news.from = self->held[i].from;
        news.label = self->held[i].label;
        update(self->worker, run, self->held[i].target, &news);
    }
    self->count = 0;
}

static void post(struct courier *self, state_id target, state_id from, uint64_t label)
{
    size_t label_words = self->run->label_words;
    self->record[0] = target & REFERENCE_MASK;
    memcpy(self->record + 1, &label, 8 * label_words);
    struct candidate record = {.words = self->record,
                               .parent = from,
                               .signature_bytes = (uint32_t)(8 * label_words + self->news_bytes)};
    worker_send(self->worker, (unsigned)(target >> REFERENCE_BITS), &record);
}

static inline void tell(struct courier *self, state_id target, state_id from, uint64_t label)
{
    if ((target ^ from) >> REFERENCE_BITS) {
        post(self, target, from, label);
        return;
    }
    struct vertex *vertex = vertex_at(self->run->vertices, target & REFERENCE_MASK);
    __builtin_prefetch(&vertex->value, 1);
    __builtin_prefetch((const void *)&vertex->control, 1);
    self->held[self->count].target = target & REFERENCE_MASK;
    self->held[self->count].from = from;
    self->held[self->count].label = label;
    if (++self->count == GROUP_SIZE) {
        deliver_held(self);
    }
}

static void tell_predecessors(struct courier *self, const struct vertex *vertex, state_id name)
{
    const struct vertices *vertices = self->run->vertices;
    if (vertex_control(vertex) & VERTEX_FOLLOWS_PARENT) {
        tell(self, vertex->head >> PARENT_SHIFT, name, 0);
    }
    uint64_t links = atomic_load_explicit(&vertex->links, memory_order_relaxed);
    while (links) {
        const uint64_t *block = links_block(vertices, links);
        __builtin_prefetch(links_block(vertices, block[0]));
        for (size_t i = 1; i <= (links & LINK_COUNT_MASK); i++) {
            struct link link = link_unpacked(vertices, block[i]);
            tell(self, link.source, name, link.label);
        }
        links = block[0];
    }
}

/* Nothing is sent under the lock, since a sender that has to wait folds in what it receives. */
static void spread(struct courier *self, uint64_t reference)
{
    struct worker *worker = self->worker;
    const struct run *run = self->run;
    struct vertex *vertex = vertex_at(run->vertices, reference);
    bool has_more = false;
    uint32_t control = lock(worker, vertex) & ~(uint32_t)VERTEX_WAITING;
    if (run->attractor->take) {
        self->news_bytes = run->attractor->take(worker->generator, vertex,
                                                self->record + 1 + run->label_words, &has_more);
    }
    unlock(vertex, has_more ? note_change(worker, reference, control, CHANGE_MADE) : control);
    if (run->attractor->take && self->news_bytes == 0) {
        return;
    }
    worker->explored++;
    tell_predecessors(self, vertex, name_of(worker, reference));
    if (run->attractor->take) {
        deliver_held(self);
    }
}

static bool is_seeded(const struct run *run, uint64_t vertex)
{
    return vertex_stamp(vertex_control(vertex_at(run->vertices, vertex))) == run->stamp;
}

static bool seed_vertex(void *context, uint64_t vertex)
{
    struct courier *self = context;
    const struct search *search = self->worker->search;
    if (is_seeded(self->run, vertex)) {
        return true;
    }
    update(self->worker, self->run, vertex, NULL);
    if (++self->seeds % SEEDS_BETWEEN_CHORES == 0) {
        worker_do_chores(self->worker);
    }
    return search_is_running(search) && !search_is_in_recess(search);
}

/* Without links, the block is word 0 of the region, which holds 0. GCC drops a call
 * that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void prefetch_block(const struct vertices *vertices,
                                                                 uint64_t links)
{
    __builtin_prefetch(links_block(vertices, links));
    __builtin_prefetch(links_block(vertices, links) + (links & LINK_COUNT_MASK));
}

/* Walks the chains of all the items side by side, so that their cache misses overlap. */
static void prefetch_links(const struct vertices *vertices, const uint64_t *items, size_t count)
{
    uint64_t chains[GROUP_SIZE];
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(items[i] & ITEM_IS_SHARD)) {
            __builtin_prefetch(&vertex_at(vertices, items[i])->head);
            __builtin_prefetch((const void *)&vertex_at(vertices, items[i])->links);
            chains[open++] = items[i];
        }
    }
    for (size_t i = 0; i < open; i++) {
        chains[i] =
            atomic_load_explicit(&vertex_at(vertices, chains[i])->links, memory_order_relaxed);
        prefetch_block(vertices, chains[i]);
    }
    for (int depth = 1; depth < BLOCKS_AHEAD; depth++) {
        for (size_t i = 0; i < open; i++) {
            chains[i] = links_block(vertices, chains[i])[0];
            prefetch_block(vertices, chains[i]);
        }
    }
}

/* Where an item is a few cache misses and little else, a longer stride overlaps more of them. */
static size_t lengthen_stride(struct worker *worker, uint64_t *items, size_t count)
{
    const struct run *run = worker->search->mode_context;
    bool is_light = !run->attractor->take && count > 1 && !(items[count - 1] & ITEM_IS_SHARD);
    for (size_t more = is_light; more && count < GROUP_SIZE; count += more) {
        more = waiting_take(&worker->waiting, NO_LEVEL, items + count, GROUP_SIZE - count);
    }
    return count;
}

static void expand(struct worker *worker, const uint64_t *taken, size_t count)
{
    const struct run *run = worker->search->mode_context;
    uint64_t items[GROUP_SIZE];
    count = lengthen_stride(worker, memcpy(items, taken, count * sizeof *items), count);
    struct courier self;
    self.worker = worker;
    self.run = run;
    self.record = run->records + worker->thread * run->record_words;
    self.news_bytes = self.seeds = self.count = 0;
    prefetch_links(run->vertices, items, count);
    for (size_t i = 0; i < count && search_is_running(worker->search); i++) {
        worker->waiting_count--;
        if (!(items[i] & ITEM_IS_SHARD)) {
            spread(&self, items[i]);
        } else if (!vertices_each_in_shard(run->vertices, items[i] & REFERENCE_MASK, seed_vertex,
                                           &self)) {
            put_waiting(worker, items[i]);
        }
    }
    deliver_held(&self);
}

static void admit(struct worker *worker, struct candidate *records, size_t count)
{
    const struct run *run = worker->search->mode_context;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(vertex_at(run->vertices, records[i].words[0]), 1);
    }
    for (const struct candidate *record = records; record < records + count; record++) {
        struct news news = {.from = record->parent,
                            .label = run->label_words ? record->words[1] : 0,
                            .bytes = record->words + 1 + run->label_words,
                            .size = record->signature_bytes - 8 * run->label_words};
        update(worker, run, record->words[0], &news);
    }
}

struct reviver {
    struct worker *worker;
    bool needs_sweep;
};

static bool revive_vertex(void *context, uint64_t vertex)
{
    struct reviver *self = context;
    const struct run *run = self->worker->search->mode_context;
    if (!is_seeded(run, vertex)) {
        self->needs_sweep = true;
    } else if (vertex_control(vertex_at(run->vertices, vertex)) & VERTEX_WAITING) {
        put_waiting(self->worker, vertex);
    }
    return true;
}

/* Makes the waiting list of a suspended run anew. It is a part of saving, so its time does not
 * count. */
static void revive(struct worker *worker, const struct run *run)
{
    const struct checkpoint *checkpoint = worker->search->settings.checkpoint;
    double start = checkpoint_begin_pause(checkpoint);
    for (size_t shard = 0; shard < 1 << SHARD_BITS; shard++) {
        struct reviver reviver = {worker, false};
        vertices_each_in_shard(run->vertices, shard, revive_vertex, &reviver);
        if (reviver.needs_sweep) {
            put_waiting(worker, ITEM_IS_SHARD | shard);
        }
    }
    checkpoint_end_pause(checkpoint, start);
}

static void seed(struct worker *worker)
{
    struct search *search = worker->search;
    struct run *run = search->mode_context;
    run->records = region_take(&search->region, search->settings.threads * run->record_words);
    if (!run->records) {
        search_stop(search, SEARCH_MEMORY_LIMIT);
        return;
    }
    if (run->was_suspended) {
        revive(worker, run);
        return;
    }
    for (size_t i = 0; i < run->start_count; i++) {
        update(worker, run, vertex_reference(run->vertices, run->starts[i]), NULL);
    }
    for (size_t shard = 0; run->seeds_all && shard < 1 << SHARD_BITS; shard++) {
        if (atomic_load_explicit(&run->vertices->table.shards[shard], memory_order_relaxed)) {
            put_waiting(worker, ITEM_IS_SHARD | shard);
        }
    }
}

static void *share(void *shared)
{
    return shared;
}

static void keep(void *worker)
{
    (void)worker;
}

static struct attraction launch(struct graph *graph, struct run run)
{
    const struct attractor *attractor = run.attractor;
    static const struct search_mode mode = {seed, expand, admit};
    size_t label_words = graph->space.kind == GRAPH_WITH_LABELS;
    size_t signature_bytes = 8 * label_words + attractor->max_news_bytes;
    if (!run.was_suspended) {
        graph_begin_attraction(graph);
    }
    run.vertices = &graph->vertices;
    run.stamp = graph->attractions;
    run.label_words = label_words;
    run.record_words = 1 + words_for(signature_bytes + CACHE_LINE);
    struct space space = {.key_words = 1,
                          .max_signature_bytes = signature_bytes,
                          .order = graph->space.space.order,
                          .shared = attractor->shared,
                          .open = attractor->open ? attractor->open : share,
                          .close = attractor->open ? attractor->close : keep};
    struct search_settings settings = graph_run_settings(graph);
    settings.order = ORDER_BFS;
    struct search *search = search_new(&space, &settings, &mode, &run);
    search->watcher = attractor->series ? graph->search->keeper : NULL;
    search_launch(search);
    const struct search_result *result = &search->result;
    struct attraction attraction = {result->end, result->fault, result->statistics.explored};
    search_free(search);
    return attraction;
}

struct attraction attractor_run(struct graph *graph, const struct attractor *attractor)
{
    struct run run = {.attractor = attractor, .seeds_all = true};
    struct keeper *keeper = graph->search->keeper;
    struct series *series = attractor->series;
    if (!keeper || !series) {
        return launch(graph, run);
    }
    struct attraction attraction;
    series->spread = series->is_suspended ? series->spread : 0;
    do {
        run.was_suspended = series->is_suspended;
        keeper->series = series;
        attraction = launch(graph, run);
        keeper->series = NULL;
    } while (attraction.end == SEARCH_EXHAUSTED && series->is_suspended);
    attraction.spread = series->spread;
    return attraction;
}

struct attraction attractor_run_from(struct graph *graph, const struct attractor *attractor,
                                     struct vertex *const *starts, size_t start_count)
{
    return launch(
        graph, (struct run){.attractor = attractor, .starts = starts, .start_count = start_count});
}
