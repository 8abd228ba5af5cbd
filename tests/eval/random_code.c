#include "tests/eval/random_code.h"

enum { GLOBALS = 6, ARRAY_LENGTH = 3, LOCALS = 4, FUNCTIONS = 3, EDGES = 4, MAX_ROUNDS = 3 };

struct writer {
    struct network *network;
    GRand *random;
    const struct function *function; /* being written, or NULL in an edge */
    uint32_t first_local;
    bool is_pure;
};

static const struct expr *value(struct writer *self, int depth);

static int pick(struct writer *self, int count)
{
    return g_rand_int_range(self->random, 0, count);
}

static const struct expr *number(struct writer *self, int32_t constant)
{
    return expr_constant(self->network, constant);
}

static uint32_t new_cell(struct writer *self, enum cell_kind kind, int32_t min, int32_t max)
{
    return network_add_cell(self->network,
                            (struct cell){.name = "v", .min = min, .max = max, .kind = kind});
}

static const struct expr *address(struct writer *self, int depth)
{
    struct network *network = self->network;
    if (self->function && pick(self, 6) == 0) {
        struct expr reference = {.kind = EXPR_REFERENCE,
                                 .value = (int32_t)self->function->parameters[1]};
        return expr_make(network, &reference, NULL, 0);
    }
    bool is_local = self->function && pick(self, 2);
    uint32_t first = is_local ? self->first_local : 0;
    if (depth <= 0 || pick(self, 4)) {
        return expr_cell(network, first + (uint32_t)pick(self, is_local ? LOCALS : GLOBALS));
    }
    const struct expr *index = value(self, depth - 1);
    if (pick(self, 8)) {
        index = expr_binary(network, OP_BIT_AND, index, number(self, 1), (struct span){0});
    }
    return EXPR_NEW(network, (.kind = EXPR_ELEMENT, .array = {0, ARRAY_LENGTH, 1}),
                    expr_cell(network, first), index);
}

static const struct expr *effect(struct writer *self, int depth)
{
    struct network *network = self->network;
    if (network->function_count && pick(self, 3) == 0) {
        uint32_t callee = (uint32_t)pick(self, (int)network->function_count);
        const struct expr *first = value(self, depth - 1);
        const struct expr *second = address(self, depth - 1);
        return EXPR_NEW(network, (.kind = EXPR_CALL, .function = callee), first, second,
                        value(self, depth - 1));
    }
    const struct expr *target = address(self, depth - 1);
    if (pick(self, 2)) {
        return EXPR_NEW(network, (.kind = EXPR_STORE), target, value(self, depth - 1));
    }
    struct expr update = {.kind = EXPR_UPDATE};
    update.update.op = pick(self, 2) ? OP_ADD : OP_SUBTRACT;
    update.update.gives_old = pick(self, 2);
    return expr_make(network, &update, (const struct expr *[]){target, number(self, 1)}, 2);
}

static const struct expr *value(struct writer *self, int depth)
{
    struct network *network = self->network;
    int choice = pick(self, depth > 0 ? 11 : 4);
    if (choice < 4) {
        return choice < 2 ? number(self, pick(self, 5) - (pick(self, 8) == 0))
                          : expr_load(network, address(self, depth), (struct span){0});
    }
    if (choice == 4 && !self->is_pure) {
        return effect(self, depth);
    }
    const struct expr *left = value(self, depth - 1);
    const struct expr *right = value(self, depth - 1);
    if (choice == 5) {
        return pick(self, 2) ? expr_and(network, left, expr_not(network, right))
                             : expr_or(network, left, right);
    }
    if (choice == 6) {
        return EXPR_NEW(network, (.kind = EXPR_CONDITIONAL), left, right, value(self, depth - 1));
    }
    enum operation op = choice < 9 ? OP_LESS + pick(self, 6) : pick(self, OP_LESS);
    return expr_binary(network, op, left, right, (struct span){0});
}

static const struct expr *statement(struct writer *self, int depth);

/* The counter is a local of its own, so the loop ends whatever its body does. */
static const struct expr *loop(struct writer *self, int depth)
{
    struct network *network = self->network;
    uint32_t counter = new_cell(self, CELL_LOCAL, 0, MAX_ROUNDS + 1);
    const struct expr *cell = expr_cell(network, counter);
    const struct expr *round = expr_load(network, cell, (struct span){0});
    const struct expr *use = EXPR_NEW(network, (.kind = EXPR_STORE), address(self, 1), round);
    const struct expr *body =
        EXPR_NEW(network, (.kind = EXPR_SEQUENCE), use, statement(self, depth - 1));
    if (pick(self, 3) == 0) {
        return EXPR_NEW(network, (.kind = EXPR_FOR_EACH, .value = (int32_t)counter), body);
    }
    const struct expr *test = expr_binary(
        network, OP_LESS, round, number(self, pick(self, MAX_ROUNDS + 1)), (struct span){0});
    test = pick(self, 2) ? test : expr_and(network, test, value(self, 1));
    const struct expr *advance =
        EXPR_NEW(network, (.kind = EXPR_UPDATE, .update = {OP_ADD, true}), cell, number(self, 1));
    return EXPR_NEW(network, (.kind = EXPR_SEQUENCE),
                    EXPR_NEW(network, (.kind = EXPR_STORE), cell, number(self, 0)),
                    EXPR_NEW(network, (.kind = pick(self, 3) ? EXPR_WHILE : EXPR_DO_WHILE), test,
                             EXPR_NEW(network, (.kind = EXPR_SEQUENCE), body, advance)));
}

static const struct expr *statement(struct writer *self, int depth)
{
    struct network *network = self->network;
    int choice = depth > 0 ? pick(self, 9) : 0;
    if (choice == 1 && self->function) {
        return EXPR_NEW(network, (.kind = EXPR_RETURN), value(self, 1));
    }
    if (choice == 2) {
        return loop(self, depth);
    }
    if (choice == 3 && self->function) {
        uint32_t ends[] = {0, self->first_local};
        int from = pick(self, 2);
        return EXPR_NEW(network, (.kind = EXPR_COPY, .cells = ARRAY_LENGTH),
                        expr_cell(network, ends[!from]), expr_cell(network, ends[from]));
    }
    if (choice < 5) {
        return effect(self, 2);
    }
    const struct expr *first = statement(self, depth - 1);
    const struct expr *second = statement(self, depth - 1);
    return choice < 7
               ? EXPR_NEW(network, (.kind = EXPR_SEQUENCE), first, second)
               : EXPR_NEW(network, (.kind = EXPR_CONDITIONAL), value(self, 2), first, second);
}

/* int f(int a, int &r, int b), whose parameters are two of its locals. */
static void add_function(struct writer *self)
{
    struct network *network = self->network;
    struct function function = {.parameters = POOL_NEW(network->pool, uint32_t, 3),
                                .parameter_count = 3,
                                .has_result = true,
                                .result = new_cell(self, CELL_LOCAL, -20, 20)};
    self->first_local = (uint32_t)network->cell_count;
    for (int i = 0; i < LOCALS; i++) {
        new_cell(self, CELL_LOCAL, -30, 30);
    }
    function.parameters[0] = self->first_local;
    function.parameters[1] = new_cell(self, CELL_REFERENCE, 0, INT32_MAX);
    function.parameters[2] = self->first_local + LOCALS - 1;
    self->function = &function;
    const struct expr *parts[LOCALS] = {NULL};
    for (uint32_t i = 0; i < LOCALS - 2; i++) {
        parts[i] =
            EXPR_NEW(network, (.kind = EXPR_STORE), expr_cell(network, self->first_local + 1 + i),
                     number(self, pick(self, 3)));
    }
    parts[LOCALS - 2] = statement(self, 3);
    parts[LOCALS - 1] = EXPR_NEW(network, (.kind = EXPR_RETURN), value(self, 1));
    function.body = expr_list(network, EXPR_SEQUENCE, parts, LOCALS);
    self->function = NULL;
    *POOL_APPEND(network->pool, network->functions, network->function_count) = function;
}

struct network *random_code_network(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct network *network = network_new();
    struct writer self = {.network = network, .random = random};
    for (int i = 0; i < GLOBALS; i++) {
        new_cell(&self, CELL_STATE, -9, 40);
    }
    for (int i = 0; i < FUNCTIONS; i++) {
        add_function(&self);
    }
    struct process *process =
        POOL_APPEND(network->pool, network->processes, network->process_count);
    *POOL_APPEND(network->pool, process->locations, process->location_count) =
        (struct location){.is_initial = true, .invariant = number(&self, 1)};
    for (int i = 0; i < EDGES; i++) {
        struct edge *edge = POOL_APPEND(network->pool, process->edges, process->edge_count);
        self.is_pure = true;
        edge->guard = value(&self, 2);
        self.is_pure = false;
        edge->update = statement(&self, 2);
    }
    return network;
}
