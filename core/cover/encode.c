#include "core/cover/encode.h"

#include "core/cover/toolchain.h"

#include <math.h>

enum { TRIVIAL_WEIGHT = 120, SURE_ITERATIONS_PER_BOUND = 64, STEPS_PER_TERM = 8 };

/* Control, on its way into a block or out of a function. */
struct arrival {
    const struct guard *guard;
    const struct edge *edge;
    const struct term **values;
    const struct arrival *next;
};

struct frame {
    const struct function *function;
    const struct model *model; /* may be NULL */
    const struct frame *caller;
    const struct term **values;
    const struct arrival **arrivals; /* by block */
    const struct arrival *returns;
    const struct loop *confinement; /* runs that leave it are dropped */
    uint64_t key;
    unsigned depth;
    double weight_limit;
};

struct encoder {
    const struct encoding_plan *plan;
    const struct program *program;
    struct encoding *encoding;
    struct terms *terms;
    const struct guard *guard; /* NULL where no run is */
    unsigned supposing;        /* inside an iteration that only serves an induction */
    uint64_t steps, random;
};

static uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0xBF58476D1CE4E5B9);
    return (value ^ value >> 29) * UINT64_C(0x94D049BB133111EB) + 1;
}

static const struct term *both(struct encoder *encoder, const struct term *a, const struct term *b)
{
    return term_binary(encoder->terms, OP_AND, a, b);
}

/* Drops the runs that get here without the condition. */
static void assume(struct encoder *encoder, const struct term *condition)
{
    struct terms *terms = encoder->terms;
    const struct term *holds =
        term_binary(terms, OP_OR, term_not(terms, encoder->guard->whole), condition);
    encoder->encoding->clean = both(encoder, encoder->encoding->clean, holds);
    encoder->guard = condition == terms->no ? NULL : encoder->guard;
}

static void cut(struct encoder *encoder)
{
    encoder->encoding->is_cut = true;
    assume(encoder, encoder->terms->no);
}

static void reach_goal(struct encoder *encoder, const struct term *condition)
{
    struct encoding *encoding = encoder->encoding;
    if (!encoder->supposing) {
        condition = both(encoder, encoder->guard->whole, condition);
        encoding->taken = term_binary(encoder->terms, OP_OR, encoding->taken, condition);
        encoding->reached = term_binary(encoder->terms, OP_OR, encoding->reached,
                                        both(encoder, condition, encoding->clean));
    }
}

static const struct term *value_of(struct encoder *encoder, const struct frame *frame, reg value)
{
    if (!frame->values[value]) {
        const struct function *function = frame->function;
        frame->values[value] = term_constant(encoder->terms, function->constants[value],
                                             function->registers[value].width);
    }
    return frame->values[value];
}

/* A new variable, within the range if there is one. */
static const struct term *any_value(struct encoder *encoder, unsigned width,
                                    const struct range *range, uint64_t origin)
{
    const struct term *value = term_variable(encoder->terms, width, origin);
    if (range && range_is_single(range) && range->width == width) {
        return term_constant(encoder->terms, range->low, width);
    }
    if (range && encoder->guard) {
        assume(encoder, term_within(encoder->terms, value, range));
    }
    return value;
}

static void add_arrival(struct encoder *encoder, const struct arrival **list,
                        const struct edge *edge, const struct term **values)
{
    *list = pool_copy(encoder->terms->pool, &(struct arrival){encoder->guard, edge, values, *list},
                      sizeof **list);
}

/* Takes on the guard of all the arrivals together, and returns their values merged. */
static const struct term **merge(struct encoder *encoder, const struct arrival *first, size_t count)
{
    struct terms *terms = encoder->terms;
    const struct guard *common = first->guard;
    uint64_t share = 0;
    for (const struct arrival *arrival = first; arrival; arrival = arrival->next) {
        common = guard_common(common, arrival->guard);
        share += arrival->guard->share;
    }
    const struct term *any = guard_beyond(terms, first->guard, common);
    for (const struct arrival *arrival = first->next; arrival; arrival = arrival->next) {
        const struct term *condition = guard_beyond(terms, arrival->guard, common);
        any = term_binary(terms, OP_OR, any, condition);
        for (size_t i = 0; i < count; i++) {
            first->values[i] = term_select(terms, condition, arrival->values[i], first->values[i]);
        }
    }
    encoder->guard = share == common->share ? common : guard_under(terms, common, any, share);
    return first->values;
}

static void forget(struct encoder *encoder, const struct frame *frame,
                   const struct effects *effects, uint64_t origin)
{
    struct memory *memory = encoder->encoding->memory;
    if (effects->anywhere) {
        memory_forget(memory, encoder->guard, NULL, origin);
    }
    for (uint32_t i = 0; i < encoder->program->object_count; i++) {
        if (effects->objects[i]) {
            memory_forget(memory, encoder->guard, term_constant(encoder->terms, address_of(i), 64),
                          origin);
        }
    }
    for (reg i = 0; frame && i < frame->function->register_count; i++) {
        if (effects->locals[i] && frame->values[i]) {
            memory_forget(memory, encoder->guard, frame->values[i], origin);
        }
    }
}

static void run_function(struct encoder *encoder, struct frame *frame, const struct term **results);

static struct frame new_frame(struct encoder *encoder, const struct function *function,
                              const struct model *model)
{
    struct pool *pool = encoder->terms->pool;
    encoder->steps += function->register_count / STEPS_PER_TERM;
    return (struct frame){function, model,
                          .values = POOL_NEW(pool, const struct term *, function->register_count),
                          .arrivals = POOL_NEW(pool, const struct arrival *, function->block_count),
                          .weight_limit = INFINITY};
}

static bool holds_goal(const struct encoder *encoder, const struct function *function)
{
    return function->reaches[encoder->program->goals[encoder->plan->goal].function->number];
}

struct site {
    struct frame *frame;
    const struct instruction *instruction;
    const struct function *callee; /* NULL for one that is not known */
    const struct model *model;
    uint64_t key;
};

static bool can_unfold(const struct encoder *encoder, const struct site *site)
{
    const struct encoding_plan *plan = encoder->plan;
    const struct function *callee = site->callee;
    if (!callee || callee->is_irreducible || callee->stub) {
        return callee && callee->stub && plan->memory.is_shaped;
    }
    unsigned recursions = 0;
    for (const struct frame *frame = site->frame; frame; frame = frame->caller) {
        recursions += frame->function == callee;
    }
    encoder->encoding->has_hit_bound |= recursions > plan->loop_bound;
    return site->frame->function == encoder->program->driver ||
           (!plan->stubs_callees && site->frame->depth <= plan->depth_limit &&
            recursions <= plan->loop_bound);
}

static bool should_unfold(struct encoder *encoder, const struct site *site)
{
    const struct call *call = site->instruction->call;
    bool is_constant = !site->callee->touches_memory;
    EACH_ITEM (argument, call->arguments, call->argument_count) {
        is_constant &= term_is_constant(value_of(encoder, site->frame, *argument));
    }
    GHashTable *unfolded = encoder->plan->unfolded;
    return !unfolded || is_constant || site->callee->stub ||
           site->callee->weight <= TRIVIAL_WEIGHT ||
           site->frame->function == encoder->program->driver ||
           g_hash_table_contains(unfolded, &site->key);
}

static void unfold(struct encoder *encoder, const struct site *site, const struct term **results)
{
    const struct function *callee = site->callee;
    const struct call *call = site->instruction->call;
    struct frame inner = new_frame(encoder, callee, site->model);
    inner.caller = site->frame;
    inner.key = site->key;
    inner.depth = site->frame->depth + 1;
    if (encoder->plan->lightness > 0 && !holds_goal(encoder, callee) && site->model) {
        inner.weight_limit =
            encoder->plan->lightness * MAX(site->model->light_weight, TRIVIAL_WEIGHT);
    }
    for (size_t i = 0; i < callee->parameter_count; i++) {
        unsigned width = callee->registers[i + 1].width;
        const struct term *given =
            i < call->argument_count ? value_of(encoder, site->frame, call->arguments[i]) : NULL;
        inner.values[i + 1] =
            given && term_width(given) == width ? given : term_variable(encoder->terms, width, 0);
    }
    encoder->encoding->is_cut |= callee->stub != NULL;
    encoder->encoding->unfolded_count += inner.depth > 1;
    run_function(encoder, &inner, results);
}

/* A stub writes into what its arguments point to, and further only if that holds pointers. */
static void forget_for_stub(struct encoder *encoder, const struct site *site, uint64_t origin)
{
    const struct stub *stub = site->callee->stub;
    const struct call *call = site->instruction->call;
    struct effects effects = site->callee->effects;
    bool is_shallow = !stub->signature.is_variadic && !stub->may_call_back &&
                      call->argument_count == stub->signature.parameter_count;
    EACH_ITEM (parameter, stub->signature.parameters, stub->signature.parameter_count) {
        const struct type *type = parameter->type;
        is_shallow &= type->kind == TYPE_POINTER
                          ? !type->target->has_pointers && type->target->kind != TYPE_OPAQUE
                          : type->kind < TYPE_POINTER;
    }
    is_shallow &= stub->signature.result->kind <= TYPE_POINTER;
    effects.anywhere = !is_shallow && (stub->writes_through_pointers || stub->may_call_back);
    forget(encoder, NULL, &effects, origin);
    for (size_t i = 0; is_shallow && i < call->argument_count; i++) {
        if (stub->signature.parameters[i].is_writable) {
            memory_forget(encoder->encoding->memory, encoder->guard,
                          value_of(encoder, site->frame, call->arguments[i]), origin);
        }
    }
}

static void summarise_call(struct encoder *encoder, const struct site *site, bool is_foldable,
                           const struct term **results)
{
    const struct instruction *instruction = site->instruction;
    const struct call *call = instruction->call;
    struct folded_call folded = {site->key, site->callee, NULL, is_foldable};
    uint64_t origin = encoder->encoding->folded->len + 1;
    bool is_open = !site->callee || (site->callee->stub && site->callee->stub->may_call_back);
    bool may_take = site->callee && holds_goal(encoder, site->callee);
    EACH_ITEM (target, call->targets, is_open ? call->target_count : 0) {
        may_take |= holds_goal(encoder, *target);
        forget(encoder, NULL, &(*target)->effects, origin);
    }
    if (may_take && !encoder->plan->stubs_callees) {
        folded.takes_goal = term_variable(encoder->terms, 1, origin);
        reach_goal(encoder, folded.takes_goal);
    }
    g_array_append_val(encoder->encoding->folded, folded);
    if (!site->callee) {
        memory_forget(encoder->encoding->memory, encoder->guard, NULL, origin);
    } else if (site->callee->stub) {
        forget_for_stub(encoder, site, origin);
    } else {
        forget(encoder, NULL, &site->callee->effects, origin);
    }
    const struct register_info *registers = &site->frame->function->registers[instruction->result];
    results[0] =
        any_value(encoder, registers[0].width, site->model ? &site->model->result : NULL, origin);
    results[1] =
        instruction->is_pair ? any_value(encoder, registers[1].width, NULL, origin) : results[0];
}

static void call_one(struct encoder *encoder, struct frame *frame,
                     const struct instruction *instruction, const struct function *callee,
                     const struct arrival **returns)
{
    const struct analysis *analysis = encoder->plan->memory.analysis;
    const struct term **results = POOL_NEW(encoder->terms->pool, const struct term *, 2);
    uint64_t where = (uint64_t)instruction->position.line << 32 | instruction->result << 16 |
                     instruction->position.column;
    struct site site = {frame, instruction, callee,
                        analysis && callee
                            ? analysis_model(analysis, frame->function, instruction->call, callee)
                            : NULL,
                        mix(mix(frame->key + where) + (callee ? callee->number : 0))};
    bool is_foldable = can_unfold(encoder, &site);
    if (is_foldable && should_unfold(encoder, &site)) {
        unfold(encoder, &site, results);
    } else if (!is_foldable && encoder->plan->cuts_loops && !encoder->plan->stubs_callees &&
               (!callee || !(callee->stub || callee->is_irreducible))) {
        cut(encoder);
    } else {
        summarise_call(encoder, &site, is_foldable, results);
    }
    const struct register_info *registers = &frame->function->registers[instruction->result];
    for (reg i = 0; encoder->guard && i <= instruction->is_pair; i++) {
        if (!results[i] || term_width(results[i]) != registers[i].width) {
            results[i] = term_variable(encoder->terms, registers[i].width, 0);
        }
    }
    if (encoder->guard) {
        add_arrival(encoder, returns, NULL, results);
    }
}

static void encode_call(struct encoder *encoder, struct frame *frame,
                        const struct instruction *instruction)
{
    struct terms *terms = encoder->terms;
    const struct call *call = instruction->call;
    const struct guard *before = encoder->guard;
    const struct arrival *returns = NULL;
    const struct term *is_other = terms->yes;
    EACH_ITEM (target, call->targets, call->callee ? 0 : call->target_count) {
        const struct term *is_this = term_with(
            terms, OP_EQ, value_of(encoder, frame, instruction->a), address_of((*target)->object));
        is_other = both(encoder, is_other, term_not(terms, is_this));
        if (is_this != terms->no) {
            encoder->guard =
                guard_under(terms, before, is_this, encoder->random = mix(encoder->random));
            call_one(encoder, frame, instruction, *target, &returns);
        }
    }
    if (is_other != terms->no) {
        encoder->guard = call->callee ? before
                                      : guard_under(terms, before, is_other,
                                                    encoder->random = mix(encoder->random));
        if (!call->callee) {
            assume(encoder, term_with(terms, OP_NE, value_of(encoder, frame, instruction->a), 0));
        }
        if (encoder->guard) {
            call_one(encoder, frame, instruction, call->callee, &returns);
        }
    }
    const struct term **results =
        returns ? merge(encoder, returns, 1 + instruction->is_pair) : NULL;
    for (reg i = 0; results && instruction->result && i <= instruction->is_pair; i++) {
        frame->values[instruction->result + i] = results[i];
    }
    /* Every run that goes no further has been assumed away. */
    encoder->guard = returns ? before : NULL;
}

static const struct term *encode_blind(struct encoder *encoder, struct frame *frame,
                                       const struct instruction *instruction)
{
    struct memory *memory = encoder->encoding->memory;
    unsigned code = instruction->operation.code;
    encoder->encoding->has_blind_spot = true;
    if (code == OP_COPY) {
        memory_forget(memory, encoder->guard, value_of(encoder, frame, instruction->a), 0);
    } else if (code == OP_UNSUPPORTED && encoder->plan->cuts_loops) {
        cut(encoder);
    } else if (code == OP_UNSUPPORTED) {
        /* Assembly can name any variable. */
        memory_forget(memory, encoder->guard, NULL, 0);
        forget(encoder, NULL, &frame->function->effects, 0);
    }
    if (instruction->is_pair) {
        frame->values[instruction->result + 1] = term_variable(
            encoder->terms, frame->function->registers[instruction->result + 1].width, 0);
    }
    return term_variable(encoder->terms, instruction->operation.width, 0);
}

static const struct term *encode_instruction(struct encoder *encoder, struct frame *frame,
                                             const struct instruction *instruction)
{
    struct terms *terms = encoder->terms;
    struct memory *memory = encoder->encoding->memory;
    const struct term *a = value_of(encoder, frame, instruction->a);
    const struct term *b = value_of(encoder, frame, instruction->b);
    const struct term *c = value_of(encoder, frame, instruction->c);
    switch (instruction->operation.code) {
    case OP_SELECT:
        return term_select(terms, a, b, c);
    case OP_ADDRESS:
        return term_resize(terms, memory_number(memory, a), instruction->operation.width);
    case OP_LOCAL:
    case OP_ALLOCATE:
        return memory_allocate(memory, term_resize(terms, a, 64), instruction->is_private);
    case OP_LOAD:
        return memory_load(memory, encoder->guard, a, instruction);
    case OP_STORE:
        memory_store(memory, encoder->guard, a, b, instruction->alignment);
        return NULL;
    case OP_COPY:
    case OP_FILL:
        if (instruction->is_volatile && !encoder->plan->memory.is_shaped) {
            return encode_blind(encoder, frame, instruction);
        }
        encoder->encoding->is_cut |= instruction->is_volatile;
        memory_copy(memory, encoder->guard, a, b, c);
        return NULL;
    case OP_CALL:
        encode_call(encoder, frame, instruction);
        return frame->values[instruction->result];
    case OP_CHECK:
        assume(encoder, instruction->fault == FAULT_NO_RESULT ? terms->yes : a);
        return NULL;
    case OP_GOAL:
        if (encoder->plan->goal - instruction->goal <= instruction->is_pair_of_goals) {
            reach_goal(encoder, encoder->plan->goal == instruction->goal ? a : term_not(terms, a));
        }
        return NULL;
    case OP_FREE:
        return NULL;
    case OP_MATH:
    case OP_SIZE:
    case OP_UNSUPPORTED:
        return encode_blind(encoder, frame, instruction);
    default:
        return term_apply(terms, instruction->operation, a, b);
    }
}

static void follow(struct encoder *encoder, struct frame *frame, const struct edge *edge)
{
    if (frame->confinement &&
        !loop_contains(frame->confinement, &frame->function->blocks[edge->target])) {
        assume(encoder, encoder->terms->no);
        return;
    }
    const struct term **values =
        POOL_NEW(encoder->terms->pool, const struct term *, edge->move_count);
    for (size_t i = 0; i < edge->move_count; i++) {
        values[i] = value_of(encoder, frame, edge->moves[i].from);
    }
    add_arrival(encoder, &frame->arrivals[edge->target], edge, values);
}

/* Sets the condition of each edge, which is false if it is dead or cut. Returns how many remain. */
static size_t open_edges(struct encoder *encoder, const struct frame *frame,
                         const struct block *block, const struct term **conditions)
{
    struct terms *terms = encoder->terms;
    double lightest = INFINITY;
    size_t count = 0;
    conditions[0] = terms->yes;
    for (size_t i = block->edge_count; i-- > 0;) {
        const struct edge *edge = &block->edges[i];
        if (i > 0) {
            conditions[i] =
                term_with(terms, OP_EQ, value_of(encoder, frame, block->value), edge->value);
            conditions[0] = both(encoder, conditions[0], term_not(terms, conditions[i]));
        }
        bool is_open =
            conditions[i] != terms->no && (!frame->model || frame->model->is_live[edge->number]);
        lightest = is_open ? MIN(lightest, edge->weight) : lightest;
    }
    for (size_t i = 0; i < block->edge_count && encoder->guard; i++) {
        const struct edge *edge = &block->edges[i];
        bool is_dead = frame->model && !frame->model->is_live[edge->number];
        bool is_heavy = !is_dead && conditions[i] != terms->no &&
                        edge->weight > MAX(frame->weight_limit, lightest);
        encoder->encoding->is_cut |= is_heavy;
        encoder->encoding->has_cut_weight |= is_heavy;
        if (is_dead || is_heavy) {
            assume(encoder, term_not(terms, conditions[i]));
            conditions[i] = terms->no;
        }
        count += conditions[i] != terms->no;
    }
    return encoder->guard ? count : 0;
}

static void branch(struct encoder *encoder, struct frame *frame, const struct block *block)
{
    g_autofree const struct term **conditions = g_new(const struct term *, block->edge_count);
    size_t count = open_edges(encoder, frame, block, conditions);
    const struct guard *before = encoder->guard;
    uint64_t rest = before ? before->share : 0;
    for (size_t i = 0, left = count; left > 0; i++) {
        if (conditions[i] != encoder->terms->no) {
            uint64_t share = --left ? encoder->random = mix(encoder->random) : rest;
            rest -= share;
            encoder->guard =
                count == 1 ? before : guard_under(encoder->terms, before, conditions[i], share);
            follow(encoder, frame, &block->edges[i]);
        }
    }
}

static bool is_spent(struct encoder *encoder)
{
    enum { STEPS_BETWEEN_CLOCKS = 64 };
    const struct encoding_plan *plan = encoder->plan;
    encoder->encoding->is_too_large |=
        encoder->terms->all->len > plan->term_limit ||
        encoder->steps++ > plan->term_limit * STEPS_PER_TERM ||
        (encoder->steps % STEPS_BETWEEN_CLOCKS == 0 && clock_is_past(plan->deadline));
    return encoder->encoding->is_too_large;
}

static void run_block(struct encoder *encoder, struct frame *frame, const struct block *block)
{
    EACH_ITEM (instruction, block->instructions, block->instruction_count) {
        if (!encoder->guard || is_spent(encoder)) {
            return;
        }
        const struct term *result = encode_instruction(encoder, frame, instruction);
        frame->values[instruction->result] = instruction->result ? result : NULL;
        const struct term *needs = memory_take_needs(encoder->encoding->memory);
        if (encoder->guard) {
            assume(encoder, needs);
        }
    }
    if (!encoder->guard || is_spent(encoder)) {
        return;
    }
    if (block->edge_count > 0) {
        branch(encoder, frame, block);
    } else if (block->returns) {
        const struct term *results[] = {value_of(encoder, frame, block->value),
                                        value_of(encoder, frame, block->second)};
        add_arrival(encoder, &frame->returns, NULL,
                    pool_copy(encoder->terms->pool, results, sizeof results));
    } else {
        assume(encoder, encoder->terms->no);
    }
}

/* Returns one of the edges by which control has come, or NULL if it has not. */
static const struct edge *enter_block(struct encoder *encoder, struct frame *frame, uint32_t block)
{
    const struct arrival *first = g_steal_pointer(&frame->arrivals[block]);
    if (!first || encoder->encoding->is_too_large) {
        return NULL;
    }
    const struct term **values = merge(encoder, first, first->edge->move_count);
    for (size_t i = 0; i < first->edge->move_count; i++) {
        frame->values[first->edge->moves[i].to] = values[i];
    }
    return first->edge;
}

static void run_loop(struct encoder *encoder, struct frame *frame, const struct loop *loop);

/* Runs once through the loop, or the whole function, whose first block has been entered. */
static void run_region(struct encoder *encoder, struct frame *frame, const struct loop *loop)
{
    const struct function *function = frame->function;
    uint32_t first = loop ? loop->header : 0;
    run_block(encoder, frame, &function->blocks[first]);
    for (uint32_t i = first + 1; i < function->block_count; i++) {
        const struct block *block = &function->blocks[i];
        if (!frame->arrivals[i] || !loop_contains(loop, block)) {
            continue;
        }
        if (block->loop != loop) {
            run_loop(encoder, frame, block->loop);
        } else if (enter_block(encoder, frame, i)) {
            run_block(encoder, frame, block);
        }
    }
}

/* Stands for all further iterations: any state within the invariants, then one iteration that goes
 * round, since each of them follows one, then the iteration in question. */
static void summarise_loop(struct encoder *encoder, struct frame *frame, const struct loop *loop,
                           const struct edge *edge)
{
    forget(encoder, frame, &loop->effects, 0);
    EACH_ITEM (move, edge->moves, edge->move_count) {
        frame->values[move->to] =
            any_value(encoder, frame->function->registers[move->to].width,
                      frame->model ? &frame->model->values[move->to] : NULL, 0);
    }
    const struct loop *outer = frame->confinement;
    frame->confinement = loop;
    encoder->supposing++;
    run_region(encoder, frame, loop);
    encoder->supposing--;
    frame->confinement = outer;
    if (enter_block(encoder, frame, loop->header)) {
        run_region(encoder, frame, loop);
    }
    if (enter_block(encoder, frame, loop->header)) {
        assume(encoder, encoder->terms->no);
    }
}

static void run_loop(struct encoder *encoder, struct frame *frame, const struct loop *loop)
{
    const struct encoding_plan *plan = encoder->plan;
    const struct guard *previous = NULL;
    const struct edge *edge = NULL;
    uint64_t uncertain = 0;
    for (uint64_t turn = 0; (edge = enter_block(encoder, frame, loop->header)); turn++) {
        uncertain += encoder->guard != previous;
        previous = encoder->guard;
        if (uncertain <= plan->loop_bound &&
            turn < (uint64_t)plan->loop_bound * SURE_ITERATIONS_PER_BOUND) {
            run_region(encoder, frame, loop);
            continue;
        }
        encoder->encoding->has_hit_bound = true;
        if (plan->cuts_loops) {
            cut(encoder);
        } else {
            summarise_loop(encoder, frame, loop, edge);
        }
    }
}

static void run_function(struct encoder *encoder, struct frame *frame, const struct term **results)
{
    const struct guard *before = encoder->guard;
    run_region(encoder, frame, NULL);
    if (frame->returns) {
        const struct term **merged = merge(encoder, frame->returns, 2);
        results[0] = merged[0];
        results[1] = merged[1];
    }
    encoder->guard = frame->returns ? before : NULL;
}

struct encoding *encode(const struct encoding_plan *plan)
{
    const struct places *places = plan->memory.places;
    struct encoding *encoding = g_new0(struct encoding, 1);
    struct terms *terms = &encoding->terms;
    *terms = terms_new();
    encoding->memory = memory_new(terms, plan->memory);
    encoding->taken = encoding->reached = terms->no;
    encoding->clean = terms->yes;
    encoding->folded = g_array_new(FALSE, FALSE, sizeof(struct folded_call));
    struct encoder encoder = {plan,  places->program,   encoding,
                              terms, guard_root(terms), .random = 1};
    const struct model *model =
        plan->memory.analysis ? analysis_whole(plan->memory.analysis, plan->root) : NULL;
    for (unsigned call = 0; call < plan->call_count && encoder.guard; call++) {
        struct frame frame = new_frame(&encoder, plan->root, model);
        const struct term *results[2];
        for (reg i = 1; i <= plan->root->parameter_count; i++) {
            frame.values[i] = plan->root == places->program->driver
                                  ? term_constant(terms,
                                                  address_of(places->arguments->number) +
                                                      call * places->arguments->type->size,
                                                  64)
                                  : any_value(&encoder, plan->root->registers[i].width,
                                              model ? &model->values[i] : NULL, 0);
        }
        run_function(&encoder, &frame, results);
    }
    encoding->is_cut |= memory_is_narrowed(encoding->memory);
    return encoding;
}

void encoding_free(struct encoding *encoding)
{
    memory_free(encoding->memory);
    terms_clear(&encoding->terms);
    g_array_unref(encoding->folded);
    g_free(encoding);
}
