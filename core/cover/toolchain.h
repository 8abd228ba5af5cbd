/* toolchain.h: clang, and the flags that it gets. */
#pragma once

#include "core/cover/child.h"
#include "core/cover/options.h"

#include <llvm-c/Core.h>

/* The user's flags, and those that every reading of the code needs. */
GPtrArray *toolchain_flags(const struct cover_options *options);

enum build_purpose { BUILD_FOR_ANALYSIS, BUILD_FOR_RUNNING };

struct build {
    const struct cover_options *options;
    const char *scratch;
    LLVMContextRef context;
    double deadline;
};

/* Compiles C text as a file of the scratch folder. NULL after adding to `messages`. */
LLVMModuleRef toolchain_compile(const struct build *build, const char *text,
                                enum build_purpose purpose, GString *messages);
