/* A state below the band waits for the next pass, and is remembered for good. One that such a state
 * covers is dropped, so the passes come to an end. */
#include "core/reach/sweep.h"

#include "parallel/checkpoint.h"
#include "parallel/hash.h"

#include "parallel/transport.h"
#include <malloc.h>

/* The band widens and narrows so that a phase stores between these numbers of states. */
enum { SMALL_PHASE = 1 << 16, LARGE_PHASE = 1 << 20 };
#define WIDEST_BAND ((int64_t)1 << 32)
/* The states of one key in SAMPLE_INTERVAL show how much of the work is done again. */
enum { SAMPLE_INTERVAL = 256, LEAST_SAMPLES = 64, MOST_VISITS = 4 };

struct held {
    int64_t measure;
    struct successor *state;
};

/* Not a container of GLib's, whose small blocks are never given back to the system. */
struct remembered {
    struct successor *state;
    struct remembered *next;
};

struct sweep {
    struct space space;
    const struct timed_space *timed;
    const bool *is_settled;
    bool is_eager;
    bool is_whole, is_first; /* of the present search */
    int64_t floor, reach;    /* the band is floor - reach..floor + reach */
    GArray *seeds;           /* struct held, like the next two */
    guint ahead_before;      /* the present phase, like the next */
    uint64_t visits_before;

    GMutex lock;
    GArray *ahead, *behind;
    GHashTable *remembered; /* hash of a key -> struct remembered */
    GHashTable *samples;    /* hashes */
    uint64_t visits;        /* to the samples */
};

struct worker {
    struct sweep *sweep;
    void *timed_worker;
    struct machine machine;
    uint64_t *state; /* a key, and a tag of zeros */
    uint64_t *open;
    bool has_reported_settled;
};

static size_t goal_words(const struct sweep *self)
{
    return self->space.goal_count / 64 + 1;
}

static void *open_worker(void *shared)
{
    struct sweep *sweep = shared;
    const struct timed_space *timed = sweep->timed;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){sweep, timed->space.open(timed->space.shared),
                              .state = g_new0(uint64_t, timed->system->words),
                              .open = g_new0(uint64_t, goal_words(sweep))};
    machine_init(&worker->machine, timed->system->program, 0);
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    worker->sweep->timed->space.close(worker->timed_worker);
    machine_clear(&worker->machine);
    g_free(worker->state);
    g_free(worker->open);
    g_free(worker);
}

/* A measure is no part of the model's behaviour, so its faults are no errors. */
static int64_t measure_of(struct worker *self, const uint64_t *key)
{
    copy_words(self->state, key, self->sweep->space.key_words);
    int64_t value = machine_run(&self->machine, self->sweep->timed->reduction.measure, self->state);
    return value == MACHINE_FAULT ? 0 : value;
}

static bool initial(void *context, struct batch *out)
{
    struct worker *worker = context;
    const struct sweep *sweep = worker->sweep;
    if (sweep->is_whole || sweep->is_first) {
        return sweep->timed->space.initial(worker->timed_worker, out);
    }
    size_t key_words = sweep->space.key_words;
    for (size_t i = 0; i < sweep->seeds->len; i++) {
        const struct successor *seed = g_array_index(sweep->seeds, struct held, i).state;
        memcpy(batch_slot(out), seed, successor_bytes(seed, key_words));
        if (!batch_commit(out, key_words)) {
            break;
        }
    }
    return true;
}

static struct successor *copy_state(const struct sweep *self, const uint64_t *key,
                                    const void *signature)
{
    size_t key_words = self->space.key_words;
    struct successor head = {(uint32_t)system_signature_bytes(self->timed->system, key), 1};
    struct successor *state = g_malloc0(successor_bytes(&head, key_words) + SIGNATURE_SLACK);
    *state = head;
    copy_words(state->words, key, key_words);
    memcpy(state->words + key_words, signature, head.signature_bytes);
    return state;
}

static void forget_chain(void *first)
{
    for (struct remembered *next = first; next;) {
        g_autofree struct remembered *done = next;
        next = done->next;
        g_free(done->state);
    }
}

/* False if it is covered by one that is remembered already. */
static bool remember(struct sweep *self, const struct successor *state)
{
    size_t key_words = self->space.key_words;
    const uint64_t *signature = state->words + key_words;
    void *hash = GSIZE_TO_POINTER(hash_key(state->words, key_words));
    struct remembered *last = NULL;
    for (struct remembered *other = g_hash_table_lookup(self->remembered, hash); other;
         last = other, other = other->next) {
        const uint64_t *words = other->state->words;
        if (same_key(state->words, words, key_words) &&
            (self->space.order->compare(signature, words + key_words, state->signature_bytes) &
             RELATION_COVERED)) {
            return false;
        }
    }
    struct remembered *added = g_new(struct remembered, 1);
    *added = (struct remembered){copy_state(self, state->words, signature), NULL};
    if (last) {
        last->next = added;
    } else {
        g_hash_table_insert(self->remembered, hash, added);
    }
    return true;
}

static void hold(struct sweep *self, struct held held)
{
    g_mutex_lock(&self->lock);
    if (self->is_first || held.measure > self->floor) {
        g_array_append_val(self->ahead, held);
    } else if (remember(self, held.state)) {
        g_array_append_val(self->behind, held);
    } else {
        g_free(held.state);
    }
    g_mutex_unlock(&self->lock);
}

static void sample(struct sweep *self, const uint64_t *key, const void *signature)
{
    uint64_t hash = hash_key(key, self->space.key_words);
    if (hash % SAMPLE_INTERVAL == 0) {
        hash =
            XXH3_64bits_withSeed(signature, system_signature_bytes(self->timed->system, key), hash);
        g_mutex_lock(&self->lock);
        g_hash_table_add(self->samples, GSIZE_TO_POINTER(hash));
        self->visits++;
        g_mutex_unlock(&self->lock);
    }
}

static bool is_in_band(const struct sweep *self, int64_t measure)
{
    return !self->is_first && ABS(measure - self->floor) <= self->reach;
}

/* States are held when their turn comes, so that the store has dropped most that are covered. */
static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    struct worker *worker = context;
    struct sweep *sweep = worker->sweep;
    if (!sweep->is_whole) {
        int64_t measure = measure_of(worker, key);
        if (!is_in_band(sweep, measure)) {
            hold(sweep, (struct held){measure, copy_state(sweep, key, signature)});
            return true;
        }
        sample(sweep, key, signature);
    }
    return sweep->timed->space.expand(worker->timed_worker, key, signature, out);
}

static size_t test(void *context, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached)
{
    struct worker *worker = context;
    const struct sweep *sweep = worker->sweep;
    if (worker->has_reported_settled) {
        return sweep->timed->space.test(worker->timed_worker, key, signature, is_new_key, open,
                                        reached);
    }
    worker->has_reported_settled = true;
    size_t count = 0;
    for (size_t word = 0; 64 * word < sweep->space.goal_count; word++) {
        worker->open[word] = open[word];
        for (uint64_t bits = open[word]; bits; bits &= bits - 1) {
            uint32_t goal = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
            if (sweep->is_settled[goal]) {
                worker->open[word] &= ~(bits & -bits);
                reached[count++] = goal;
            }
        }
    }
    return count + sweep->timed->space.test(worker->timed_worker, key, signature, is_new_key,
                                            worker->open, reached + count);
}

static GArray *held_list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct held));
}

static void held_list_cut(GArray *list, guint length)
{
    for (size_t i = length; i < list->len; i++) {
        g_free(g_array_index(list, struct held, i).state);
    }
    g_array_set_size(list, length);
}

static void held_list_move(GArray *to, GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
    g_array_set_size(from, 0);
}

struct sweep *sweep_new(const struct timed_space *timed, const bool *is_settled, bool is_eager)
{
    struct sweep *self = g_new(struct sweep, 1);
    *self = (struct sweep){
        timed->space,
        timed,
        is_settled,
        is_eager,
        .is_first = true,
        .seeds = held_list_new(),
        .ahead = held_list_new(),
        .behind = held_list_new(),
        .remembered = g_hash_table_new_full(NULL, NULL, NULL, forget_chain),
        .samples = g_hash_table_new(NULL, NULL),
    };
    g_mutex_init(&self->lock);
    self->space.shared = self;
    self->space.open = open_worker;
    self->space.close = close_worker;
    self->space.initial = initial;
    self->space.expand = expand;
    self->space.test = test;
    return self;
}

static void forget_all(struct sweep *self)
{
    held_list_cut(self->seeds, 0);
    held_list_cut(self->ahead, 0);
    held_list_cut(self->behind, 0);
    g_hash_table_remove_all(self->remembered);
    g_hash_table_remove_all(self->samples);
}

void sweep_free(struct sweep *sweep)
{
    forget_all(sweep);
    g_array_unref(sweep->seeds);
    g_array_unref(sweep->ahead);
    g_array_unref(sweep->behind);
    g_hash_table_unref(sweep->remembered);
    g_hash_table_unref(sweep->samples);
    g_mutex_clear(&sweep->lock);
    g_free(sweep);
}

struct search *sweep_next(struct sweep *sweep, const struct search_settings *settings)
{
    /* A key must have the same owner in every phase, for what is remembered of it. */
    struct search_settings spread = *settings;
    spread.starts_on_one_rank = false;
    spread.seeds_on_every_rank = !sweep->is_first;
    sweep->ahead_before = sweep->ahead->len;
    sweep->visits_before = sweep->visits;
    return search_run(&sweep->space, &spread);
}

struct search *sweep_search_whole(struct sweep *sweep, const struct search_settings *settings)
{
    forget_all(sweep);
    malloc_trim(0); /* or what was held still counts against the memory limit */
    sweep->is_whole = true;
    return search_run(&sweep->space, settings);
}

/* Sets the floor to the least measure that some rank holds ahead. False if there is none. */
static bool find_floor(struct sweep *self, struct transport *transport)
{
    uint64_t depth = 0; /* below WIDEST_BAND */
    for (size_t i = 0; i < self->ahead->len; i++) {
        int64_t measure = g_array_index(self->ahead, struct held, i).measure;
        depth = MAX(depth, (uint64_t)(WIDEST_BAND - measure));
    }
    depth = over_ranks(transport, REDUCE_MAX, depth);
    self->floor = WIDEST_BAND - (int64_t)depth;
    return depth != 0;
}

static void take_seeds(struct sweep *self)
{
    guint kept = 0;
    for (size_t i = 0; i < self->ahead->len; i++) {
        struct held held = g_array_index(self->ahead, struct held, i);
        if (is_in_band(self, held.measure)) {
            g_array_append_val(self->seeds, held);
        } else {
            g_array_index(self->ahead, struct held, kept++) = held;
        }
    }
    g_array_set_size(self->ahead, kept);
}

bool sweep_is_wide(const struct sweep *sweep)
{
    return sweep->reach > 0;
}

/* What the phase left behind is remembered, so it must stay. The rest will be found again. */
void sweep_narrow(struct sweep *sweep)
{
    held_list_cut(sweep->ahead, sweep->ahead_before);
    held_list_move(sweep->ahead, sweep->seeds);
    sweep->visits = sweep->visits_before;
    sweep->reach = 0;
    take_seeds(sweep);
}

static bool repeats_itself(const struct sweep *self, struct transport *transport)
{
    uint64_t visits = over_ranks(transport, REDUCE_SUM, self->visits);
    uint64_t samples = over_ranks(transport, REDUCE_SUM, g_hash_table_size(self->samples));
    return visits >= LEAST_SAMPLES && visits > MOST_VISITS * samples;
}

enum sweep_outlook sweep_advance(struct sweep *sweep, const struct search_result *phase,
                                 struct transport *transport)
{
    uint64_t stored = phase->statistics.stored;
    if (stored < SMALL_PHASE && !sweep->is_first && !sweep->is_eager) {
        sweep->reach = MIN(2 * sweep->reach + 1, WIDEST_BAND);
    } else if (stored > LARGE_PHASE) {
        sweep->reach /= 2;
    }
    sweep->is_first = false;
    held_list_cut(sweep->seeds, 0);
    if (!find_floor(sweep, transport)) {
        held_list_move(sweep->ahead, sweep->behind);
        if (!find_floor(sweep, transport)) {
            return SWEEP_EXHAUSTED;
        }
    }
    take_seeds(sweep);
    return repeats_itself(sweep, transport) ? SWEEP_REPEATS_ITSELF : SWEEP_GOES_ON;
}
