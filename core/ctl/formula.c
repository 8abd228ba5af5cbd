#include "core/ctl/formula.h"

#include "parallel/checkpoint.h"

enum { TIMED_TRAITS = TRAIT_CLOCK_TEST | TRAIT_DEADLOCK | TRAIT_TEMPORAL };

static const struct term truth = {.kind = TERM_TRUE};

void formula_collect_atoms(const struct expr *tree, GPtrArray *atoms)
{
    if (!(tree->traits & TRAIT_TEMPORAL)) {
        g_ptr_array_add(atoms, (void *)tree);
        return;
    }
    for (size_t i = 0; i < tree->count; i++) {
        formula_collect_atoms(tree->operands[i], atoms);
    }
}

void formula_init(struct formula *formula, struct system *system, bool non_zeno)
{
    *formula = (struct formula){.system = system,
                                .scratch = *system->network,
                                .clock_count = (uint32_t)system->network->clock_count,
                                .largest_constant = system->largest_constant};
    formula->scratch.pool = system->pool;
    formula->divergence_watch = non_zeno ? formula->clock_count++ : 0;
}

uint64_t formula_identity(const struct formula *formula)
{
    const struct growth_claim *growth = formula->growth;
    uint64_t identity = IDENTITY_OF(formula->clock_count, (uint64_t)formula->largest_constant,
                                    growth ? 1 + growth->kind : 0);
    for (size_t i = 0; growth && i < formula->system->network->clock_count; i++) {
        identity = IDENTITY_OF(identity, growth->families[i]);
    }
    for (size_t i = 0; i < formula->term_count; i++) {
        const struct term *term = formula->terms[i];
        identity = IDENTITY_OF(identity, term->kind, term->count, term->test.first,
                               term->test.second, (uint64_t)term->test.bound);
        for (size_t k = 0; k < term->count; k++) {
            identity = IDENTITY_OF(identity, term->operands[k]->kind, term->operands[k]->number);
        }
    }
    return identity;
}

static struct term *new_term(struct formula *self, enum term_kind kind, size_t count)
{
    struct term *term = POOL_NEW(self->system->pool, struct term, 1);
    *term = (struct term){.kind = kind,
                          .operands = POOL_NEW(self->system->pool, const struct term *, count),
                          .count = count};
    term->number = term_is_fixpoint(term) ? self->fixpoint_count++ : 0;
    *POOL_APPEND(self->system->pool, self->terms, self->term_count) = term;
    return term;
}

static struct term *unary(struct formula *self, enum term_kind kind, const struct term *operand)
{
    struct term *term = new_term(self, kind, 1);
    term->operands[0] = operand;
    return term;
}

static const struct term *binary(struct formula *self, enum term_kind kind, const struct term *left,
                                 const struct term *right)
{
    struct term *term = new_term(self, kind, 2);
    term->operands[0] = left;
    term->operands[1] = right;
    return term;
}

static const struct term *negated(struct formula *self, const struct term *term)
{
    return term->kind == TERM_NOT ? term->operands[0] : unary(self, TERM_NOT, term);
}

static const struct term *eventually(struct formula *self, const struct term *goal)
{
    return binary(self, TERM_UNTIL, &truth, goal);
}

static const struct term *until(struct formula *self, const struct term *within,
                                const struct term *goal)
{
    return binary(self, TERM_UNTIL, binary(self, TERM_OR, within, goal), goal);
}

static struct term *always(struct formula *self, const struct term *within)
{
    struct term *term = unary(self, TERM_ALWAYS, within);
    return self->divergence_watch ? unary(self, TERM_DIVERGENT, term) : term;
}

static const struct term *watch_test(struct formula *self, struct clock_test test)
{
    struct term *term = new_term(self, TERM_WATCH, 0);
    term->test = test;
    return term;
}

static const struct term *watch_above(struct formula *self, uint32_t watch, dbm_bound bound)
{
    return watch_test(self, clock_test_negated((struct clock_test){watch, 0, bound}));
}

static const struct term *assigned(struct formula *self, const struct clock_assignment *assignments,
                                   size_t count, const struct term *operand)
{
    struct term *term = unary(self, TERM_RESTART, operand);
    term->assignments = pool_copy(self->system->pool, assignments, count * sizeof *assignments);
    term->assignment_count = count;
    return term;
}

static const struct term *restarted(struct formula *self, uint32_t watch,
                                    const struct term *operand)
{
    return assigned(self, &(struct clock_assignment){watch, 0, 0}, 1, operand);
}

static const struct term *add_leaf(struct formula *self, const struct expr *tree)
{
    struct term *term = new_term(self, TERM_CODE, 0);
    term->number = (uint32_t)self->leaf_count;
    term->code = program_add(self->system->program, tree);
    *POOL_APPEND(self->system->pool, self->leaves, self->leaf_count) = tree;
    return term;
}

/* The parts that read only variables come first, as one piece of code. */
static const struct term *add_list(struct formula *self, const struct expr *list)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autoptr(GPtrArray) discrete = g_ptr_array_new();
    expr_flatten(list, list->kind, parts);
    struct term *term = new_term(self, list->kind == EXPR_AND ? TERM_AND : TERM_OR, parts->len);
    for (size_t i = 0; i < parts->len; i++) {
        if (!(((const struct expr *)parts->pdata[i])->traits & TIMED_TRAITS)) {
            g_ptr_array_add(discrete, parts->pdata[i]);
        }
    }
    term->count = 0;
    if (discrete->len) {
        term->operands[term->count++] =
            add_leaf(self, expr_list(&self->scratch, list->kind,
                                     (const struct expr *const *)discrete->pdata, discrete->len));
    }
    for (size_t i = 0; i < parts->len; i++) {
        const struct expr *part = parts->pdata[i];
        if (part->traits & TIMED_TRAITS) {
            term->operands[term->count++] = formula_add(self, part);
        }
    }
    return term;
}

static const struct term *add_choice(struct formula *self, const struct expr *choice)
{
    const struct term *condition = formula_add(self, choice->operands[0]);
    const struct term *then = formula_add(self, choice->operands[1]);
    const struct term *otherwise = formula_add(self, choice->operands[2]);
    /* A fixpoint is solved for one claim only, so it must not be shared with its negation. */
    const struct term *same = choice->operands[0]->traits & TRAIT_TEMPORAL
                                  ? formula_add(self, choice->operands[0])
                                  : condition;
    return binary(self, TERM_OR, binary(self, TERM_AND, condition, then),
                  binary(self, TERM_AND, negated(self, same), otherwise));
}

static const struct term *inevitable_until(struct formula *self, const struct term *within,
                                           const struct term *goal)
{
    const struct term *pending = negated(self, goal);
    const struct term *broken = binary(self, TERM_AND, negated(self, within), pending);
    const struct term *breaks = binary(self, TERM_UNTIL, pending, broken);
    return negated(self, binary(self, TERM_OR, breaks, always(self, pending)));
}

static const struct term *add_temporal(struct formula *self, const struct expr *tree)
{
    const struct term *first = formula_add(self, tree->operands[0]);
    switch (tree->temporal) {
    case TEMPORAL_EF:
        return eventually(self, first);
    case TEMPORAL_AG:
        return negated(self, eventually(self, negated(self, first)));
    case TEMPORAL_EG:
        return always(self, first);
    case TEMPORAL_AF:
        return negated(self, always(self, negated(self, first)));
    case TEMPORAL_EX:
        return unary(self, TERM_NEXT, first);
    case TEMPORAL_AX:
        return negated(self, unary(self, TERM_NEXT, negated(self, first)));
    case TEMPORAL_EU:
        return until(self, first, formula_add(self, tree->operands[1]));
    default:
        return inevitable_until(self, first, formula_add(self, tree->operands[1]));
    }
}

const struct term *formula_add(struct formula *formula, const struct expr *tree)
{
    if (!(tree->traits & TIMED_TRAITS)) {
        return add_leaf(formula, tree);
    }
    switch (tree->kind) {
    case EXPR_CLOCK_TEST:
        return tree->op == OP_NOT_EQUAL
                   ? negated(formula, add_leaf(formula, expr_not(&formula->scratch, tree)))
                   : add_leaf(formula, tree);
    case EXPR_DEADLOCK:
        return new_term(formula, TERM_DEADLOCK, 0);
    case EXPR_NOT:
        return negated(formula, formula_add(formula, tree->operands[0]));
    case EXPR_CONDITIONAL:
        return add_choice(formula, tree);
    case EXPR_TEMPORAL:
        return add_temporal(formula, tree);
    default:
        g_assert(tree->kind == EXPR_AND || tree->kind == EXPR_OR);
        return add_list(formula, tree);
    }
}

/* It fails if some maximal run from a trigger is without the response for as long as it counts. */
const struct term *formula_add_deadline(struct formula *formula, const struct expr *trigger,
                                        const struct expr *response, int32_t deadline)
{
    uint32_t watch = formula->clock_count++;
    formula->largest_constant = MAX(formula->largest_constant, deadline);
    const struct term *triggered = formula_add(formula, trigger);
    const struct term *late = watch_above(formula, watch, dbm_weak(deadline));
    const struct term *pending = negated(formula, formula_add(formula, response));
    struct term *unanswered = always(formula, binary(formula, TERM_OR, pending, late));
    unanswered->enough = late;
    const struct term *missed = restarted(formula, watch, unanswered);
    return negated(formula, eventually(formula, binary(formula, TERM_AND, triggered, missed)));
}

static const struct term *eventually_at_once(struct formula *self, const struct term *goal)
{
    uint32_t watch = self->clock_count++;
    const struct term *is_now = watch_test(self, (struct clock_test){watch, 0, DBM_ZERO});
    return restarted(self, watch,
                     binary(self, TERM_UNTIL, is_now, binary(self, TERM_AND, goal, is_now)));
}

/* The ruler is never set. A shadow marks its clock by being ahead of it. */
static const struct term *add_reading(struct formula *self, struct reading reading, uint32_t ruler)
{
    uint32_t clock = reading.clock;
    bool is_sweep = self->growth->kind == GROWTH_IN_A_SWEEP;
    struct term *all = new_term(self, TERM_AND, is_sweep ? 4 : 2);
    all->operands[0] = formula_add(self, reading.when);
    all->operands[1] =
        watch_test(self, (struct clock_test){ruler, self->shadows[clock], dbm_strict(0)});
    if (is_sweep) {
        all->operands[2] = watch_test(self, (struct clock_test){ruler, clock, DBM_ZERO});
        all->operands[3] = watch_test(self, (struct clock_test){clock, ruler, DBM_ZERO});
    }
    return all;
}

static uint32_t *add_shadows(struct formula *self, bool are_needed)
{
    size_t clock_count = self->system->network->clock_count;
    uint32_t *watches = POOL_NEW(self->system->pool, uint32_t, clock_count);
    for (size_t i = 0; are_needed && i < clock_count; i++) {
        watches[i] = self->growth->families[i] ? self->clock_count++ : 0;
    }
    return watches;
}

const struct term *formula_add_growth(struct formula *formula, const struct growth_claim *claim)
{
    uint32_t ruler = formula->clock_count++;
    formula->growth = claim;
    formula->shadows = add_shadows(formula, true);
    formula->gains = add_shadows(formula, claim->kind == GROWTH_BY_COPIES);
    struct term *is_read = new_term(formula, TERM_OR, claim->reading_count);
    for (size_t i = 0; i < claim->reading_count; i++) {
        is_read->operands[i] = add_reading(formula, claim->readings[i], ruler);
    }
    const struct term *is_near =
        (claim->kind == GROWTH_IN_A_SWEEP ? eventually_at_once : eventually)(formula, is_read);
    const struct term *lasts = claim->kind == GROWTH_BY_COPIES
                                   ? unary(formula, TERM_GAINFUL, is_near)
                                   : always(formula, is_near);
    if (claim->from != FROM_ANY_VALUE) {
        formula->largest_constant = MAX(formula->largest_constant, claim->from);
        lasts = binary(formula, TERM_AND, lasts,
                       watch_test(formula, (struct clock_test){ruler, 0, dbm_weak(claim->from)}));
    }
    return eventually(formula, unary(formula, TERM_SOME_WATCHES, lasts));
}

static void append_copy(GArray *assignments, uint32_t watch, uint32_t source)
{
    g_array_append_vals(assignments, &(struct clock_assignment){watch, source, 0}, watch != 0);
}

void formula_add_shadows(const struct formula *formula, struct clock_assignment made,
                         GArray *assignments)
{
    const struct growth_claim *claim = formula->growth;
    if (!claim) {
        return;
    }
    bool is_lost = claim->kind == GROWTH_IN_A_SWEEP && made.value &&
                   claim->families[made.clock] == claim->families[made.source];
    append_copy(assignments, formula->shadows[made.clock],
                is_lost ? 0 : formula->shadows[made.source]);
    append_copy(assignments, formula->gains[made.clock],
                (made.value ? formula->shadows : formula->gains)[made.source]);
}

const struct term *formula_add_gain(struct formula *formula, const struct term *after)
{
    g_autoptr(GArray) clearing = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment));
    g_autoptr(GArray) passing = g_array_new(FALSE, FALSE, sizeof(struct clock_assignment));
    for (size_t i = 0; i < formula->system->network->clock_count; i++) {
        append_copy(clearing, formula->gains[i], 0);
        append_copy(passing, formula->shadows[i], formula->gains[i]);
    }
    const struct term *has_gained =
        assigned(formula, (struct clock_assignment *)passing->data, passing->len, after);
    return assigned(formula, (struct clock_assignment *)clearing->data, clearing->len,
                    eventually(formula, has_gained));
}

const struct term *formula_add_lasting(struct formula *formula, const struct term *within,
                                       int64_t duration)
{
    uint32_t watch = formula->divergence_watch;
    const struct term *lasted =
        binary(formula, TERM_AND, within, watch_above(formula, watch, dbm_strict(duration)));
    return restarted(formula, watch, binary(formula, TERM_UNTIL, within, lasted));
}

const struct term *formula_add_difference(struct formula *formula, const struct term *whole,
                                          const struct term *part)
{
    return binary(formula, TERM_AND, whole, negated(formula, part));
}
