#include "core/testgen/survey.h"

#include "core/game/spread.h"
#include "core/testgen/ranks.h"

static const double TIME_LOCK_SECONDS = 1;

void survey_edges(struct automaton *specification, enum simd simd, struct pace *pace,
                  bool *is_taken)
{
    struct terrain terrain;
    struct spread reached = {0};
    terrain_open(&terrain, specification, simd, pace);
    spread_everywhere(&terrain, &reached);
    for (size_t i = 0; i < reached.count; i++) {
        const struct flat_location *location = spread_location(&terrain, &reached, i);
        for (size_t k = 0; k < location->edge_count; k++) {
            const struct flat_edge *edge = &location->edges[k];
            is_taken[edge->mark] = is_taken[edge->mark] || (spread_load(&terrain, &reached, i) &&
                                                            terrain_enable(&terrain, edge));
        }
    }
    spread_release(&reached);
    terrain_close(&terrain);
}

/* The specification without its inputs. It accepts once one more clock has reached 1. If every
 * reachable state can wait that long, then each can do so again and again. */
static struct automaton *left_alone(const struct automaton *specification)
{
    struct automaton *alone = automaton_new();
    struct pool *pool = alone->pool;
    uint32_t end = (uint32_t)specification->location_count;
    struct clock_test *later = POOL_NEW(pool, struct clock_test, 1);
    *later = (struct clock_test){0, (uint32_t)specification->clock_count,
                                 dbm_weak(-specification->time_unit)};
    alone->clock_count = specification->clock_count + 1;
    for (uint32_t i = 0; i <= end; i++) {
        automaton_add_location(alone);
    }
    *alone->locations[end] = (struct flat_location){.is_built = true, .is_accepting = true};
    for (uint32_t i = 0; i < end; i++) {
        const struct flat_location *original = specification->locations[i];
        struct flat_location *copy = alone->locations[i];
        *copy = (struct flat_location){.is_built = original->is_built,
                                       .invariant = original->invariant};
        *POOL_APPEND(pool, copy->edges, copy->edge_count) =
            (struct flat_edge){end, .guard = {later, 1}};
        for (size_t k = 0; k < original->edge_count; k++) {
            if (specification->letters[original->edges[k].letter].kind != LETTER_INPUT) {
                *POOL_APPEND(pool, copy->edges, copy->edge_count) = original->edges[k];
            }
        }
    }
    return alone;
}

/* Whether all points of the terrain's zone can wait; its stopwatch stands for the extra clock. */
static bool can_wait(struct terrain *terrain, const struct ladder *ladder)
{
    zone_constrain(terrain->space, terrain->zone, terrain->stopwatch, 0, DBM_ZERO);
    return federation_includes_zone(terrain->space, &ladder->all, terrain->zone);
}

static bool all_can_wait(struct terrain *terrain, const struct ranks *ranks)
{
    bool all_can = true;
    for (size_t i = 0;
         all_can && i < terrain->automaton->location_count && terrain_is_well(terrain); i++) {
        const struct flat_location *location = terrain->automaton->locations[i];
        zone_unbounded(terrain->space, terrain->zone);
        all_can = !location->is_built || !terrain_require(terrain, location->invariant) ||
                  can_wait(terrain, &ranks->ladders[i]);
    }
    return all_can;
}

/* The last one found, since those before it may only lead to it. Or NULL. */
static const struct flat_location *find_time_lock(struct terrain *terrain,
                                                  const struct ranks *ranks)
{
    const struct flat_location *culprit = NULL;
    struct spread reached = {0};
    spread_everywhere(terrain, &reached);
    for (size_t i = 0; i < reached.count && terrain_is_well(terrain); i++) {
        if (spread_load(terrain, &reached, i) &&
            !can_wait(terrain, &ranks->ladders[reached.states[i].location])) {
            culprit = spread_location(terrain, &reached, i);
        }
    }
    spread_release(&reached);
    return terrain_is_well(terrain) ? culprit : NULL;
}

/* That of the first process whose location there can stop time. */
static struct span position_of(const struct network *network, const struct flat_location *culprit)
{
    g_auto(GStrv) names = g_strsplit(culprit->name, ",", -1);
    for (size_t p = 0; p < network->process_count && names[p]; p++) {
        const struct process *process = &network->processes[p];
        for (size_t i = 0; i < process->location_count; i++) {
            const struct location *location = &process->locations[i];
            if (g_str_equal(location->name, names[p]) &&
                (location->kind != LOCATION_NORMAL || !expr_is(location->invariant, 1))) {
                return location->where;
            }
        }
    }
    return (struct span){0};
}

void survey_time_locks(struct automaton *specification, const struct network *network,
                       enum simd simd, const struct pace *whole, struct diag *diag)
{
    struct search_settings brief = {.time_limit = whole->settings.time_limit,
                                    .memory_limit = whole->settings.memory_limit,
                                    .interrupt = whole->settings.interrupt};
    search_settings_spend(&brief, pace_seconds(whole));
    brief.time_limit =
        brief.time_limit > 0 ? MIN(brief.time_limit, TIME_LOCK_SECONDS) : TIME_LOCK_SECONDS;
    struct pace pace = pace_start(&brief);
    if (!automaton_build_reachable(specification, simd, &pace, diag)) {
        return;
    }
    struct automaton *alone = left_alone(specification);
    struct ranks *ranks = ranks_new(alone, CONTROL_ALL, simd, &pace);
    struct terrain terrain;
    terrain_open(&terrain, specification, simd, &pace);
    const struct flat_location *culprit =
        all_can_wait(&terrain, ranks) ? NULL : find_time_lock(&terrain, ranks);
    if (culprit) {
        diag_warning(diag, position_of(network, culprit),
                     "in %s, time may be unable to go on unless an input comes, so no "
                     "implementation conforms there",
                     culprit->name);
    }
    terrain_close(&terrain);
    ranks_free(ranks);
    automaton_free(alone);
}
