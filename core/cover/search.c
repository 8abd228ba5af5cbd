#include "core/cover/search.h"

#include "core/cover/clock.h"
#include "core/cover/mutator.h"

static const char layer[] = "concrete";

struct search {
    struct suite *suite;
    struct mutator *mutator;
    uint32_t next_goal;
    uint64_t usual_steps; /* of recent runs that ended well */
    uint64_t long_steps;  /* of the runs that were given all there are */
};

struct search *search_new(struct suite *suite)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){suite, .mutator = mutator_new(suite)};
    return search;
}

void search_free(struct search *search)
{
    mutator_free(search->mutator);
    g_free(search);
}

static struct verdict *next_focus(struct search *search)
{
    struct suite *suite = search->suite;
    for (size_t i = 0; i < suite->program->goal_count; i++) {
        struct verdict *verdict =
            &suite->verdicts[search->next_goal++ % suite->program->goal_count];
        if (verdict->status == GOAL_OPEN && verdict->nearest) {
            return verdict;
        }
    }
    return NULL;
}

/* A run gets a few times the usual steps; now and then, from a budget of its own, all there are. */
static const struct run *try_input(struct search *search, struct input *input, uint64_t expected)
{
    enum { FEWEST_STEPS = 20000 };
    struct suite *suite = search->suite;
    const struct run *run =
        suite_try(suite, input, layer,
                  MIN(MAX(FEWEST_STEPS, 3 * MAX(search->usual_steps, expected)), LONGEST_RUN));
    if (run->fault == FAULT_ENDLESS && search->long_steps <= suite->steps / 8) {
        uint64_t steps = suite->steps;
        run = suite_try(suite, input, layer, LONGEST_RUN);
        search->long_steps += run->steps;
        suite->steps = steps;
    }
    if (!run->fault) {
        search->usual_steps =
            search->usual_steps ? (search->usual_steps * 7 + run->steps) / 8 : run->steps;
    }
    return run;
}

static void try_mutant(struct search *search)
{
    struct suite *suite = search->suite;
    struct verdict *focus = mutator_choose(search->mutator, 4) ? next_focus(search) : NULL;
    struct approach hint = focus ? focus->approach : (struct approach){0};
    struct input *input = input_copy(
        focus ? focus->nearest
              : suite->variety->pdata[mutator_choose(search->mutator, suite->variety->len)]);
    mutator_change(search->mutator, input, focus ? &hint : NULL);
    const struct run *run =
        try_input(search, input, focus ? MIN(focus->nearest_steps, suite->longest_run) : 0);
    /* Drifting over a plateau finds the edges that single steps do not. */
    if (focus && focus->status == GOAL_OPEN && run->fault != FAULT_ENDLESS &&
        mutator_choose(search->mutator, 4) == 0) {
        const struct approach *now = &run->goals[focus - suite->verdicts];
        if ((now->hits ? 0 : now->distance) == focus->approach.distance &&
            run->steps <= focus->nearest_steps + focus->nearest_steps / 4) {
            input_free(focus->nearest);
            focus->nearest = g_steal_pointer(&input);
        }
    }
    input_free(input);
}

void search_run(struct search *search, uint64_t patience, double deadline)
{
    enum { MOST_PATIENCES = 6, FEW_RUNS = 16 };
    struct suite *suite = search->suite;
    if (suite->variety->len == 0) {
        struct input *input = input_new();
        try_input(search, input, 0);
        input_free(input);
    }
    /* Where only a handful of runs fit, the solver is the better buy. */
    patience /= search->usual_steps * FEW_RUNS > patience ? 4 : 1;
    uint64_t start = suite->steps;
    uint64_t last_news = start;
    while (
        suite->steps - last_news < patience && suite->steps - start < MOST_PATIENCES * patience &&
        (suite_count(suite, GOAL_OPEN) > 0 || suite->tests->len == 0) && !clock_is_past(deadline)) {
        guint count = suite->tests->len;
        try_mutant(search);
        last_news = suite->tests->len > count ? suite->steps : last_news;
    }
}
