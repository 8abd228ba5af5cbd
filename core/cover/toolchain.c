#include "core/cover/toolchain.h"

#include "core/cover/items.h"
#include "core/cover/unit.h"

#include <llvm-c/BitReader.h>
#include <string.h>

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

LLVMModuleRef toolchain_compile(const struct build *build, const char *text,
                                enum build_purpose purpose, GString *messages)
{
    /* Runs and formulas check pointers by themselves. */
    static const char *const for_analysis[] = {
        "-fno-sanitize=null,alignment,pointer-overflow,object-size", "-Xclang",
        "-disable-O0-optnone", NULL};
    static const char *const for_running[] = {"-fsanitize=address", "-fPIC", NULL};
    g_autofree char *source = g_build_filename(build->scratch, HARNESS_FILE, NULL);
    g_autofree char *bitcode = g_build_filename(build->scratch, "tests.bc", NULL);
    g_autoptr(GPtrArray) command = toolchain_flags(build->options);
    g_ptr_array_insert(command, 0, FOLIOT_CLANG);
    add_words(command, (const char *[]){"-gline-tables-only", "-fno-discard-value-names",
                                        "-fsanitize=undefined,float-cast-overflow",
                                        "-fsanitize-trap=undefined,float-cast-overflow", "-Xclang",
                                        "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o",
                                        bitcode, NULL});
    add_words(command, purpose == BUILD_FOR_ANALYSIS ? for_analysis : for_running);
    g_ptr_array_add(command, NULL);
    LLVMMemoryBufferRef buffer = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (scratch_put(source, text, strlen(text)) &&
        child_run((const char **)command->pdata, NULL, build->scratch, build->deadline, messages) &&
        !LLVMCreateMemoryBufferWithContentsOfFile(bitcode, &buffer, &message)) {
        LLVMParseBitcodeInContext2(build->context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
    }
    LLVMDisposeMessage(message);
    return module;
}
