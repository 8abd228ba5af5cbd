#include "core/cover/escape.h"

#include <string.h>

bool escape_is_only_accessed(LLVMValueRef address)
{
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_access =
            LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address);
        if (is_access ? LLVMGetVolatile(user) : !value_marks_lifetime(user)) {
            return false;
        }
    }
    return true;
}

/* Storing it is unsupported, and so a write to who knows where. */
static bool is_wide(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) > 64
                                       : kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind &&
                                             kind != LLVMPointerTypeKind;
}

static bool derives_address(LLVMValueRef value)
{
    return value_opcode(value) == LLVMGetElementPtr || value_opcode(value) == LLVMBitCast;
}

bool escape_is_private(LLVMValueRef address)
{
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMOpcode opcode = value_opcode(user);
        if (!(derives_address(user)
                  ? escape_is_private(user)
                  : opcode == LLVMLoad || LLVMIsAMemIntrinsic(user) ||
                        (opcode == LLVMStore && LLVMGetOperand(user, 0) != address &&
                         !is_wide(LLVMGetOperand(user, 0))))) {
            return false;
        }
    }
    return true;
}

static bool runs_from_outside(const struct unit *unit, LLVMValueRef function, GHashTable *seen)
{
    if (!g_hash_table_add(seen, function) ||
        (!unit->has_threads && strcmp(value_name(function), unit->entry.name) == 0)) {
        return false;
    }
    EACH_USE (use, function) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (!call || LLVMGetCalledValue(call) != function ||
            runs_from_outside(unit, value_function(call), seen)) {
            return true;
        }
    }
    return LLVMGetLinkage(function) != LLVMInternalLinkage;
}

bool escape_runs_from_outside(const struct unit *unit, LLVMValueRef function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    return runs_from_outside(unit, function, seen);
}

bool escape_is_written_from_outside(const struct unit *unit, LLVMValueRef address)
{
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        if (derives_address(user) ? escape_is_written_from_outside(unit, user)
                                  : LLVMIsAInstruction(user) && !LLVMIsALoadInst(user) &&
                                        escape_runs_from_outside(unit, value_function(user))) {
            return true;
        }
    }
    return false;
}

bool escape_is_address_taken(LLVMValueRef function)
{
    EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_called =
            LLVMIsACallInst(user) && use == LLVMGetOperandUse(user, LLVMGetNumArgOperands(user));
        if (value_is_cast(user) ? escape_is_address_taken(user) : !is_called) {
            return true;
        }
    }
    return false;
}
