/* Types, constants, and the objects that they name. */
#include "core/cover/escape.h"
#include "core/cover/library.h"
#include "core/cover/lower.h"

#include <string.h>

enum { LARGEST_GLOBAL = 1 << 26 };

unsigned lower_width(const struct lowering *lowering, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind:
    case LLVMVectorTypeKind: {
        unsigned long long bits = LLVMSizeOfTypeInBits(lowering->layout, type);
        return bits <= 64 ? (unsigned)bits : 0;
    }
    default:
        return 0;
    }
}

uint64_t lower_offset(const struct lowering *lowering, LLVMValueRef element, uint64_t *strides)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(element, 0));
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(element); i++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(element, i));
        uint64_t number = index ? (uint64_t)LLVMConstIntGetSExtValue(index) : 0;
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(lowering->layout, type, (unsigned)number);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
            continue;
        }
        type = LLVMGetElementType(type);
        uint64_t stride = LLVMTypeIsSized(type) ? LLVMABISizeOfType(lowering->layout, type) : 1;
        offset += number * stride;
        strides[i] = index ? 0 : stride;
    }
    return offset;
}

static void write_constant(struct lowering *lowering, LLVMValueRef constant, uint32_t object,
                           size_t offset)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    uint64_t value = 0;
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return;
    }
    if (is_struct || LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        unsigned count = is_struct ? LLVMCountStructElementTypes(type) : LLVMGetArrayLength(type);
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef part = LLVMIsAConstantDataSequential(constant)
                                    ? LLVMGetElementAsConstant(constant, i)
                                    : LLVMGetOperand(constant, i);
            write_constant(
                lowering, part, object,
                offset + (is_struct ? LLVMOffsetOfElement(lowering->layout, type, i)
                                    : i * LLVMABISizeOfType(lowering->layout, LLVMTypeOf(part))));
        }
    } else if (lower_constant(lowering, constant, &value)) {
        memcpy(lowering->program->objects[object].bytes + offset, &value,
               LLVMStoreSizeOfType(lowering->layout, type));
    } else {
        lowering->program->objects[object].is_foreign = true;
    }
}

static uint32_t add_object(struct lowering *lowering, LLVMValueRef value, struct object object)
{
    struct program *program = lowering->program;
    object.name = interned(value_name(value));
    *POOL_APPEND(program->pool, program->objects, program->object_count) = object;
    g_hash_table_insert(
        lowering->numbers, value,
        pool_copy(program->pool, &(uint32_t){program->object_count - 1}, sizeof(uint32_t)));
    return (uint32_t)program->object_count - 1;
}

uint32_t lower_known_object(const struct lowering *lowering, LLVMValueRef value)
{
    const uint32_t *number = g_hash_table_lookup(lowering->numbers, value);
    return number ? *number : 0;
}

/* For an object that is no input: whether other code may have changed it before the first call. */
static void note_start(struct lowering *lowering, LLVMValueRef global, struct object *object)
{
    const struct unit *unit = lowering->unit;
    const char *name = value_name(global);
    bool is_initial = unit->options->keeps_initial_globals;
    bool is_kept_in = value_is_function_static(global) && object->is_private;
    /* Such as .noinit, which keeps its contents over a reset. */
    bool is_placed = !is_initial && LLVMGetSection(global);
    object->starts_unknown = unit->has_constructors || is_placed ||
                             (is_kept_in ? object->is_shared && !is_initial
                                         : value_is_function_static(global) || !is_initial);
    if (object->starts_unknown && is_kept_in && !is_placed) {
        g_autofree char *owner = g_strndup(name, strcspn(name, "."));
        LLVMValueRef body = LLVMGetNamedFunction(lowering->module, owner);
        object->owner = lowering->program->objects[lower_known_object(lowering, body)].function;
    }
}

static uint32_t lower_global(struct lowering *lowering, LLVMValueRef global)
{
    if (lower_known_object(lowering, global)) {
        return lower_known_object(lowering, global);
    }
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const struct variable *variable = unit_variable(lowering->unit, value_name(global));
    bool is_declared = LLVMIsDeclaration(global);
    struct object object = {
        .size = LLVMTypeIsSized(type) ? LLVMABISizeOfType(lowering->layout, type) : 0,
        .is_constant = LLVMIsGlobalConstant(global),
        .is_foreign = is_declared || (variable && variable->is_undefined),
        .is_at_file_scope = variable != NULL,
        .is_private = escape_is_private(global),
        .is_internal = g_str_has_prefix(value_name(global), "foliot_")};
    object.variable = variable && variable->is_input && !object.is_constant ? variable : NULL;
    if (!object.is_constant && !object.is_internal) {
        bool is_exported = LLVMGetLinkage(global) != LLVMInternalLinkage;
        object.is_shared = is_exported || escape_is_written_from_outside(lowering->unit, global);
        if (!object.variable) {
            note_start(lowering, global, &object);
        }
        /* Also where it is no input, a caller can pass its address, or a stubbed callee give it. */
        bool may_be_let_out = !value_is_function_static(global) &&
                              (object.starts_unknown || lowering->unit->options->is_unit);
        object.is_private &= object.variable || !(is_exported || may_be_let_out);
    }
    if (object.size > LARGEST_GLOBAL) {
        object = (struct object){.is_foreign = true};
    }
    object.bytes = pool_alloc(lowering->program->pool, object.size + sizeof(uint64_t));
    uint32_t number = add_object(lowering, global, object);
    if (!is_declared && object.size > 0) {
        write_constant(lowering, LLVMGetInitializer(global), number, 0);
    }
    return number;
}

struct function *lower_callee(struct lowering *lowering, LLVMValueRef value)
{
    struct program *program = lowering->program;
    if (LLVMIsDeclaration(value)) {
        g_autofree char *name = g_strconcat(MODEL_PREFIX, value_name(value), NULL);
        value = LLVMGetNamedFunction(lowering->module, g_strdelimit(name, ".", '_'));
    }
    if (!value || lower_known_object(lowering, value)) {
        return value ? program->objects[lower_known_object(lowering, value)].function : NULL;
    }
    struct function *function = POOL_NEW(program->pool, struct function, 1);
    function->name = interned(value_name(value));
    function->number = (uint32_t)program->function_count;
    function->stub = unit_stub(lowering->unit, function->name);
    function->identity = function->stub
                             ? function->stub->identity
                             : g_hash_table_lookup(lowering->unit->functions, function->name);
    function->parameter_count =
        LLVMCountParams(value) +
        (LLVMIsFunctionVarArg(LLVMGlobalGetValueType(value)) && !function->stub);
    function->object =
        add_object(lowering, value, (struct object){.function = function, .is_constant = true});
    *POOL_APPEND(program->pool, program->functions, program->function_count) = function;
    g_ptr_array_add(lowering->bodies, value);
    return function;
}

static bool lower_expression(struct lowering *lowering, LLVMValueRef constant, uint64_t *value)
{
    LLVMOpcode opcode = value_opcode(constant);
    g_autofree uint64_t *strides = ZEROED(uint64_t, LLVMGetNumOperands(constant));
    if (!lower_constant(lowering, LLVMGetOperand(constant, 0), value)) {
        return false;
    }
    if (opcode == LLVMGetElementPtr) {
        *value += lower_offset(lowering, constant, strides);
    }
    EACH_ITEM (stride, strides, LLVMGetNumOperands(constant)) {
        if (*stride) {
            return false;
        }
    }
    return opcode == LLVMGetElementPtr || opcode == LLVMBitCast ||
           (opcode == LLVMIntToPtr && address_is_plain(*value));
}

bool lower_constant(struct lowering *lowering, LLVMValueRef constant, uint64_t *value)
{
    unsigned width = lower_width(lowering, LLVMTypeOf(constant));
    *value = 0;
    if (width == 0 || LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return width > 0;
    }
    if (LLVMIsAConstantInt(constant)) {
        *value = LLVMConstIntGetZExtValue(constant);
    } else if (LLVMIsAConstantFP(constant)) {
        /* The way through a double would make a signalling NaN quiet. */
        *value = LLVMConstIntGetZExtValue(
            LLVMConstBitCast(constant, LLVMIntTypeInContext(value_context(constant), width)));
    } else if (LLVMIsAGlobalAlias(constant)) {
        return lower_constant(lowering, LLVMAliasGetAliasee(constant), value);
    } else if (LLVMIsAGlobalVariable(constant)) {
        *value = address_of(lower_global(lowering, constant));
    } else if (LLVMIsAFunction(constant)) {
        struct function *function = lower_callee(lowering, constant);
        if (function) {
            function->is_address_taken = true;
        } else if (!lower_known_object(lowering, constant)) {
            add_object(lowering, constant,
                       (struct object){.is_foreign = true, .is_constant = true});
        }
        *value = address_of(function ? function->object : lower_known_object(lowering, constant));
    } else {
        return LLVMIsAConstantExpr(constant) && lower_expression(lowering, constant, value);
    }
    return true;
}
