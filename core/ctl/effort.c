/* A round tries coarse outlines, and fine ones only if the sets grow ragged. Fine ones can be
 * exponentially many, so they get only a few times the expansions that the coarse ones took. */
#include "core/ctl/effort.h"

enum { FIRST_BUDGET = 16, BUDGET_GROWTH = 16, FINE_FACTOR = 4, LEAST_PATIENCE = 4096 };
/* An attempt that falls just short of the whole space doubles the time, so large ones are few. */
enum { LARGE_BUDGET = 4096, LARGE_GROWTH = 256 };

#define BOOKMARK_TYPE "(xbbb)"

struct effort effort_first(void)
{
    return (struct effort){.budget = FIRST_BUDGET};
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

void effort_bookmark(const struct effort *effort, struct checkpoint *checkpoint, uint64_t key)
{
    g_autoptr(GVariant) fields = g_variant_ref_sink(g_variant_new(
        BOOKMARK_TYPE, effort->budget, effort->is_fine, effort->is_patient, effort->is_last_round));
    g_autofree char *text = g_variant_print(fields, FALSE);
    checkpoint_set_bookmark(checkpoint, key, text);
}

bool effort_resume(struct effort *effort, const struct checkpoint *checkpoint, uint64_t key)
{
    const char *text = checkpoint_bookmark(checkpoint, key);
    g_autoptr(GVariant) fields =
        text ? g_variant_parse(G_VARIANT_TYPE(BOOKMARK_TYPE), text, NULL, NULL, NULL) : NULL;
    if (fields) {
        int64_t budget = 0;
        gboolean flags[3];
        g_variant_get(fields, BOOKMARK_TYPE, &budget, &flags[0], &flags[1], &flags[2]);
        *effort = (struct effort){budget, flags[0], flags[1], flags[2]};
    }
    return fields != NULL;
}
