#include "core/cover/toolchain.h"

#include "core/cover/items.h"
#include "core/cover/unit.h"

#include <llvm-c/BitReader.h>
#include <string.h>

#define BITCODE_FILE "tests.bc"

static void add_words(GPtrArray *list, const char *const *words)
{
    for (; *words; words++) {
        g_ptr_array_add(list, (char *)*words);
    }
}

GPtrArray *toolchain_flags(const struct cover_options *options)
{
    GPtrArray *flags = g_ptr_array_new();
    EACH_ITEM (flag, options->flags, options->flag_count) {
        g_ptr_array_add(flags, (char *)*flag);
    }
    /* __NO_CTYPE makes glibc's isdigit and its kin calls, which have models. */
    add_words(flags,
              (const char *[]){"-xc", "-O0", "-w", "-D__NO_CTYPE", "-ffp-contract=off", NULL});
    return flags;
}

void toolchain_prepare(struct build *build, enum build_purpose purpose)
{
    /* Runs and formulas check pointers by themselves. */
    static const char *const for_analysis[] = {
        "-fno-sanitize=null,alignment,pointer-overflow,object-size", "-Xclang",
        "-disable-O0-optnone", NULL};
    static const char *const for_running[] = {"-fsanitize=address", "-fPIC", NULL};
    g_autofree char *source = g_build_filename(build->scratch, HARNESS_FILE, NULL);
    g_autofree char *bitcode = g_build_filename(build->scratch, BITCODE_FILE, NULL);
    g_autoptr(GPtrArray) command = toolchain_flags(build->options);
    g_ptr_array_insert(command, 0, FOLIOT_CLANG);
    /* It reads its input, which is empty, before it opens the source. */
    add_words(command, (const char *[]){"-gline-tables-only", "-fno-discard-value-names",
                                        "-fsanitize=undefined,float-cast-overflow",
                                        "-fsanitize-trap=undefined,float-cast-overflow", "-Xclang",
                                        "-disable-llvm-passes", "-emit-llvm", "-c", "-include",
                                        source, "-", "-o", bitcode, NULL});
    add_words(command, purpose == BUILD_FOR_ANALYSIS ? for_analysis : for_running);
    g_ptr_array_add(command, NULL);
    build->compilers[purpose] = child_start((const char **)command->pdata, NULL, build->scratch);
}

void toolchain_clear(struct build *build)
{
    g_autoptr(GString) ignored = g_string_new(NULL);
    EACH_ITEM (compiler, build->compilers, BUILD_PURPOSES) {
        if (compiler->id) {
            child_finish(compiler, 0, ignored);
        }
    }
}

LLVMModuleRef toolchain_compile(struct build *build, const char *text, enum build_purpose purpose,
                                GString *messages)
{
    g_autofree char *source = g_build_filename(build->scratch, HARNESS_FILE, NULL);
    g_autofree char *bitcode = g_build_filename(build->scratch, BITCODE_FILE, NULL);
    LLVMMemoryBufferRef buffer = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (!build->compilers[purpose].id) {
        toolchain_prepare(build, purpose);
    }
    if (scratch_put(source, text, strlen(text)) &&
        child_finish(&build->compilers[purpose], build->deadline, messages) &&
        !LLVMCreateMemoryBufferWithContentsOfFile(bitcode, &buffer, &message)) {
        LLVMParseBitcodeInContext2(build->context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
    }
    g_string_replace(messages, "In file included from <built-in>:1:\n", "", 0);
    LLVMDisposeMessage(message);
    return module;
}
