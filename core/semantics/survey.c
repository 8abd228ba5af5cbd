#include "core/semantics/survey.h"

void survey_assignments(const struct survey *survey, const struct edge *edge, GArray *uses)
{
    const struct network *network = survey->network;
    clock_uses_assigned(network, survey->ranges, network->before_update, uses);
    clock_uses_assigned(network, survey->ranges, edge->update, uses);
    clock_uses_assigned(network, survey->ranges, network->after_update, uses);
}

static void survey_process(struct survey *survey, const struct process *process)
{
    for (size_t i = 0; i < process->location_count; i++) {
        clock_uses_tested(survey->ranges, process->locations[i].invariant, survey->tests);
        clock_uses_stopped(survey->ranges, process->locations[i].invariant, survey->stopped);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        clock_uses_tested(survey->ranges, process->edges[i].guard, survey->tests);
        survey_assignments(survey, &process->edges[i], survey->assignments);
    }
    survey->has_priorities |= process->priority != survey->network->processes[0].priority;
}

void survey_init(struct survey *survey, const struct network *network,
                 const struct observations *observations)
{
    *survey = (struct survey){
        .network = network,
        .observations = observations,
        .ranges = ranges_new(network, observations->goals, observations->goal_count),
        .tests = clock_uses_new(),
        .assignments = clock_uses_new(),
        .stopped = clock_uses_new(),
    };
    for (size_t p = 0; p < network->process_count; p++) {
        survey_process(survey, &network->processes[p]);
    }
    for (size_t i = 0; i < observations->goal_count; i++) {
        clock_uses_tested(survey->ranges, observations->goals[i], survey->tests);
    }
    for (size_t i = 0; i < network->channel_count; i++) {
        survey->has_priorities |= network->channels[i].priority != 0;
    }
    for (size_t i = 0; i < survey->assignments->len; i++) {
        const struct clock_use *assignment = clock_use_at(survey->assignments, i);
        survey->largest_assigned = MAX(survey->largest_assigned, assignment->values.high);
        survey->has_copies |= assignment->second != 0;
    }
    survey->overstates_deadlock = observations->needs_equivalence &&
                                  observations->may_overstate_deadlock && survey->tests->len > 0 &&
                                  !survey->has_priorities && survey->stopped->len == 0;
}

void survey_clear(struct survey *survey)
{
    g_array_unref(survey->tests);
    g_array_unref(survey->assignments);
    g_array_unref(survey->stopped);
    ranges_free(survey->ranges);
}
