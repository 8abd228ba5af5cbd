/* Random integers, conditions, guards and invariants. */
#include "tests/oracle/generator.h"

const struct symbol *generator_bind(struct generator *generator, int min, int max)
{
    const struct symbol *index = toy_declare(
        generator->toy, (struct symbol){.storage = STORAGE_INDEX, .min = min, .max = max});
    generator_show(generator, index);
    return index;
}

const struct symbol *generator_pick(struct generator *generator,
                                    bool (*suits)(const struct symbol *symbol,
                                                  const struct symbol *model),
                                    const struct symbol *model)
{
    const struct symbol *suitable[2 * SCOPE_SYMBOLS];
    int count = 0;
    for (int i = 0; i < generator->scope_count; i++) {
        const struct symbol *symbol = generator->scope[i];
        int weight = symbol->storage == STORAGE_STATE ? 1 : 2;
        while (suits(symbol, model) && weight-- > 0) {
            suitable[count++] = symbol;
        }
    }
    return count ? suitable[draw(generator, 0, count - 1)] : NULL;
}

static bool has_sort_of(const struct symbol *symbol, const struct symbol *model)
{
    return symbol->sort == model->sort;
}

const struct symbol *generator_pick_sort(struct generator *generator, enum sort sort)
{
    return generator_pick(generator, has_sort_of, &(struct symbol){.sort = sort});
}

static bool can_bind_to(const struct symbol *symbol, const struct symbol *reference)
{
    return is_assignable(symbol, reference) && symbol->storage != STORAGE_META &&
           symbol->min == reference->min && symbol->max == reference->max &&
           symbol->is_wide == reference->is_wide && symbol->is_counter == reference->is_counter;
}

static const struct term *draw_constant(struct generator *generator, int least, int most)
{
    return toy_constant(generator->toy, draw(generator, least, most));
}

const struct term *generate_fitted(struct generator *generator, const struct term *term, int min,
                                   int max)
{
    if (term->low >= min && term->high <= max) {
        return term;
    }
    if (term->op == OP_CONSTANT) {
        return draw_constant(generator, min, max);
    }
    if (!generator->toy->is_tchecker && may_use(generator, WITH_DATA, 30)) {
        term = with_constant(generator, OP_MAXIMUM, term, min);
        return with_constant(generator, OP_MINIMUM, term, max);
    }
    int count = max - min + 1;
    if (term->low < 0) {
        term = with_constant(generator, OP_REMAINDER, term, count);
        term = with_constant(generator, OP_ADD, term, count);
    }
    term = with_constant(generator, OP_REMAINDER, term, count);
    return min ? with_constant(generator, OP_ADD, term, min) : term;
}

const struct term *generate_integer_in(struct generator *generator, int depth, int min, int max)
{
    return generate_fitted(generator, generate_integer(generator, depth), min, max);
}

const struct term *generate_name(struct generator *generator, const struct symbol *symbol)
{
    if (!symbol) {
        return NULL;
    }
    const struct term *index = NULL;
    if (symbol->size) {
        index = chance(generator, 35) ? draw_constant(generator, 0, symbol->size - 1)
                                      : generate_integer_in(generator, 0, 0, symbol->size - 1);
    }
    return toy_name(generator->toy, symbol, index);
}

static const struct term *generate_argument(struct generator *generator,
                                            const struct symbol *parameter)
{
    if (parameter->storage != STORAGE_REFERENCE) {
        return generate_integer_in(generator, 0, parameter->min, parameter->max);
    }
    return generate_name(generator, generator_pick(generator, can_bind_to, parameter));
}

const struct term *generate_call(struct generator *generator, bool must_be_pure)
{
    struct toy *toy = generator->toy;
    if (toy->function_count == 0) {
        return NULL;
    }
    struct term call = {.op = OP_CALL,
                        .function = &toy->functions[draw(generator, 0, toy->function_count - 1)]};
    if (call.function->is_pure != must_be_pure) {
        return NULL;
    }
    for (int i = 0; i < call.function->parameter_count; i++) {
        call.operands[i] = generate_argument(generator, call.function->parameters[i]);
        if (!call.operands[i]) {
            return NULL;
        }
    }
    return toy_term(toy, call);
}

const struct term *generate_quantified(struct generator *generator, enum op op,
                                       const struct term *(*body)(struct generator *, int),
                                       int depth)
{
    struct term term = {.op = op, .symbol = generator_bind(generator, 0, draw(generator, 1, 2))};
    term.operands[0] = body(generator, depth);
    generator->scope_count--;
    return toy_term(generator->toy, term);
}

static const struct term *generate_operation(struct generator *generator, int depth)
{
    bool is_tchecker = generator->toy->is_tchecker;
    if (!is_tchecker && may_use(generator, WITH_DATA, 5)) {
        return generate_quantified(generator, OP_SUM, generate_integer, depth - 1);
    }
    const struct term *a = generate_integer(generator, depth - 1);
    enum op op = OP_ADD;
    if (may_use(generator, WITH_DATA, 70)) {
        op = draw(generator, OP_SUBTRACT, is_tchecker ? OP_REMAINDER : OP_MAXIMUM);
    }
    if (op == OP_DIVIDE || op == OP_REMAINDER) {
        return with_constant(generator, op, a, draw(generator, 2, 3));
    }
    const struct term *b = generate_integer(generator, 0);
    if (may_use(generator, WITH_DATA, 15)) {
        return toy_ternary(generator->toy, OP_CHOOSE, generate_condition(generator, 0), a, b);
    }
    return toy_binary(generator->toy, op, a, b);
}

const struct term *generate_integer(struct generator *generator, int depth)
{
    const struct term *term = NULL;
    if (depth > 0 && may_use(generator, WITH_CODE, 30)) {
        term = generate_call(generator, true);
    }
    if (!term && depth > 0 && chance(generator, 65)) {
        term = generate_operation(generator, depth);
    }
    if (!term && chance(generator, 70)) {
        term = generate_name(generator, generator_pick_sort(generator, SORT_INTEGER));
    }
    return term ? term : draw_constant(generator, 0, 3);
}

static const struct term *generate_comparison(struct generator *generator, int depth)
{
    const struct term *left = depth > 0 ? generate_integer(generator, depth) : NULL;
    if (!left || left->op == OP_CONSTANT) {
        left = generate_name(generator, generator_pick_sort(generator, SORT_INTEGER));
    }
    const struct term *right =
        may_use(generator, WITH_DATA, 25)
            ? generate_integer(generator, 0)
            : draw_constant(generator, (int)CLAMP(left->low, -1, 3), (int)CLAMP(left->high, -1, 3));
    return toy_binary(generator->toy, draw(generator, OP_LESS, OP_UNEQUAL), left, right);
}

const struct term *generate_condition(struct generator *generator, int depth)
{
    bool is_tchecker = generator->toy->is_tchecker;
    if (depth == 0 || !may_use(generator, WITH_DATA, 30)) {
        return generate_comparison(generator, chance(generator, 50) ? depth : 0);
    }
    if (!is_tchecker && chance(generator, 20)) {
        enum op op = draw(generator, OP_FORALL, OP_EXISTS);
        return generate_quantified(generator, op, generate_condition, depth - 1);
    }
    const struct term *a = generate_condition(generator, depth - 1);
    if (chance(generator, 25)) {
        return toy_unary(generator->toy, OP_NOT, a);
    }
    enum op op = draw(generator, OP_AND, is_tchecker ? OP_AND : OP_IMPLY);
    return toy_binary(generator->toy, op, a, generate_condition(generator, depth - 1));
}

const struct term *generate_clock(struct generator *generator)
{
    bool uses_own = generator->own_clock && chance(generator, 60);
    return generate_name(generator, uses_own ? generator->own_clock
                                             : generator_pick_sort(generator, SORT_CLOCK));
}

const struct term *generate_other_clock(struct generator *generator, const struct term *clock)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        const struct symbol *other = generator_pick_sort(generator, SORT_CLOCK);
        if (other != clock->symbol || other->size) {
            return generate_name(generator, other);
        }
    }
    return NULL;
}

const struct term *generate_bound(struct generator *generator, int least, int most)
{
    return may_use(generator, WITH_VARIABLE_BOUNDS, 45)
               ? generate_integer_in(generator, 1, MIN(least, 0), most)
               : draw_constant(generator, least, most);
}

static const struct term *generate_clock_test(struct generator *generator, enum op relation,
                                              int diagonal_percent)
{
    struct toy *toy = generator->toy;
    struct term test = {.op = OP_CLOCK_TEST, .relation = relation};
    test.operands[0] = generate_clock(generator);
    if (!test.operands[0]) {
        return NULL;
    }
    if (may_use(generator, WITH_DIAGONALS, diagonal_percent)) {
        test.operands[1] = generate_other_clock(generator, test.operands[0]);
    }
    int least = relation == OP_LESS || chance(generator, 80);
    test.operands[2] = test.operands[1] ? generate_bound(generator, -2, 2)
                                        : generate_bound(generator, least, generator->largest);
    test.is_mirrored = !toy->is_tchecker && chance(generator, 15);
    return toy_term(toy, test);
}

static const struct term *generate_upper_bound(struct generator *generator, int diagonal_percent)
{
    enum op relation = chance(generator, 25) ? OP_LESS : OP_AT_MOST;
    return generate_clock_test(generator, relation, diagonal_percent);
}

static const struct term *generate_any_bound(struct generator *generator, int diagonal_percent)
{
    enum op relation = draw(generator, OP_LESS, OP_GREATER);
    return generate_clock_test(generator, relation, diagonal_percent);
}

/* A clock test, which UPPAAL also allows under a condition or a quantifier. */
static const struct term *generate_constraint(struct generator *generator,
                                              const struct term *(*test)(struct generator *, int),
                                              int diagonal_percent)
{
    struct toy *toy = generator->toy;
    if (toy->is_tchecker || !generator_pick_sort(generator, SORT_CLOCK)) {
        return test(generator, diagonal_percent);
    }
    if (may_use(generator, WITH_CLOCK_ARRAYS, 10)) {
        return generate_quantified(generator, OP_FORALL, test, diagonal_percent);
    }
    const struct term *term = test(generator, diagonal_percent);
    if (may_use(generator, WITH_VARIABLE_BOUNDS, 25)) {
        enum op op = draw(generator, OP_OR, OP_IMPLY);
        return toy_binary(toy, op, generate_condition(generator, 0), term);
    }
    return term;
}

const struct term *generate_guard(struct generator *generator, bool may_read_clocks)
{
    const struct term *guard = chance(generator, 25) ? generate_condition(generator, 1) : NULL;
    for (int percent = 60; may_read_clocks && chance(generator, percent); percent /= 2) {
        const struct term *test = generate_constraint(generator, generate_any_bound, 45);
        guard = chance(generator, 50) ? toy_join(generator->toy, OP_AND, guard, test)
                                      : toy_join(generator->toy, OP_AND, test, guard);
    }
    return guard;
}

const struct term *generate_invariant(struct generator *generator)
{
    struct toy *toy = generator->toy;
    const struct term *invariant = chance(generator, 8) ? generate_condition(generator, 1) : NULL;
    if (toy->is_tchecker && chance(generator, 12)) {
        invariant = toy_join(toy, OP_AND, invariant, generate_any_bound(generator, 30));
    }
    for (int percent = generator->invariant_percent; chance(generator, percent); percent /= 5) {
        invariant = toy_join(toy, OP_AND, invariant,
                             generate_constraint(generator, generate_upper_bound, 15));
    }
    return invariant;
}
