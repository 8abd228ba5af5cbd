#include "core/reach/local_space.h"

#include "core/reduce/local_path.h"
#include "parallel/transport.h"

/* The probe in global time stores this many states divided by the number of clocks and timelines,
 * and expands only a part of them. Local time must need fewer for as many keys, by a factor that
 * pays for its dearer states. The factor grows with the depth, so less will do where the probe has
 * stored many more states than it has expanded. */
enum { PROBE_EFFORT = 96 << 10, EXPANDED_PART = 4, LEAST_GAIN = 2, GAIN_AT_FULL_DEPTH = 16 };

struct worker {
    const struct timed_space *timed;
    void *timed_worker;
    struct local_zones *zones;
};

static void *open_worker(void *shared)
{
    const struct timed_space *timed = shared;
    struct worker worker = {
        timed, timed->space.open(timed->space.shared),
        local_zones_new(timed->reduction.timelines, timed->reduction.lifetimes, timed->simd)};
    return g_memdup2(&worker, sizeof worker);
}

static void close_worker(void *context)
{
    struct worker *worker = context;
    worker->timed->space.close(worker->timed_worker);
    local_zones_free(worker->zones);
    g_free(worker);
}

static bool initial(void *context, struct batch *out)
{
    return local_zones_expand(((struct worker *)context)->zones, NULL, NULL, out);
}

static bool expand(void *context, const uint64_t *key, const void *signature, struct batch *out)
{
    return local_zones_expand(((struct worker *)context)->zones, key, signature, out);
}

static size_t test(void *context, const uint64_t *key, const void *signature, bool is_new_key,
                   const uint64_t *open, uint32_t *reached)
{
    struct worker *worker = context;
    return worker->timed->space.test(worker->timed_worker, key,
                                     (const char *)signature + LOCAL_HEADER_BYTES, is_new_key, open,
                                     reached);
}

void local_space_init(struct local_space *local, const struct timed_space *timed)
{
    *local = (struct local_space){timed->space, local_zones_order(timed->system), timed};
    struct space *space = &local->space;
    space->max_signature_bytes = local_zones_max_signature_bytes(timed->reduction.timelines);
    space->order = &local->order;
    space->columns = (struct column_hint){0};
    space->shared = (void *)timed;
    space->open = open_worker;
    space->close = close_worker;
    space->initial = initial;
    space->expand = expand;
    space->test = test;
}

/* Searches a space on one thread, until it has met so many states or keys, or expanded so many. */
struct probe {
    const struct space *space;
    void *worker;
    uint64_t states_left, keys_left, expansions_left;
};

static void *open_probe(void *shared)
{
    struct probe *probe = shared;
    probe->worker = probe->space->open(probe->space->shared);
    return probe;
}

static void close_probe(void *context)
{
    struct probe *probe = context;
    probe->space->close(probe->worker);
}

static bool start_probe(void *context, struct batch *out)
{
    struct probe *probe = context;
    return probe->space->initial(probe->worker, out);
}

static bool advance_probe(void *context, const uint64_t *key, const void *signature,
                          struct batch *out)
{
    struct probe *probe = context;
    probe->expansions_left -= probe->expansions_left > 0;
    return probe->space->expand(probe->worker, key, signature, out);
}

static size_t count_state(void *context, const uint64_t *key G_GNUC_UNUSED,
                          const void *signature G_GNUC_UNUSED, bool is_new_key,
                          const uint64_t *open G_GNUC_UNUSED, uint32_t *reached)
{
    struct probe *probe = context;
    probe->states_left -= probe->states_left > 0;
    probe->keys_left -= is_new_key && probe->keys_left > 0;
    reached[0] = 0;
    return probe->states_left == 0 || probe->keys_left == 0 || probe->expansions_left == 0;
}

static struct search_result run_probe(struct probe probe, const struct search_settings *settings)
{
    struct space space = *probe.space;
    space.shared = &probe;
    space.open = open_probe;
    space.close = close_probe;
    space.initial = start_probe;
    space.expand = advance_probe;
    space.goal_count = 1;
    space.optional_goals = 0;
    space.test = count_state;
    struct search *search = search_run(
        &space, &(struct search_settings){.threads = 1, .memory_limit = settings->memory_limit});
    struct search_result result = *search_result(search);
    search_free(search);
    return result;
}

static bool probes_favour_local_time(const struct timed_space *timed,
                                     const struct search_settings *settings)
{
    uint64_t states =
        PROBE_EFFORT / (timed->reduction.timelines->count + timed->system->network->clock_count);
    struct search_result global = run_probe(
        (struct probe){&timed->space, NULL, states, UINT64_MAX, states / EXPANDED_PART}, settings);
    uint64_t keys = global.statistics.keys;
    uint64_t stored = global.statistics.stored;
    uint64_t most = MIN(stored / LEAST_GAIN,
                        stored * stored / (GAIN_AT_FULL_DEPTH * global.statistics.explored + 1));
    if (global.end != SEARCH_GOALS_REACHED || most < keys) {
        return false;
    }
    struct local_space space;
    local_space_init(&space, timed);
    struct search_result local =
        run_probe((struct probe){&space.space, NULL, most, keys, UINT64_MAX}, settings);
    return local.end == SEARCH_EXHAUSTED ||
           (local.end == SEARCH_GOALS_REACHED && local.statistics.keys >= keys);
}

/* A probe can end on one rank for want of memory. */
bool local_time_pays(const struct timed_space *timed, const struct search_settings *settings)
{
    return !over_ranks(settings->transport, REDUCE_MAX, !probes_favour_local_time(timed, settings));
}

bool local_space_lift(const struct timed_space *timed, const struct goal *goal,
                      struct search_path *path)
{
    const uint64_t *key = path->states[path->length - 1]->words;
    struct tester *tester = tester_new(timed->system, timed->simd);
    tester_load(tester, key, (const char *)(key + timed->system->key_words) + LOCAL_HEADER_BYTES);
    struct way way = tester_way(tester, tester_test(tester, goal));
    bool is_lifted = local_path_lift(timed->reduction.timelines, timed->reduction.lifetimes,
                                     timed->simd, way.atoms, path);
    tester_free(tester);
    return is_lifted;
}
