#include "core/ctl/outline_space.h"

#include "core/ctl/outline.h"
#include "parallel/transport.h"

/* A thread takes this many expansions from the budget at a time. */
enum { ALLOWANCE = 16 };

struct worker {
    struct batch inner; /* has room for one state, which is in `out` */
    struct expander *expander;
    struct outline_shape shape;
    struct batch *out;
    char *source;
    struct outlines *outlines;
    unsigned allowance;
};

static void aim(struct worker *worker, struct batch *out)
{
    worker->out = out;
    worker->inner.next = worker->inner.limit = out->next;
}

static bool forward(struct batch *batch)
{
    struct worker *worker = (struct worker *)batch;
    const struct system *system = worker->expander->system;
    uint64_t *words = batch_slot(worker->out)->words;
    outline_shape_set(&worker->shape, system, words);
    outline_from_signature(&worker->shape,
                           (char *)(words + system->key_words) + system_tag_bytes(system));
    bool goes_on = batch_commit(worker->out, system->key_words);
    aim(worker, worker->out);
    return goes_on;
}

static void *open_worker(void *shared)
{
    struct outlines *outlines = shared;
    const struct timed_space *timed = &outlines->timed;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .inner.drain = forward,
        .expander = expander_new(timed->system, timed->simd),
        .shape = outline_shape_new(timed->system, timed->system->network->clock_count),
        .source = g_malloc0(timed->space.max_signature_bytes + SIGNATURE_SLACK),
        .outlines = outlines,
    };
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    expander_free(worker->expander);
    outline_shape_free(&worker->shape);
    g_free(worker->source);
    g_free(worker);
}

static bool initial(void *context, struct batch *out)
{
    struct worker *worker = context;
    aim(worker, out);
    return expander_initial(worker->expander, &worker->inner);
}

static GBytes *bytes_of_key(const struct outlines *outlines, const uint64_t *key)
{
    return g_bytes_new(key, outlines->timed.space.key_words * sizeof *key);
}

static bool may_expand(struct worker *worker, const uint64_t *key)
{
    struct outlines *outlines = worker->outlines;
    if (!worker->allowance && atomic_fetch_sub(&outlines->budget, ALLOWANCE) > 0) {
        worker->allowance = ALLOWANCE;
    }
    if (worker->allowance) {
        worker->allowance--;
        return true;
    }
    g_mutex_lock(&outlines->lock);
    g_hash_table_add(outlines->frontier, bytes_of_key(outlines, key));
    g_mutex_unlock(&outlines->lock);
    return false;
}

static bool expand(void *context, const uint64_t *key, const void *outline, struct batch *out)
{
    struct worker *worker = context;
    if (!may_expand(worker, key)) {
        return true;
    }
    const struct system *system = worker->expander->system;
    size_t tag_bytes = system_tag_bytes(system);
    outline_shape_set(&worker->shape, system, key);
    memcpy(worker->source, outline, tag_bytes + outline_bytes(&worker->shape));
    outline_to_signature(&worker->shape, worker->source + tag_bytes);
    aim(worker, out);
    return expander_expand(worker->expander, key, worker->source, &worker->inner);
}

static bool is_on_frontier(void *outlines, const uint64_t *key)
{
    const struct outlines *self = outlines;
    g_autoptr(GBytes) bytes = g_hash_table_size(self->frontier) ? bytes_of_key(self, key) : NULL;
    return bytes && g_hash_table_contains(self->frontier, bytes);
}

static void restore_to_frontier(void *outlines, const uint64_t *key)
{
    struct outlines *self = outlines;
    atomic_store(&self->budget, 0);
    g_hash_table_add(self->frontier, bytes_of_key(self, key));
}

struct outlines *outlines_explore(const struct system *system, enum simd simd,
                                  const struct search_settings *settings, int64_t budget)
{
    struct outlines *self = g_new0(struct outlines, 1);
    timed_space_init(&self->timed, system, NULL, 0, simd);
    self->frontier =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_mutex_init(&self->lock);
    struct space space = self->timed.space;
    space.columns = (struct column_hint){0};
    space.shared = self;
    space.open = open_worker;
    space.close = close_worker;
    space.initial = initial;
    space.expand = expand;
    self->luggage =
        (struct luggage){self, .is_marked = is_on_frontier, .mark = restore_to_frontier};
    struct search_settings own = *settings;
    own.identity = IDENTITY_OF('O', system->identity, (uint64_t)budget);
    own.luggage = &self->luggage;
    uint64_t spent = checkpoint_explored(settings->checkpoint, own.identity);
    atomic_init(&self->budget,
                budget - (int64_t)(spent / (settings->transport ? settings->transport->size : 1)));
    self->search = search_run(&space, &own);
    self->is_whole =
        !over_ranks(settings->transport, REDUCE_MAX, g_hash_table_size(self->frontier));
    return self;
}

void outlines_free(struct outlines *outlines)
{
    search_free(outlines->search);
    g_hash_table_unref(outlines->frontier);
    g_mutex_clear(&outlines->lock);
    g_free(outlines);
}

bool outlines_end_at(const struct outlines *outlines, const uint64_t *key)
{
    return is_on_frontier((void *)outlines, key);
}

struct fault outlines_fault(const struct outlines *outlines)
{
    const struct system *system = outlines->timed.system;
    struct search *search = outlines->search;
    struct search_path path = search_path_to(search, search_result(search)->fault);
    if (path.length) {
        uint64_t *key = path.states[path.length - 1]->words;
        struct outline_shape shape = outline_shape_new(system, system->network->clock_count);
        outline_shape_set(&shape, system, key);
        outline_to_signature(&shape, (char *)(key + system->key_words) + system_tag_bytes(system));
        outline_shape_free(&shape);
    }
    g_autofree uint64_t *state = g_new(uint64_t, system->words);
    struct fault fault = timed_space_failure(&outlines->timed, &path, state).fault;
    search_path_free(&path);
    return fault;
}
