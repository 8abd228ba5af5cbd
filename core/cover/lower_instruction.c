/* Accesses, comparisons and arithmetic. */
#include "core/cover/coding.h"
#include "core/cover/escape.h"

#include <string.h>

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

static bool is_part_of_field(LLVMValueRef value)
{
    return value && g_str_has_prefix(value_name(value), "bf.");
}

/* A bit-field is read and written with its neighbours, and a small struct is passed with its
 * padding. Neither needs those to be initialised. */
static uint64_t bits_read(LLVMValueRef value)
{
    LLVMValueRef user = value_only_user(value);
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
    LLVMValueRef user = value_only_user(load);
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
    coding_check(
        coding,
        coding_emit(coding, OP_ULT, coding_new_register(coding, 1), difference, limit)->result,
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

void lower_instruction(struct coding *coding, LLVMValueRef value)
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
