#include "core/cover/library.h"
#include "core/cover/lower.h"
#include "core/cover/marks.h"

#include <string.h>

struct coding {
    struct lowering *lowering;
    struct pool *pool;
    struct function *function;
    struct block *block;
    GHashTable *registers; /* by value */
    GHashTable *numbers;   /* of blocks */
    size_t constant_count;
    struct position position;
};

static void remember(struct coding *coding, GHashTable *table, void *key, uint32_t number)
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

static reg constant(struct coding *coding, uint64_t value, unsigned width)
{
    reg result = new_register(coding, width);
    coding->function->registers[result].is_constant = true;
    coding->function->constants[result] = value;
    return result;
}

static struct instruction *emit(struct coding *coding, enum opcode code, reg result, reg a, reg b)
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

static reg compute(struct coding *coding, enum opcode code, reg a, reg b)
{
    return emit(coding, code, new_register(coding, 64), a, b)->result;
}

static bool is_pair(const struct coding *coding, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type) == 2 &&
           lower_width(coding->lowering, LLVMStructGetTypeAtIndex(type, 0)) &&
           lower_width(coding->lowering, LLVMStructGetTypeAtIndex(type, 1));
}

static reg new_registers(struct coding *coding, LLVMTypeRef type)
{
    if (!is_pair(coding, type)) {
        return new_register(coding, lower_width(coding->lowering, type));
    }
    reg first = new_registers(coding, LLVMStructGetTypeAtIndex(type, 0));
    new_registers(coding, LLVMStructGetTypeAtIndex(type, 1));
    return first;
}

/* Blocks are lowered with definitions before uses, so only a phi is met before its turn. */
static reg register_of(struct coding *coding, LLVMValueRef value)
{
    const reg *known = g_hash_table_lookup(coding->registers, value);
    LLVMTypeRef type = LLVMTypeOf(value);
    uint64_t bits = 0;
    if (known || LLVMGetTypeKind(type) == LLVMVoidTypeKind) {
        return known ? *known : 0;
    }
    if (LLVMIsAConstantExpr(value) && value_opcode(value) == LLVMPtrToInt) {
        reg pointer = register_of(coding, LLVMGetOperand(value, 0));
        return emit(coding, OP_ADDRESS, new_registers(coding, type), pointer, 0)->result;
    }
    if (LLVMIsConstant(value) && !lower_constant(coding->lowering, value, &bits)) {
        struct instruction *unknown =
            emit(coding, OP_UNSUPPORTED, new_registers(coding, type), 0, 0);
        unknown->what = "a constant of an unsupported kind";
        unknown->is_pair = is_pair(coding, type);
        return unknown->result;
    }
    reg result = LLVMIsConstant(value) ? constant(coding, bits, lower_width(coding->lowering, type))
                                       : new_registers(coding, type);
    remember(coding, coding->registers, value, result);
    return result;
}

static reg operand(struct coding *coding, LLVMValueRef value, unsigned index)
{
    LLVMValueRef given = LLVMGetOperand(value, index);
    bool is_subtracted_pointer =
        LLVMIsAConstantExpr(given) && value_opcode(given) == LLVMPtrToInt &&
        value_opcode(value) == LLVMSub && g_str_has_prefix(value_name(value), "sub.ptr");
    return register_of(coding, is_subtracted_pointer ? LLVMGetOperand(given, 0) : given);
}

static struct instruction *emit_for(struct coding *coding, LLVMValueRef value, enum opcode code,
                                    unsigned operand_count)
{
    reg operands[3] = {0};
    for (unsigned i = 0; i < operand_count; i++) {
        operands[i] = operand(coding, value, i);
    }
    struct instruction *instruction =
        emit(coding, code, register_of(coding, value), operands[0],
             operands[operand_count == 1 && opcode_is_pure(code) ? 0 : 1]);
    instruction->c = operands[2];
    instruction->is_pair = is_pair(coding, LLVMTypeOf(value));
    return instruction;
}

static struct instruction *refuse(struct coding *coding, LLVMValueRef value, const char *what)
{
    struct instruction *made = emit_for(coding, value, OP_UNSUPPORTED, 0);
    made->what = what;
    return made;
}

static void check(struct coding *coding, reg condition, enum fault fault)
{
    if (!coding->function->constants[condition]) {
        emit(coding, OP_CHECK, 0, condition, 0)->fault = fault;
    }
}

static reg widened(struct coding *coding, reg value, enum opcode extension)
{
    return coding->function->registers[value].width == 64
               ? value
               : compute(coding, extension, value, value);
}

static void lower_element(struct coding *coding, LLVMValueRef element)
{
    int count = LLVMGetNumOperands(element);
    g_autofree uint64_t *strides = g_new0(uint64_t, count);
    uint64_t fixed = lower_offset(coding->lowering, element, strides);
    reg offset = fixed ? constant(coding, fixed, 64) : 0;
    for (int i = 1; i < count; i++) {
        if (strides[i]) {
            reg part = widened(coding, operand(coding, element, i), OP_SEXT);
            part = strides[i] == 1
                       ? part
                       : compute(coding, OP_MUL, part, constant(coding, strides[i], 64));
            offset = offset ? compute(coding, OP_ADD, part, offset) : part;
        }
    }
    reg base = operand(coding, element, 0);
    remember(coding, coding->registers, element,
             offset ? compute(coding, OP_OFFSET, base, offset) : base);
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
        return UINT64_MAX;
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
    reg data = register_of(coding, value);
    reg address = operand(coding, access, !is_load);
    bool has_parts = is_pair(coding, type);
    for (unsigned i = 0; i <= has_parts; i++) {
        if (i > 0) {
            address = compute(
                coding, OP_OFFSET, address,
                constant(coding, LLVMOffsetOfElement(coding->lowering->layout, type, 1), 64));
        }
        struct instruction *made = is_load ? emit(coding, OP_LOAD, data + i, address, 0)
                                           : emit(coding, OP_STORE, 0, address, data + i);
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
}

/* Only pointers into one object have an order or a difference. */
static void check_related(struct coding *coding, LLVMValueRef value)
{
    reg first = operand(coding, value, 0);
    reg difference = compute(coding, OP_XOR, first, operand(coding, value, 1));
    reg limit = constant(coding, UINT64_C(1) << ADDRESS_OFFSET_BITS, 64);
    check(coding, emit(coding, OP_ULT, new_register(coding, 1), difference, limit)->result,
          FAULT_INPUT_SHAPE);
}

static void lower_comparison(struct coding *coding, LLVMValueRef value)
{
    static const enum opcode codes[] = {OP_EQ,  OP_NE,  OP_ULT, OP_ULE, OP_ULT,
                                        OP_ULE, OP_SLT, OP_SLE, OP_SLT, OP_SLE};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(value);
    if (predicate > LLVMIntNE &&
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(value, 0))) == LLVMPointerTypeKind) {
        check_related(coding, value);
    }
    struct instruction *made = emit_for(coding, value, codes[predicate - LLVMIntEQ], 2);
    if (predicate == LLVMIntUGT || predicate == LLVMIntUGE || predicate == LLVMIntSGT ||
        predicate == LLVMIntSGE) {
        reg first = made->a;
        made->a = made->b;
        made->b = first;
    }
}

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
        if (g_str_has_prefix(name, kind->prefix) && is_pair(coding, LLVMTypeOf(call))) {
            struct instruction *made = emit_for(coding, call, kind->code, 2);
            made->operation.detail = value_is_for_sanitizer(call) && kind->wraps <= OP_SMUL_WRAPS &&
                                     kind->wraps >= OP_SADD_WRAPS;
            emit(coding, kind->wraps, made->result + 1, made->a, made->b);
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
    emit_for(coding, call, is_exact ? OP_FABS : OP_MATH, count)->math = library_math(symbol);
    return true;
}

static void store(struct coding *coding, reg base, uint64_t offset, reg value)
{
    struct instruction *made = emit(
        coding, OP_STORE, 0, compute(coding, OP_OFFSET, base, constant(coding, offset, 64)), value);
    made->alignment = sizeof(uint64_t);
    made->used_bits = UINT64_MAX;
}

/* The va_list of x86-64, with its registers used up, so that va_arg goes to the rest. */
static bool lower_variadic(struct coding *coding, LLVMValueRef call, const char *name)
{
    enum { LIST_BYTES = 24, INTEGERS_END = 48, FLOATS_END = 176 };
    if (!g_str_has_prefix(name, "llvm.va_") ||
        !g_str_has_prefix(LLVMGetTarget(coding->lowering->module), "x86_64")) {
        return false;
    }
    reg list = operand(coding, call, 0);
    if (strcmp(name, "llvm.va_copy") == 0) {
        reg size = constant(coding, LIST_BYTES, 64);
        emit(coding, OP_COPY, 0, list, operand(coding, call, 1))->c = size;
    } else {
        store(coding, list, 0, constant(coding, (uint64_t)FLOATS_END << 32 | INTEGERS_END, 64));
        store(coding, list, sizeof(uint64_t), (reg)coding->function->parameter_count);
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
    } kinds[] = {{"llvm.memcpy.*", OP_COPY, 3}, {"llvm.memmove.*", OP_COPY, 3},
                 {"llvm.memset.*", OP_FILL, 3}, {"malloc", OP_ALLOCATE, 1},
                 {"free", OP_FREE, 1},          {"foliot_object_size", OP_SIZE, 1}};
    EACH_ITEM (kind, kinds, G_N_ELEMENTS(kinds)) {
        if (g_pattern_match_simple(kind->pattern, name) &&
            LLVMGetNumArgOperands(call) >= kind->operand_count) {
            struct instruction *made = emit_for(coding, call, kind->code, kind->operand_count);
            made->is_volatile = kind->code == OP_COPY && !LLVMIsNull(LLVMGetOperand(call, 3));
            return true;
        }
    }
    if (!strcmp(name, GOAL_MARK) || !strcmp(name, CASE_MARK) || !strcmp(name, CHECK_MARK)) {
        uint32_t number = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
        if (strcmp(name, CHECK_MARK) != 0) {
            struct instruction *mark = emit(coding, OP_GOAL, 0, operand(coding, call, 1), 0);
            mark->goal = number;
            mark->is_pair_of_goals = !strcmp(name, GOAL_MARK);
        } else {
            check(coding, operand(coding, call, 1), number);
        }
    } else if (library_ending(name)) {
        check(coding, constant(coding, 0, 1), library_ending(name));
    } else if (g_str_has_prefix(name, "llvm.expect.")) {
        remember(coding, coding->registers, call, operand(coding, call, 0));
    } else if (!strcmp(name, "llvm.stacksave") || g_str_has_prefix(name, "llvm.is.constant")) {
        remember(coding, coding->registers, call,
                 register_of(coding, LLVMConstNull(LLVMTypeOf(call))));
    } else {
        return g_regex_match_simple("^llvm\\.(dbg|lifetime|stackrestore|prefetch|assume|va_end)",
                                    name, 0, 0) ||
               lower_checked_arithmetic(coding, call, name) || lower_math(coding, call, name) ||
               lower_variadic(coding, call, name);
    }
    return true;
}

static bool is_idle_assembly(LLVMValueRef call)
{
    char *text = LLVMPrintValueToString(LLVMGetCalledValue(call));
    bool is_idle = LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind &&
                   LLVMGetNumArgOperands(call) == 0 &&
                   (strstr(text, " \"\",") || strstr(text, " \"nop\","));
    LLVMDisposeMessage(text);
    return is_idle;
}

static void add_arguments(struct coding *coding, struct call *call, LLVMValueRef value,
                          LLVMValueRef target)
{
    LLVMTypeRef type =
        LLVMIsAFunction(target) ? LLVMGlobalGetValueType(target) : LLVMGetCalledFunctionType(value);
    unsigned count = LLVMGetNumArgOperands(value);
    bool has_rest = LLVMIsFunctionVarArg(type) && LLVMCountParamTypes(type) > 0;
    unsigned named = has_rest ? MIN(LLVMCountParamTypes(type), count) : count;
    reg rest = has_rest ? compute(coding, OP_LOCAL,
                                  constant(coding, (count - named) * sizeof(uint64_t), 64), 0)
                        : 0;
    for (unsigned i = 0; i < count; i++) {
        reg argument = operand(coding, value, i);
        if (i < named) {
            *POOL_APPEND(coding->pool, call->arguments, call->argument_count) = argument;
        } else {
            store(coding, rest, (i - named) * sizeof(uint64_t), widened(coding, argument, OP_ZEXT));
        }
    }
    if (has_rest) {
        *POOL_APPEND(coding->pool, call->arguments, call->argument_count) = rest;
    }
}

static void lower_call(struct coding *coding, LLVMValueRef value)
{
    LLVMValueRef target = value_without_casts(LLVMGetCalledValue(value));
    const char *name = value_name(target);
    struct call *call = POOL_NEW(coding->pool, struct call, 1);
    if (LLVMIsAInlineAsm(target)) {
        if (!is_idle_assembly(value)) {
            refuse(coding, value, "inline assembly")->is_volatile = true;
            coding->function->has_assembly = true;
        }
        return;
    }
    if (LLVMIsAFunction(target)) {
        if (LLVMIsDeclaration(target) && lower_built_in(coding, value, name)) {
            return;
        }
        if (strstr(name, "setjmp") || strstr(name, "getcontext")) {
            coding->lowering->program->defies_proof = "setjmp";
        }
        call->callee = lower_callee(coding->lowering, target);
        if (!call->callee) {
            refuse(coding, value, pool_printf(coding->pool, "a call of %s", name));
            return;
        }
    }
    add_arguments(coding, call, value, target);
    reg address = call->callee ? 0 : register_of(coding, target);
    struct instruction *made = emit_for(coding, value, OP_CALL, 0);
    made->a = address;
    made->call = call;
}

static bool has_unsupported_type(const struct coding *coding, LLVMValueRef value, bool only_moves)
{
    for (int i = -1; i < LLVMGetNumOperands(value); i++) {
        LLVMTypeRef type = LLVMTypeOf(i < 0 ? value : LLVMGetOperand(value, i));
        LLVMTypeKind kind = LLVMGetTypeKind(type);
        if (kind != LLVMVoidTypeKind && !is_pair(coding, type) &&
            (!lower_width(coding->lowering, type) || (kind == LLVMVectorTypeKind && !only_moves))) {
            return true;
        }
    }
    return false;
}

static void lower_local(struct coding *coding, LLVMValueRef local)
{
    reg size = constant(
        coding, LLVMABISizeOfType(coding->lowering->layout, LLVMGetAllocatedType(local)), 64);
    LLVMValueRef count = LLVMGetOperand(local, 0);
    if (!LLVMIsAConstantInt(count) || LLVMConstIntGetZExtValue(count) != 1) {
        size = compute(coding, OP_MUL, widened(coding, register_of(coding, count), OP_ZEXT), size);
    }
    emit(coding, OP_LOCAL, register_of(coding, local), size, 0)->is_private =
        lower_is_private(local);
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
                 {LLVMIntToPtr, OP_ZEXT},
                 {LLVMPtrToInt, OP_ADDRESS},
                 {LLVMFCmp, OP_FCOMPARE}};
    EACH_ITEM (code, codes, G_N_ELEMENTS(codes)) {
        if (code->from == opcode) {
            struct instruction *made = emit_for(coding, value, code->to, LLVMGetNumOperands(value));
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
    }
    if (opcode == LLVMCall) {
        lower_call(coding, value);
    } else if (opcode == LLVMPHI || opcode == LLVMFence) {
        return;
    } else if (has_unsupported_type(coding, value, is_access || opcode == LLVMBitCast)) {
        refuse(coding, value, "a value of more than 64 bits or a vector");
    } else if (is_access) {
        lower_access(coding, value);
    } else if (opcode == LLVMBitCast ||
               (opcode == LLVMPtrToInt && g_str_has_prefix(value_name(value), "sub.ptr"))) {
        remember(coding, coding->registers, value, operand(coding, value, 0));
    } else if (opcode == LLVMExtractValue) {
        remember(coding, coding->registers, value,
                 operand(coding, value, 0) + *LLVMGetIndices(value));
    } else if (opcode == LLVMGetElementPtr) {
        lower_element(coding, value);
    } else if (opcode == LLVMAlloca) {
        lower_local(coding, value);
    } else if (opcode == LLVMICmp) {
        lower_comparison(coding, value);
    } else if (!lower_plain(coding, value, opcode)) {
        refuse(coding, value, "an atomic or otherwise unsupported operation");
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
        struct move move = {register_of(coding, phi),
                            register_of(coding, LLVMGetIncomingValue(phi, i))};
        for (reg part = 0; part <= is_pair(coding, LLVMTypeOf(phi)); part++) {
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
        block->value = LLVMGetNumOperands(end) ? operand(coding, end, 0) : 0;
        block->second = block->value && is_pair(coding, LLVMTypeOf(LLVMGetOperand(end, 0)))
                            ? block->value + 1
                            : 0;
    } else if (opcode == LLVMSwitch || (opcode == LLVMBr && count > 1)) {
        block->value =
            opcode == LLVMBr ? register_of(coding, LLVMGetCondition(end)) : operand(coding, end, 0);
    } else if (opcode != LLVMBr && opcode != LLVMUnreachable) {
        coding->lowering->program->defies_proof = "a computed goto";
        emit(coding, OP_UNSUPPORTED, 0, 0, 0)->what = "a computed goto";
        block->value = constant(coding, 0, 64);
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
                check(coding, register_of(coding, LLVMGetCondition(value)), checked_by(value));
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
        remember(
            coding, coding->registers, LLVMGetParam(body, i),
            new_register(coding, lower_width(coding->lowering, LLVMTypeOf(LLVMGetParam(body, i)))));
    }
    if (coding->function->parameter_count > LLVMCountParams(body)) {
        new_register(coding, 64);
    }
    for (unsigned i = 0; i < LLVMCountParams(body); i++) {
        if (LLVMGetEnumAttributeAtIndex(body, i + 1, by_value)) {
            LLVMTypeRef type = LLVMGetElementType(LLVMTypeOf(LLVMGetParam(body, i)));
            reg size = constant(coding, LLVMABISizeOfType(coding->lowering->layout, type), 64);
            reg copy = compute(coding, OP_LOCAL, size, 0);
            emit(coding, OP_COPY, 0, copy, i + 1)->c = size;
            remember(coding, coding->registers, LLVMGetParam(body, i), copy);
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
    struct coding coding = {lowering,  pool,    function,        function->blocks,
                            registers, numbers, .position = {""}};
    for (guint i = 0; i < order->len; i++) {
        remember(&coding, numbers, order->pdata[i], order->len - 1 - i);
    }
    new_register(&coding, 0);
    lower_parameters(&coding, body);
    for (guint i = order->len; i-- > 0; coding.block++) {
        lower_block(&coding, order->pdata[i]);
    }
}
