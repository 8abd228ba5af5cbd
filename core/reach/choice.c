#include "core/reach/choice.h"

#include "core/reach/local_space.h"
#include "core/reach/ranks.h"
#include "core/reduce/symmetry.h"

#include <math.h>

/* The number of permutations overstates what they spare. */
enum { SPLITTING_MARGIN = 8 };

unsigned choose_techniques(const struct system *system, struct reach_question *const *questions,
                           size_t count, const struct narrowing *narrowing,
                           const struct check_settings *settings)
{
    bool only_seeks_goals = !narrowing;
    for (size_t i = 0; i < count; i++) {
        only_seeks_goals &= !questions[i]->gauge;
    }
    unsigned techniques = count == 0         ? 0
                          : only_seeks_goals ? ALL_TECHNIQUES
                                             : TECHNIQUE_SYMMETRY | TECHNIQUE_DEAD_VARIABLES;
    if (settings->only_walks && (techniques & TECHNIQUE_RANDOM_WALKS)) {
        return TECHNIQUE_RANDOM_WALKS;
    }
    if (evidence_was_saved_unreduced(system, narrowing, &settings->search)) {
        techniques &= TECHNIQUE_RANDOM_WALKS;
    }
    return techniques & ~settings->forgone;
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

void choose_time(struct timed_space *timed, const struct check_settings *settings)
{
    struct reductions *reduction = &timed->reduction;
    unsigned companions = reduction->lifetimes ? TECHNIQUE_DEAD_VARIABLES : 0;
    /* Whoever forgoes all others wants this one. */
    bool is_wanted =
        (settings->forgone | TECHNIQUE_LOCAL_TIME | TECHNIQUE_DEAD_VARIABLES) == ALL_TECHNIQUES;
    if (reduction->timelines && (is_wanted || local_time_pays(timed, &settings->search))) {
        reduction->coupling = NULL;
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
