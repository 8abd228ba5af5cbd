#include "core/check/start.h"

#include "core/reach/answer.h"

struct lookout {
    struct batch batch;
    bool has_seen_state;
};

static bool see_state(struct batch *batch)
{
    ((struct lookout *)batch)->has_seen_state = true;
    return false;
}

/* The location whose invariant rules out the last candidate; NULL if there is an initial state. */
static const struct location *find_objector(const struct system *system, enum simd simd,
                                            const struct process **process)
{
    char *room = g_malloc(system_successor_room(system));
    struct lookout lookout = {{room, room, .drain = see_state}, false};
    struct expander *expander = expander_new(system, simd);
    const struct location *location = NULL;
    if (expander_initial(expander, &lookout.batch) && !lookout.has_seen_state) {
        const struct field *field = &system->runners[expander->last_objector].location;
        *process = &system->network->processes[expander->last_objector];
        location = &(*process)->locations[field_bits(field, expander->target)];
    }
    expander_free(expander);
    g_free(room);
    return location;
}

void refuse_empty_start(const struct network *network, enum simd simd, struct answer *answer)
{
    if (answer->verdict > VERDICT_VIOLATED || answer->statistics.stored > 0) {
        return;
    }
    struct system *system = system_new(network, &(struct observations){0});
    const struct process *process = NULL;
    const struct location *location =
        system->unsupported ? NULL : find_objector(system, simd, &process);
    if (location) {
        struct diag diag = {0};
        diag_error(&diag, location->where,
                   "the model has no initial state: the invariant of %s.%s does not hold at first",
                   process->name, location->name);
        answer_clear(answer);
        *answer = answer_with_reason(VERDICT_ERROR, "%s", diag.first_error);
        answer->diagnostics = g_strdup(diag.text->str);
        diag_clear(&diag);
    }
    system_free(system);
}
