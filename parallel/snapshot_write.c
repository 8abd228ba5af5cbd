#include "parallel/snapshot.h"

#include "parallel/exchange.h"
#include "parallel/graph_state.h"

#include <omp.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    STRIPE_WORDS = 256, /* of the expanded states' bits, which the parts take in turn */
    STATES_FOR_A_PART = 1 << 16,
    LEVELS_BEHIND = 32, /* where a thread that lags may still have states */
};

struct sharing {
    const struct keeper *keeper;
    unsigned part, parts, turn;
    waiting_visitor *visit;
    void *context;
};

/* Every part goes through all the lists, and takes one run of states in `parts`. */
static void share_waiting(void *context, uint64_t item, unsigned level)
{
    enum { RUN = 64 };
    struct sharing *self = context;
    uint64_t state = item & REFERENCE_MASK;
    if (self->turn++ / RUN % self->parts == self->part &&
        !(state_head(self->keeper->search->region.base, state) &
          (STATE_COVERED | STATE_EXPANDED))) {
        self->visit(self->context, state, level);
    }
}

void snapshot_each_state(const struct keeper *keeper, unsigned part, unsigned parts,
                         waiting_visitor *visit, void *context)
{
    const struct search *search = keeper->search;
    size_t length = region_used(&search->region) / 64 + 1;
    for (size_t i = 0; i < length; i++) {
        uint64_t bits = i / STRIPE_WORDS % parts == part
                            ? atomic_load_explicit(&keeper->expanded[i], memory_order_relaxed)
                            : 0;
        for (; bits; bits &= bits - 1) {
            visit(context, 64 * i + (unsigned)__builtin_ctzll(bits), NO_LEVEL);
        }
    }
    struct sharing sharing = {keeper, part, parts, 0, visit, context};
    waiting_each_on_offer(search->waiting, share_waiting, &sharing);
    for (unsigned thread = 0; thread < search->settings.threads; thread++) {
        if (keeper->workers[thread]) {
            waiting_each_held(&keeper->workers[thread]->waiting, share_waiting, &sharing);
        }
        const struct grower *grower = keeper->graph ? &keeper->graph->growers[thread] : NULL;
        for (size_t i = 0; grower && i < grower->postponed_count; i++) {
            uint64_t item = grower->postponed[i];
            share_waiting(&sharing, item, (unsigned)(item >> ITEM_LEVEL_SHIFT));
        }
    }
}

size_t snapshot_copy_state(const struct search *search, uint64_t state, uint64_t *words)
{
    size_t key_words = search->space.key_words;
    struct state_view view = store_view(&search->store, state, words);
    char *signature = (char *)(words + key_words);
    memmove(words, view.key, 8 * key_words);
    memmove(signature, view.signature.bytes, view.signature.size);
    memset(signature + view.signature.size, 0, 8);
    return view.signature.size;
}

const struct vertex *snapshot_vertex(const struct keeper *keeper, uint64_t state,
                                     const uint64_t *words, size_t signature_bytes)
{
    const struct graph *graph = keeper->graph;
    bool is_vertex =
        graph && (graph->space.kind != GRAPH_OF_MARKED_STATES ||
                  vertices_find(&graph->vertices, words, (uint32_t)signature_bytes) == state);
    return is_vertex ? vertex_at(&graph->vertices, state) : NULL;
}

static bool is_marked(const struct luggage *luggage, const uint64_t *key)
{
    return luggage && luggage->is_marked && luggage->is_marked(luggage->context, key);
}

struct writer {
    const struct keeper *keeper;
    struct archive states, links;
    size_t room_words;
    uint64_t last_expanded;
    unsigned first_level;
};

static void write_links(struct writer *self, const struct vertex *vertex)
{
    const struct vertices *vertices = &self->keeper->graph->vertices;
    for (uint64_t links = atomic_load_explicit(&vertex->links, memory_order_relaxed); links;
         links = links_block(vertices, links)[0]) {
        for (size_t i = 1; i <= (links & LINK_COUNT_MASK); i++) {
            struct link link = link_unpacked(vertices, links_block(vertices, links)[i]);
            archive_put(&self->links, link.source | (link.label ? LINK_HAS_LABEL : 0));
            if (link.label) {
                archive_put(&self->links, link.label);
            }
        }
    }
}

static void write_state(void *context, uint64_t state, unsigned level)
{
    struct writer *self = context;
    const struct search *search = self->keeper->search;
    struct saved_state *saved = (struct saved_state *)archive_room(&self->states, self->room_words);
    if (!saved) {
        return;
    }
    size_t bytes = snapshot_copy_state(search, state, saved->words);
    *saved = (struct saved_state){.signature_bytes = (uint32_t)bytes};
    if (level == NO_LEVEL) {
        saved->gap = state - self->last_expanded;
        saved->flags = store_is_covered(&search->store, state) ? SAVED_COVERED : 0;
        self->last_expanded = state;
    } else {
        saved->level = (level & LEVEL_GREATEST) | (level - self->first_level) % RING_LEVELS;
        saved->flags = SAVED_WAITING;
    }
    archive_put(&self->links, LINK_IS_PARENT | store_parent(&search->store, state));
    const struct vertex *vertex = snapshot_vertex(self->keeper, state, saved->words, bytes);
    if (vertex) {
        saved->flags |= SAVED_VERTEX | (vertex_control(vertex) & SAVED_CONTROL)
                                           << SAVED_CONTROL_SHIFT;
        write_links(self, vertex);
    }
    const struct luggage *luggage = search->settings.luggage;
    if (is_marked(luggage, saved->words)) {
        saved->flags |= SAVED_MARKED;
    }
    if (vertex && vertex->value.word && luggage) {
        saved->flags |= SAVED_VALUE;
        saved->words[search->space.key_words + words_for(bytes)] = vertex->value.word;
    }
    archive_keep(&self->states, saved_length(saved, search->space.key_words));
}

/* A new search starts its sweep at level 0. */
static unsigned first_level(const struct keeper *keeper)
{
    const struct worker *first = keeper->workers[0];
    unsigned level = first && keeper->search->exchange
                         ? rounds_level(&keeper->search->exchange->rounds)
                         : NO_LEVEL;
    return !first ? 0 : (level == NO_LEVEL ? first->waiting.positions[0] : level) - LEVELS_BEHIND;
}

static int write_states(const struct keeper *keeper, const struct snapshot *snapshot,
                        unsigned number)
{
    struct part part = {snapshot->serial, checkpoint_rank(keeper->checkpoint), number, PART_STATES};
    struct writer self = {keeper, part_create(keeper->checkpoint, part),
                          .room_words = largest_saved(&keeper->search->space),
                          .first_level = first_level(keeper)};
    part.kind = PART_LINKS;
    self.links = part_create(keeper->checkpoint, part);
    snapshot_each_state(keeper, number, (unsigned)snapshot->parts, write_state, &self);
    int fault = archive_close(&self.states);
    int other_fault = archive_close(&self.links);
    return fault ? fault : other_fault;
}

static int write_own_luggage(const struct keeper *keeper, const struct snapshot *snapshot)
{
    if (!snapshot->has_luggage || checkpoint_rank(keeper->checkpoint) != 0) {
        return 0;
    }
    const struct luggage *luggage = keeper->search->settings.luggage;
    struct archive archive =
        part_create(keeper->checkpoint, (struct part){snapshot->serial, .kind = PART_LUGGAGE});
    luggage->pack(luggage->context, &archive);
    return archive_close(&archive);
}

static void plan_parts(const struct keeper *keeper, struct snapshot *snapshot)
{
    const struct checkpoint *checkpoint = keeper->checkpoint;
    snapshot->ranks = checkpoint_ranks(checkpoint);
    uint64_t random = 0;
    getentropy(&random, sizeof random);
    snapshot->serial = checkpoint_reduce(checkpoint, REDUCE_SUM, random) | 1;
    uint64_t parts = 1 + keeper->progress.explored / snapshot->ranks / STATES_FOR_A_PART;
    parts = parts < keeper->search->settings.threads ? parts : keeper->search->settings.threads;
    snapshot->parts =
        checkpoint_reduce(checkpoint, REDUCE_MAX, parts < MOST_WRITERS ? parts : MOST_WRITERS);
}

struct writing {
    const struct keeper *keeper;
    const struct snapshot *snapshot;
    int (*write_part)(const struct keeper *, const struct snapshot *, unsigned number);
    atomic_int fault;
};

static void write_as_tasks(struct writing *self)
{
#pragma omp taskloop grainsize(1)
    for (unsigned number = 0; number < (unsigned)self->snapshot->parts; number++) {
        int own = self->write_part(self->keeper, self->snapshot, number);
        if (own) {
            atomic_store(&self->fault, own);
        }
    }
}

bool snapshot_write_parts(const struct keeper *keeper, uint64_t key, struct snapshot *snapshot,
                          int (*write_luggage)(const struct keeper *, const struct snapshot *),
                          int (*write_part)(const struct keeper *, const struct snapshot *,
                                            unsigned number))
{
    checkpoint_prepare_parts(keeper->checkpoint);
    plan_parts(keeper, snapshot);
    struct writing writing = {keeper, snapshot, write_part, write_luggage(keeper, snapshot)};
    if (omp_in_parallel()) {
        write_as_tasks(&writing);
    } else {
#pragma omp parallel num_threads(keeper->search->settings.threads) if (snapshot->parts > 1)
#pragma omp single
        write_as_tasks(&writing);
    }
    return checkpoint_commit(keeper->checkpoint, key, *snapshot, atomic_load(&writing.fault));
}

bool snapshot_write(struct keeper *keeper)
{
    const struct search_settings *settings = &keeper->search->settings;
    struct snapshot snapshot = keeper->progress;
    snapshot.has_luggage = settings->luggage && settings->luggage->pack;
    if (!snapshot_write_parts(keeper, settings->identity, &snapshot, write_own_luggage,
                              write_states)) {
        return false;
    }
    keeper->serial = snapshot.serial;
    keeper->saved_explored = snapshot.explored;
    return true;
}

struct digest {
    const struct search *search;
    uint64_t *words;
    uint64_t sum;
};

static void digest_state(void *context, uint64_t state, unsigned level)
{
    (void)level;
    struct digest *self = context;
    const struct luggage *luggage = self->search->settings.luggage;
    if (!store_is_covered(&self->search->store, state)) {
        size_t bytes = snapshot_copy_state(self->search, state, self->words);
        self->sum += XXH3_64bits_withSeed(self->words, 8 * self->search->space.key_words + bytes,
                                          is_marked(luggage, self->words));
    }
}

uint64_t search_identity_of_states(struct search *search)
{
    if (!search->keeper) {
        return 0;
    }
    struct digest digest = {search, search_allocate(8 * largest_saved(&search->space)), 0};
    snapshot_each_state(search->keeper, 0, 1, digest_state, &digest);
    free(digest.words);
    return IDENTITY_OF(search->settings.identity,
                       checkpoint_reduce(search->keeper->checkpoint, REDUCE_SUM, digest.sum));
}
