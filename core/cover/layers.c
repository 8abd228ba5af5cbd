#include "core/cover/layers.h"

#include "core/cover/attempt.h"
#include "core/cover/clock.h"
#include "core/cover/search.h"

enum {
    FIRST_PATIENCE = 8000000,
    LONGEST_DROUGHT = 100000000,
    FIRST_LOOP_BOUND = 4,
    FIRST_HOPELESS_ROUND = 2,
    LAST_ROUND = 12
};

static struct attempt new_attempt(struct layers *layers, uint32_t goal, struct progress *progress)
{
    if (!progress->unfolded) {
        progress->unfolded = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
        progress->loop_bound =
            progress == &layers->goals[goal].proof || progress == &layers->goals[goal].alone
                ? 1
                : FIRST_LOOP_BOUND;
    }
    struct encoding_plan plan = {{&layers->suite->places, .analysis = layers->analysis},
                                 goal,
                                 layers->program->driver,
                                 1,
                                 .unfolded = layers->analysis ? progress->unfolded : NULL,
                                 .depth_limit = layers->options->unfold_depth,
                                 .term_limit = attempt_term_limit(layers),
                                 .deadline = layers->deadline};
    return (struct attempt){layers, plan, progress, .verdict = &layers->suite->verdicts[goal]};
}

/* The goal's function in its calling contexts, without the code that calls it. */
static void try_alone(struct layers *layers, uint32_t goal)
{
    struct attempt attempt = new_attempt(layers, goal, &layers->goals[goal].alone);
    attempt.plan.root = layers->program->goals[goal].function;
    attempt.progress->is_exhausted |= !layers->analysis ||
                                      attempt.plan.root == layers->program->entry ||
                                      attempt.plan.root->is_irreducible;
    if (!attempt.progress->is_exhausted) {
        attempt_pursue(&attempt);
    }
}

/* The bound past which the goal's own condition no longer depends on the rest of any loop, or 1.
 * Returns 0 if even the least bound makes the formula too large. */
static unsigned telling_bound(struct encoding_plan plan)
{
    enum { LONGEST_TELLING = 1024 };
    for (plan.loop_bound = 1; plan.loop_bound <= LONGEST_TELLING; plan.loop_bound *= 4) {
        struct encoding *encoding = encode(&plan);
        g_autofree bool *cone = terms_cone(&encoding->terms, encoding->decisive);
        bool is_too_large = encoding->is_too_large;
        bool has_rest = false;
        for (uint32_t i = 0; i <= encoding->decisive->number; i++) {
            const struct term *term = encoding->terms.all->pdata[i];
            has_rest |=
                cone[i] && term->operation.code == OP_VARIABLE && term->value == FROM_A_LOOP;
        }
        encoding_free(encoding);
        if (is_too_large || !has_rest) {
            return is_too_large ? plan.loop_bound > 1 : plan.loop_bound;
        }
    }
    return 1;
}

/* One question, with every call summarised, settles most of what is infeasible. */
static void try_quick_proof(struct layers *layers, uint32_t goal)
{
    const struct function *function = layers->program->goals[goal].function;
    bool is_alone =
        layers->analysis && function != layers->program->entry && !function->is_irreducible;
    struct attempt attempt = new_attempt(
        layers, goal, is_alone ? &layers->goals[goal].alone : &layers->goals[goal].proof);
    attempt.plan.root = is_alone ? function : attempt.plan.root;
    attempt.is_single = true;
    if (layers->round == 0 && attempt.verdict->approach.distance > 0) {
        attempt.plan.term_limit /= 4;
        unsigned bound = telling_bound(attempt.plan);
        struct progress before = *attempt.progress;
        attempt.plan.memory.is_blurred = bound == 0;
        attempt.progress->loop_bound = MAX(bound, 1);
        attempt_pursue(&attempt);
        *attempt.progress = bound == 0 ? before : *attempt.progress;
    }
}

static void try_proof(struct layers *layers, uint32_t goal)
{
    struct attempt attempt = new_attempt(layers, goal, &layers->goals[goal].proof);
    /* A run has come there, so no proof can exist. */
    attempt.progress->is_exhausted |= attempt.verdict->approach.distance == 0;
    const struct progress *light = &layers->goals[goal].light;
    if (light->is_exhausted) {
        attempt.progress->loop_bound = MAX(attempt.progress->loop_bound, light->loop_bound);
    }
    if (!attempt.progress->is_exhausted) {
        attempt_pursue(&attempt);
    }
}

static struct attempt new_test_attempt(struct layers *layers, uint32_t goal,
                                       struct progress *progress)
{
    struct attempt attempt = new_attempt(layers, goal, progress);
    attempt.plan.memory.is_shaped = attempt.plan.cuts_loops = true;
    attempt.plan.memory.has_aliases = layers->round % 2;
    attempt.plan.call_count = layers->program->has_state ? MIN(2U << layers->round, MOST_CALLS) : 1;
    return attempt;
}

static void pursue_test(struct attempt *attempt)
{
    if (!attempt->progress->is_exhausted) {
        attempt_pursue(attempt);
        attempt->progress->is_exhausted &=
            attempt->plan.memory.has_aliases && !attempt->layers->program->has_state;
    }
}

static void try_nearest(struct layers *layers, uint32_t goal)
{
    const struct verdict *verdict = &layers->suite->verdicts[goal];
    uint64_t *steered_from = &layers->goals[goal].steered_from;
    if (verdict->nearest && *steered_from != verdict->approach.distance + 1) {
        struct input *input = input_copy(verdict->nearest);
        *steered_from = verdict->approach.distance + 1;
        attempt_steer(layers, goal, input, "nearest");
        input_free(input);
    }
}

/* A candidate from the summaries alone, then mended where its run goes astray. */
static void try_summary(struct layers *layers, uint32_t goal)
{
    struct progress once = {0};
    struct attempt attempt = new_test_attempt(layers, goal, &once);
    attempt.repairs = attempt.is_single = true;
    if (layers->analysis) {
        attempt_pursue(&attempt);
    }
    g_hash_table_unref(once.unfolded);
}

static void try_light(struct layers *layers, uint32_t goal)
{
    struct progress *progress = &layers->goals[goal].light;
    struct attempt attempt = new_test_attempt(layers, goal, progress);
    attempt.plan.unfolded = NULL;
    progress->lightness = layers->analysis ? MAX(progress->lightness, 1) : 0;
    const struct function *function = layers->program->goals[goal].function;
    if (layers->too_heavy == function) {
        progress->has_cut_weight = true;
    } else {
        pursue_test(&attempt);
        layers->too_heavy = attempt.is_out_of_reach ? function : NULL;
    }
}

static void try_sliced(struct layers *layers, uint32_t goal)
{
    struct goal_progress *progress = &layers->goals[goal];
    struct attempt attempt = new_test_attempt(layers, goal, &progress->shaped);
    if (layers->analysis && progress->light.has_cut_weight) {
        pursue_test(&attempt);
    }
}

/* Each proof lets the ranges rule out what lies behind that branch. */
static void apply_summaries(struct layers *layers)
{
    const struct program *program = layers->program;
    struct verdict *verdicts = layers->suite->verdicts;
    if (layers->options->granularity == MODELS_NONE || layers->suite->defies_proof) {
        return;
    }
    g_autofree bool *is_refuted = ZEROED(bool, program->goal_count + 1);
    for (uint32_t goal = 0; goal < program->goal_count; goal++) {
        is_refuted[goal] = verdicts[goal].status == GOAL_INFEASIBLE;
    }
    struct analysis *analysis = analysis_new(program, layers->options->granularity, is_refuted,
                                             (machine_seconds() * 3 + layers->deadline) / 4);
    if (!analysis) {
        return;
    }
    analysis_free(layers->analysis);
    layers->analysis = analysis;
    layers->suite->model_count = MAX(layers->suite->model_count, analysis_model_count(analysis));
    for (uint32_t goal = 0; goal < program->goal_count; goal++) {
        if (verdicts[goal].status == GOAL_OPEN && !analysis_may_take(analysis, goal)) {
            verdicts[goal].status = GOAL_INFEASIBLE;
            verdicts[goal].layer = "summary";
        }
    }
}

/* What formulas have cost so far, in steps of the machine that would take about as long. */
static uint64_t formula_work(const struct layers *layers)
{
    enum { STEPS_PER_EFFORT = 40, STEPS_PER_TERM = 200 };
    return solver_effort(layers->solver) * STEPS_PER_EFFORT + layers->term_count * STEPS_PER_TERM;
}

/* A new test often opens the way to its neighbours. Where formulas have long decided nothing, runs
 * get a like share of the time. */
static uint64_t patience_after(struct layers *layers, enum goal_status status, uint64_t usual)
{
    uint64_t fruitless = formula_work(layers) - layers->fruitful_work;
    if (status == GOAL_OPEN && fruitless < LONGEST_DROUGHT) {
        return 0;
    }
    layers->fruitful_work += fruitless;
    return status == GOAL_OPEN ? fruitless : status == GOAL_TAKEN ? usual / 16 : 0;
}

static void run_round(struct layers *layers, struct search *search)
{
    static void (*const tries[])(struct layers *, uint32_t) = {
        try_quick_proof, try_nearest, try_summary, try_nearest,
        try_light,       try_alone,   try_proof,   try_sliced};
    struct suite *suite = layers->suite;
    uint64_t patience = (uint64_t)FIRST_PATIENCE << layers->round;
    layers->too_heavy = NULL;
    search_run(search, patience, layers->deadline);
    EACH_ITEM (progress, layers->goals, layers->program->goal_count) {
        progress->steered_from = 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        guint test_count = suite->tests->len;
        for (uint32_t goal = 0;
             goal < layers->program->goal_count && !clock_is_past(layers->deadline); goal++) {
            if (suite->verdicts[goal].status == GOAL_OPEN) {
                tries[i](layers, goal);
                if (suite->verdicts[goal].status == GOAL_INFEASIBLE && layers->analysis &&
                    suite_count(suite, GOAL_OPEN) > 0) {
                    apply_summaries(layers);
                }
                search_run(search, patience_after(layers, suite->verdicts[goal].status, patience),
                           layers->deadline);
            }
        }
        search_run(search, suite->tests->len > test_count ? patience : 0, layers->deadline);
    }
    for (uint32_t goal = 0;
         goal < layers->program->goal_count && layers->round >= FIRST_HOPELESS_ROUND; goal++) {
        const struct goal_progress *progress = &layers->goals[goal];
        if (suite->verdicts[goal].status == GOAL_OPEN && progress->proof.is_exhausted &&
            progress->light.is_exhausted) {
            suite->verdicts[goal].status = GOAL_HOPELESS;
        }
    }
}

static const char *last_callee_behind(const struct layers *layers, const struct encoding *encoding,
                                      const struct term *term)
{
    g_autofree bool *cone = terms_cone(&encoding->terms, term);
    const char *name = NULL;
    for (uint32_t i = 0; i <= term->number; i++) {
        const struct function *callee =
            cone[i] && attempt_source(encoding, i) ? attempt_source(encoding, i)->callee : NULL;
        name = callee && g_hash_table_contains(layers->suite->unit->own, callee->name)
                   ? callee->name
                   : name;
    }
    return name;
}

/* Finds whether stubs would reach an infeasible goal of the entry, and whose. */
static void find_blame(struct layers *layers, uint32_t goal)
{
    struct attempt attempt = new_attempt(layers, goal, &layers->goals[goal].proof);
    attempt.plan.memory.analysis = NULL;
    attempt.plan.stubs_callees = attempt.plan.cuts_loops = true;
    attempt.plan.loop_bound = FIRST_LOOP_BOUND;
    struct encoding *encoding = attempt.encoding = encode(&attempt.plan);
    const char *blame = last_callee_behind(layers, encoding, encoding->decisive);
    blame = blame ? blame : last_callee_behind(layers, encoding, encoding->taken);
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    struct question question = attempt_question(&attempt, encoding->reached, probes);
    uint64_t no_values = 0;
    question.blurs = true;
    if (blame && !encoding->is_too_large &&
        solver_ask(layers->solver, &question, &no_values) == ANSWER_YES) {
        attempt.verdict->blame = blame;
    }
    encoding_free(encoding);
}

void layers_decide(struct suite *suite, double deadline)
{
    const struct program *program = suite->program;
    g_autofree struct goal_progress *goals = ZEROED(struct goal_progress, program->goal_count + 1);
    struct layers layers = {suite,
                            program,
                            suite->unit->options,
                            .solver = solver_new(),
                            .goals = goals,
                            .deadline = deadline};
    struct search *search = search_new(suite);
    apply_summaries(&layers);
    do {
        run_round(&layers, search);
    } while (suite_count(suite, GOAL_OPEN) > 0 && !clock_is_past(deadline) &&
             ++layers.round <= LAST_ROUND);
    layers.round = 0;
    for (uint32_t goal = 0; goal < program->goal_count; goal++) {
        if (suite->verdicts[goal].status == GOAL_INFEASIBLE &&
            program->goals[goal].function == program->entry && !layers.options->is_unit) {
            find_blame(&layers, goal);
        }
        struct progress *all[] = {&goals[goal].alone, &goals[goal].proof, &goals[goal].light,
                                  &goals[goal].shaped};
        EACH_ITEM (progress, all, G_N_ELEMENTS(all)) {
            g_clear_pointer(&(*progress)->unfolded, g_hash_table_unref);
        }
    }
    search_free(search);
    solver_free(layers.solver);
    analysis_free(layers.analysis);
}
