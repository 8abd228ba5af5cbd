/* First each heir sends the states to their new owners, and learns their new names. Then it has the
 * sources of their links renamed by the heirs of those, and passes the links on. */
#include "parallel/snapshot.h"

#include "parallel/bequest.h"
#include "parallel/graph_state.h"
#include "parallel/shuffle.h"

#include <errno.h>
#include <stdlib.h>

/* The expanded states among 64 old references, and the number of the first of them. */
struct span_index {
    uint64_t bits, first;
};

struct inheritance {
    struct span_index *spans;
    size_t capacity;
};

/* On its way to its owner, before a struct saved_state; and back, with the name. */
struct naming {
    uint64_t number;
    state_id name;
};

/* Marks on a name, since only vertices may have edges, and the way from a parent may be one. */
#define NAME_IS_VERTEX (UINT64_C(1) << 63)
#define NAME_FOLLOWS_PARENT (UINT64_C(1) << 62)
#define NAME_MARKS (NAME_IS_VERTEX | NAME_FOLLOWS_PARENT)

struct loose_link {
    state_id target, source; /* until it is renamed, the source is marked if it must be a vertex */
    uint64_t label;          /* or LINK_IS_PARENT */
};

enum { NAMING_WORDS = sizeof(struct naming) / 8, LINK_WORDS = sizeof(struct loose_link) / 8 };

struct reader {
    struct worker *worker;
    struct keeper *keeper;
    const struct snapshot *snapshot;
    struct shuffle shuffle;
    struct bequest files;
    int fault;
    uint64_t last_expanded;

    /* States are numbered as this rank reads them. */
    state_id *names;
    size_t count, capacity;
    struct inheritance *inheritances; /* by old rank, divided by the number of new ones */

    size_t linked_count;
    size_t *due_words; /* by rank: of the links that will be passed on to it in this turn */
};

static bool fail(struct reader *self, int fault)
{
    return bequest_fail(&self->files, fault);
}

/* The array with room for the index and with zeros in what is new; as it was without memory. */
static void *grown(struct reader *self, void *items, size_t *capacity, size_t index, size_t size)
{
    enum { STEP = 4096 };
    size_t wanted = index + index / 8 + STEP;
    char *larger = index < *capacity ? items : reallocarray(items, wanted, size);
    if (!larger) {
        fail(self, ENOMEM);
        return items;
    }
    if (index >= *capacity) {
        memset(larger + *capacity * size, 0, (wanted - *capacity) * size);
        *capacity = wanted;
    }
    return larger;
}

static const struct saved_state *peek_state(struct reader *self)
{
    const struct space *space = &self->worker->search->space;
    const struct luggage *luggage = self->worker->search->settings.luggage;
    const struct saved_state *saved =
        bequest_peek(&self->files) ? bequest_peek_more(&self->files, saved_words(0, 0)) : NULL;
    if (saved &&
        (saved->signature_bytes > space->max_signature_bytes || saved->level >= SPACE_LEVELS ||
         saved->gap > REFERENCE_MASK || ((saved->flags & SAVED_VERTEX) && !self->keeper->graph) ||
         ((saved->flags & SAVED_MARKED) && !(luggage && luggage->mark)))) {
        fail(self, EBADMSG);
        return NULL;
    }
    return saved ? bequest_peek_more(&self->files, saved_length(saved, space->key_words)) : NULL;
}

static bool number_state(struct reader *self, const struct saved_state *saved)
{
    self->names = grown(self, self->names, &self->capacity, self->count, sizeof *self->names);
    if (saved->flags & SAVED_WAITING) {
        return !self->fault;
    }
    uint64_t state = saved->gap + (self->files.is_new_file ? 0 : self->last_expanded);
    self->last_expanded = state;
    self->files.is_new_file = false;
    struct inheritance *old = &self->inheritances[self->files.part.rank / self->shuffle.ranks];
    old->spans = grown(self, old->spans, &old->capacity, state / 64, sizeof *old->spans);
    if (self->fault) {
        return false;
    }
    struct span_index *span = &old->spans[state / 64];
    span->first = span->bits ? span->first : self->count;
    span->bits |= UINT64_C(1) << state % 64;
    return true;
}

/* False if there are no more. */
static bool send_states(struct reader *self)
{
    const struct search *search = self->worker->search;
    size_t key_words = search->space.key_words;
    unsigned owners = search_is_on_one_rank(search) ? 1 : self->shuffle.ranks;
    for (const struct saved_state *saved; (saved = peek_state(self));) {
        size_t words = saved_length(saved, key_words);
        uint64_t hash = hash_key(saved->words, key_words);
        unsigned owner = owner_of(hash, owners);
        if (shuffle_room(&self->shuffle, owner) < NAMING_WORDS + words) {
            return true;
        }
        if (number_state(self, saved)) {
            struct naming *naming = shuffle_add(&self->shuffle, owner, NAMING_WORDS + words);
            *naming = (struct naming){self->count++, hash};
            memcpy(naming + 1, saved, 8 * words);
            archive_skip(&self->files.archive, words);
        }
    }
    return false;
}

static const struct saved_state *saved_after(const struct naming *naming)
{
    return (const struct saved_state *)(naming + 1);
}

static struct candidate candidate_of(const struct naming *naming)
{
    const struct saved_state *saved = saved_after(naming);
    return (struct candidate){saved->words, naming->name, NO_STATE, saved->signature_bytes,
                              .level = saved->level};
}

static uint64_t name_marks(const struct saved_state *saved)
{
    bool follows = saved->flags >> SAVED_CONTROL_SHIFT & VERTEX_FOLLOWS_PARENT;
    return saved->flags & SAVED_VERTEX ? NAME_IS_VERTEX | (follows ? NAME_FOLLOWS_PARENT : 0) : 0;
}

/* `state` is 0 if there was no memory. */
static void settle(struct reader *self, unsigned heir, const struct naming *naming, uint64_t state)
{
    struct worker *worker = self->worker;
    const struct saved_state *saved = saved_after(naming);
    uint64_t item = saved->flags & SAVED_VERTEX ? ITEM_IS_VERTEX | state : state;
    bool waits = saved->flags & SAVED_WAITING;
    if (!state || (waits && !waiting_put(&worker->waiting, item, saved->level))) {
        fail(self, ENOMEM);
        return;
    }
    worker->waiting_count += waits;
    if (saved->flags & SAVED_MARKED) {
        const struct luggage *luggage = worker->search->settings.luggage;
        luggage->mark(luggage->context, saved->words);
    }
    if (!waits) {
        store_mark(&worker->storer, state, STATE_EXPANDED);
        keeper_note_expansion(worker, state);
    }
    *(struct naming *)shuffle_add(&self->shuffle, heir, NAMING_WORDS) = (struct naming){
        naming->number, state_id_of(search_rank(worker->search), state) | name_marks(saved)};
}

static uint64_t add_vertex(struct reader *self, struct candidate *candidate,
                           const struct saved_state *saved)
{
    struct vertices *vertices = &self->keeper->graph->vertices;
    if (!vertices_add(vertices, &self->worker->heap, candidate,
                      saved->flags >> SAVED_CONTROL_SHIFT & SAVED_CONTROL)) {
        return 0;
    }
    self->worker->storer.stored++;
    if (saved->flags & SAVED_VALUE) {
        vertex_at(vertices, candidate->state)->value.word =
            saved->words[vertices->key_words + words_for(saved->signature_bytes)];
    }
    return candidate->state;
}

static void admit_group(struct reader *self, unsigned heir, const struct naming **group,
                        size_t count)
{
    struct storer *storer = &self->worker->storer;
    struct candidate all[GROUP_SIZE];
    struct candidate plain[GROUP_SIZE];
    size_t plain_count = 0;
    for (size_t i = 0; i < count; i++) {
        all[i] = candidate_of(group[i]);
        unsigned flags = saved_after(group[i])->flags;
        if (flags & SAVED_VERTEX) {
            const struct vertices *vertices = &self->keeper->graph->vertices;
            all[i].hash = vertices_hash(vertices, all[i].words, all[i].signature_bytes);
            table_prefetch(&vertices->table, all[i].hash);
        } else if (!(flags & SAVED_COVERED)) {
            table_prefetch(&storer->store->table, all[i].hash);
            plain[plain_count++] = all[i];
        }
    }
    const struct candidate *kept = plain;
    const struct candidate *end = plain + store_insert(storer, plain, plain_count);
    for (size_t i = 0; i < count; i++) {
        const struct saved_state *saved = saved_after(group[i]);
        uint64_t state = saved->flags & SAVED_VERTEX ? add_vertex(self, &all[i], saved)
                         : kept < end && kept->words == all[i].words
                             ? kept++->state
                             : store_add_covered(storer, &all[i]);
        settle(self, heir, group[i], storer->out_of_memory ? 0 : state);
    }
}

static void admit_states(struct reader *self, unsigned heir)
{
    size_t key_words = self->worker->search->space.key_words;
    const uint64_t *end = shuffle_end(&self->shuffle, heir);
    for (const uint64_t *next = shuffle_begin(&self->shuffle, heir); next < end && !self->fault;) {
        const struct naming *group[GROUP_SIZE];
        size_t count = 0;
        for (; count < GROUP_SIZE && next < end; count++) {
            group[count] = (const struct naming *)next;
            next += NAMING_WORDS + saved_length(saved_after(group[count]), key_words);
        }
        admit_group(self, heir, group, count);
    }
}

static void learn_names(struct reader *self, unsigned owner)
{
    for (const struct naming *naming = (const struct naming *)shuffle_begin(&self->shuffle, owner);
         naming < (const struct naming *)shuffle_end(&self->shuffle, owner); naming++) {
        self->names[naming->number] = naming->name;
    }
}

/* False if there are no more. */
static bool send_links(struct reader *self)
{
    struct shuffle *shuffle = &self->shuffle;
    memset(self->due_words, 0, shuffle->ranks * sizeof *self->due_words);
    for (const uint64_t *word; (word = bequest_peek(&self->files));) {
        bool is_parent = *word & LINK_IS_PARENT;
        size_t number = self->linked_count + is_parent - 1;
        size_t words = *word & LINK_HAS_LABEL ? 2 : 1;
        if (number >= self->count || !(word = bequest_peek_more(&self->files, words))) {
            return fail(self, EBADMSG);
        }
        struct loose_link link = {self->names[number] & ~NAME_MARKS, *word % LINK_HAS_LABEL,
                                  words == 2 ? word[1] : *word & LINK_IS_PARENT};
        bool is_edge = !is_parent || (self->names[number] & NAME_FOLLOWS_PARENT);
        if (is_parent != (link.label == LINK_IS_PARENT) ||
            (is_edge && (!(self->names[number] & NAME_IS_VERTEX) || link.source == NO_STATE))) {
            return fail(self, EBADMSG);
        }
        unsigned heir = (unsigned)(link.source >> REFERENCE_BITS) % shuffle->ranks;
        size_t *due = &self->due_words[link.target >> REFERENCE_BITS];
        if (shuffle_room(shuffle, heir) < LINK_WORDS || *due + LINK_WORDS > shuffle->block_words) {
            return true;
        }
        if (link.source != NO_STATE) {
            link.source |= is_edge ? NAME_IS_VERTEX : 0;
            *(struct loose_link *)shuffle_add(shuffle, heir, LINK_WORDS) = link;
            *due += LINK_WORDS;
        }
        self->linked_count += is_parent;
        archive_skip(&self->files.archive, words);
    }
    return self->linked_count < self->count && !self->fault && fail(self, EBADMSG);
}

static const struct loose_link *first_link(const struct reader *self, unsigned rank)
{
    return (const struct loose_link *)shuffle_begin(&self->shuffle, rank);
}

static size_t link_count(const struct reader *self, unsigned rank)
{
    return (size_t)self->shuffle.in_lengths[rank] / LINK_WORDS;
}

/* NO_STATE unless it was expanded. */
static state_id new_name(const struct reader *self, state_id name)
{
    uint64_t rank = name >> REFERENCE_BITS;
    uint64_t state = name & REFERENCE_MASK;
    const struct inheritance *old = &self->inheritances[rank / self->shuffle.ranks];
    if (rank >= self->snapshot->ranks || state / 64 >= old->capacity) {
        return NO_STATE;
    }
    struct span_index span = old->spans[state / 64];
    uint64_t bit = UINT64_C(1) << state % 64;
    return span.bits & bit
               ? self->names[span.first + (unsigned)__builtin_popcountll(span.bits & (bit - 1))]
               : NO_STATE;
}

static void rename_sources(struct reader *self, unsigned rank)
{
    for (size_t i = 0; i < link_count(self, rank); i++) {
        struct loose_link link = first_link(self, rank)[i];
        state_id source = new_name(self, link.source & ~NAME_MARKS);
        bool fits = !(link.source & NAME_IS_VERTEX) || (source & NAME_IS_VERTEX);
        link.source = fits ? source & ~NAME_MARKS : NO_STATE;
        *(struct loose_link *)shuffle_add(&self->shuffle, rank, LINK_WORDS) = link;
    }
}

static void pass_on_links(struct reader *self, unsigned rank)
{
    for (size_t i = 0; i < link_count(self, rank); i++) {
        struct loose_link link = first_link(self, rank)[i];
        *(struct loose_link *)shuffle_add(&self->shuffle, (unsigned)(link.target >> REFERENCE_BITS),
                                          LINK_WORDS) = link;
    }
}

static void attach_links(struct reader *self, unsigned rank)
{
    struct worker *worker = self->worker;
    struct graph *graph = self->keeper->graph;
    for (size_t i = 0; i < link_count(self, rank) && !self->fault; i++) {
        struct loose_link link = first_link(self, rank)[i];
        uint64_t target = link.target & REFERENCE_MASK;
        if (link.source == NO_STATE) {
            fail(self, EBADMSG);
        } else if (link.label == LINK_IS_PARENT) {
            store_give_parent(&worker->search->store, target, link.source);
        } else if (!vertices_link(&graph->vertices, &worker->heap, target,
                                  (struct link){link.source, link.label})) {
            fail(self, ENOMEM);
        }
    }
}

/* Each turn sends what fits, and then has every rank take the steps, each after a trade. */
static void read_files(struct reader *self, enum part_kind kind, bool (*send)(struct reader *self),
                       void (*const *steps)(struct reader *self, unsigned rank))
{
    const atomic_int *interrupt = self->worker->search->settings.interrupt;
    self->files = bequest_start(self->keeper->checkpoint, self->snapshot, kind, &self->fault);
    for (bool has_more = true; bequest_goes_on(&self->files, interrupt, has_more);) {
        has_more = send(self);
        for (size_t step = 0; steps[step]; step++) {
            shuffle_trade(&self->shuffle);
            for (unsigned rank = 0; rank < self->shuffle.ranks; rank++) {
                steps[step](self, rank);
            }
        }
    }
    bequest_close(&self->files);
}

static void test_again(void *context, uint64_t state, unsigned level)
{
    (void)level;
    struct worker *worker = context;
    struct search *search = worker->search;
    if (store_is_covered(&search->store, state) || !search_is_running(search)) {
        return;
    }
    size_t bytes = snapshot_copy_state(search, state, worker->source);
    if (!snapshot_vertex(search->keeper, state, worker->source, bytes)) {
        worker_test_goals(worker,
                          &(struct candidate){worker->source, .is_new_key = true, .state = state});
    }
    if (search_settings_halt(&search->settings, 0) != SEARCH_EXHAUSTED) {
        search->keeper->has_stopped_in_order = true;
        search_stop(search, SEARCH_INTERRUPTED);
    }
}

static void read_all(struct reader *self)
{
    const struct search *search = self->worker->search;
    const struct space *space = &search->space;
    size_t largest = NAMING_WORDS + largest_saved(space);
    bool has_blocks = shuffle_open(&self->shuffle, search->settings.transport, largest);
    size_t heirlooms = self->snapshot->ranks / self->shuffle.ranks + 1;
    self->inheritances = search_allocate(heirlooms * sizeof *self->inheritances);
    self->due_words = search_allocate(self->shuffle.ranks * sizeof *self->due_words);
    self->fault = has_blocks ? 0 : ENOMEM;

    typedef void (*step)(struct reader *, unsigned);
    read_files(self, PART_STATES, send_states, (const step[]){admit_states, learn_names, NULL});
    read_files(self, PART_LINKS, send_links,
               (const step[]){rename_sources, pass_on_links, attach_links, NULL});

    shuffle_close(&self->shuffle);
    for (size_t i = 0; i < heirlooms; i++) {
        free(self->inheritances[i].spans);
    }
    free(self->inheritances);
    free(self->due_words);
    free(self->names);
}

enum search_end snapshot_read(struct worker *first, const struct snapshot *snapshot)
{
    struct search *search = first->search;
    struct keeper *keeper = search->keeper;
    if (keeper->graph) {
        keeper->graph->vertices.table.base = search->region.base;
    }
    struct reader self = {first, keeper, .snapshot = snapshot};
    read_all(&self);
    if (self.fault) {
        return bequest_end(keeper->checkpoint, self.fault);
    }
    /* Only now, since a witness must have its whole path. */
    if (search->space.test) {
        keeper->workers[0] = first;
        snapshot_each_state(keeper, 0, 1, test_again, first);
    }
    return SEARCH_EXHAUSTED;
}
