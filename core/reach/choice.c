#include "core/reach/choice.h"

#include "core/reach/local_space.h"
#include "core/reduce/symmetry.h"
#include "parallel/transport.h"

#include <math.h>

/* The number of permutations overstates what they spare. */
enum { SPLITTING_MARGIN = 8, LEAST_PERMUTATIONS_FOR_GRAPH = 5 };

unsigned choose_techniques(struct reach_question *const *questions, size_t count, bool is_narrowed,
                           const struct check_settings *settings)
{
    bool only_seeks_goals = !is_narrowed;
    for (size_t i = 0; i < count; i++) {
        only_seeks_goals &= !questions[i]->gauge;
    }
    unsigned techniques = count == 0         ? 0
                          : only_seeks_goals ? ALL_TECHNIQUES
                                             : TECHNIQUE_SYMMETRY | TECHNIQUE_DEAD_VARIABLES |
                                                   (is_narrowed ? 0 : TECHNIQUE_VARYING_BOUNDS);
    if (settings->only_walks && (techniques & TECHNIQUE_RANDOM_WALKS)) {
        return TECHNIQUE_RANDOM_WALKS;
    }
    /* A checkpoint has no place for the states that a sweep holds back. */
    return techniques & ~settings->forgone &
           ~(settings->search.checkpoint ? TECHNIQUE_SWEEP_LINE : 0U);
}

static bool was_saved(const struct system *system, const struct observations *observations,
                      unsigned allowed, const struct search_settings *settings)
{
    struct reductions all = reduction_new(system, observations, allowed);
    struct reductions local = all;
    struct reductions global = all;
    local.coupling = NULL;
    global.timelines = NULL;
    bool was = evidence_was_saved(&(struct reductions){.system = system}, NULL, settings) ||
               evidence_was_saved(&local, NULL, settings) ||
               evidence_was_saved(&global, NULL, settings);
    reduction_clear(&all);
    return was;
}

struct system *choose_system(const struct network *network, struct observations observations,
                             unsigned allowed, const struct search_settings *settings)
{
    observations.may_vary_limits = allowed & TECHNIQUE_VARYING_BOUNDS;
    struct system *system = system_new(network, &observations);
    if (!system->bound_count || !settings->checkpoint) {
        return system;
    }
    observations.may_vary_limits = false;
    struct system *fixed = system_new(network, &observations);
    bool stays_fixed = was_saved(fixed, &observations, allowed, settings);
    system_free(stays_fixed ? system : fixed);
    return stays_fixed ? fixed : system;
}

/* Whoever forgoes all others wants this one, even where it does not pay. */
static bool is_wanted(unsigned technique, const struct check_settings *settings)
{
    unsigned companions = TECHNIQUE_DEAD_VARIABLES | TECHNIQUE_VARYING_BOUNDS;
    return (settings->forgone | technique | companions) == ALL_TECHNIQUES;
}

/* `question` may be NULL. */
static double weight_for(const struct system *system, const struct reach_question *question)
{
    g_autoptr(GPtrArray) trees = g_ptr_array_new();
    if (question) {
        reach_list_observations(question, trees);
    }
    struct symmetry *symmetry =
        symmetry_find(system, &(struct observations){(const struct expr *const *)trees->pdata,
                                                     .goal_count = trees->len});
    double weight = symmetry_weight(symmetry);
    symmetry_free(symmetry);
    return weight;
}

bool choose_to_split(const struct reductions *reduction, struct reach_question *const *questions,
                     size_t count)
{
    double joint = symmetry_weight(reduction->symmetry);
    if (count < 2 ||
        (double)count * exp(joint - weight_for(reduction->system, NULL)) * SPLITTING_MARGIN >= 1) {
        return false;
    }
    double cost = 0; /* as a part of that of one search for all */
    for (size_t i = 0; i < count && cost * SPLITTING_MARGIN < 1; i++) {
        cost += questions[i]->is_optional
                    ? 0
                    : exp(joint - weight_for(reduction->system, questions[i]));
    }
    return cost * SPLITTING_MARGIN < 1;
}

struct reductions choose_for_graph(const struct system *system,
                                   const struct observations *observations,
                                   const struct check_settings *settings)
{
    const struct reductions none = {.system = system};
    if (settings->forgone & TECHNIQUE_SYMMETRY) {
        return none;
    }
    unsigned allowed = (TECHNIQUE_SYMMETRY | TECHNIQUE_DEAD_VARIABLES) & ~settings->forgone;
    struct reductions reduction = reduction_new(system, observations, allowed);
    bool pays = symmetry_weight(reduction.symmetry) > log(LEAST_PERMUTATIONS_FOR_GRAPH);
    if (reduction.symmetry && (pays || is_wanted(TECHNIQUE_SYMMETRY, settings))) {
        return reduction;
    }
    reduction_clear(&reduction);
    return none;
}

void choose_time(struct timed_space *timed, const struct check_settings *settings)
{
    struct reductions *reduction = &timed->reduction;
    unsigned companions =
        reduction_techniques(reduction) & (TECHNIQUE_DEAD_VARIABLES | TECHNIQUE_VARYING_BOUNDS);
    reduction->sweeps_at_once =
        is_wanted(TECHNIQUE_SWEEP_LINE | TECHNIQUE_SYMMETRY | TECHNIQUE_STUBBORN_SETS, settings);
    if (reduction->timelines &&
        (is_wanted(TECHNIQUE_LOCAL_TIME, settings) || local_time_pays(timed, &settings->search))) {
        reduction->coupling = NULL;
        reduction->measure = NO_CODE;
        atomic_store(reduction->effective, TECHNIQUE_LOCAL_TIME | companions);
    } else {
        reduction->timelines = NULL;
    }
}

unsigned effective_techniques(const struct reductions *reduction, struct transport *transport)
{
    unsigned techniques = 0;
    for (unsigned left = reduction_techniques(reduction); left; left &= left - 1) {
        unsigned technique = left & -left;
        techniques |= (unsigned)over_ranks(transport, REDUCE_MAX,
                                           atomic_load(reduction->effective) & technique);
    }
    return techniques;
}
