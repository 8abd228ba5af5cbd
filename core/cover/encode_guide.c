/* Solving from the nearest test: the formula follows the path of one input, and asks for a turn
 * towards the goal. */
#include "core/cover/encoder.h"

static void fix(struct encoder *encoder, const struct term **term)
{
    encoder_assume(encoder, term_with(encoder->terms, OP_EQ, *term, (*term)->sample));
    *term = term_constant(encoder->terms, (*term)->sample, term_width(*term));
}

static bool reads_table(const struct encoder *encoder, const struct instruction *instruction,
                        uint64_t address)
{
    uint32_t object = address_object(address);
    return instruction->operation.code == OP_LOAD && !instruction->is_pointer && object > 0 &&
           object < encoder->program->object_count &&
           object_is_fixed(&encoder->program->objects[object]);
}

void guide_fix_operands(struct encoder *encoder, const struct frame *frame,
                        const struct instruction *instruction, const struct term **operands)
{
    unsigned code = instruction->operation.code;
    if (code >= OP_MATH && code <= OP_CALL &&
        !reads_table(encoder, instruction, operands[0]->sample)) {
        fix(encoder, &operands[0]);
        fix(encoder, &operands[2]);
    }
    if (code == OP_COPY || code == OP_MATH) {
        fix(encoder, &operands[1]);
    }
    if (code == OP_CALL) {
        frame->values[instruction->a] = operands[0];
    }
}

void guide_wish(struct encoder *encoder, const struct term *condition)
{
    struct encoding *encoding = encoder->encoding;
    const struct term *clean = encoding->clean;
    /* A verdict such as that of strcmp is constant on one path; the turn before it decided. */
    if (condition == encoder->terms->no && encoder->last_turn) {
        encoding->clean = encoder->clean_at_last_turn;
        condition = encoder->last_turn;
    }
    if (!condition->sample) {
        encoder_reach(encoder, condition);
    }
    encoding->clean = clean;
}

static const bool *leads_of(struct encoder *encoder, const struct function *function)
{
    bool **leads = &encoder->leads[function->number];
    bool grew = !*leads;
    *leads = *leads ? *leads : POOL_NEW(encoder->terms->pool, bool, function->block_count);
    while (grew) {
        grew = false;
        for (size_t i = function->block_count; i-- > 0;) {
            const struct block *block = &function->blocks[i];
            bool is_lead = false;
            EACH_ITEM (edge, block->edges, block->edge_count) {
                is_lead |= (*leads)[edge->target];
            }
            EACH_ITEM (instruction, block->instructions, block->instruction_count) {
                const struct call *call =
                    instruction->operation.code == OP_CALL ? instruction->call : NULL;
                is_lead |= encoder_is_goal(encoder, instruction);
                for (size_t k = 0; call && k < call->target_count; k++) {
                    is_lead |= encoder_holds_goal(encoder, call->targets[k]);
                }
            }
            grew |= is_lead && !(*leads)[i];
            (*leads)[i] = is_lead;
        }
    }
    return *leads;
}

/* Where the edge comes out, past a block that only computes. */
static uint32_t far_end(const struct function *function, const struct edge *edge)
{
    const struct block *block = &function->blocks[edge->target];
    bool only_computes = block->edge_count == 1 && block->entry_count == 1;
    EACH_ITEM (instruction, block->instructions, block->instruction_count) {
        unsigned code = instruction->operation.code;
        only_computes &= code <= OP_SELECT || code == OP_CHECK;
    }
    return only_computes ? block->edges->target : edge->target;
}

/* Such as the step of a CRC: fixing its outcome would fix the data. */
static bool rejoins_at_once(const struct function *function, const struct block *block)
{
    uint32_t end = far_end(function, block->edges);
    return block->edge_count == 2 && end == far_end(function, block->edges + 1) &&
           function->blocks[end].loop == block->loop && function->blocks + end > block;
}

void guide_choose(struct encoder *encoder, const struct frame *frame, const struct block *block,
                  const struct term **conditions)
{
    const struct function *function = frame->function;
    if (block->edge_count == 1 || rejoins_at_once(function, block)) {
        return;
    }
    size_t taken = block->edge_count - 1;
    while (taken > 0 && !conditions[taken]->sample) {
        taken--;
    }
    const bool *leads = leads_of(encoder, function);
    for (size_t i = 0; i < block->edge_count; i++) {
        uint32_t target = block->edges[i].target;
        const struct instruction *first = function->blocks[target].instructions;
        bool is_case = encoder_is_goal(encoder, first) && !first->is_pair_of_goals;
        if (i != taken && (is_case || (leads[target] && !leads[block->edges[taken].target]))) {
            guide_wish(encoder, conditions[i]);
        }
    }
    if (!term_is_constant(conditions[taken])) {
        encoder->last_turn = term_not(encoder->terms, conditions[taken]);
        encoder->clean_at_last_turn = encoder->encoding->clean;
    }
    encoder_assume(encoder, conditions[taken]);
    for (size_t i = 0; i < block->edge_count; i++) {
        conditions[i] = i == taken ? encoder->terms->yes : encoder->terms->no;
    }
}
