/* Random updates and functions. */
#include "tests/oracle/generator.h"

static bool is_local(const struct symbol *symbol, const struct symbol *model)
{
    return symbol->sort == model->sort && symbol->storage == STORAGE_LOCAL;
}

/* Copies with offsets and diagonals together have no finite region graph if they form a cycle. */
static const struct term *generate_copy(struct generator *generator, const struct term *clock)
{
    bool has_diagonals = has_feature(generator, WITH_DIAGONALS);
    const struct term *source = has_diagonals || chance(generator, 85)
                                    ? generate_other_clock(generator, clock)
                                    : generate_clock(generator);
    if (!source || (generator->copies_rise && (clock->symbol->storage == STORAGE_REFERENCE ||
                                               source->symbol->storage == STORAGE_REFERENCE))) {
        return NULL;
    }
    bool rises = generator->copies_rise && source->symbol != clock->symbol;
    bool swaps = rises && source->symbol->address > clock->symbol->address;
    bool has_offset = (!has_diagonals || rises) && chance(generator, 60);
    const struct term *offset =
        has_offset ? generate_bound(generator, 1, 2) : toy_constant(generator->toy, 0);
    return toy_ternary(generator->toy, OP_SET_CLOCK, swaps ? source : clock, swaps ? clock : source,
                       offset);
}

static const struct term *generate_clock_assignment(struct generator *generator)
{
    const struct term *clock = generate_clock(generator);
    if (!clock) {
        return NULL;
    }
    if (may_use(generator, WITH_COPIES, 40)) {
        return generate_copy(generator, clock);
    }
    const struct term *value = may_use(generator, WITH_OFFSETS, 40)
                                   ? generate_bound(generator, 1, generator->largest)
                                   : toy_constant(generator->toy, 0);
    return toy_ternary(generator->toy, OP_SET_CLOCK, clock, NULL, value);
}

static const struct term *generate_assignment(struct generator *generator,
                                              const struct symbol *symbol)
{
    const struct term *target = generate_name(generator, symbol);
    int depth = has_feature(generator, WITH_DATA) ? draw(generator, 1, 2) : 1;
    const struct term *value = chance(generator, 25) ? with_constant(generator, OP_ADD, target, 1)
                                                     : generate_integer(generator, depth);
    return toy_binary(generator->toy, OP_ASSIGN, target,
                      generate_fitted(generator, value, symbol->min, symbol->max));
}

/* A step that stays in range if `*room` holds. */
static const struct term *generate_step(struct generator *generator, const struct symbol *symbol,
                                        const struct term **room)
{
    const struct term *target = generate_name(generator, symbol);
    int step = draw(generator, 1, chance(generator, 80) ? 1 : 2);
    if (chance(generator, 40)) {
        *room = with_constant(generator, OP_AT_LEAST, target, symbol->min + step);
        return with_constant(generator, OP_INCREASE, target, -step);
    }
    *room = with_constant(generator, OP_LESS, target, symbol->max - step + 1);
    return with_constant(generator, OP_INCREASE, target, step);
}

static bool is_pure(const struct generator *generator)
{
    return generator->function && generator->function->is_pure;
}

/* `*room` becomes a test that should come first, or stays NULL. */
static const struct term *generate_write(struct generator *generator, const struct term **room)
{
    const struct symbol *symbol =
        generator_pick(generator, is_pure(generator) ? is_local : is_assignable,
                       &(struct symbol){.sort = SORT_INTEGER});
    bool may_step = (!symbol->is_wide || symbol->is_counter) && symbol->storage != STORAGE_META;
    if (may_step && chance(generator, symbol->is_counter ? 70 : 25)) {
        return generate_step(generator, symbol, room);
    }
    return generate_assignment(generator, symbol);
}

/* NULL if it draws a function that does not suit. */
static const struct term *generate_effectful_call(struct generator *generator)
{
    const struct term *call = generate_call(generator, false);
    if (!call || !call->function->result) {
        return call;
    }
    /* With an index in the target, the outcome would depend on the order of evaluation. */
    const struct symbol *symbol =
        generator_pick(generator, is_assignable, &(struct symbol){.sort = SORT_INTEGER});
    if (symbol->size) {
        return call;
    }
    return toy_binary(generator->toy, OP_ASSIGN, toy_name(generator->toy, symbol, NULL),
                      generate_fitted(generator, call, symbol->min, symbol->max));
}

static const struct term *generate_return(struct generator *generator)
{
    const struct symbol *result = generator->function->result;
    return toy_unary(generator->toy, OP_RETURN,
                     result ? generate_integer_in(generator, 1, result->min, result->max) : NULL);
}

static const struct term *generate_block(struct generator *generator, int depth);

static const struct term *generate_branch(struct generator *generator, int depth)
{
    struct toy *toy = generator->toy;
    const struct term *condition = generate_condition(generator, 1);
    const struct term *then = generate_block(generator, depth);
    if (generator->function && chance(generator, 55)) {
        const struct term *first = chance(generator, 50) ? then : NULL;
        then = toy_join(toy, OP_SEQUENCE, first, generate_return(generator));
    }
    return toy_ternary(toy, OP_IF, condition, then,
                       chance(generator, 35) ? generate_block(generator, depth) : NULL);
}

static const struct term *generate_loop(struct generator *generator, int depth)
{
    if (!generator->toy->is_tchecker && chance(generator, 50)) {
        return generate_quantified(generator, OP_FOR, generate_block, depth);
    }
    struct term loop = {.op = OP_WHILE, .operands = {generate_integer_in(generator, 1, 0, 3)}};
    loop.symbol = generator_bind(generator, 0, 2);
    loop.operands[1] = generate_block(generator, depth);
    generator->scope_count--;
    return toy_term(generator->toy, loop);
}

static const struct term *generate_statement(struct generator *generator, int depth)
{
    if (depth > 0 && chance(generator, 60)) {
        return chance(generator, 55) ? generate_branch(generator, depth - 1)
                                     : generate_loop(generator, depth - 1);
    }
    const struct term *statement = NULL, *room = NULL;
    if (!is_pure(generator) && chance(generator, 60)) {
        statement = chance(generator, 30) ? generate_effectful_call(generator)
                                          : generate_clock_assignment(generator);
    }
    statement = statement ? statement : generate_write(generator, &room);
    return room ? toy_binary(generator->toy, OP_IF, room, statement) : statement;
}

static const struct term *generate_block(struct generator *generator, int depth)
{
    const struct term *first = generate_statement(generator, depth);
    return toy_join(generator->toy, OP_SEQUENCE, first,
                    chance(generator, 40) ? generate_statement(generator, depth) : NULL);
}

static const struct term *generate_edge_write(struct generator *generator,
                                              const struct term **guard)
{
    const struct term *room = NULL, *write = generate_write(generator, &room);
    if (guard && chance(generator, 90)) {
        *guard = toy_join(generator->toy, OP_AND, *guard, room);
    }
    return write;
}

const struct term *generate_update(struct generator *generator, const struct term **guard)
{
    struct toy *toy = generator->toy;
    const struct term *update = NULL;
    for (int percent = 80; chance(generator, percent); percent -= 30) {
        const struct term *next = NULL;
        if (may_use(generator, WITH_CODE, 65)) {
            next = toy->is_tchecker ? generate_statement(generator, 2)
                                    : generate_effectful_call(generator);
        }
        if (!next) {
            next = chance(generator, has_feature(generator, WITH_CROWD) ? 25 : 60)
                       ? generate_clock_assignment(generator)
                       : generate_edge_write(generator, guard);
        }
        update = toy_join(toy, OP_SEQUENCE, update, next);
    }
    return update;
}

/* A scalar of a small type, which may be that of a variable in scope. */
static struct symbol draw_type(struct generator *generator, enum storage storage)
{
    const struct symbol *model =
        generator_pick(generator, is_assignable, &(struct symbol){.sort = SORT_INTEGER});
    if (storage != STORAGE_REFERENCE && chance(generator, 50)) {
        return (struct symbol){.storage = storage, .max = 3, .is_wide = chance(generator, 50)};
    }
    return (struct symbol){.storage = storage,
                           .min = model->min,
                           .max = model->max,
                           .is_wide = model->is_wide,
                           .is_counter = model->is_counter};
}

static struct symbol draw_parameter(struct generator *generator)
{
    if (!is_pure(generator) && chance(generator, 35)) {
        return (struct symbol){.sort = SORT_CLOCK, .storage = STORAGE_REFERENCE};
    }
    return draw_type(generator, chance(generator, 50) ? STORAGE_REFERENCE : STORAGE_LOCAL);
}

void generate_function(struct generator *generator)
{
    struct toy *toy = generator->toy;
    int outer_count = generator->scope_count;
    struct toy_function *function = &toy->functions[toy->function_count];
    function->number = toy->function_count;
    function->is_pure = function->number > 0 && chance(generator, 45);
    generator->function = function;
    if (function->is_pure || chance(generator, 30)) {
        function->result = toy_declare(toy, draw_type(generator, STORAGE_LOCAL));
    }
    function->parameter_count = draw(generator, 0, TOY_OPERANDS);
    for (int i = 0; i < function->parameter_count; i++) {
        function->parameters[i] = toy_declare(toy, draw_parameter(generator));
        generator_show(generator, function->parameters[i]);
    }
    struct symbol local = draw_type(generator, STORAGE_LOCAL);
    local.initial[0] = draw(generator, local.min, local.max);
    function->local = toy_declare(toy, local);
    generator_show(generator, function->local);
    function->body = generate_block(generator, 2);
    if (function->result) {
        function->body = toy_join(toy, OP_SEQUENCE, function->body, generate_return(generator));
    }
    generator->function = NULL;
    generator->scope_count = outer_count;
    toy->function_count++;
}
