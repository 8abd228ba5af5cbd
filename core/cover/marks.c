#include "core/cover/marks.h"

#include "core/cover/escape.h"

#include <string.h>

struct marking {
    LLVMValueRef function;
    LLVMBuilderRef builder;
    LLVMTypeRef flag;
    GArray *goals;
    uint32_t first;
};

static struct marking marking_new(LLVMValueRef function)
{
    LLVMContextRef context = value_context(function);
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
    if (!mark) {
        /* Natively the flag arrives as a `bool`, which the caller must widen. */
        unsigned widens = LLVMGetEnumAttributeKindForName("zeroext", strlen("zeroext"));
        mark = LLVMAddFunction(module, name, type);
        LLVMAddAttributeAtIndex(mark, 2, LLVMCreateEnumAttribute(context, widens, 0));
    }
    LLVMBuildCall2(marking->builder, type, mark,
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
        LLVMBasicBlockRef front = LLVMInsertBasicBlockInContext(value_context(choice), target, "");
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
        } else if (LLVMIsALoadInst(LLVMGetUser(use)) && LLVMGetFirstUse(LLVMGetUser(use))) {
            /* `(void)spare` loads a value too, but does nothing with it. */
            call_mark(marking, CHECK_MARK, fault,
                      LLVMBuildLoad2(builder, marking->flag, is_set, ""));
        }
    }
}

void marks_add_checks(LLVMValueRef function)
{
    struct marking marking = marking_new(function);
    EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(function)) {
        if (LLVMIsAAllocaInst(instruction) && escape_is_only_accessed(instruction) &&
            LLVMGetTypeKind(LLVMGetAllocatedType(instruction)) != LLVMStructTypeKind) {
            check_reads(&marking, instruction);
        }
    }
    LLVMDisposeBuilder(marking.builder);
}
