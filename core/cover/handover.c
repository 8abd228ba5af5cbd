#include "core/cover/handover.h"

#include "core/cover/values.h"

static bool leads_to_function(LLVMTypeRef type, GHashTable *seen)
{
    unsigned count = g_hash_table_add(seen, type) ? LLVMGetNumContainedTypes(type) : 0;
    g_autofree LLVMTypeRef *parts = ZEROED(LLVMTypeRef, count);
    bool is_found = LLVMGetTypeKind(type) == LLVMFunctionTypeKind;
    if (count > 0) {
        LLVMGetSubtypes(type, parts);
    }
    EACH_ITEM (part, parts, count) {
        is_found = is_found || leads_to_function(*part, seen);
    }
    return is_found;
}

/* As a `void *`, a number or a variadic argument. */
static bool passes_function(LLVMValueRef call)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef given = LLVMGetOperand(call, i);
        given = value_opcode(given) == LLVMPtrToInt ? LLVMGetOperand(given, 0) : given;
        if (leads_to_function(LLVMTypeOf(value_without_casts(given)), seen)) {
            return true;
        }
    }
    return false;
}

/* Once its address is a `void *` or a number, it may get to any stub. */
static bool is_disguised(LLVMValueRef function)
{
    EACH_USE (use, function) {
        LLVMValueRef user = LLVMGetUser(use);
        if (value_opcode(user) == LLVMPtrToInt ||
            (value_opcode(user) == LLVMBitCast && !value_is_function_pointer(user))) {
            return true;
        }
    }
    return false;
}

static bool is_format_that_writes(LLVMValueRef global)
{
    LLVMValueRef value = LLVMGetInitializer(global);
    if (!LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value)) {
        return false;
    }
    size_t length = 0;
    const char *bytes = LLVMGetAsString(value, &length);
    g_autofree char *text = g_strndup(bytes, length);
    return g_regex_match_simple("%[0-9$]*[hljzt]*n", text, G_REGEX_RAW, 0);
}

static void note_instruction(struct unit *unit, LLVMValueRef instruction)
{
    LLVMOpcode opcode = value_opcode(instruction);
    unit->has_threads |= opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    LLVMValueRef callee =
        opcode == LLVMCall ? value_without_casts(LLVMGetCalledValue(instruction)) : NULL;
    struct stub *stub = LLVMIsAFunction(callee) ? unit_stub(unit, value_name(callee)) : NULL;
    if (stub && stub->lets_others_run) {
        stub->may_call_back |= passes_function(instruction);
        unit->has_threads |= stub->is_for_threads;
    }
}

void handover_note(struct unit *unit, LLVMModuleRef module)
{
    bool has_disguise = false;
    bool formats_write = false;
    EACH_FUNCTION (function, module) {
        has_disguise |= !LLVMIsDeclaration(function) && is_disguised(function);
        EACH_BASIC_BLOCK (block, function) {
            EACH_INSTRUCTION (instruction, block) {
                note_instruction(unit, instruction);
            }
        }
    }
    EACH_GLOBAL (global, module) {
        formats_write |= is_format_that_writes(global);
    }
    EACH_ITEM (each, unit->stubs, unit->stub_count) {
        struct stub *stub = *each;
        stub->may_call_back |= has_disguise && !stub->is_from_system;
        stub->writes_through_pointers |= formats_write && stub->signature.is_variadic;
    }
}
