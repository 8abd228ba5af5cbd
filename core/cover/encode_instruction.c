/* What one instruction adds to a formula. */
#include "core/cover/encoder.h"

static const struct term *encode_blind(struct encoder *encoder, struct frame *frame,
                                       const struct instruction *instruction)
{
    struct memory *memory = encoder->encoding->memory;
    unsigned code = instruction->operation.code;
    encoder->encoding->has_blind_spot = true;
    if (code == OP_COPY) {
        memory_forget(memory, encoder->guard, encoder_value(encoder, frame, instruction->a), 0);
    } else if (code == OP_UNSUPPORTED && encoder->plan->cuts_loops) {
        encoder_cut(encoder);
    } else if (code == OP_UNSUPPORTED) {
        /* Assembly can name any variable. */
        memory_forget(memory, encoder->guard, NULL, 0);
        encoder_forget(encoder, NULL, &frame->function->effects, 0);
    }
    if (instruction->is_pair) {
        frame->values[instruction->result + 1] = term_variable(
            encoder->terms, frame->function->registers[instruction->result + 1].width, 0);
    }
    return term_variable(encoder->terms, instruction->operation.width, 0);
}

static void yield(struct encoder *encoder)
{
    if (encoder->plan->memory.is_shaped) {
        encoder->encoding->is_cut = true;
        return;
    }
    memory_forget_escaped(encoder->encoding->memory, encoder->guard, 0);
    encoder_forget_shared(encoder, 0);
}

const struct term *encoder_instruction(struct encoder *encoder, struct frame *frame,
                                       const struct instruction *instruction)
{
    struct terms *terms = encoder->terms;
    struct memory *memory = encoder->encoding->memory;
    const struct term *operands[] = {encoder_value(encoder, frame, instruction->a),
                                     encoder_value(encoder, frame, instruction->b),
                                     encoder_value(encoder, frame, instruction->c)};
    bool is_guided = encoder->plan->memory.guide;
    if (is_guided) {
        guide_fix_operands(encoder, frame, instruction, operands);
    }
    const struct term *a = operands[0];
    const struct term *b = operands[1];
    const struct term *c = operands[2];
    if (!encoder->guard) {
        return NULL;
    }
    switch (instruction->operation.code) {
    case OP_SELECT:
        return term_select(terms, a, b, c);
    case OP_ADDRESS:
        return term_resize(terms, memory_number(memory, a), instruction->operation.width);
    case OP_POINTER:
        return memory_pointer(memory, term_resize(terms, a, 64));
    case OP_SETJMP:
        return term_constant(terms, 0, instruction->operation.width);
    case OP_LONGJMP:
        encoder_assume(encoder, terms->no);
        return NULL;
    case OP_YIELD:
        yield(encoder);
        return NULL;
    case OP_LOCAL:
    case OP_ALLOCATE:
        return memory_allocate(memory, term_resize(terms, a, 64), instruction->is_private);
    case OP_LOAD:
        return memory_load(memory, encoder->guard, a, instruction);
    case OP_STORE:
        memory_store(memory, encoder->guard, a, b, instruction);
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
        encoder_call(encoder, frame, instruction);
        return frame->values[instruction->result];
    case OP_CHECK:
        if (is_guided && !a->sample && encoder->guard->depth == 0) {
            guide_wish(encoder, a);
            a = terms->no;
        }
        if (fault_ends_every_run(instruction->fault) || encoder->plan->memory.is_shaped) {
            encoder->encoding->is_cut |= !fault_ends_every_run(instruction->fault);
            encoder_assume(encoder, a);
        }
        return NULL;
    case OP_GOAL:
        if (encoder_is_goal(encoder, instruction)) {
            (is_guided ? guide_wish : encoder_reach)(
                encoder, encoder->plan->goal == instruction->goal ? a : term_not(terms, a));
        }
        return NULL;
    case OP_FREE:
        return NULL;
    case OP_MATH:
        return is_guided ? term_constant(terms, instruction_math(instruction, a->sample, b->sample),
                                         instruction->operation.width)
                         : encode_blind(encoder, frame, instruction);
    case OP_SIZE:
    case OP_UNSUPPORTED:
        return encode_blind(encoder, frame, instruction);
    default:
        return instruction->is_pointer ? memory_relate(memory, instruction->operation, a, b)
                                       : term_apply(terms, instruction->operation, a, b);
    }
}
