#include "core/cover/attempt.h"

#include "core/cover/clock.h"

#include <math.h>

enum {
    FIRST_EFFORT = 600000,
    FIRST_TERM_LIMIT = 40000,
    LAST_TERM_LIMIT = 3000000,
    LONGEST_LOOP = 1 << 14,
    WEIGHT_GROWTH = 16,
    THIN_SLICE = 2,
    ENDLESS_BOUND = 8,
    SHORT_RUN = 100000
};

enum outcome {
    DECIDED,
    TOO_FEW,  /* unsatisfiable, but something was cut */
    TOO_MANY, /* its model is no clean run that takes the goal */
    TOO_HARD,
};

size_t attempt_term_limit(const struct layers *layers)
{
    bool flattens = layers->options->granularity == MODELS_NONE;
    return flattens ? LAST_TERM_LIMIT
                    : MIN((size_t)FIRST_TERM_LIMIT << layers->round, LAST_TERM_LIMIT);
}

struct cost {
    bool is_dear, has_floats, has_products;
};

static struct cost cost_of(const struct encoding *encoding, const struct term *root)
{
    g_autofree bool *cone = terms_cone(&encoding->terms, root);
    struct cost cost = {0};
    for (uint32_t i = 0; i <= root->number; i++) {
        const struct term *term = encoding->terms.all->pdata[i];
        if (cone[i] && solver_finds_dear(term)) {
            cost.is_dear = true;
            cost.has_floats |= opcode_gives_float(term->operation.code);
            cost.has_products |= !term_is_constant(term->b);
        }
    }
    return cost;
}

const struct folded_call *attempt_source(const struct encoding *encoding, uint32_t number)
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
        const struct folded_call *call = cone[i] ? attempt_source(encoding, i) : NULL;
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
        const struct folded_call *call = cone[i] ? attempt_source(encoding, i) : NULL;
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

struct question attempt_question(const struct attempt *attempt, const struct term *formula,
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
    struct cost cost = cost_of(encoding, question.formula);
    struct question blurred = question;
    struct question small = question;
    blurred.blurs = small.prefers_small = true;
    if (cost.is_dear && (!encoding->is_cut || cost.has_floats) &&
        solver_ask(solver, &blurred, values) == ANSWER_NO) {
        return ANSWER_NO;
    }
    /* Hill climbing mostly meets a float goal sooner. */
    if (cost.has_floats && attempt->layers->round == 0) {
        return ANSWER_UNKNOWN;
    }
    if (cost.has_products && !cost.has_floats && solver_ask(solver, &small, values) == ANSWER_YES) {
        return ANSWER_YES;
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
    g_autofree uint64_t *values = ZEROED(uint64_t, probes->len + 1);
    g_autofree bool *is_free = ZEROED(bool, encoding->terms.all->len);
    struct question question = attempt_question(&attempt, encoding->reached, probes);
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
    layers->term_count += encoding->terms.all->len;
    encoding_free(encoding);
    return answer == ANSWER_YES;
}

void attempt_steer(struct layers *layers, uint32_t goal, struct input *input, const char *layer)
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

/* Whether the runs that take the goal have only been seen to go on for ever. */
static bool never_ends(const struct attempt *attempt)
{
    size_t finding = attempt->verdict->finding;
    return finding &&
           g_array_index(attempt->layers->suite->findings, struct finding, finding - 1).fault ==
               FAULT_ENDLESS;
}

/* Whether its run has come to the goal, though it may have ended badly. */
static bool run_model(struct attempt *attempt, const uint64_t *values)
{
    struct suite *suite = attempt->layers->suite;
    struct input *input = input_new();
    input->call_count = attempt->plan.call_count;
    memory_decode(attempt->encoding->memory, values, input);
    bool has_come = suite_try(suite, input, layer_name(attempt),
                              never_ends(attempt) ? LONGEST_RUN / 32 : LONGEST_RUN)
                        ->goals[attempt->plan.goal]
                        .hits > 0;
    if (attempt->repairs) {
        attempt_steer(attempt->layers, attempt->plan.goal, input, layer_name(attempt));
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
    g_autofree uint64_t *values = ZEROED(uint64_t, probes->len + 1);
    enum answer answer = ask(attempt, attempt_question(attempt, formula, probes), values);
    bool is_whole_question = formula == encoding->reached;
    if (answer == ANSWER_NO && is_whole_question && !encoding->is_cut &&
        attempt->plan.call_count == 1 && !attempt->layers->suite->defies_proof) {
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
    /* Why no test was found says more than why no proof was. */
    if (*reason && !attempt->plan.cuts_loops) {
        return;
    }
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
            "no test that can be built takes it, and no proof was found: it may need a volatile "
            "value to change, overlapping inputs, more calls, or a side effect of a stub";
    }
}

void attempt_pursue(struct attempt *attempt)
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
        layers->term_count += encoding->terms.all->len;
        explain(attempt, outcome);
        attempt->is_out_of_reach = is_useless;
        bool is_stuck =
            outcome != TOO_HARD && !encoding->is_too_large && !attempt->has_unfolded_more;
        bool needs_heavier = is_stuck && encoding->has_cut_weight;
        bool needs_longer = is_stuck && encoding->has_hit_bound &&
                            !(progress->loop_bound >= ENDLESS_BOUND && never_ends(attempt)) &&
                            progress->loop_bound < LONGEST_LOOP;
        bool was_free = solver_effort(layers->solver) == effort;
        bool is_small = encoding->terms.all->len < attempt->plan.term_limit / (was_free ? 2 : 16);
        /* Where a formula is blind, the concrete search may still get through. */
        bool is_blind = attempt->plan.cuts_loops && encoding->has_blind_spot && outcome == TOO_MANY;
        progress->is_exhausted = is_stuck && !needs_longer && !needs_heavier && !is_blind;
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
