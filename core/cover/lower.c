#include "core/cover/lower.h"

#include "core/cover/escape.h"
#include "core/cover/expansion.h"
#include "core/cover/handover.h"
#include "core/cover/harness.h"
#include "core/cover/library.h"
#include "core/cover/marks.h"
#include "core/cover/statics.h"
#include "core/cover/study.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static bool has_goals(const struct unit *unit, const char *name)
{
    return unit->options->is_unit ? strcmp(name, unit->entry.name) == 0
                                  : g_hash_table_contains(unit->own, name);
}

/* Returns the goals of each function, by its name. */
static GHashTable *prepare(struct unit *unit, LLVMModuleRef module)
{
    GHashTable *goals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    EACH_FUNCTION (body, module) {
        if (!LLVMIsDeclaration(body)) {
            expand_constants(body);
            if (has_goals(unit, value_name(body))) {
                g_hash_table_insert(goals, (char *)interned(value_name(body)),
                                    marks_add_goals(body, 0));
            }
            marks_add_checks(body);
        }
    }
    handover_note(unit, module);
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
        const struct function *known =
            program->objects[lower_known_object(lowering, body)].function;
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
    program->result_object = result ? lower_known_object(lowering, result) : 0;
    LLVMValueRef error_number =
        LLVMGetNamedFunction(lowering->module, MODEL_PREFIX "__errno_location");
    if (lowering->calls_math && lower_known_object(lowering, error_number)) {
        program->defies_proof = "errno beside functions of libm";
    } else if (unit->entry.is_variadic) {
        program->defies_proof = "a variadic entry";
    } else if (unit->is_distorted) {
        program->defies_proof = "a macro that reaches from one file into another";
    } else if (unit->copies_volatile) {
        program->defies_proof = "a copy of a whole struct that has volatile parts";
    } else if (has_weak_undefined(lowering)) {
        program->defies_proof = "a weak symbol that the files do not define";
    }
}

static LLVMModuleRef compile(struct build *build, const struct unit *unit, struct diag *diag)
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

struct program *lower_unit(struct build *build, struct unit *unit, bool keeps_callees,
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
    study_program(program);
    EACH_ITEM (function, program->functions, program->function_count) {
        const GArray *own = g_hash_table_lookup(goals, (*function)->name);
        if (own && (program->driver->reaches[(*function)->number] || *function == program->entry)) {
            number_goals(program, *function, own);
        }
    }
    return program;
}
