#include "core/cover/native.h"

#include "core/cover/embed.h"
#include "core/cover/expansion.h"
#include "core/cover/marks.h"
#include "core/cover/runtime/ending.h"

#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

#define TESTS_OBJECT "tests.o"

EMBED(runner, "runner");

/* The code has been compiled anew, with other checks, and must have the same goals. */
static bool mark_function(const struct program *program, const struct function *function,
                          LLVMValueRef body)
{
    g_autoptr(GArray) goals = marks_add_goals(body, function->first_goal);
    bool agrees = goals->len == function->goal_count;
    for (guint i = 0; agrees && i < goals->len; i++) {
        const struct goal *found = &g_array_index(goals, struct goal, i);
        const struct goal *known = &program->goals[function->first_goal + i];
        agrees = found->outcome == known->outcome && found->position.line == known->position.line;
    }
    return agrees;
}

static bool mark_module(const struct program *program, LLVMModuleRef module, GString *messages)
{
    EACH_ITEM (function, program->functions, program->function_count) {
        LLVMValueRef body = LLVMGetNamedFunction(module, (*function)->name);
        if (!body || LLVMIsDeclaration(body)) {
            continue;
        }
        expand_constants(body);
        if ((*function)->goal_count > 0 && !mark_function(program, *function, body)) {
            g_string_append_printf(messages, "%s has other branches under the sanitizers\n",
                                   (*function)->name);
            return false;
        }
        marks_add_checks(body);
    }
    LLVMSetVisibility(LLVMGetNamedFunction(module, "main"), LLVMDefaultVisibility);
    return true;
}

/* LLVM is loaded here already, which a second clang would spend most of its time on. It ends the
 * process on an error such as bad assembly, so this runs in a child. */
static bool write_object(void *module)
{
    LLVMParseCommandLineOptions(2, (const char *[]){"foliot", "-asan-use-after-scope"}, NULL);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    LLVMTargetRef target = NULL;
    char *message = NULL;
    if (!LLVMGetTargetFromTriple(LLVMGetTarget(module), &target, &message)) {
        LLVMTargetMachineRef machine =
            LLVMCreateTargetMachine(target, LLVMGetTarget(module), "", "", LLVMCodeGenLevelNone,
                                    LLVMRelocPIC, LLVMCodeModelDefault);
        LLVMErrorRef error =
            LLVMRunPasses(module, "always-inline,require<asan-globals-md>,asan-module", machine,
                          LLVMCreatePassBuilderOptions());
        if (error) {
            message = LLVMGetErrorMessage(error);
        } else if (!LLVMTargetMachineEmitToFile(machine, module, (char[]){TESTS_OBJECT},
                                                LLVMObjectFile, &message)) {
            return true;
        }
    }
    fprintf(stderr, "%s\n", message);
    return false;
}

static bool build_library(struct build *build, const struct program *program, const char *text,
                          GString *messages)
{
    /* With -Bsymbolic, the code's own `read` or `index` is not the C library's. */
    static const char *const link[] = {FOLIOT_LINKER,   "-shared", "-Bsymbolic",  TESTS_OBJECT,
                                       FOLIOT_BUILTINS, "-o",      TESTS_LIBRARY, NULL};
    LLVMModuleRef module = toolchain_compile(build, text, BUILD_FOR_RUNNING, messages);
    bool is_built = module && mark_module(program, module, messages) &&
                    child_call(write_object, module, build->scratch, build->deadline, messages) &&
                    child_run(link, build->scratch, build->deadline, messages);
    g_clear_pointer(&module, LLVMDisposeModule);
    return is_built;
}

bool native_run(struct build *build, const struct program *program, const char *text, char *rows,
                size_t size, GString *messages)
{
    g_autofree char *rows_path = g_build_filename(build->scratch, ROWS_FILE, NULL);
    g_autofree char *runner = g_build_filename(build->scratch, "runner", NULL);
    if (!build_library(build, program, text, messages) || !scratch_put(rows_path, rows, size) ||
        !scratch_put(runner, runner_begin, (size_t)(runner_end - runner_begin))) {
        return false;
    }
    child_run_sanitized(runner, build->scratch, build->deadline, messages);
    g_autofree char *filled = NULL;
    size_t length = 0;
    if (g_file_get_contents(rows_path, &filled, &length, NULL) && length == size) {
        memcpy(rows, filled, size);
    }
    return true;
}
