/* Calls, and the functions that are instructions in disguise. */
#include "core/cover/coding.h"

#include "core/cover/library.h"
#include "core/cover/marks.h"

#include <string.h>

static bool lower_checked_arithmetic(struct coding *coding, LLVMValueRef call, const char *name)
{
    static const struct {
        const char *prefix;
        enum opcode code, wraps;
    } kinds[] = {
        {"llvm.sadd.with", OP_ADD, OP_SADD_WRAPS}, {"llvm.ssub.with", OP_SUB, OP_SSUB_WRAPS},
        {"llvm.smul.with", OP_MUL, OP_SMUL_WRAPS}, {"llvm.uadd.with", OP_ADD, OP_UADD_WRAPS},
        {"llvm.usub.with", OP_SUB, OP_ULT},        {"llvm.umul.with", OP_MUL, OP_UMUL_WRAPS}};
    EACH_ITEM (kind, kinds, G_N_ELEMENTS(kinds)) {
        if (g_str_has_prefix(name, kind->prefix) && coding_is_pair(coding, LLVMTypeOf(call))) {
            struct instruction *made = coding_emit_for(coding, call, kind->code, 2);
            made->operation.detail = value_is_for_sanitizer(call) && kind->wraps <= OP_SMUL_WRAPS &&
                                     kind->wraps >= OP_SADD_WRAPS;
            coding_emit(coding, kind->wraps, made->result + 1, made->a, made->b);
            return true;
        }
    }
    return false;
}

static bool lower_math(struct coding *coding, LLVMValueRef call, const char *name)
{
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
    g_auto(GStrv) parts = g_strsplit(name, ".", 3);
    bool is_intrinsic = g_strv_length(parts) == 3;
    const char *stem = is_intrinsic ? parts[1] : name;
    stem = !strcmp(stem, "minnum") ? "fmin" : !strcmp(stem, "maxnum") ? "fmax" : stem;
    g_autofree char *symbol =
        g_strconcat(stem, is_intrinsic && kind == LLVMFloatTypeKind ? "f" : "", NULL);
    unsigned count = LLVMGetNumArgOperands(call);
    if ((kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) || !library_math(symbol) ||
        count > 2) {
        return false;
    }
    bool is_exact = g_str_has_prefix(symbol, "fabs");
    coding->lowering->calls_math |= !is_intrinsic;
    struct instruction *made = coding_emit_for(coding, call, is_exact ? OP_FABS : OP_MATH, count);
    made->math = library_math(symbol);
    made->scales = count == 2 && LLVMTypeOf(LLVMGetOperand(call, 1)) != LLVMTypeOf(call);
    return true;
}

static void store(struct coding *coding, reg base, uint64_t offset, reg value, bool is_pointer)
{
    struct instruction *made = coding_emit(
        coding, OP_STORE, 0,
        coding_compute(coding, OP_OFFSET, base, coding_constant(coding, offset, 64)), value);
    made->alignment = sizeof(uint64_t);
    made->used_bits = UINT64_MAX;
    made->is_pointer = is_pointer;
}

/* The va_list of x86-64, with its registers used up, so that va_arg goes to the rest. */
static bool lower_variadic(struct coding *coding, LLVMValueRef call, const char *name)
{
    enum { LIST_BYTES = 24, INTEGERS_END = 48, FLOATS_END = 176 };
    if (!g_str_has_prefix(name, "llvm.va_") ||
        !g_str_has_prefix(LLVMGetTarget(coding->lowering->module), "x86_64")) {
        return false;
    }
    reg list = coding_operand(coding, call, 0);
    if (strcmp(name, "llvm.va_copy") == 0) {
        reg size = coding_constant(coding, LIST_BYTES, 64);
        coding_emit(coding, OP_COPY, 0, list, coding_operand(coding, call, 1))->c = size;
    } else {
        store(coding, list, 0,
              coding_constant(coding, (uint64_t)FLOATS_END << 32 | INTEGERS_END, 64), false);
        store(coding, list, sizeof(uint64_t), (reg)coding->function->parameter_count, true);
    }
    return true;
}

/* The functions that are one instruction, or none. */
static bool lower_built_in(struct coding *coding, LLVMValueRef call, const char *name)
{
    static const struct {
        const char *pattern;
        enum opcode code;
        unsigned operand_count;
    } kinds[] = {{"llvm.memcpy.*", OP_COPY, 3},
                 {"llvm.memmove.*", OP_COPY, 3},
                 {"llvm.memset.*", OP_FILL, 3},
                 {"memcpy", OP_COPY, 3},
                 {"memmove", OP_COPY, 3},
                 {"memset", OP_FILL, 3},
                 {"malloc", OP_ALLOCATE, 1},
                 {"foliot_malloc", OP_ALLOCATE, 1},
                 {"free", OP_FREE, 1},
                 {"foliot_free", OP_FREE, 1},
                 {"foliot_object_size", OP_SIZE, 1},
                 {"*setjmp", OP_SETJMP, 1},
                 {"*longjmp", OP_LONGJMP, 2}};
    EACH_ITEM (kind, kinds, G_N_ELEMENTS(kinds)) {
        if (g_pattern_match_simple(kind->pattern, name) &&
            LLVMGetNumArgOperands(call) >= kind->operand_count) {
            struct instruction *made =
                coding_emit_for(coding, call, kind->code, kind->operand_count);
            made->is_volatile = LLVMIsAMemIntrinsic(call) && kind->code == OP_COPY &&
                                !LLVMIsNull(LLVMGetOperand(call, 3));
            made->forbids_overlap = strstr(name, "memcpy");
            if (kind->operand_count == 3 && made->result) {
                made->result = 0;
                coding_remember(coding, coding->registers, call, made->a);
            }
            return true;
        }
    }
    if (!strcmp(name, GOAL_MARK) || !strcmp(name, CASE_MARK) || !strcmp(name, CHECK_MARK)) {
        uint32_t number = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
        if (strcmp(name, CHECK_MARK) != 0) {
            struct instruction *mark =
                coding_emit(coding, OP_GOAL, 0, coding_operand(coding, call, 1), 0);
            mark->goal = number;
            mark->is_pair_of_goals = !strcmp(name, GOAL_MARK);
        } else {
            coding_check(coding, coding_operand(coding, call, 1), number);
        }
    } else if (library_ending(name)) {
        coding_check(coding, coding_constant(coding, 0, 1), library_ending(name));
    } else if (g_str_has_prefix(name, "llvm.expect.")) {
        coding_remember(coding, coding->registers, call, coding_operand(coding, call, 0));
    } else if (!strcmp(name, "llvm.stacksave") || g_str_has_prefix(name, "llvm.is.constant")) {
        coding_remember(coding, coding->registers, call,
                        coding_register(coding, LLVMConstNull(LLVMTypeOf(call))));
    } else {
        return g_regex_match_simple("^llvm\\.(dbg|lifetime|stackrestore|prefetch|assume|va_end)",
                                    name, 0, 0) ||
               lower_checked_arithmetic(coding, call, name) || lower_math(coding, call, name) ||
               lower_variadic(coding, call, name);
    }
    return true;
}

static void lower_assembly(struct coding *coding, LLVMValueRef call)
{
    char *text = LLVMPrintValueToString(LLVMGetCalledValue(call));
    bool is_idle = LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind &&
                   LLVMGetNumArgOperands(call) == 0 &&
                   (strstr(text, " \"\",") || strstr(text, " \"nop\","));
    if (!is_idle) {
        coding_refuse(coding, call, "inline assembly")->is_volatile = true;
        coding->function->has_assembly = true;
    } else if (strstr(text, "~{memory}")) {
        coding_yield(coding);
    }
    LLVMDisposeMessage(text);
}

static bool fills_one_slot(const struct coding *coding, LLVMValueRef call, unsigned index)
{
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    return lower_width(coding->lowering, LLVMTypeOf(LLVMGetOperand(call, index))) &&
           !LLVMGetCallSiteEnumAttribute(call, index + 1, by_value);
}

static void add_arguments(struct coding *coding, struct call *call, LLVMValueRef value,
                          LLVMValueRef target)
{
    LLVMTypeRef type =
        LLVMIsAFunction(target) ? LLVMGlobalGetValueType(target) : LLVMGetCalledFunctionType(value);
    unsigned count = LLVMGetNumArgOperands(value);
    bool has_rest = LLVMIsFunctionVarArg(type) && LLVMCountParamTypes(type) > 0;
    unsigned named = has_rest ? MIN(LLVMCountParamTypes(type), count) : count;
    reg rest =
        has_rest
            ? coding_compute(coding, OP_LOCAL,
                             coding_constant(coding, (count - named) * sizeof(uint64_t), 64), 0)
            : 0;
    for (unsigned i = 0; i < count; i++) {
        reg argument = coding_operand(coding, value, i);
        if (i < named) {
            *POOL_APPEND(coding->pool, call->arguments, call->argument_count) = argument;
        } else {
            if (!fills_one_slot(coding, value, i) && !(call->callee && call->callee->stub)) {
                coding->lowering->program->defies_proof = "a variadic argument of over 64 bits";
            }
            store(coding, rest, (i - named) * sizeof(uint64_t),
                  coding_widened(coding, argument, OP_ZEXT),
                  LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(value, i))) == LLVMPointerTypeKind);
        }
    }
    if (has_rest) {
        *POOL_APPEND(coding->pool, call->arguments, call->argument_count) = rest;
    }
}

void lower_call(struct coding *coding, LLVMValueRef value)
{
    LLVMValueRef target = value_without_casts(LLVMGetCalledValue(value));
    const char *name = value_name(target);
    struct call *call = POOL_NEW(coding->pool, struct call, 1);
    if (LLVMIsAInlineAsm(target)) {
        lower_assembly(coding, value);
        return;
    }
    if (LLVMIsAFunction(target)) {
        if (strstr(name, "setjmp") || strstr(name, "getcontext")) {
            coding->lowering->program->defies_proof = "setjmp";
        } else if (g_regex_match_simple("fe(setround|setenv|updateenv|setmode)|ldmxcsr", name, 0,
                                        0)) {
            coding->lowering->program->defies_proof = "a change of the rounding mode";
        }
        if (LLVMIsDeclaration(target) && lower_built_in(coding, value, name)) {
            return;
        }
        call->callee = lower_callee(coding->lowering, target);
        if (!call->callee) {
            coding_refuse(coding, value, pool_printf(coding->pool, "a call of %s", name));
            return;
        }
    } else {
        coding->lowering->program->yields = true;
        g_hash_table_add(coding->lowering->called_types, LLVMGetCalledFunctionType(value));
        g_hash_table_add(coding->lowering->called_types, LLVMGetElementType(LLVMTypeOf(target)));
    }
    add_arguments(coding, call, value, target);
    reg address = call->callee ? 0 : coding_register(coding, target);
    struct instruction *made = coding_emit_for(coding, value, OP_CALL, 0);
    made->a = address;
    made->call = call;
}
