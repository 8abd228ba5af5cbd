#include "core/cover/layers.h"

#include "core/cover/encode.h"
#include "core/cover/search.h"
#include "core/cover/solver.h"
#include "core/cover/toolchain.h"

#include <math.h>

enum {
    FIRST_EFFORT = 600000,
    FIRST_TERM_LIMIT = 40000,
    LAST_TERM_LIMIT = 3000000,
    FIRST_PATIENCE = 8000000,
    FIRST_LOOP_BOUND = 4,
    LONGEST_LOOP = 1 << 14,
    WEIGHT_GROWTH = 16,
    LAST_ROUND = 12,
    THIN_SLICE = 2,
    SHORT_RUN = 100000,
};

enum outcome {
    DECIDED,
    TOO_FEW,  /* unsatisfiable, but something was cut */
    TOO_MANY, /* its model is no clean run that takes the goal */
    TOO_HARD,
};

/* How far the attempts of one kind on one goal have come. */
struct progress {
    GHashTable *unfolded;
    unsigned loop_bound;
    double lightness;
    bool is_exhausted, has_cut_weight;
};

struct goal_progress {
    struct progress alone, proof, light, shaped;
    uint64_t steered_from; /* the distance of the nearest input then, plus 1 */
};

struct layers {
    struct suite *suite;
    const struct program *program;
    const struct cover_options *options;
    struct analysis *analysis;
    struct solver *solver;
    struct goal_progress *goals;
    unsigned round;
    double deadline;
    const struct function
        *too_heavy; /* for light paths to get through to its later goals in this round */
};

struct attempt {
    struct layers *layers;
    struct encoding_plan plan;
    struct progress *progress;
    struct verdict *verdict;
    struct encoding *encoding;
    bool has_unfolded_more;
    bool is_out_of_reach; /* the formula grew too large before it came to the goal */
    bool is_single;       /* nothing is refined but a thin slice */
    bool repairs;         /* a candidate that misses is steered */
};

static size_t term_limit(const struct layers *layers)
{
    bool flattens = layers->options->granularity == MODELS_NONE;
    return flattens ? LAST_TERM_LIMIT
                    : MIN((size_t)FIRST_TERM_LIMIT << layers->round, LAST_TERM_LIMIT);
}

static size_t cone_weight(const struct encoding *encoding, const struct term *root, unsigned first,
                          unsigned last)
{
    g_autofree bool *cone = terms_cone(&encoding->terms, root);
    size_t count = 0;
    for (uint32_t i = 0; i <= root->number; i++) {
        const struct term *term = encoding->terms.all->pdata[i];
        count += cone[i] && term->operation.code >= first && term->operation.code <= last &&
                 !term_is_constant(term->a) && !term_is_constant(term->b);
    }
    return count;
}

/* The folded call that this term is a variable of, or NULL. */
static const struct folded_call *source_of(const struct encoding *encoding, uint32_t number)
{
    const struct term *term = encoding->terms.all->pdata[number];
    return term->operation.code == OP_VARIABLE && term->value > 0 && term->value != FROM_A_LOOP
               ? &g_array_index(encoding->folded, struct folded_call, term->value - 1)
               : NULL;
}

/* Marks for unfolding the folded calls that `root` depends on. Of those that may hold the goal,
 * `chosen` says which the model has used; it may be NULL. */
static bool unfold_cone(struct attempt *attempt, const struct term *root, const uint64_t *chosen)
{
    const struct encoding *encoding = attempt->encoding;
    g_autofree bool *cone = terms_cone(&encoding->terms, root);
    bool has_more = false;
    bool has_holder = false;
    for (uint32_t i = 0; i <= root->number && attempt->plan.unfolded; i++) {
        const struct term *term = encoding->terms.all->pdata[i];
        const struct folded_call *call = cone[i] ? source_of(encoding, i) : NULL;
        if (call) {
            bool is_holder = term == call->takes_goal;
            if (call->can_unfold &&
                (!is_holder || (chosen && chosen[term->value - 1] && !has_holder))) {
                has_more |= g_hash_table_add(attempt->plan.unfolded,
                                             g_memdup2(&call->key, sizeof call->key));
                has_holder |= is_holder;
            }
        }
    }
    return has_more;
}

/* While the goal depends on just a call or two, they are unfolded without asking the solver. */
static bool is_thin(const struct encoding *encoding)
{
    g_autofree bool *cone = terms_cone(&encoding->terms, encoding->taken);
    size_t count = 0;
    for (uint32_t i = 0; i <= encoding->taken->number; i++) {
        const struct folded_call *call = cone[i] ? source_of(encoding, i) : NULL;
        count += !call ? 0 : call->takes_goal ? THIN_SLICE + 1 : 1;
    }
    return count > 0 && count <= THIN_SLICE;
}

static const char *layer_name(const struct attempt *attempt)
{
    const struct encoding *encoding = attempt->encoding;
    if (encoding->has_cut_weight) {
        return pool_printf(attempt->layers->program->pool, "M%ld",
                           1 + lround(log(attempt->plan.lightness) / log(WEIGHT_GROWTH)));
    }
    EACH_IN (struct folded_call, call, encoding->folded) {
        if (call->callee && !call->callee->stub) {
            return encoding->unfolded_count > 0 ? "sliced" : "summary";
        }
    }
    return "exact";
}

static struct question question_for(const struct attempt *attempt, const struct term *formula,
                                    const GPtrArray *probes)
{
    const struct layers *layers = attempt->layers;

    return (struct question){&attempt->encoding->terms, formula, probes,
                             .effort = (unsigned)FIRST_EFFORT << layers->round,
                             .deadline = layers->deadline};
}

/* Cheaper forms of the question come first: each can settle it one way. */
static enum answer ask(const struct attempt *attempt, struct question question, uint64_t *values)
{
    struct solver *solver = attempt->layers->solver;
    const struct encoding *encoding = attempt->encoding;
    struct question easier = question;
    if (cone_weight(encoding, question.formula, OP_FADD, OP_FDIV) > 0) {
        easier.blurs_floats = true;
        enum answer answer = solver_ask(solver, &easier, values);
        if (answer == ANSWER_NO || attempt->layers->round == 0) {
            return answer == ANSWER_NO ? answer : ANSWER_UNKNOWN;
        }
    } else if (cone_weight(encoding, question.formula, OP_MUL, OP_SREM) > 0) {
        easier.prefers_small = true;
        if (solver_ask(solver, &easier, values) == ANSWER_YES) {
            return ANSWER_YES;
        }
    }
    enum answer answer = solver_ask(solver, &question, values);
    if (answer == ANSWER_UNKNOWN && !encoding->is_cut && question.formula != encoding->taken &&
        attempt->layers->round > 0) {
        question.formula = encoding->taken;
        return solver_ask(solver, &question, values) == ANSWER_NO ? ANSWER_NO : answer;
    }
    return answer;
}

/* Frees the `count` newest variables that the wish depends on. False if that is all of them. */
static bool free_newest(const struct encoding *encoding, bool *is_free, size_t count)
{
    g_autofree bool *cone = terms_cone(&encoding->terms, encoding->taken);
    for (uint32_t i = encoding->taken->number; i > 0 && count > 0; i--) {
        if (cone[i] &&
            ((const struct term *)encoding->terms.all->pdata[i])->operation.code == OP_VARIABLE) {
            is_free[i] = true;
            count--;
        }
    }
    return count == 0;
}

/* Changes as little of the input as will turn its run towards the goal. */
static bool turn_towards(struct layers *layers, uint32_t goal, struct input *input)
{
    static const size_t freedoms[] = {2, 16};
    struct attempt attempt = {
        layers, .plan = {{&layers->suite->places, .is_shaped = true, .guide = input},
                         goal,
                         layers->program->driver,
                         input->call_count,
                         LONGEST_LOOP,
                         true,
                         .depth_limit = layers->options->unfold_depth,
                         .term_limit =
                             MIN(((size_t)FIRST_TERM_LIMIT << layers->round) / 4, LAST_TERM_LIMIT),
                         .deadline = layers->deadline}};
    struct encoding *encoding = attempt.encoding = encode(&attempt.plan);
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    memory_add_probes(encoding->memory, probes);
    g_autofree uint64_t *values = g_new0(uint64_t, probes->len + 1);
    g_autofree bool *is_free = g_new0(bool, encoding->terms.all->len);
    struct question question = question_for(&attempt, encoding->reached, probes);
    question.effort /= 2;
    enum answer answer = ANSWER_NO;
    bool has_more = true;
    for (size_t i = 0; i <= G_N_ELEMENTS(freedoms) && answer == ANSWER_NO &&
                       question.formula != encoding->terms.no;
         i++) {
        bool is_last = i == G_N_ELEMENTS(freedoms) || !has_more;
        has_more = !is_last && free_newest(encoding, is_free, freedoms[i]);
        question.is_free = is_last ? NULL : is_free;
        answer = solver_ask(layers->solver, &question, values);
        i = is_last ? G_N_ELEMENTS(freedoms) : i;
    }
    if (answer == ANSWER_YES) {
        memory_decode(encoding->memory, values, input);
    }
    encoding_free(encoding);
    return answer == ANSWER_YES;
}

/* Steers an input turn by turn, for as long as each turn makes a run that is new. */
static void steer(struct layers *layers, uint32_t goal, struct input *input, const char *layer)
{
    enum { MOST_TURNS = 24 };
    uint64_t lengths[MOST_TURNS];
    uint64_t budget = solver_effort(layers->solver) + ((uint64_t)FIRST_EFFORT << layers->round);
    for (unsigned turn = 0;
         turn < MOST_TURNS && layers->suite->verdicts[goal].status == GOAL_OPEN &&
         solver_effort(layers->solver) < budget && turn_towards(layers, goal, input);
         turn++) {
        lengths[turn] =
            suite_try(layers->suite, input, layer, layers->suite->longest_run * 8 + SHORT_RUN)
                ->steps;
        for (unsigned i = 0; i < turn; i++) {
            if (lengths[i] == lengths[turn]) {
                return;
            }
        }
    }
}

/* Whether its run has come to the goal, though it may have ended badly. */
static bool run_model(struct attempt *attempt, const uint64_t *values)
{
    struct suite *suite = attempt->layers->suite;
    struct input *input = input_new();
    input->call_count = attempt->plan.call_count;
    memory_decode(attempt->encoding->memory, values, input);
    bool has_come =
        suite_try(suite, input, layer_name(attempt), LONGEST_RUN)->goals[attempt->plan.goal].hits >
        0;
    if (attempt->repairs) {
        steer(attempt->layers, attempt->plan.goal, input, layer_name(attempt));
    }
    input_free(input);
    return has_come;
}

static enum outcome solve(struct attempt *attempt, const struct term *formula)
{
    struct encoding *encoding = attempt->encoding;
    const struct program *program = attempt->layers->program;
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    EACH_IN (struct folded_call, call, encoding->folded) {
        g_ptr_array_add(probes, (void *)(call->takes_goal ? call->takes_goal : encoding->terms.no));
    }
    memory_add_probes(encoding->memory, probes);
    g_autofree uint64_t *values = g_new0(uint64_t, probes->len + 1);
    enum answer answer = ask(attempt, question_for(attempt, formula, probes), values);
    bool is_whole_question = formula == encoding->reached;
    if (answer == ANSWER_NO && is_whole_question && !encoding->is_cut &&
        attempt->plan.call_count == 1 && !program->defies_proof) {
        attempt->verdict->status = GOAL_INFEASIBLE;
        attempt->verdict->layer = layer_name(attempt);
        return DECIDED;
    }
    if (answer != ANSWER_YES) {
        return answer == ANSWER_NO ? TOO_FEW : TOO_HARD;
    }
    if (attempt->plan.root == program->driver) {
        bool has_come = run_model(attempt, values + encoding->folded->len);
        if (attempt->verdict->status == GOAL_TAKEN) {
            return DECIDED;
        }
        if (is_whole_question && has_come && attempt->plan.cuts_loops && !encoding->is_too_large) {
            return solve(attempt,
                         term_binary(&encoding->terms, OP_AND, encoding->taken, encoding->clean));
        }
    }
    attempt->has_unfolded_more =
        unfold_cone(attempt, encoding->taken, values) || unfold_cone(attempt, formula, values);
    return TOO_MANY;
}

static void explain(const struct attempt *attempt, enum outcome outcome)
{
    const struct encoding *encoding = attempt->encoding;
    struct pool *pool = attempt->layers->program->pool;
    const char **reason = &attempt->verdict->reason;
    if (encoding->is_too_large) {
        *reason = "the formula grew too large";
    } else if (outcome == TOO_HARD) {
        *reason = "the solver did not finish in its share of the time limit";
    } else if (encoding->has_hit_bound) {
        *reason = pool_printf(
            pool, "no test within %u iterations of each loop or recursion, and no proof beyond",
            attempt->plan.loop_bound);
    } else if (encoding->has_blind_spot) {
        *reason =
            "it may depend on libm or on an unsupported construct, which formulas do not model";
    } else {
        *reason =
            "no test that can be built takes it, but one cannot be ruled out: it may need a "
            "volatile value to change, overlapping inputs, more calls, or a side effect of a stub";
    }
}

/* Encodes and solves, unfolding further for as long as that is what stands in the way. */
static void pursue(struct attempt *attempt)
{
    struct layers *layers = attempt->layers;
    struct progress *progress = attempt->progress;
    uint64_t budget = solver_effort(layers->solver) + ((uint64_t)FIRST_EFFORT << layers->round);
    for (bool goes_on = true, is_refining = false; goes_on;) {
        attempt->plan.loop_bound = progress->loop_bound;
        attempt->plan.lightness = progress->lightness;
        struct encoding *encoding = attempt->encoding = encode(&attempt->plan);
        uint64_t effort = solver_effort(layers->solver);
        attempt->has_unfolded_more = is_refining && !encoding->is_too_large && is_thin(encoding) &&
                                     unfold_cone(attempt, encoding->taken, NULL);
        /* The part that has been encoded may be enough for a test. */
        bool is_useless = encoding->is_too_large &&
                          (!attempt->plan.cuts_loops || encoding->reached == encoding->terms.no);
        enum outcome outcome = is_useless                   ? TOO_HARD
                               : attempt->has_unfolded_more ? TOO_MANY
                                                            : solve(attempt, encoding->reached);
        is_refining = attempt->has_unfolded_more;
        bool follows = is_refining && !attempt->repairs && is_thin(encoding);
        layers->suite->unfolded_count += encoding->unfolded_count;
        explain(attempt, outcome);
        attempt->is_out_of_reach = is_useless;
        bool is_stuck =
            outcome != TOO_HARD && !encoding->is_too_large && !attempt->has_unfolded_more;
        bool needs_heavier = is_stuck && encoding->has_cut_weight;
        bool needs_longer =
            is_stuck && encoding->has_hit_bound && progress->loop_bound < LONGEST_LOOP;
        bool was_free = solver_effort(layers->solver) == effort;
        bool is_small = encoding->terms.all->len < attempt->plan.term_limit / (was_free ? 2 : 16);
        progress->is_exhausted = is_stuck && !needs_longer && !needs_heavier;
        progress->has_cut_weight = encoding->has_cut_weight || encoding->is_too_large;
        progress->loop_bound *= needs_longer ? 2 : 1;
        progress->lightness *= needs_heavier ? WEIGHT_GROWTH : 1;
        encoding_free(encoding);
        /* Longer loops seldom turn a candidate into a proof. */
        bool may_grow = is_small && (attempt->plan.cuts_loops || was_free ||
                                     progress->loop_bound <= 2U << 2 * layers->round);
        goes_on = outcome != DECIDED && (follows || !attempt->is_single) &&
                  !clock_is_past(layers->deadline) && solver_effort(layers->solver) < budget &&
                  (attempt->has_unfolded_more || ((needs_longer || needs_heavier) && may_grow));
    }
}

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
                                 .term_limit = term_limit(layers),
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
        pursue(&attempt);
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
        pursue(&attempt);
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
        pursue(&attempt);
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
        pursue(attempt);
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
        steer(layers, goal, input, "nearest");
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
        pursue(&attempt);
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
    if (layers->options->granularity == MODELS_NONE || program->defies_proof) {
        return;
    }
    g_autofree bool *is_refuted = g_new0(bool, program->goal_count + 1);
    for (uint32_t goal = 0; goal < program->goal_count; goal++) {
        is_refuted[goal] = verdicts[goal].status == GOAL_INFEASIBLE;
    }
    struct analysis *analysis = analysis_new(program, layers->options->granularity, is_refuted,
                                             (clock_now() * 3 + layers->deadline) / 4);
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
                /* A new test often opens the way to its neighbours. */
                search_run(search, suite->verdicts[goal].status == GOAL_TAKEN ? patience / 16 : 0,
                           layers->deadline);
            }
        }
        search_run(search, suite->tests->len > test_count ? patience : 0, layers->deadline);
    }
    for (uint32_t goal = 0; goal < layers->program->goal_count && layers->round >= 3; goal++) {
        const struct goal_progress *progress = &layers->goals[goal];
        if (suite->verdicts[goal].status == GOAL_OPEN && progress->proof.is_exhausted &&
            progress->light.is_exhausted) {
            suite->verdicts[goal].status = GOAL_HOPELESS;
        }
    }
}

/* Finds whether stubs would reach an infeasible goal of the entry, and whose. */
static void find_blame(struct layers *layers, uint32_t goal)
{
    struct attempt attempt = new_attempt(layers, goal, &layers->goals[goal].proof);
    attempt.plan.memory.analysis = NULL;
    attempt.plan.stubs_callees = attempt.plan.cuts_loops = true;
    attempt.plan.loop_bound = FIRST_LOOP_BOUND;
    struct encoding *encoding = attempt.encoding = encode(&attempt.plan);
    g_autofree bool *cone = terms_cone(&encoding->terms, encoding->taken);
    const char *blame = NULL;
    for (uint32_t i = 0; i <= encoding->taken->number; i++) {
        const struct function *callee =
            cone[i] && source_of(encoding, i) ? source_of(encoding, i)->callee : NULL;
        blame = callee && g_hash_table_contains(layers->suite->unit->own, callee->name)
                    ? callee->name
                    : blame;
    }
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    struct question question = question_for(&attempt, encoding->reached, probes);
    uint64_t no_values = 0;
    question.blurs_floats = true;
    if (blame && !encoding->is_too_large &&
        solver_ask(layers->solver, &question, &no_values) == ANSWER_YES) {
        attempt.verdict->blame = blame;
    }
    encoding_free(encoding);
}

void layers_decide(struct suite *suite, double deadline)
{
    const struct program *program = suite->program;
    g_autofree struct goal_progress *goals = g_new0(struct goal_progress, program->goal_count + 1);
    struct layers layers = {suite,    program, suite->unit->options, NULL, solver_new(), goals, 0,
                            deadline, NULL};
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
