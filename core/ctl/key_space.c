#include "core/ctl/key_space.h"

#include "core/ctl/scene.h"

struct worker {
    struct batch inner; /* has room for one state */
    struct scene *scene;
    struct batch *out;
    bool has_source;
};

static uint64_t label_of(struct scene *scene, const uint64_t *target)
{
    uint32_t number = scene_find_destination(scene, target);
    return (uint64_t)number << 1 | scene->destinations[number].is_certain;
}

static bool forward(struct batch *batch)
{
    struct worker *worker = (struct worker *)batch;
    batch->next = batch->limit;
    const struct successor *made = batch_slot(batch);
    memcpy(batch_slot(worker->out), made, successor_bytes(made, worker->scene->system->key_words));
    return graph_commit(worker->out, worker->has_source ? label_of(worker->scene, made->words) : 0);
}

static void *open_worker(void *shared)
{
    const struct timed_space *timed = shared;
    const struct system *system = timed->system;
    char *room = g_malloc0(system_successor_room(system));
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){
        .inner = {room, room, forward},
        .scene = scene_new(system, timed->simd, system_zone_space(system, timed->simd)),
    };
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    scene_free(worker->scene);
    g_free(worker->inner.limit);
    g_free(worker);
}

/* The scene's expander, which must now report errors. */
static struct expander *begin(struct worker *worker, struct batch *out, bool has_source)
{
    worker->out = out;
    worker->has_source = has_source;
    worker->scene->expander->is_lenient = false;
    return worker->scene->expander;
}

static bool initial(void *context, struct batch *out)
{
    struct worker *worker = context;
    return expander_initial(begin(worker, out, false), &worker->inner);
}

static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    struct worker *worker = context;
    worker->scene->expander->is_lenient = true;
    scene_enter(worker->scene, key, signature);
    scene_list_exits(worker->scene);
    return expander_expand(begin(worker, out, true), key, signature, &worker->inner);
}

void key_space_init(struct key_space *keys, const struct system *system, enum simd simd)
{
    timed_space_init(&keys->timed, system, NULL, 0, simd);
    keys->graph_space =
        (struct graph_space){keys->timed.space, GRAPH_OF_KEYS, system_tag_bytes(system) / 2};
    struct space *space = &keys->graph_space.space;
    space->open = open_worker;
    space->close = close_worker;
    space->initial = initial;
    space->expand = expand;
}

struct collector {
    struct batch batch;
    GArray *starts;
};

static bool collect(struct batch *batch)
{
    batch->next = batch->limit;
    g_array_append_vals(((struct collector *)batch)->starts, batch_slot(batch)->words, 1);
    return true;
}

GArray *key_space_starts(const struct key_space *keys)
{
    const struct system *system = keys->timed.system;
    g_autofree char *room = g_malloc(system_successor_room(system));
    struct collector collector = {{room, room, collect},
                                  g_array_new(FALSE, FALSE, system->words * sizeof(uint64_t))};
    struct expander *expander = expander_new(system, keys->timed.simd);
    expander_initial(expander, &collector.batch);
    expander_free(expander);
    return collector.starts;
}
