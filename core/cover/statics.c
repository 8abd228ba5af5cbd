#include "core/cover/statics.h"

#include "core/cover/escape.h"
#include "core/cover/library.h"

/* After a jump out, as from a library's error handler, the function can be called again. */
static bool may_jump_out(LLVMValueRef call, LLVMValueRef callee)
{
    /* The sanitizer replaces `noreturn` by a check after the call that always fails. */
    LLVMValueRef next = LLVMGetNextInstruction(call);
    bool never_returns = LLVMIsABranchInst(next) && LLVMIsConditional(next) &&
                         value_is_for_sanitizer(next) && LLVMIsNull(LLVMGetCondition(next));
    return never_returns && !library_ending(value_name(callee));
}

/* Whether `function` may start again before a call of `from` has returned. */
static bool may_enter(const struct unit *unit, LLVMValueRef from, LLVMValueRef function,
                      GHashTable *seen)
{
    const struct stub *stub = unit_stub(unit, value_name(from));
    if (stub) {
        return stub->may_call_back ||
               (stub->lets_others_run && escape_runs_from_outside(unit, function));
    }
    EACH_BASIC_BLOCK (block, from) {
        EACH_INSTRUCTION (call, block) {
            if (!LLVMIsACallInst(call)) {
                continue;
            }
            for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
                if (value_is_function_pointer(LLVMGetOperand(call, i))) {
                    return true;
                }
            }
            LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
            if (!callee || callee == function || may_jump_out(call, callee) ||
                (g_hash_table_add(seen, callee) && may_enter(unit, callee, function, seen))) {
                return true;
            }
        }
    }
    return false;
}

static bool has_stub_for_other_code(const struct unit *unit, GHashTable *callees)
{
    GHashTableIter each;
    void *callee = NULL;
    bool is_found = false;
    g_hash_table_iter_init(&each, callees);
    while (g_hash_table_iter_next(&each, &callee, NULL)) {
        const struct stub *stub = unit_stub(unit, value_name(callee));
        is_found |= stub && stub->lets_others_run;
    }
    return is_found;
}

/* With `may_be_left`, a call may jump out or call the entry again, which then sees the value. */
static void localise(LLVMValueRef global, LLVMValueRef function, bool may_be_left)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(value_context(function));
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef local = LLVMBuildAlloca(builder, type, "");
    LLVMReplaceAllUsesWith(global, local);
    LLVMBuildStore(builder, LLVMBuildLoad2(builder, type, global, ""), local);
    EACH_BASIC_BLOCK (block, function) {
        EACH_INSTRUCTION (instruction, block) {
            if (LLVMIsAReturnInst(instruction) ||
                (may_be_left && LLVMIsACallInst(instruction) &&
                 !LLVMIsDeclaration(LLVMGetCalledValue(instruction)))) {
                LLVMPositionBuilderBefore(builder, instruction);
                LLVMBuildStore(builder, LLVMBuildLoad2(builder, type, local, ""), global);
            }
        }
    }
    LLVMDisposeBuilder(builder);
}

void statics_localise(const struct unit *unit, LLVMModuleRef module)
{
    EACH_GLOBAL (global, module) {
        if (value_is_function_static(global) && LLVMGetFirstUse(global) &&
            escape_is_only_accessed(global) && !LLVMIsGlobalConstant(global) &&
            LLVMGetLinkage(global) == LLVMInternalLinkage && !unit->has_threads) {
            LLVMValueRef function = value_function(LLVMGetUser(LLVMGetFirstUse(global)));
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            g_autofree char *prefix = g_strconcat(value_name(function), ".", NULL);
            if (g_str_has_prefix(value_name(global), prefix) &&
                !may_enter(unit, function, function, seen)) {
                localise(global, function, has_stub_for_other_code(unit, seen));
            }
        }
    }
}
