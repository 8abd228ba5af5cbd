#include "core/cover/values.h"

#include <string.h>

const char *value_name(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return name + (*name == '\1');
}

LLVMContextRef value_context(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

bool value_is_for_sanitizer(LLVMValueRef instruction)
{
    static const char kind[] = "nosanitize";
    return LLVMGetMetadata(
        instruction, LLVMGetMDKindIDInContext(value_context(instruction), kind, strlen(kind)));
}

struct position value_position(LLVMValueRef instruction)
{
    unsigned length = 0;
    unsigned folder_length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    const char *folder = LLVMGetDebugLocDirectory(instruction, &folder_length);
    if (length == 0) {
        return (struct position){"", 0, 0};
    }
    g_autofree char *name = g_strndup(file, length);
    g_autofree char *base = g_strndup(folder, folder_length);
    g_autofree char *path = g_canonicalize_filename(name, base && *base == '/' ? base : NULL);
    return (struct position){interned(path), LLVMGetDebugLocLine(instruction),
                             LLVMGetDebugLocColumn(instruction)};
}

LLVMValueRef value_function(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMOpcode value_opcode(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMValueRef value_without_casts(LLVMValueRef value)
{
    return value_is_cast(value) ? value_without_casts(LLVMGetOperand(value, 0)) : value;
}

bool value_is_cast(LLVMValueRef value)
{
    return value_opcode(value) == LLVMBitCast || LLVMIsAGlobalAlias(value);
}

bool value_is_function_pointer(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFunctionTypeKind;
}

bool value_is_function_static(LLVMValueRef global)
{
    /* clang names it "function.name". */
    return *value_name(global) != '.' && strchr(value_name(global), '.');
}

bool value_marks_lifetime(LLVMValueRef value)
{
    if (value_opcode(value) == LLVMBitCast && LLVMGetFirstUse(value)) {
        return value_marks_lifetime(LLVMGetUser(LLVMGetFirstUse(value)));
    }
    return LLVMIsACallInst(value) &&
           g_str_has_prefix(value_name(LLVMGetCalledValue(value)), "llvm.lifetime.");
}

LLVMValueRef value_only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}
