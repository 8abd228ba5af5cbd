#include "core/semantics/priorities.h"

#include "core/semantics/atoms.h"

struct ranked_action {
    int32_t channel_priority, process_priority;
    uint32_t first_party, party_count, guard;
};

struct ranking {
    GArray *actions;
    GPtrArray *parties;
    struct boxes guards;
    struct boxes blockers; /* where the actions seen so far can be taken */
};

struct ranking *ranking_new(void)
{
    struct ranking *ranking = g_new(struct ranking, 1);
    *ranking = (struct ranking){g_array_new(FALSE, FALSE, sizeof(struct ranked_action)),
                                g_ptr_array_new(), boxes_new(), boxes_new()};
    return ranking;
}

void ranking_free(struct ranking *ranking)
{
    g_array_unref(ranking->actions);
    g_ptr_array_unref(ranking->parties);
    boxes_free(&ranking->guards);
    boxes_free(&ranking->blockers);
    g_free(ranking);
}

static bool record(struct expander *expander)
{
    struct ranking *ranking = expander->ranking;
    struct ranked_action action = {expander->channel ? expander->channel->priority : 0, INT32_MIN,
                                   ranking->parties->len, expander->party_count,
                                   ranking->guards.ends->len};
    for (size_t i = 0; i < expander->party_count; i++) {
        const struct move *move = expander->parties[i];
        int32_t priority = expander->system->network->processes[move->process].priority;
        action.process_priority = MAX(action.process_priority, priority);
        g_ptr_array_add(ranking->parties, (void *)move);
    }
    boxes_add(&ranking->guards, &expander->atoms, 0);
    g_array_append_val(ranking->actions, action);
    return true;
}

static int highest_first(const void *left, const void *right)
{
    const struct ranked_action *a = left;
    const struct ranked_action *b = right;
    if (a->channel_priority != b->channel_priority) {
        return a->channel_priority < b->channel_priority ? 1 : -1;
    }
    return (a->process_priority < b->process_priority) -
           (a->process_priority > b->process_priority);
}

static void restore(struct expander *expander, const struct ranked_action *action)
{
    const struct ranking *ranking = expander->ranking;
    expander->party_count = action->party_count;
    for (size_t i = 0; i < action->party_count; i++) {
        expander->parties[i] = ranking->parties->pdata[action->first_party + i];
    }
    expander->atoms.count = 0;
    boxes_push(&ranking->guards, action->guard, &expander->atoms);
}

bool each_unblocked_action(struct expander *expander, action_handler handler)
{
    struct ranking *ranking = expander->ranking;
    g_array_set_size(ranking->actions, 0);
    g_ptr_array_set_size(ranking->parties, 0);
    boxes_truncate(&ranking->guards, 0);
    boxes_truncate(&ranking->blockers, 0);
    bool goes_on = expander_each_action(expander, record);
    g_array_sort(ranking->actions, highest_first);
    const struct ranked_action *actions = (const struct ranked_action *)ranking->actions->data;
    size_t count = ranking->actions->len;
    for (size_t i = 0, higher = 0; goes_on && i < count; i++) {
        if (i > 0 && highest_first(&actions[i - 1], &actions[i]) != 0) {
            higher = ranking->blockers.ends->len;
        }
        restore(expander, &actions[i]);
        /* The updates of an action that is blocked everywhere must not run. */
        if (!leaves_something(expander, &ranking->blockers, higher)) {
            continue;
        }
        goes_on = each_piece_outside(expander, &ranking->blockers, 0, higher, handler);
        if (goes_on && highest_first(&actions[i], &actions[count - 1]) != 0 &&
            expander_apply(expander) == OUTCOME_TAKEN && expander_require_ceilings(expander)) {
            boxes_add(&ranking->blockers, &expander->atoms, 0);
        }
    }
    expander->atoms.count = 0;
    return goes_on;
}
