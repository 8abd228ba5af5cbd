#include "core/cover/coding.h"
#include "core/cover/escape.h"

#include <string.h>

void coding_remember(struct coding *coding, GHashTable *table, void *key, uint32_t number)
{
    g_hash_table_insert(table, key, pool_copy(coding->pool, &number, sizeof number));
}

/* A value that fits no register gets one all the same; only unsupported instructions make one. */
static reg new_register(struct coding *coding, unsigned width)
{
    struct function *function = coding->function;
    POOL_APPEND(coding->pool, function->constants, coding->constant_count);
    POOL_APPEND(coding->pool, function->registers, function->register_count)->width =
        width ? width : 64;
    return (reg)function->register_count - 1;
}

reg coding_constant(struct coding *coding, uint64_t value, unsigned width)
{
    reg result = new_register(coding, width);
    coding->function->registers[result].is_constant = true;
    coding->function->constants[result] = value;
    return result;
}

struct instruction *coding_emit(struct coding *coding, enum opcode code, reg result, reg a, reg b)
{
    const struct register_info *registers = coding->function->registers;
    struct block *block = coding->block;
    struct instruction *instruction =
        POOL_APPEND(coding->pool, block->instructions, block->instruction_count);
    *instruction =
        (struct instruction){{code, registers[result ? result : b].width, registers[a].width, 0},
                             result,
                             a,
                             b,
                             .position = coding->position};
    return instruction;
}

reg coding_compute(struct coding *coding, enum opcode code, reg a, reg b)
{
    return coding_emit(coding, code, new_register(coding, 64), a, b)->result;
}

bool coding_is_pair(const struct coding *coding, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 2 &&
           lower_width(coding->lowering, LLVMStructGetTypeAtIndex(type, 0)) &&
           lower_width(coding->lowering, LLVMStructGetTypeAtIndex(type, 1));
}

static reg new_registers(struct coding *coding, LLVMTypeRef type)
{
    if (!coding_is_pair(coding, type)) {
        return new_register(coding, lower_width(coding->lowering, type));
    }
    reg first = new_registers(coding, LLVMStructGetTypeAtIndex(type, 0));
    new_registers(coding, LLVMStructGetTypeAtIndex(type, 1));
    return first;
}

reg coding_register(struct coding *coding, LLVMValueRef value)
{
    const reg *known = g_hash_table_lookup(coding->registers, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t bits = 0;
    if (known || LLVMGetTypeKind(type) == LLVMVoidTypeKind) {
        return known ? *known : 0;
    }
    if (LLVMIsAConstantExpr(value) && value_opcode(value) == LLVMPtrToInt) {
        reg pointer = coding_register(coding, LLVMGetOperand(value, 0));
        return coding_emit(coding, OP_ADDRESS, new_registers(coding, type), pointer, 0)->result;
    }
    if (LLVMIsConstant(value) && !lower_constant(coding->lowering, value, &bits)) {
        struct instruction *unknown =
            coding_emit(coding, OP_UNSUPPORTED, new_registers(coding, type), 0, 0);
        unknown->what = "a constant of an unsupported kind";
        unknown->is_pair = coding_is_pair(coding, type);
        return unknown->result;
    }
    reg result = LLVMIsConstant(value)
                     ? coding_constant(coding, bits, lower_width(coding->lowering, type))
                     : new_registers(coding, type);
    coding_remember(coding, coding->registers, value, result);
    return result;
}

reg coding_operand(struct coding *coding, LLVMValueRef value, unsigned index)
{
    LLVMValueRef given = LLVMGetOperand(value, index);
    bool is_subtracted_pointer =
        LLVMIsAConstantExpr(given) && value_opcode(given) == LLVMPtrToInt &&
        value_opcode(value) == LLVMSub && g_str_has_prefix(value_name(value), "sub.ptr");
    return coding_register(coding, is_subtracted_pointer ? LLVMGetOperand(given, 0) : given);
}

struct instruction *coding_emit_for(struct coding *coding, LLVMValueRef value, enum opcode code,
                                    unsigned operand_count)
{
    reg operands[3] = {0};
    for (unsigned i = 0; i < operand_count; i++) {
        operands[i] = coding_operand(coding, value, i);
    }
    struct instruction *instruction =
        coding_emit(coding, code, coding_register(coding, value), operands[0],
                    operands[operand_count == 1 && opcode_is_pure(code) ? 0 : 1]);
    instruction->c = operands[2];
    instruction->is_pair = coding_is_pair(coding, LLVMTypeOf(value));
    return instruction;
}

struct instruction *coding_refuse(struct coding *coding, LLVMValueRef value, const char *what)
{
    struct instruction *made = coding_emit_for(coding, value, OP_UNSUPPORTED, 0);
    made->what = what;
    return made;
}

void coding_check(struct coding *coding, reg condition, enum fault fault)
{
    if (!coding->function->constants[condition]) {
        coding_emit(coding, OP_CHECK, 0, condition, 0)->fault = fault;
    }
}

void coding_yield(struct coding *coding)
{
    coding->lowering->program->yields = true;
    coding_emit(coding, OP_YIELD, 0, 0, 0);
}

reg coding_widened(struct coding *coding, reg value, enum opcode extension)
{
    return coding->function->registers[value].width == 64
               ? value
               : coding_compute(coding, extension, value, value);
}

static void lower_element(struct coding *coding, LLVMValueRef element)
{
    int count = LLVMGetNumOperands(element);
    g_autofree uint64_t *strides = ZEROED(uint64_t, count);
    uint64_t fixed = lower_offset(coding->lowering, element, strides);
    reg offset = fixed ? coding_constant(coding, fixed, 64) : 0;
    for (int i = 1; i < count; i++) {
        if (strides[i]) {
            reg part = coding_widened(coding, coding_operand(coding, element, i), OP_SEXT);
            part = strides[i] == 1 ? part
                                   : coding_compute(coding, OP_MUL, part,
                                                    coding_constant(coding, strides[i], 64));
            offset = offset ? coding_compute(coding, OP_ADD, part, offset) : part;
        }
    }
    reg base = coding_operand(coding, element, 0);
    coding_remember(coding, coding->registers, element,
                    offset ? coding_compute(coding, OP_OFFSET, base, offset) : base);
}

static LLVMValueRef only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

static bool is_part_of_field(LLVMValueRef value)
{
    return value && g_str_has_prefix(value_name(value), "bf.");
}

/* A bit-field is read and written with its neighbours, and a small struct is passed with its
 * padding. Neither needs those to be initialised. */
static uint64_t bits_read(LLVMValueRef value)
{
    LLVMValueRef user = only_user(value);
    if (!is_part_of_field(user) || !LLVMIsABinaryOperator(user)) {
        return LLVMGetFirstUse(value) ? UINT64_MAX : 0;
    }
    LLVMValueRef number = LLVMIsAConstantInt(LLVMGetOperand(user, 1));
    uint64_t amount = number ? LLVMConstIntGetZExtValue(number) : 0;
    uint64_t all = bits_mask(LLVMGetIntTypeWidth(LLVMTypeOf(user)));
    switch (g_str_has_prefix(value_name(user), "bf.set") ? LLVMOr : value_opcode(user)) {
    case LLVMOr:
        return 0;
    case LLVMAnd:
        return bits_read(user) & amount;
    case LLVMShl:
        return (bits_read(user) & all) >> amount;
    default:
        return bits_read(user) << amount;
    }
}

static uint64_t bits_written(LLVMValueRef value)
{
    LLVMValueRef kept =
        g_str_has_prefix(value_name(value), "bf.set") ? LLVMGetOperand(value, 0) : value;
    bool keeps = is_part_of_field(kept) && value_opcode(kept) == LLVMAnd && kept != value &&
                 LLVMIsAConstantInt(LLVMGetOperand(kept, 1));
    return keeps ? ~LLVMConstIntGetZExtValue(LLVMGetOperand(kept, 1)) : UINT64_MAX;
}

static bool passes_struct(LLVMValueRef load)
{
    LLVMValueRef user = only_user(load);
    LLVMValueRef address = LLVMGetOperand(load, 0);
    if (value_opcode(address) == LLVMGetElementPtr && !*value_name(address)) {
        address = LLVMGetOperand(address, 0);
    }
    return user && (LLVMIsACallInst(user) || LLVMIsAReturnInst(user)) &&
           ((value_opcode(address) == LLVMBitCast && !*value_name(address) &&
             LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(address, 0)))) ==
                 LLVMStructTypeKind) ||
            strstr(value_name(address), "coerce"));
}

static void lower_access(struct coding *coding, LLVMValueRef access)
{
    bool is_load = LLVMIsALoadInst(access);
    LLVMValueRef value = is_load ? access : LLVMGetOperand(access, 0);
    LLVMTypeRef type = LLVMTypeOf(value);
    reg data = coding_register(coding, value);
    reg address = coding_operand(coding, access, !is_load);
    bool has_parts = coding_is_pair(coding, type);
    for (unsigned i = 0; i <= has_parts; i++) {
        if (i > 0) {
            address = coding_compute(
                coding, OP_OFFSET, address,
                coding_constant(coding, LLVMOffsetOfElement(coding->lowering->layout, type, 1),
                                64));
        }
        struct instruction *made = is_load ? coding_emit(coding, OP_LOAD, data + i, address, 0)
                                           : coding_emit(coding, OP_STORE, 0, address, data + i);
        made->alignment = has_parts ? 1
                                    : MIN(LLVMGetAlignment(access),
                                          1U << g_bit_nth_lsf(made->operation.width / 8, -1));
        made->is_volatile = LLVMGetVolatile(access) || LLVMGetOrdering(access);
        made->is_pointer = LLVMGetTypeKind(has_parts ? LLVMStructGetTypeAtIndex(type, i) : type) ==
                           LLVMPointerTypeKind;
        made->used_bits = !is_load                ? bits_written(value)
                          : passes_struct(access) ? 0
                                                  : bits_read(value);
        made->used_bits &= bits_mask(made->operation.width);
    }
    if (is_load && LLVMGetOrdering(access) >= LLVMAtomicOrderingAcquire) {
        coding_yield(coding);
    }
}

/* Only pointers into one object have an order or a difference. */
static void check_related(struct coding *coding, LLVMValueRef value)
{
    reg first = coding_operand(coding, value, 0);
    reg difference = coding_compute(coding, OP_XOR, first, coding_operand(coding, value, 1));
    reg limit = coding_constant(coding, UINT64_C(1) << ADDRESS_OFFSET_BITS, 64);
    coding_check(coding,
                 coding_emit(coding, OP_ULT, new_register(coding, 1), difference, limit)->result,
                 FAULT_INPUT_SHAPE);
}

static void lower_comparison(struct coding *coding, LLVMValueRef value)
{
    static const enum opcode codes[] = {OP_EQ,  OP_NE,  OP_ULT, OP_ULE, OP_ULT,
                                        OP_ULE, OP_SLT, OP_SLE, OP_SLT, OP_SLE};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(value);
    bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(value, 0))) == LLVMPointerTypeKind;
    if (predicate > LLVMIntNE && is_pointer) {
        check_related(coding, value);
    }
    struct instruction *made = coding_emit_for(coding, value, codes[predicate - LLVMIntEQ], 2);
    made->is_pointer = is_pointer;
    if (predicate == LLVMIntUGT || predicate == LLVMIntUGE || predicate == LLVMIntSGT ||
        predicate == LLVMIntSGE) {
        reg first = made->a;
        made->a = made->b;
        made->b = first;
    }
}

static bool has_unsupported_type(const struct coding *coding, LLVMValueRef value, bool only_moves)
{
    for (int i = -1; i < LLVMGetNumOperands(value); i++) {
        LLVMTypeRef type = LLVMTypeOf(i < 0 ? value : LLVMGetOperand(value, i));
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        if (kind != LLVMVoidTypeKind && !coding_is_pair(coding, type) &&
            (!lower_width(coding->lowering, type) || (kind == LLVMVectorTypeKind && !only_moves))) {
            return true;
        }
    }
    return false;
}

static void lower_local(struct coding *coding, LLVMValueRef local)
{
    reg size = coding_constant(
        coding, LLVMABISizeOfType(coding->lowering->layout, LLVMGetAllocatedType(local)), 64);
    LLVMValueRef count = LLVMGetOperand(local, 0);
    if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1) {
        size = coding_compute(
            coding, OP_MUL, coding_widened(coding, coding_register(coding, count), OP_ZEXT), size);
    }
    coding_emit(coding, OP_LOCAL, coding_register(coding, local), size, 0)->is_private =
        escape_is_private(local);
}

static bool lower_plain(struct coding *coding, LLVMValueRef value, LLVMOpcode opcode)
{
    static const struct {
        LLVMOpcode from;
        enum opcode to;
    } codes[] = {{LLVMAdd, OP_ADD},
                 {LLVMSub, OP_SUB},
                 {LLVMMul, OP_MUL},
                 {LLVMUDiv, OP_UDIV},
                 {LLVMSDiv, OP_SDIV},
                 {LLVMURem, OP_UREM},
                 {LLVMSRem, OP_SREM},
                 {LLVMShl, OP_SHL},
                 {LLVMLShr, OP_LSHR},
                 {LLVMAShr, OP_ASHR},
                 {LLVMAnd, OP_AND},
                 {LLVMOr, OP_OR},
                 {LLVMXor, OP_XOR},
                 {LLVMZExt, OP_ZEXT},
                 {LLVMSExt, OP_SEXT},
                 {LLVMTrunc, OP_EXTRACT},
                 {LLVMFAdd, OP_FADD},
                 {LLVMFSub, OP_FSUB},
                 {LLVMFMul, OP_FMUL},
                 {LLVMFDiv, OP_FDIV},
                 {LLVMFNeg, OP_FNEG},
                 {LLVMFPExt, OP_FRESIZE},
                 {LLVMFPTrunc, OP_FRESIZE},
                 {LLVMSIToFP, OP_FROM_SIGNED},
                 {LLVMUIToFP, OP_FROM_UNSIGNED},
                 {LLVMFPToSI, OP_TO_SIGNED},
                 {LLVMFPToUI, OP_TO_UNSIGNED},
                 {LLVMSelect, OP_SELECT},
                 {LLVMIntToPtr, OP_POINTER},
                 {LLVMPtrToInt, OP_ADDRESS},
                 {LLVMFCmp, OP_FCOMPARE}};
    EACH_ITEM (code, codes, G_N_ELEMENTS(codes)) {
        if (code->from == opcode) {
            struct instruction *made =
                coding_emit_for(coding, value, code->to, LLVMGetNumOperands(value));
            made->operation.detail = opcode == LLVMFCmp ? LLVMGetFCmpPredicate(value) : 0;
            return true;
        }
    }
    return false;
}

static void lower_instruction(struct coding *coding, LLVMValueRef value)
{
    LLVMOpcode opcode = value_opcode(value);
    bool is_access = opcode == LLVMLoad || opcode == LLVMStore;
    if (opcode == LLVMSub && g_str_has_prefix(value_name(value), "sub.ptr")) {
        check_related(coding, value);
        coding_emit_for(coding, value, OP_SUB, 2)->is_pointer = true;
    } else if (opcode == LLVMCall) {
        lower_call(coding, value);
    } else if (opcode == LLVMPHI) {
        return;
    } else if (opcode == LLVMFence) {
        coding_yield(coding);
    } else if (has_unsupported_type(coding, value, is_access || opcode == LLVMBitCast)) {
        coding_refuse(coding, value, "a value of more than 64 bits or a vector");
    } else if (is_access) {
        lower_access(coding, value);
    } else if (opcode == LLVMBitCast ||
               (opcode == LLVMPtrToInt && g_str_has_prefix(value_name(value), "sub.ptr"))) {
        coding_remember(coding, coding->registers, value, coding_operand(coding, value, 0));
    } else if (opcode == LLVMExtractValue) {
        coding_remember(coding, coding->registers, value,
                        coding_operand(coding, value, 0) + *LLVMGetIndices(value));
    } else if (opcode == LLVMGetElementPtr) {
        lower_element(coding, value);
    } else if (opcode == LLVMAlloca) {
        lower_local(coding, value);
    } else if (opcode == LLVMICmp) {
        lower_comparison(coding, value);
    } else if (!lower_plain(coding, value, opcode)) {
        coding_refuse(coding, value, "an atomic or otherwise unsupported operation");
        coding_yield(coding);
    }
}

/* The fault that a block of the sanitizer reports, or FAULT_NONE for any other block. */
static enum fault trap_of(LLVMBasicBlockRef block)
{
    /* By the numbers of clang's handlers. */
    static const enum fault faults[] = {
        [0] = FAULT_OVERFLOW,   [1] = FAULT_EXIT,      [3] = FAULT_DIVISION,
        [5] = FAULT_CONVERSION, [12] = FAULT_OVERFLOW, [13] = FAULT_OVERFLOW,
        [18] = FAULT_BOUNDS,    [20] = FAULT_SHIFT,    [21] = FAULT_OVERFLOW};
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
    return only_user(LLVMBasicBlockAsValue(next)) && !LLVMIsAPHINode(LLVMGetFirstInstruction(next))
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
            new_register(coding, lower_width(coding->lowering, LLVMTypeOf(LLVMGetParam(body, i)))));
    }
    if (coding->function->parameter_count > LLVMCountParams(body)) {
        new_register(coding, 64);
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
    new_register(&coding, 0);
    lower_parameters(&coding, body);
    for (guint i = order->len; i-- > 0; coding.block++) {
        lower_block(&coding, order->pdata[i]);
    }
}
