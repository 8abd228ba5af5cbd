#include "core/cover/lower.h"

#include "core/cover/escape.h"
#include "core/cover/harness.h"
#include "core/cover/library.h"
#include "core/cover/marks.h"
#include "core/cover/statics.h"

#include <llvm-c/Transforms/PassBuilder.h>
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

static uint32_t known_object(const struct lowering *lowering, LLVMValueRef value)
{
    const uint32_t *number = g_hash_table_lookup(lowering->numbers, value);
    return number ? *number : 0;
}

/* For an object that is no input: whether other code may have changed it before the first call. */
static bool starts_unknown(const struct unit *unit, LLVMValueRef global, bool is_private)
{
    return unit->has_constructors ||
           (value_is_function_static(global) ? !is_private : !unit->options->keeps_initial_globals);
}

static uint32_t lower_global(struct lowering *lowering, LLVMValueRef global)
{
    if (known_object(lowering, global)) {
        return known_object(lowering, global);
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
        object.starts_unknown =
            !object.variable && starts_unknown(lowering->unit, global, object.is_private);
        /* A caller can pass its address, also where it is no input. */
        object.is_private &=
            object.variable ||
            !(is_exported || (object.starts_unknown && !value_is_function_static(global)));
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
    if (!value || known_object(lowering, value)) {
        return value ? program->objects[known_object(lowering, value)].function : NULL;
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
    return opcode == LLVMGetElementPtr || opcode == LLVMBitCast || opcode == LLVMIntToPtr;
}

bool lower_constant(struct lowering *lowering, LLVMValueRef constant, uint64_t *value)
{
    unsigned width = lower_width(lowering, LLVMTypeOf(constant));
    LLVMBool is_rounded = false;
    *value = 0;
    if (width == 0 || LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        return width > 0;
    }
    if (LLVMIsAConstantInt(constant)) {
        *value = LLVMConstIntGetZExtValue(constant);
    } else if (LLVMIsAConstantFP(constant)) {
        *value = bits_from_real(LLVMConstRealGetDouble(constant, &is_rounded), width);
    } else if (LLVMIsAGlobalAlias(constant)) {
        return lower_constant(lowering, LLVMAliasGetAliasee(constant), value);
    } else if (LLVMIsAGlobalVariable(constant)) {
        *value = address_of(lower_global(lowering, constant));
    } else if (LLVMIsAFunction(constant)) {
        struct function *function = lower_callee(lowering, constant);
        if (function) {
            function->is_address_taken = true;
        } else if (!known_object(lowering, constant)) {
            add_object(lowering, constant,
                       (struct object){.is_foreign = true, .is_constant = true});
        }
        *value = address_of(function ? function->object : known_object(lowering, constant));
    } else {
        return LLVMIsAConstantExpr(constant) && lower_expression(lowering, constant, value);
    }
    return true;
}

static bool has_goals(const struct unit *unit, const char *name)
{
    return unit->options->is_unit ? strcmp(name, unit->entry.name) == 0
                                  : g_hash_table_contains(unit->own, name);
}

/* Returns the goals of each function, by its name. */
static GHashTable *prepare(const struct unit *unit, LLVMModuleRef module)
{
    GHashTable *goals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    EACH_FUNCTION (body, module) {
        if (!LLVMIsDeclaration(body)) {
            if (has_goals(unit, value_name(body))) {
                g_hash_table_insert(goals, (char *)interned(value_name(body)),
                                    marks_add_goals(body, 0));
            }
            marks_add_checks(body);
        }
    }
    statics_localise(unit, module);
    library_link_models(module);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMConsumeError(LLVMRunPasses(module, "function(mem2reg,lcssa)", NULL, options));
    LLVMDisposePassBuilderOptions(options);
    return goals;
}

static void number_goals(struct program *program, struct function *function, const GArray *goals)
{
    function->first_goal = (uint32_t)program->goal_count;
    function->goal_count = goals->len;
    for (guint i = 0; i < goals->len; i++) {
        struct goal *goal = POOL_APPEND(program->pool, program->goals, program->goal_count);
        *goal = g_array_index(goals, struct goal, i);
        goal->function = function;
    }
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            if (instruction->operation.code == OP_GOAL) {
                instruction->goal += function->first_goal;
            }
        }
    }
}

static bool is_type_of_a_callback(const struct unit *unit, LLVMValueRef function)
{
    const char *identity = g_hash_table_lookup(unit->functions, value_name(function));
    EACH_ITEM (stub, unit->stubs, unit->stub_count) {
        if ((*stub)->kind == STUB_CALLBACK && (*stub)->identity == identity) {
            return true;
        }
    }
    return false;
}

/* Code that the entry never reaches, such as an `init`, may have put a function into an input. */
static void take_stored_functions(struct lowering *lowering)
{
    struct program *program = lowering->program;
    bool stubs_call_back = false;
    EACH_ITEM (function, program->functions, program->function_count) {
        stubs_call_back |= (*function)->stub && (*function)->stub->may_call_back;
    }
    EACH_FUNCTION (body, lowering->module) {
        bool is_called =
            g_hash_table_contains(lowering->called_types, LLVMGlobalGetValueType(body));
        const struct function *known = program->objects[known_object(lowering, body)].function;
        bool matters = known ? is_called || (stubs_call_back && known != program->entry)
                             : is_called && !lowering->unit->options->is_unit &&
                                   is_type_of_a_callback(lowering->unit, body);
        if (matters && !LLVMIsDeclaration(body) && escape_is_address_taken(body)) {
            lower_callee(lowering, body)->is_address_taken = true;
        }
    }
}

/* The tests define such a symbol, but in the real program its address may be null. */
static bool has_weak_undefined(const struct lowering *lowering)
{
    bool is_found = false;
    EACH_FUNCTION (function, lowering->module) {
        const struct stub *stub = unit_stub(lowering->unit, value_name(function));
        is_found |=
            stub && stub->kind == STUB_UNDEFINED && LLVMGetLinkage(function) == LLVMWeakAnyLinkage;
    }
    EACH_GLOBAL (global, lowering->module) {
        const struct variable *variable = unit_variable(lowering->unit, value_name(global));
        is_found |=
            variable && variable->is_undefined && LLVMGetLinkage(global) == LLVMWeakAnyLinkage;
    }
    return is_found;
}

static void lower_reachable(struct lowering *lowering, bool keeps_callees)
{
    struct program *program = lowering->program;
    const struct unit *unit = lowering->unit;
    POOL_APPEND(program->pool, program->objects, program->object_count);
    program->driver = lower_callee(lowering, LLVMGetNamedFunction(lowering->module, DRIVER_NAME));
    program->entry =
        lower_callee(lowering, LLVMGetNamedFunction(lowering->module, unit->entry.name));
    EACH_ITEM (stub, unit->stubs, keeps_callees ? 0 : unit->stub_count) {
        if ((*stub)->kind == STUB_CALLBACK) {
            lower_callee(lowering, LLVMGetNamedFunction(lowering->module, (*stub)->signature.name))
                ->is_address_taken = true;
        }
    }
    for (size_t i = 0; i < program->function_count; i++) {
        lower_code(lowering, program->functions[i], lowering->bodies->pdata[i]);
        if (i + 1 == program->function_count) {
            take_stored_functions(lowering);
        }
    }
    LLVMValueRef result = LLVMGetNamedGlobal(lowering->module, RESULT_NAME);
    program->result_object = result ? known_object(lowering, result) : 0;
    LLVMValueRef error_number =
        LLVMGetNamedFunction(lowering->module, MODEL_PREFIX "__errno_location");
    if (lowering->calls_math && known_object(lowering, error_number)) {
        program->defies_proof = "errno beside functions of libm";
    } else if (unit->entry.is_variadic) {
        program->defies_proof = "a variadic entry";
    } else if (has_weak_undefined(lowering)) {
        program->defies_proof = "a weak symbol that the files do not define";
    }
}

static LLVMModuleRef compile(const struct build *build, const struct unit *unit, struct diag *diag)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) messages = g_string_new(NULL);
    harness_write_includes(text, unit, build->scratch);
    harness_write_stubs(text, unit);
    harness_write_driver(text, unit);
    LLVMModuleRef module = toolchain_compile(build, text->str, BUILD_FOR_ANALYSIS, messages);
    LLVMValueRef entry = module ? LLVMGetNamedFunction(module, unit->entry.name) : NULL;
    if (!entry || LLVMIsDeclaration(entry) ||
        LLVMPointerSize(LLVMGetModuleDataLayout(module)) != 8) {
        diag_error(diag, (struct span){0}, "%s\n%s",
                   module ? "the compiler gives no 64-bit code for the function"
                          : "the code does not compile with its stubs and assumptions:",
                   g_strchomp(messages->str));
        g_clear_pointer(&module, LLVMDisposeModule);
    }
    return module;
}

struct program *lower_unit(const struct build *build, const struct unit *unit, bool keeps_callees,
                           struct diag *diag)
{
    LLVMModuleRef module = compile(build, unit, diag);
    if (!module) {
        return NULL;
    }
    struct program *program = POOL_NEW(unit->pool, struct program, 1);
    program->pool = unit->pool;
    g_autoptr(GHashTable) goals = prepare(unit, module);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    g_autoptr(GHashTable) called_types = g_hash_table_new(NULL, NULL);
    struct lowering lowering = {program, unit,   module,       LLVMGetModuleDataLayout(module),
                                numbers, bodies, called_types, false};
    lower_reachable(&lowering, keeps_callees);
    LLVMDisposeModule(module);
    program_study(program);
    EACH_ITEM (function, program->functions, program->function_count) {
        const GArray *own = g_hash_table_lookup(goals, (*function)->name);
        if (own && (program->driver->reaches[(*function)->number] || *function == program->entry)) {
            number_goals(program, *function, own);
        }
    }
    return program;
}
