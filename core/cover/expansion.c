#include "core/cover/expansion.h"

static bool is_binary(LLVMOpcode opcode)
{
    return opcode >= LLVMAdd && opcode <= LLVMXor;
}

static bool is_computed(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMIsAConstantExpr(value) ? value_opcode(value) : 0;
    if (opcode == LLVMPtrToInt || opcode == LLVMBitCast) {
        return is_computed(LLVMGetOperand(value, 0));
    }
    return is_binary(opcode) || opcode == LLVMICmp || opcode == LLVMSelect ||
           (opcode >= LLVMTrunc && opcode <= LLVMIntToPtr &&
            LLVMIsAConstantExpr(LLVMGetOperand(value, 0)));
}

static LLVMValueRef instruction_like(LLVMBuilderRef builder, LLVMValueRef constant,
                                     const char *name_of_choice)
{
    LLVMOpcode opcode = value_opcode(constant);
    /* The builder would fold an instruction of constants again. */
    LLVMValueRef first = LLVMBuildFreeze(builder, LLVMGetOperand(constant, 0), "");
    LLVMValueRef made = NULL;
    if (opcode == LLVMSelect) {
        made = LLVMBuildSelect(builder, first, LLVMGetOperand(constant, 1),
                               LLVMGetOperand(constant, 2), name_of_choice);
    } else if (opcode == LLVMICmp) {
        made = LLVMBuildICmp(builder, LLVMGetICmpPredicate(constant), first,
                             LLVMGetOperand(constant, 1), "");
    } else if (is_binary(opcode)) {
        made = LLVMBuildBinOp(builder, opcode, first, LLVMGetOperand(constant, 1), "");
    } else {
        made = LLVMBuildCast(builder, opcode, first, LLVMTypeOf(constant), "");
    }
    LLVMSetOperand(made, 0, LLVMGetOperand(constant, 0));
    LLVMInstructionEraseFromParent(first);
    return made;
}

static void expand_operands(LLVMBuilderRef builder, LLVMValueRef user, const char *name_of_choice)
{
    for (int i = 0; i < LLVMGetNumOperands(user); i++) {
        if (is_computed(LLVMGetOperand(user, i))) {
            LLVMPositionBuilderBefore(
                builder, LLVMIsAPHINode(user)
                             ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))
                             : user);
            LLVMValueRef made = instruction_like(builder, LLVMGetOperand(user, i), name_of_choice);
            LLVMSetOperand(user, i, made);
            expand_operands(builder, made, name_of_choice);
        }
    }
}

void expand_constants(LLVMValueRef function)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(value_context(function));
    EACH_BASIC_BLOCK (block, function) {
        EACH_INSTRUCTION (instruction, block) {
            /* clang's name for a `?:` makes it a goal. */
            expand_operands(builder, instruction,
                            value_is_for_sanitizer(instruction) ? "" : "cond");
        }
    }
    LLVMDisposeBuilder(builder);
}
