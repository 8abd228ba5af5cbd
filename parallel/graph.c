/* A graph pauses by putting aside the states that it should expand. The search then runs dry as
 * usual, with every message delivered, and the next run starts from those states. */
#include "parallel/graph_state.h"
#include "parallel/keeper.h"
#include "parallel/machine.h"

#include <stdlib.h>

/* Runs may be short, so each offers its progress often, and the graph picks what to pass on. */
static const double PROGRESS_OFFER_SECONDS = 0.02;

_Static_assert(GRAPH_ROOT + SPACE_LEVELS <= 1 << LEVEL_BITS, "a record's level holds a mark");

/* Follows a signature's last word in a GRAPH_WITH_LABELS. */
struct trailer {
    uint32_t label;
    uint32_t signature_bytes;
};

static struct graph *graph_of(const struct worker *worker)
{
    return worker->search->mode_context;
}

static struct grower *grower_of(const struct worker *worker)
{
    return &graph_of(worker)->growers[worker->thread];
}

bool graph_source_is_vertex(const struct batch *out)
{
    return grower_of((const struct worker *)out)->source_is_vertex;
}

struct vertex *graph_source(const struct batch *out)
{
    const struct worker *worker = (const struct worker *)out;
    return vertex_at(&graph_of(worker)->vertices, worker->parent & REFERENCE_MASK);
}

bool graph_commit(struct batch *out, uint32_t label)
{
    const struct worker *worker = (const struct worker *)out;
    size_t key_words = worker->search->space.key_words;
    struct successor *successor = batch_slot(out);
    size_t words = words_for(successor->signature_bytes);
    struct trailer trailer = {label, successor->signature_bytes};
    memcpy(successor->words + key_words + words, &trailer, sizeof trailer);
    successor->signature_bytes = (uint32_t)(8 * words + sizeof trailer);
    return batch_commit(out, key_words);
}

static void mark_root(struct graph *graph, uint64_t vertex)
{
    atomic_fetch_or_explicit(&vertex_at(&graph->vertices, vertex)->control, VERTEX_ROOT,
                             memory_order_relaxed);
}

/* It stays in place, after the signature's last word. */
static void take_trailer_off(struct candidate *candidate, size_t key_words)
{
    struct trailer trailer;
    memcpy(&trailer, candidate->words + key_words + candidate->signature_bytes / 8 - 1,
           sizeof trailer);
    candidate->signature_bytes = trailer.signature_bytes;
}

static bool link_to_source(struct worker *worker, const struct candidate *candidate)
{
    struct graph *graph = graph_of(worker);
    struct trailer trailer = {0};
    if (graph->space.kind == GRAPH_WITH_LABELS) {
        memcpy(&trailer,
               candidate->words + graph->vertices.key_words + words_for(candidate->signature_bytes),
               sizeof trailer);
    }
    return vertices_link(&graph->vertices, &worker->heap, candidate->state,
                         (struct link){candidate->parent, trailer.label});
}

static bool admit_vertex(struct worker *worker, struct candidate *candidate)
{
    struct graph *graph = graph_of(worker);
    bool is_root = candidate->level >= GRAPH_ROOT || candidate->parent == NO_STATE;
    bool follows_parent = !is_root && graph->space.kind != GRAPH_WITH_LABELS;
    if (!vertices_add(&graph->vertices, &worker->heap, candidate,
                      follows_parent ? VERTEX_FOLLOWS_PARENT : 0)) {
        return false;
    }
    if (is_root) {
        mark_root(graph, candidate->state);
    } else if (!(candidate->is_new_key && follows_parent) && !link_to_source(worker, candidate)) {
        return false;
    }
    if (!candidate->is_new_key) {
        return true;
    }
    worker->storer.stored++;
    worker->waiting_count++;
    return waiting_put(&worker->waiting, ITEM_IS_VERTEX | candidate->state,
                       candidate->level % SPACE_LEVELS);
}

/* In three passes, so that the cache misses of each overlap. */
static bool admit_vertices(struct worker *worker, struct candidate *candidates, size_t count)
{
    const struct vertices *vertices = &graph_of(worker)->vertices;
    struct candidate *end = candidates + count;
    for (struct candidate *candidate = candidates; candidate < end; candidate++) {
        candidate->hash = vertices_hash(vertices, candidate->words, candidate->signature_bytes);
        table_prefetch(&vertices->table, candidate->hash);
    }
    for (const struct candidate *candidate = candidates; candidate < end; candidate++) {
        const char *guess =
            (char *)(vertices->table.base + table_guess(&vertices->table, candidate->hash));
        __builtin_prefetch(guess + offsetof(struct vertex, links));
        __builtin_prefetch(guess + sizeof(struct vertex) + 8 * vertices->key_words +
                           candidate->signature_bytes - 1);
    }
    bool has_memory = true;
    for (struct candidate *candidate = candidates; has_memory && candidate < end; candidate++) {
        has_memory = admit_vertex(worker, candidate);
    }
    return has_memory;
}

/* Moves the marked candidates to the front, and returns their number. */
static size_t gather_marked(struct candidate *candidates, size_t count)
{
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].level >= SPACE_LEVELS) {
            struct candidate other = candidates[marked];
            candidates[marked++] = candidates[i];
            candidates[i] = other;
        }
    }
    return marked;
}

static void admit(struct worker *worker, struct candidate *candidates, size_t count)
{
    enum graph_kind kind = graph_of(worker)->space.kind;
    size_t marked = kind == GRAPH_OF_MARKED_STATES ? gather_marked(candidates, count) : count;
    for (size_t i = 0; kind == GRAPH_WITH_LABELS && i < count; i++) {
        take_trailer_off(&candidates[i], worker->search->space.key_words);
    }
    if (admit_vertices(worker, candidates, marked)) {
        worker_store(worker, candidates + marked, count - marked);
    } else {
        search_stop(worker->search, SEARCH_MEMORY_LIMIT);
    }
}

static bool put_aside(struct grower *grower, uint64_t item)
{
    if (grower->postponed_count == grower->postponed_capacity) {
        size_t capacity = 2 * grower->postponed_capacity + GROUP_SIZE;
        uint64_t *items = reallocarray(grower->postponed, capacity, sizeof *items);
        if (!items) {
            return false;
        }
        grower->postponed = items;
        grower->postponed_capacity = capacity;
    }
    grower->postponed[grower->postponed_count++] = item;
    return true;
}

void graph_allow_revisits(struct graph *graph)
{
    graph->allows_revisits = true;
}

bool graph_revisit(struct graph *graph, const struct vertex *vertex)
{
    return put_aside(graph->growers, ITEM_IS_VERTEX | vertex_reference(&graph->vertices, vertex));
}

static bool expand_item(struct worker *worker, uint64_t item)
{
    struct graph *graph = graph_of(worker);
    if (atomic_load_explicit(&graph->is_paused, memory_order_relaxed)) {
        worker->waiting_count--;
        return put_aside(grower_of(worker),
                         (uint64_t)worker->waiting.level << ITEM_LEVEL_SHIFT | item);
    }
    grower_of(worker)->source_is_vertex = item & ITEM_IS_VERTEX;
    worker_expand(worker, item & REFERENCE_MASK);
    if (worker->explored >= graph->quota) {
        atomic_store_explicit(&graph->is_paused, true, memory_order_relaxed);
    }
    return true;
}

static void expand(struct worker *worker, const uint64_t *items, size_t count)
{
    struct search *search = worker->search;
    for (size_t i = 0; i < count; i++) {
        const char *state = (const char *)(search->region.base + (items[i] & REFERENCE_MASK));
        __builtin_prefetch(state);
        __builtin_prefetch(state + CACHE_LINE - 8);
    }
    for (size_t i = 0; i < count && search_is_running(search); i++) {
        if (!expand_item(worker, items[i])) {
            search_stop(search, SEARCH_MEMORY_LIMIT);
        }
    }
}

static void seed(struct worker *worker)
{
    struct graph *graph = graph_of(worker);
    struct search *search = worker->search;
    if (!graph->has_begun) {
        graph->vertices.table.base = search->region.base;
        if (search_rank(search) == 0) {
            worker_seed(worker);
        }
    }
    for (unsigned thread = 0; thread < graph->settings.threads; thread++) {
        struct grower *grower = &graph->growers[thread];
        for (size_t i = 0; i < grower->postponed_count; i++) {
            uint64_t item = grower->postponed[i];
            if (!waiting_put(&worker->waiting, item % (UINT64_C(1) << ITEM_LEVEL_SHIFT),
                             (unsigned)(item >> ITEM_LEVEL_SHIFT))) {
                search_stop(search, SEARCH_MEMORY_LIMIT);
            }
        }
        worker->waiting_count += grower->postponed_count;
        grower->postponed_count = 0;
    }
}

static struct search_statistics totals_with(const struct graph *graph,
                                            const struct search_statistics *run)
{
    struct search_statistics sum = *run;
    sum.keys += graph->totals.keys;
    sum.stored += graph->totals.stored;
    sum.explored += graph->totals.explored;
    sum.transitions += graph->totals.transitions;
    return sum;
}

static void pass_on_progress(void *context, const struct search_statistics *run)
{
    struct graph *graph = context;
    double now = machine_seconds();
    if (now >= graph->next_progress) {
        struct search_statistics sum = graph->is_growing ? totals_with(graph, run) : graph->totals;
        sum.seconds = now - graph->start;
        graph->settings.progress(graph->settings.progress_context, &sum);
        graph->next_progress = now + graph->settings.progress_interval;
    }
}

struct search_settings graph_run_settings(struct graph *graph)
{
    struct search_settings settings = graph->settings;
    search_settings_spend(&settings, machine_seconds() - graph->start);
    if (settings.progress) {
        settings.progress = pass_on_progress;
        settings.progress_context = graph;
        settings.progress_interval = PROGRESS_OFFER_SECONDS;
    }
    return settings;
}

struct graph *graph_new(const struct graph_space *space, const struct search_settings *settings)
{
    static const struct search_mode mode = {seed, expand, admit};
    unsigned threads = settings->threads ? settings->threads : 1;
    struct graph *graph = search_allocate(sizeof *graph + threads * sizeof(struct grower));
    graph->space = *space;
    if (space->kind == GRAPH_WITH_LABELS) {
        graph->space.space.max_signature_bytes += 8 + sizeof(struct trailer);
    }
    graph->settings = *settings;
    graph->settings.threads = threads;
    graph->start = machine_seconds();
    graph->next_progress = graph->start + settings->progress_interval;
    graph->vertices.key_words = space->space.key_words;
    struct search_settings run = graph_run_settings(graph);
    graph->search = search_new(&graph->space.space, &run, &mode, graph);
    keeper_attach(graph->search, graph);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (graph) {
        for (unsigned thread = 0; thread < graph->settings.threads; thread++) {
            free(graph->growers[thread].postponed);
        }
        search_free(graph->search);
        free(graph);
    }
}

static uint64_t count_postponed(const struct graph *graph)
{
    uint64_t count = 0;
    for (unsigned thread = 0; thread < graph->settings.threads; thread++) {
        count += graph->growers[thread].postponed_count;
    }
    return over_ranks(graph->settings.transport, REDUCE_SUM, count);
}

const struct search_result *graph_grow(struct graph *graph, uint64_t expansions)
{
    struct search *search = graph->search;
    struct search_statistics *statistics = &search->result.statistics;
    const struct transport *transport = graph->settings.transport;
    graph->quota = expansions / graph->settings.threads / (transport ? transport->size : 1);
    atomic_store(&graph->is_paused, false);
    graph->is_growing = true;
    search->settings.time_limit = graph_run_settings(graph).time_limit;
    search_launch(search);
    graph->has_begun = true;
    graph->is_growing = false;
    *statistics = totals_with(graph, statistics);
    statistics->waiting += count_postponed(graph);
    statistics->seconds = machine_seconds() - graph->start;
    graph->totals = *statistics;
    graph->is_whole = search->result.end == SEARCH_EXHAUSTED && statistics->waiting == 0;
    if (graph->is_whole && !graph->allows_revisits) {
        region_trim(&search->region);
    }
    return &search->result;
}

bool graph_is_whole(const struct graph *graph)
{
    return graph->is_whole;
}

struct search_statistics graph_statistics(const struct graph *graph)
{
    struct search_statistics statistics = graph->totals;
    statistics.seconds = machine_seconds() - graph->start;
    return statistics;
}

struct search *graph_search(struct graph *graph)
{
    return graph->search;
}

struct visitor {
    const struct graph *graph;
    void (*visit)(void *context, struct vertex *vertex, state_id name);
    void *context;
};

static bool visit_vertex(void *context, uint64_t vertex)
{
    const struct visitor *visitor = context;
    visitor->visit(visitor->context, vertex_at(&visitor->graph->vertices, vertex),
                   state_id_of(search_rank(visitor->graph->search), vertex));
    return true;
}

void graph_each_vertex(struct graph *graph,
                       void (*visit)(void *context, struct vertex *vertex, state_id name),
                       void *context)
{
    struct visitor visitor = {graph, visit, context};
    for (size_t shard = 0; graph->vertices.table.base && shard < 1 << SHARD_BITS; shard++) {
        vertices_each_in_shard(&graph->vertices, shard, visit_vertex, &visitor);
    }
}

const struct vertex *graph_find_vertex(const struct graph *graph, const uint64_t *words,
                                       uint32_t signature_bytes)
{
    uint64_t vertex = vertices_find(&graph->vertices, words, signature_bytes);
    return vertex ? vertex_at(&graph->vertices, vertex) : NULL;
}
