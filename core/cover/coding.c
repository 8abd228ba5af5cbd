#include "core/cover/coding.h"

#include "core/cover/values.h"

void coding_remember(struct coding *coding, GHashTable *table, void *key, uint32_t number)
{
    g_hash_table_insert(table, key, pool_copy(coding->pool, &number, sizeof number));
}

/* A value that fits no register gets one all the same; only unsupported instructions make one. */
reg coding_new_register(struct coding *coding, unsigned width)
{
    struct function *function = coding->function;
    POOL_APPEND(coding->pool, function->constants, coding->constant_count);
    POOL_APPEND(coding->pool, function->registers, function->register_count)->width =
        width ? width : 64;
    return (reg)function->register_count - 1;
}

reg coding_constant(struct coding *coding, uint64_t value, unsigned width)
{
    reg result = coding_new_register(coding, width);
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
    return coding_emit(coding, code, coding_new_register(coding, 64), a, b)->result;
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
        return coding_new_register(coding, lower_width(coding->lowering, type));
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
