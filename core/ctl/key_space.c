#include "core/ctl/key_space.h"

#include "core/ctl/scene.h"

struct worker {
    const struct key_space *keys;
    struct scene *scene;
};

static void *open_worker(void *shared)
{
    const struct key_space *keys = shared;
    struct zone_space *space = system_zone_space(keys->system, keys->simd);
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){keys, scene_new(keys->system, keys->simd, space, keys->outlines)};
    return worker;
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    /* No bound here is more than one closure away from the model's constants. */
    g_assert(worker->scene->space->fault == ZONE_FAULT_NONE);
    scene_free(worker->scene);
    g_free(worker);
}

static bool emit(const struct system *system, const uint64_t *words, uint32_t label,
                 struct batch *out)
{
    struct successor *successor = batch_slot(out);
    *successor = (struct successor){.signature_bytes = (uint32_t)system_tag_bytes(system) / 2};
    memcpy(successor->words, words, system->words * sizeof *words);
    return graph_commit(out, label);
}

static bool initial(void *context, struct batch *out)
{
    const struct key_space *keys = ((struct worker *)context)->keys;
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < keys->starts->len; i++) {
        goes_on = emit(keys->system, key_space_start(keys, i), 0, out);
    }
    return true;
}

static bool expand(void *context, const uint64_t *key, const void *tag, struct batch *out)
{
    struct scene *scene = ((struct worker *)context)->scene;
    scene_enter(scene, key, tag);
    bool goes_on = scene_is_reached(scene);
    if (goes_on) {
        scene_list_exits(scene);
    }
    for (uint32_t i = 0; goes_on && i < scene->destination_count; i++) {
        uint32_t label = i << 1 | scene->destinations[i].is_certain;
        goes_on = emit(scene->system, scene_target(scene, i), label, out);
    }
    return true;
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

static GArray *find_starts(const struct system *system, enum simd simd)
{
    g_autofree char *room = g_malloc(system_successor_room(system));
    struct collector collector = {{room, room, .drain = collect},
                                  g_array_new(FALSE, FALSE, system->words * sizeof(uint64_t))};
    struct expander *expander = expander_new(system, simd);
    expander_initial(expander, &collector.batch);
    expander_free(expander);
    return collector.starts;
}

void key_space_init(struct key_space *keys, const struct system *system, enum simd simd,
                    const struct outlines *outlines)
{
    struct space space = {.key_words = system->key_words,
                          .max_signature_bytes = system_tag_bytes(system) / 2,
                          .order = signature_order(simd, system->lane_bytes),
                          .shared = keys,
                          .open = open_worker,
                          .close = close_worker,
                          .initial = initial,
                          .expand = expand};
    *keys = (struct key_space){
        {space, GRAPH_WITH_LABELS}, system, outlines, simd, find_starts(system, simd)};
}

void key_space_clear(struct key_space *keys)
{
    g_array_unref(keys->starts);
}
