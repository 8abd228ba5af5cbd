/* The flow of control in a formula: guards, branches and loops. */
#include "core/cover/encoder.h"

#include "core/cover/clock.h"

#include <math.h>

enum { WORK_PER_TERM = 128, SURE_ITERATIONS_PER_BOUND = 64, STEPS_PER_TERM = 8 };

static const struct term *both(struct encoder *encoder, const struct term *a, const struct term *b)
{
    return term_binary(encoder->terms, OP_AND, a, b);
}

void encoder_assume(struct encoder *encoder, const struct term *condition)
{
    struct terms *terms = encoder->terms;
    if (!encoder->guard) {
        return;
    }
    const struct term *holds =
        term_binary(terms, OP_OR, term_not(terms, encoder->guard->whole), condition);
    encoder->encoding->clean = both(encoder, encoder->encoding->clean, holds);
    encoder->guard = condition == terms->no ? NULL : encoder->guard;
}

void encoder_cut(struct encoder *encoder)
{
    encoder->encoding->is_cut = true;
    encoder_assume(encoder, encoder->terms->no);
}

void encoder_reach(struct encoder *encoder, const struct term *condition)
{
    struct encoding *encoding = encoder->encoding;
    if (encoder->guard && !encoder->supposing) {
        encoding->decisive = term_binary(encoder->terms, OP_OR, encoding->decisive, condition);
        condition = both(encoder, encoder->guard->whole, condition);
        encoding->taken = term_binary(encoder->terms, OP_OR, encoding->taken, condition);
        encoding->reached = term_binary(encoder->terms, OP_OR, encoding->reached,
                                        both(encoder, condition, encoding->clean));
    }
}

const struct term *encoder_value(struct encoder *encoder, const struct frame *frame, reg value)
{
    if (!frame->values[value]) {
        const struct function *function = frame->function;
        frame->values[value] = term_constant(encoder->terms, function->constants[value],
                                             function->registers[value].width);
    }
    return frame->values[value];
}

const struct term *encoder_any_value(struct encoder *encoder, unsigned width,
                                     const struct range *range, uint64_t origin)
{
    const struct term *value = term_variable(encoder->terms, width, origin);
    if (range && range_is_single(range) && range->width == width) {
        return term_constant(encoder->terms, range->low, width);
    }
    uint32_t object = range && range->width == width ? analysis_object(encoder->program, range) : 0;
    if (object) {
        value = term_binary(encoder->terms, OP_OFFSET,
                            term_constant(encoder->terms, address_of(object), 64), value);
    }
    if (range) {
        encoder_assume(encoder, term_within(encoder->terms, value, range));
    }
    return value;
}

void encoder_arrive(struct encoder *encoder, const struct arrival **list, const struct edge *edge,
                    const struct term **values)
{
    *list = pool_copy(encoder->terms->pool, &(struct arrival){encoder->guard, edge, values, *list},
                      sizeof **list);
}

const struct term **encoder_merge(struct encoder *encoder, const struct arrival *first,
                                  size_t count)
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

void encoder_forget(struct encoder *encoder, const struct frame *frame,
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

void encoder_forget_shared(struct encoder *encoder, uint64_t origin)
{
    for (uint32_t i = 0; i < encoder->program->object_count; i++) {
        if (encoder->program->objects[i].is_shared) {
            memory_forget(encoder->encoding->memory, encoder->guard,
                          term_constant(encoder->terms, address_of(i), 64), origin);
        }
    }
}

struct frame encoder_frame(struct encoder *encoder, const struct function *function,
                           const struct model *model)
{
    struct pool *pool = encoder->terms->pool;
    encoder->steps += function->register_count / STEPS_PER_TERM;
    return (struct frame){function, model,
                          .values = POOL_NEW(pool, const struct term *, function->register_count),
                          .arrivals = POOL_NEW(pool, const struct arrival *, function->block_count),
                          .weight_limit = INFINITY};
}

bool encoder_is_goal(const struct encoder *encoder, const struct instruction *instruction)
{
    return instruction && instruction->operation.code == OP_GOAL &&
           encoder->plan->goal - instruction->goal <= instruction->is_pair_of_goals;
}

bool encoder_holds_goal(const struct encoder *encoder, const struct function *function)
{
    return function->reaches[encoder->program->goals[encoder->plan->goal].function->number];
}

static void follow(struct encoder *encoder, struct frame *frame, const struct edge *edge)
{
    if (frame->confinement &&
        !loop_contains(frame->confinement, &frame->function->blocks[edge->target])) {
        encoder_assume(encoder, encoder->terms->no);
        return;
    }
    const struct term **values =
        POOL_NEW(encoder->terms->pool, const struct term *, edge->move_count);
    for (size_t i = 0; i < edge->move_count; i++) {
        values[i] = encoder_value(encoder, frame, edge->moves[i].from);
    }
    encoder_arrive(encoder, &frame->arrivals[edge->target], edge, values);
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
                term_with(terms, OP_EQ, encoder_value(encoder, frame, block->value), edge->value);
            conditions[0] = both(encoder, conditions[0], term_not(terms, conditions[i]));
        }
        bool is_open =
            conditions[i] != terms->no && (!frame->model || frame->model->is_live[edge->number]);
        lightest = is_open ? MIN(lightest, edge->weight) : lightest;
    }
    if (encoder->plan->memory.guide) {
        guide_choose(encoder, frame, block, conditions);
    }
    for (size_t i = 0; i < block->edge_count && encoder->guard; i++) {
        const struct edge *edge = &block->edges[i];
        bool is_dead = frame->model && !frame->model->is_live[edge->number];
        bool is_heavy = !is_dead && conditions[i] != terms->no &&
                        edge->weight > MAX(frame->weight_limit, lightest);
        encoder->encoding->is_cut |= is_heavy;
        encoder->encoding->has_cut_weight |= is_heavy;
        if (is_dead || is_heavy) {
            encoder_assume(encoder, term_not(terms, conditions[i]));
            conditions[i] = terms->no;
        }
        count += conditions[i] != terms->no;
    }
    return encoder->guard ? count : 0;
}

static void branch(struct encoder *encoder, struct frame *frame, const struct block *block)
{
    g_autofree const struct term **conditions = ZEROED(const struct term *, block->edge_count);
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
        memory_is_spent(encoder->encoding->memory) ||
        (encoder->steps % STEPS_BETWEEN_CLOCKS == 0 && clock_is_past(plan->deadline));
    return encoder->encoding->is_too_large;
}

static void run_block(struct encoder *encoder, struct frame *frame, const struct block *block)
{
    EACH_ITEM (instruction, block->instructions, block->instruction_count) {
        if (!encoder->guard || is_spent(encoder)) {
            return;
        }
        const struct term *result = encoder_instruction(encoder, frame, instruction);
        frame->values[instruction->result] = instruction->result ? result : NULL;
        const struct term *needs = memory_take_needs(encoder->encoding->memory);
        encoder_assume(encoder, needs);
    }
    if (!encoder->guard || is_spent(encoder)) {
        return;
    }
    if (block->edge_count > 0) {
        branch(encoder, frame, block);
    } else if (block->returns) {
        const struct term *results[] = {encoder_value(encoder, frame, block->value),
                                        encoder_value(encoder, frame, block->second)};
        encoder_arrive(encoder, &frame->returns, NULL,
                       pool_copy(encoder->terms->pool, results, sizeof results));
    } else {
        encoder_assume(encoder, encoder->terms->no);
    }
}

/* Returns one of the edges by which control has come, or NULL if it has not. */
static const struct edge *enter_block(struct encoder *encoder, struct frame *frame, uint32_t block)
{
    const struct arrival *first = g_steal_pointer(&frame->arrivals[block]);
    if (!first || encoder->encoding->is_too_large) {
        return NULL;
    }
    const struct term **values = encoder_merge(encoder, first, first->edge->move_count);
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
    encoder_forget(encoder, frame, &loop->effects, FROM_A_LOOP);
    EACH_ITEM (move, edge->moves, edge->move_count) {
        frame->values[move->to] =
            encoder_any_value(encoder, frame->function->registers[move->to].width,
                              frame->model ? &frame->model->values[move->to] : NULL, FROM_A_LOOP);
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
        encoder_assume(encoder, encoder->terms->no);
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
            encoder_cut(encoder);
        } else {
            summarise_loop(encoder, frame, loop, edge);
        }
    }
}

void encoder_run(struct encoder *encoder, struct frame *frame, const struct term **results)
{
    const struct guard *before = encoder->guard;
    run_region(encoder, frame, NULL);
    if (frame->returns) {
        const struct term **merged = encoder_merge(encoder, frame->returns, 2);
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
    struct memory_settings settings = plan->memory;
    settings.work_limit = (uint64_t)plan->term_limit * WORK_PER_TERM;
    encoding->memory = memory_new(terms, settings);
    encoding->decisive = encoding->taken = encoding->reached = terms->no;
    encoding->clean = terms->yes;
    encoding->folded = g_array_new(FALSE, FALSE, sizeof(struct folded_call));
    struct encoder encoder = {plan,
                              places->program,
                              encoding,
                              terms,
                              guard_root(terms),
                              .random = 1,
                              .leads =
                                  POOL_NEW(terms->pool, bool *, places->program->function_count)};
    const struct model *model =
        plan->memory.analysis ? analysis_whole(plan->memory.analysis, plan->root) : NULL;
    for (unsigned call = 0; call < plan->call_count && encoder.guard; call++) {
        struct frame frame = encoder_frame(&encoder, plan->root, model);
        const struct term *results[2];
        for (reg i = 1; i <= plan->root->parameter_count; i++) {
            frame.values[i] = plan->root == places->program->driver
                                  ? term_constant(terms,
                                                  address_of(places->arguments->number) +
                                                      call * places->arguments->type->size,
                                                  64)
                                  : encoder_any_value(&encoder, plan->root->registers[i].width,
                                                      model ? &model->values[i] : NULL, 0);
        }
        encoder_run(&encoder, &frame, results);
    }
    encoding->is_too_large |= memory_is_spent(encoding->memory);
    encoding->is_cut |=
        memory_is_narrowed(encoding->memory) || encoding->is_too_large || plan->memory.guide;
    return encoding;
}

void encoding_free(struct encoding *encoding)
{
    memory_free(encoding->memory);
    terms_clear(&encoding->terms);
    g_array_unref(encoding->folded);
    g_free(encoding);
}
