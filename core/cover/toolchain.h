/* toolchain.h: clang, and the flags that it gets. */
#pragma once

#include "core/cover/child.h"
#include "core/cover/options.h"

#include <llvm-c/Core.h>

/* The user's flags, and those that every reading of the code needs. */
GPtrArray *toolchain_flags(const struct cover_options *options);

enum build_purpose { BUILD_FOR_ANALYSIS, BUILD_FOR_RUNNING, BUILD_PURPOSES };

struct build {
    const struct cover_options *options;
    const char *scratch;
    LLVMContextRef context;
    double deadline;
    struct child compilers[BUILD_PURPOSES]; /* that wait for their text */
};

/* Starts the compiler ahead of its use: loading it takes longer than compiling most files. */
void toolchain_prepare(struct build *build, enum build_purpose purpose);
/* Ends those that have not been used. */
void toolchain_clear(struct build *build);
/* Compiles C text as a file of the scratch folder. NULL after adding to `messages`. */
LLVMModuleRef toolchain_compile(struct build *build, const char *text, enum build_purpose purpose,
                                GString *messages);
