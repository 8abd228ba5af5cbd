/* The blocks and edges of a function. */
#include "core/cover/coding.h"
#include "core/cover/values.h"

#include <string.h>

/* The fault that a block of the sanitizer reports, or FAULT_NONE for any other block. */
static enum fault trap_of(LLVMBasicBlockRef block)
{
    /* By the numbers of clang's handlers. */
    static const enum fault faults[] = {
        [0] = FAULT_OVERFLOW,       [1] = FAULT_EXIT,           [3] = FAULT_DIVISION,
        [5] = FAULT_CONVERSION,     [12] = FAULT_OVERFLOW,      [13] = FAULT_OVERFLOW,
        [16] = FAULT_NULL_ARGUMENT, [17] = FAULT_NULL_ARGUMENT, [18] = FAULT_BOUNDS,
        [20] = FAULT_SHIFT,         [21] = FAULT_OVERFLOW};
    LLVMValueRef first = LLVMIsACallInst(LLVMGetFirstInstruction(block));
    if (!first || strcmp(value_name(LLVMGetCalledValue(first)), "llvm.ubsantrap") != 0) {
        return FAULT_NONE;
    }
    uint64_t kind = LLVMConstIntGetZExtValue(LLVMGetOperand(first, 0));
    return kind < G_N_ELEMENTS(faults) && faults[kind] ? faults[kind] : FAULT_UNDEFINED;
}

static enum fault checked_by(LLVMValueRef end)
{
    return LLVMIsABranchInst(end) && LLVMIsConditional(end) ? trap_of(LLVMGetSuccessor(end, 1))
                                                            : FAULT_NONE;
}

/* The block that always follows this one, and only this one; or NULL. */
static LLVMBasicBlockRef continuation(LLVMBasicBlockRef block)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsABranchInst(end) || (LLVMIsConditional(end) && !checked_by(end))) {
        return NULL;
    }
    LLVMBasicBlockRef next = LLVMGetSuccessor(end, 0);
    return value_only_user(LLVMBasicBlockAsValue(next)) &&
                   !LLVMIsAPHINode(LLVMGetFirstInstruction(next))
               ? next
               : NULL;
}

static unsigned successor_count(LLVMValueRef end)
{
    return checked_by(end) ? 1 : LLVMGetNumSuccessors(end);
}

static void order_blocks(LLVMBasicBlockRef block, GHashTable *seen, GPtrArray *postorder)
{
    if (g_hash_table_add(seen, block)) {
        LLVMBasicBlockRef last = block;
        while (continuation(last)) {
            last = continuation(last);
        }
        LLVMValueRef end = LLVMGetBasicBlockTerminator(last);
        for (unsigned i = successor_count(end); i-- > 0;) {
            order_blocks(LLVMGetSuccessor(end, i), seen, postorder);
        }
        g_ptr_array_add(postorder, block);
    }
}

static void add_edge(struct coding *coding, LLVMBasicBlockRef from, LLVMBasicBlockRef to,
                     uint64_t value)
{
    struct edge edge = {(uint32_t)coding->function->edge_count++,
                        *(uint32_t *)g_hash_table_lookup(coding->numbers, to), .value = value};
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        unsigned i = 0;
        while (LLVMGetIncomingBlock(phi, i) != from) {
            i++;
        }
        struct move move = {coding_register(coding, phi),
                            coding_register(coding, LLVMGetIncomingValue(phi, i))};
        for (reg part = 0; part <= coding_is_pair(coding, LLVMTypeOf(phi)); part++) {
            *POOL_APPEND(coding->pool, edge.moves, edge.move_count) =
                (struct move){move.to + part, move.from + part};
        }
    }
    *POOL_APPEND(coding->pool, coding->block->edges, coding->block->edge_count) = edge;
}

static void lower_end(struct coding *coding, LLVMBasicBlockRef from, LLVMValueRef end)
{
    struct block *block = coding->block;
    LLVMOpcode opcode = value_opcode(end);
    unsigned count = successor_count(end);
    block->position = coding->position;
    if (opcode == LLVMRet) {
        block->returns = true;
        block->value = LLVMGetNumOperands(end) ? coding_operand(coding, end, 0) : 0;
        block->second = block->value && coding_is_pair(coding, LLVMTypeOf(LLVMGetOperand(end, 0)))
                            ? block->value + 1
                            : 0;
    } else if (opcode == LLVMSwitch || (opcode == LLVMBr && count > 1)) {
        block->value = opcode == LLVMBr ? coding_register(coding, LLVMGetCondition(end))
                                        : coding_operand(coding, end, 0);
    } else if (opcode != LLVMBr && opcode != LLVMUnreachable) {
        coding->lowering->program->defies_proof = "a computed goto";
        coding_emit(coding, OP_UNSUPPORTED, 0, 0, 0)->what = "a computed goto";
        block->value = coding_constant(coding, 0, 64);
    }
    for (unsigned i = 0; i < count; i++) {
        uint64_t value = 0;
        if (opcode == LLVMSwitch && i > 0 &&
            !lower_constant(coding->lowering, LLVMGetOperand(end, 2 * i), &value)) {
            coding->lowering->program->defies_proof = "a switch on more than 64 bits";
        }
        add_edge(coding, from, LLVMGetSuccessor(end, i), value);
    }
}

static void lower_block(struct coding *coding, LLVMBasicBlockRef block)
{
    for (LLVMBasicBlockRef next = block; next; next = continuation(block)) {
        block = next;
        EACH_INSTRUCTION (value, block) {
            coding->position =
                LLVMGetDebugLocLine(value) ? value_position(value) : coding->position;
            if (!LLVMIsATerminatorInst(value)) {
                lower_instruction(coding, value);
            } else if (checked_by(value)) {
                coding_check(coding, coding_register(coding, LLVMGetCondition(value)),
                             checked_by(value));
            }
        }
    }
    lower_end(coding, block, LLVMGetBasicBlockTerminator(block));
}

/* A large struct that is passed by value arrives as a pointer to the caller's. */
static void lower_parameters(struct coding *coding, LLVMValueRef body)
{
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    for (unsigned i = 0; i < LLVMCountParams(body); i++) {
        coding_remember(
            coding, coding->registers, LLVMGetParam(body, i),
            coding_new_register(coding,
                                lower_width(coding->lowering, LLVMTypeOf(LLVMGetParam(body, i)))));
    }
    if (coding->function->parameter_count > LLVMCountParams(body)) {
        coding_new_register(coding, 64);
    }
    for (unsigned i = 0; i < LLVMCountParams(body); i++) {
        if (LLVMGetEnumAttributeAtIndex(body, i + 1, by_value)) {
            LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(LLVMGetParam(body, i)));
            reg size =
                coding_constant(coding, LLVMABISizeOfType(coding->lowering->layout, type), 64);
            reg copy = coding_compute(coding, OP_LOCAL, size, 0);
            coding_emit(coding, OP_COPY, 0, copy, i + 1)->c = size;
            coding_remember(coding, coding->registers, LLVMGetParam(body, i), copy);
        }
    }
}

void lower_code(struct lowering *lowering, struct function *function, LLVMValueRef body)
{
    g_autoptr(GHashTable) registers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    struct pool *pool = lowering->program->pool;
    order_blocks(LLVMGetEntryBasicBlock(body), numbers, order);
    function->block_count = order->len;
    function->blocks = POOL_NEW(pool, struct block, order->len);
    struct coding coding = {
        lowering, pool, function, function->blocks, registers, numbers, .position = {.file = ""}};
    for (guint i = 0; i < order->len; i++) {
        coding_remember(&coding, numbers, order->pdata[i], order->len - 1 - i);
    }
    coding_new_register(&coding, 0);
    lower_parameters(&coding, body);
    for (guint i = order->len; i-- > 0; coding.block++) {
        lower_block(&coding, order->pdata[i]);
    }
}
