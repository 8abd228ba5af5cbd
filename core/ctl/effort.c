/* A round tries coarse outlines, and fine ones only if the sets grow ragged. Fine ones can be
 * exponentially many, so they get only a few times the expansions that the coarse ones took. */
#include "core/ctl/effort.h"

enum { FIRST_BUDGET = 16, BUDGET_GROWTH = 16, FINE_FACTOR = 4, LEAST_PATIENCE = 4096 };
/* An attempt that falls just short of the whole space doubles the time, so large ones are few. */
enum { LARGE_BUDGET = 4096, LARGE_GROWTH = 256 };

struct effort effort_first(bool may_end_early)
{
    return (struct effort){.budget = may_end_early ? FIRST_BUDGET : NO_BUDGET};
}

int64_t effort_patience(const struct effort *effort, const struct outlines *outlines)
{
    uint64_t explored = search_result(outlines->search)->statistics.explored;
    return effort->is_patient ? INT64_MAX : LEAST_PATIENCE + (int64_t)explored;
}

void effort_raise(struct effort *effort, const struct outlines *outlines, bool was_given_up)
{
    if (was_given_up && !effort->is_fine) {
        uint64_t explored = search_result(outlines->search)->statistics.explored;
        effort->is_fine = true;
        effort->is_last_round = outlines->is_whole;
        effort->budget = outlines->is_whole ? FINE_FACTOR * (int64_t)explored : effort->budget;
    } else if (effort->is_last_round) {
        *effort = (struct effort){NO_BUDGET, .is_patient = true};
    } else {
        effort->is_fine = false;
        effort->budget *= effort->budget < LARGE_BUDGET ? BUDGET_GROWTH : LARGE_GROWTH;
    }
}
