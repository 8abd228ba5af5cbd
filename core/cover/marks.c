#include "core/cover/marks.h"

#include <string.h>

const char *value_name(LLVMValueRef value)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return name + (*name == '\1');
}

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

bool value_is_for_sanitizer(LLVMValueRef instruction)
{
    static const char kind[] = "nosanitize";
    return LLVMGetMetadata(instruction,
                           LLVMGetMDKindIDInContext(context_of(instruction), kind, strlen(kind)));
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
    return value_opcode(value) == LLVMBitCast ? value_without_casts(LLVMGetOperand(value, 0))
                                              : value;
}

struct marking {
    LLVMValueRef function;
    LLVMBuilderRef builder;
    LLVMTypeRef flag;
    GArray *goals;
    uint32_t first;
};

static struct marking marking_new(LLVMValueRef function)
{
    LLVMContextRef context = context_of(function);
    return (struct marking){function, LLVMCreateBuilderInContext(context),
                            .flag = LLVMInt1TypeInContext(context)};
}

static void call_mark(struct marking *marking, const char *name, uint32_t number, LLVMValueRef flag)
{
    LLVMModuleRef module = LLVMGetGlobalParent(marking->function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef parameters[] = {LLVMInt32TypeInContext(context), marking->flag};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, 2, false);
    LLVMValueRef mark = LLVMGetNamedFunction(module, name);
    LLVMBuildCall2(marking->builder, type, mark ? mark : LLVMAddFunction(module, name, type),
                   (LLVMValueRef[]){LLVMConstInt(parameters[0], number, false), flag}, 2, "");
}

static void add_goal(struct marking *marking, struct position position, const char *outcome)
{
    struct goal goal = {position, .outcome = interned(outcome)};
    g_array_append_val(marking->goals, goal);
}

static bool is_named(LLVMValueRef value, const char *prefix)
{
    return LLVMIsAInstruction(value) && g_str_has_prefix(value_name(value), prefix);
}

static void mark_condition(struct marking *marking, LLVMValueRef condition, LLVMValueRef before)
{
    while (is_named(condition, "lnot") && value_opcode(condition) == LLVMXor) {
        condition = LLVMGetOperand(condition, 0);
    }
    if (!LLVMIsAInstruction(condition) || LLVMIsAPHINode(condition)) {
        return;
    }
    /* A conversion to bool stands at the operator that asks for it, maybe on another line. */
    LLVMValueRef tested = is_named(condition, "tobool") ? LLVMGetOperand(condition, 0) : condition;
    struct position position = value_position(LLVMIsAInstruction(tested) ? tested : condition);
    position = position.line ? position : value_position(before);
    LLVMPositionBuilderBefore(marking->builder, before);
    call_mark(marking, GOAL_MARK, marking->first + marking->goals->len, condition);
    add_goal(marking, position, "true");
    add_goal(marking, position, "false");
}

static char *name_cases(LLVMValueRef choice, LLVMBasicBlockRef target)
{
    enum { LONGEST = 48 };
    GString *name = g_string_new(LLVMGetSuccessor(choice, 0) == target ? "default" : "");
    for (unsigned i = 1; i < LLVMGetNumSuccessors(choice) && name->len < LONGEST; i++) {
        if (LLVMGetSuccessor(choice, i) == target) {
            g_string_append_printf(name, "%s%lld", name->len ? ", " : "case ",
                                   LLVMConstIntGetSExtValue(LLVMGetOperand(choice, 2 * i)));
            g_string_append(name, name->len >= LONGEST ? "..." : "");
        }
    }
    return g_string_free(name, FALSE);
}

/* Each target gets a block of its own in front, since others may fall into it. */
static void mark_switch(struct marking *marking, LLVMValueRef choice)
{
    unsigned count = LLVMGetNumSuccessors(choice);
    g_autofree bool *is_done = ZEROED(bool, count);
    for (unsigned turn = 1; turn <= count; turn++) {
        if (is_done[turn % count]) {
            continue;
        }
        LLVMBasicBlockRef target = LLVMGetSuccessor(choice, turn % count);
        g_autofree char *outcome = name_cases(choice, target);
        LLVMBasicBlockRef front = LLVMInsertBasicBlockInContext(context_of(choice), target, "");
        LLVMPositionBuilderAtEnd(marking->builder, front);
        call_mark(marking, CASE_MARK, marking->first + marking->goals->len,
                  LLVMConstInt(marking->flag, 1, false));
        LLVMBuildBr(marking->builder, target);
        add_goal(marking, value_position(choice), outcome);
        for (unsigned i = 0; i < count; i++) {
            if (LLVMGetSuccessor(choice, i) == target) {
                LLVMSetSuccessor(choice, i, front);
                is_done[i] = true;
            }
        }
    }
}

/* clang also branches to fill an array, to fetch an argument and so on. Its labels tell which. */
static bool is_written(LLVMValueRef branch)
{
    static const char *const labels[] = {"if.",  "cond.",  "land.", "lor.",
                                         "for.", "while.", "do.",   "sw."};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(labels); i++) {
        if (g_str_has_prefix(LLVMGetBasicBlockName(LLVMGetSuccessor(branch, i % 2)),
                             labels[i / 2])) {
            return true;
        }
    }
    return false;
}

static void mark_instruction(struct marking *marking, LLVMValueRef instruction)
{
    LLVMOpcode opcode = value_opcode(instruction);
    if (opcode == LLVMBr && LLVMIsConditional(instruction) && is_written(instruction)) {
        mark_condition(marking, LLVMGetCondition(instruction), instruction);
    } else if (opcode == LLVMSelect && is_named(instruction, "cond")) {
        mark_condition(marking, LLVMGetOperand(instruction, 0), instruction);
    } else if (opcode == LLVMSwitch && LLVMGetNumSuccessors(instruction) > 1 &&
               !is_named(LLVMGetOperand(instruction, 0), "cleanup.dest")) {
        mark_switch(marking, instruction);
    } else if (opcode == LLVMPHI && LLVMTypeOf(instruction) == marking->flag) {
        for (unsigned i = 0; i < LLVMCountIncoming(instruction); i++) {
            mark_condition(marking, LLVMGetIncomingValue(instruction, i),
                           LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i)));
        }
    }
}

GArray *marks_add_goals(LLVMValueRef function, uint32_t first)
{
    struct marking marking = marking_new(function);
    marking.goals = g_array_new(FALSE, FALSE, sizeof(struct goal));
    marking.first = first;
    EACH_BASIC_BLOCK (block, function) {
        EACH_INSTRUCTION (instruction, block) {
            if (!value_is_for_sanitizer(instruction)) {
                mark_instruction(&marking, instruction);
            }
        }
    }
    LLVMDisposeBuilder(marking.builder);
    return marking.goals;
}

static bool is_only_accessed(LLVMValueRef address)
{
    EACH_USE (use, address) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_access =
            LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != address);
        if (!is_access || LLVMGetVolatile(user)) {
            return false;
        }
    }
    return true;
}

static void check_reads(struct marking *marking, LLVMValueRef local)
{
    LLVMBuilderRef builder = marking->builder;
    enum fault fault = strcmp(value_name(local), "retval") ? FAULT_UNINITIALISED : FAULT_NO_RESULT;
    LLVMPositionBuilderBefore(builder, local);
    LLVMValueRef is_set = LLVMBuildAlloca(builder, marking->flag, "");
    LLVMBuildStore(builder, LLVMConstNull(marking->flag), is_set);
    EACH_USE (use, local) {
        LLVMPositionBuilderBefore(builder, LLVMGetUser(use));
        if (LLVMIsAStoreInst(LLVMGetUser(use))) {
            LLVMBuildStore(builder, LLVMConstInt(marking->flag, 1, false), is_set);
        } else {
            call_mark(marking, CHECK_MARK, fault,
                      LLVMBuildLoad2(builder, marking->flag, is_set, ""));
        }
    }
}

void marks_add_checks(LLVMValueRef function)
{
    struct marking marking = marking_new(function);
    EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function)) {
        if (LLVMIsAAllocaInst(instruction) && is_only_accessed(instruction) &&
            LLVMGetTypeKind(LLVMGetAllocatedType(instruction)) != LLVMStructTypeKind) {
            check_reads(&marking, instruction);
        }
    }
    LLVMDisposeBuilder(marking.builder);
}

static bool is_function_pointer(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetTypeKind(LLVMGetElementType(type)) == LLVMFunctionTypeKind;
}

static bool may_enter(LLVMValueRef from, LLVMValueRef function, GHashTable *seen)
{
    EACH_BASIC_BLOCK (block, from) {
        EACH_INSTRUCTION (call, block) {
            if (!LLVMIsACallInst(call)) {
                continue;
            }
            for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
                if (is_function_pointer(LLVMGetOperand(call, i))) {
                    return true;
                }
            }
            LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
            if (!callee || callee == function ||
                (g_hash_table_add(seen, callee) && may_enter(callee, function, seen))) {
                return true;
            }
        }
    }
    return false;
}

static void localise(LLVMValueRef global, LLVMValueRef function)
{
    struct marking marking = marking_new(function);
    LLVMBuilderRef builder = marking.builder;
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef local = LLVMBuildAlloca(builder, type, "");
    LLVMReplaceAllUsesWith(global, local);
    LLVMBuildStore(builder, LLVMBuildLoad2(builder, type, global, ""), local);
    EACH_BASIC_BLOCK (block, function) {
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block))) {
            LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(block));
            LLVMBuildStore(builder, LLVMBuildLoad2(builder, type, local, ""), global);
        }
    }
    LLVMDisposeBuilder(builder);
}

void marks_localise_statics(LLVMModuleRef module)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global)) {
        /* clang names a function's static "function.name". */
        if (strchr(value_name(global), '.') && LLVMGetFirstUse(global) &&
            is_only_accessed(global) && !LLVMIsGlobalConstant(global) &&
            LLVMGetLinkage(global) == LLVMInternalLinkage) {
            LLVMValueRef function = value_function(LLVMGetUser(LLVMGetFirstUse(global)));
            g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
            g_autofree char *prefix = g_strconcat(value_name(function), ".", NULL);
            if (g_str_has_prefix(value_name(global), prefix) &&
                !may_enter(function, function, seen)) {
                localise(global, function);
            }
        }
    }
}
