#include "core/ctl/outline_space.h"

#include "core/ctl/outline.h"

struct worker {
    struct batch inner; /* has room for one state, which is in `out` */
    struct expander *expander;
    struct outline_shape shape;
    struct batch *out;
    char *source;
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
    const struct timed_space *timed = shared;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .inner.drain = forward,
        .expander = expander_new(timed->system, timed->simd),
        .shape = outline_shape_new(timed->system, timed->system->network->clock_count),
        .source = g_malloc0(timed->space.max_signature_bytes + SIGNATURE_SLACK),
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

static bool expand(void *context, const uint64_t *key, const void *outline, struct batch *out)
{
    struct worker *worker = context;
    const struct system *system = worker->expander->system;
    size_t tag_bytes = system_tag_bytes(system);
    outline_shape_set(&worker->shape, system, key);
    memcpy(worker->source, outline, tag_bytes + outline_bytes(&worker->shape));
    outline_to_signature(&worker->shape, worker->source + tag_bytes);
    aim(worker, out);
    return expander_expand(worker->expander, key, worker->source, &worker->inner);
}

void outline_space_init(struct outline_space *outlines, const struct system *system, enum simd simd)
{
    timed_space_init(&outlines->timed, system, NULL, 0, simd);
    struct space *space = &outlines->space;
    *space = outlines->timed.space;
    space->columns = (struct column_hint){0};
    space->open = open_worker;
    space->close = close_worker;
    space->initial = initial;
    space->expand = expand;
}

struct fault outline_space_fault(const struct outline_space *outlines, struct search *search)
{
    const struct system *system = outlines->timed.system;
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
