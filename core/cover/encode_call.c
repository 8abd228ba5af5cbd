#include "core/cover/encoder.h"

enum { TRIVIAL_WEIGHT = 120 };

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
        is_constant &= term_is_constant(encoder_value(encoder, site->frame, *argument));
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
    struct frame inner = encoder_frame(encoder, callee, site->model);
    inner.caller = site->frame;
    inner.key = site->key;
    inner.depth = site->frame->depth + 1;
    if (encoder->plan->lightness > 0 && !encoder_holds_goal(encoder, callee) && site->model) {
        inner.weight_limit =
            encoder->plan->lightness * MAX(site->model->light_weight, TRIVIAL_WEIGHT);
    }
    for (size_t i = 0; i < callee->parameter_count; i++) {
        unsigned width = callee->registers[i + 1].width;
        const struct term *given = i < call->argument_count
                                       ? encoder_value(encoder, site->frame, call->arguments[i])
                                       : NULL;
        inner.values[i + 1] =
            given && term_width(given) == width ? given : term_variable(encoder->terms, width, 0);
    }
    encoder->encoding->is_cut |= callee->stub != NULL;
    encoder->encoding->unfolded_count += inner.depth > 1;
    encoder_run(encoder, &inner, results);
}

/* A stub writes into what its arguments point to, and further if that holds pointers or if it may
 * have kept some. */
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
    encoder_forget(encoder, NULL, &effects, origin);
    if (!effects.anywhere && (stub->lets_others_run || stub->reuses_memory)) {
        memory_forget_escaped(encoder->encoding->memory, encoder->guard, origin);
    }
    for (size_t i = 0; is_shallow && i < call->argument_count; i++) {
        if (stub->signature.parameters[i].is_writable) {
            memory_forget(encoder->encoding->memory, encoder->guard,
                          encoder_value(encoder, site->frame, call->arguments[i]), origin);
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
    bool may_take = site->callee && encoder_holds_goal(encoder, site->callee);
    EACH_ITEM (target, call->targets, is_open ? call->target_count : 0) {
        may_take |= encoder_holds_goal(encoder, *target);
        encoder_forget(encoder, NULL, &(*target)->effects, origin);
    }
    if (may_take && !encoder->plan->stubs_callees) {
        folded.takes_goal = term_variable(encoder->terms, 1, origin);
        encoder_reach(encoder, folded.takes_goal);
    }
    g_array_append_val(encoder->encoding->folded, folded);
    if (!site->callee) {
        memory_forget(encoder->encoding->memory, encoder->guard, NULL, origin);
        encoder_forget_shared(encoder, origin);
    } else if (site->callee->stub) {
        forget_for_stub(encoder, site, origin);
    } else {
        encoder_forget(encoder, NULL, &site->callee->effects, origin);
    }
    const struct register_info *registers = &site->frame->function->registers[instruction->result];
    results[0] = encoder_any_value(encoder, registers[0].width,
                                   site->model ? &site->model->result : NULL, origin);
    results[1] = instruction->is_pair ? encoder_any_value(encoder, registers[1].width, NULL, origin)
                                      : results[0];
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
        encoder_cut(encoder);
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
        encoder_arrive(encoder, returns, NULL, results);
    }
}

void encoder_call(struct encoder *encoder, struct frame *frame,
                  const struct instruction *instruction)
{
    struct terms *terms = encoder->terms;
    const struct call *call = instruction->call;
    const struct guard *before = encoder->guard;
    const struct arrival *returns = NULL;
    const struct term *is_other = terms->yes;
    EACH_ITEM (target, call->targets, call->callee ? 0 : call->target_count) {
        const struct term *is_this =
            term_with(terms, OP_EQ, encoder_value(encoder, frame, instruction->a),
                      address_of((*target)->object));
        is_other = term_binary(terms, OP_AND, is_other, term_not(terms, is_this));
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
            encoder_assume(
                encoder, term_with(terms, OP_NE, encoder_value(encoder, frame, instruction->a), 0));
        }
        if (encoder->guard) {
            call_one(encoder, frame, instruction, call->callee, &returns);
        }
    }
    const struct term **results =
        returns ? encoder_merge(encoder, returns, 1 + instruction->is_pair) : NULL;
    for (reg i = 0; results && instruction->result && i <= instruction->is_pair; i++) {
        frame->values[instruction->result + i] = results[i];
    }
    /* Every run that goes no further has been assumed away. */
    encoder->guard = returns ? before : NULL;
}
