/* toolchain.h: the clock, the scratch folder, and the child processes that run there. */
#pragma once

#include "core/cover/options.h"
#include "core/model/diag.h"

#include <llvm-c/Core.h>

/* Seconds since some fixed moment. */
double clock_now(void);
/* Deadlines up to this one count as past. A signal handler may set it. */
extern _Atomic double clock_skipped_to;
bool clock_is_past(double deadline);

/* NULL after reporting to `diag`. */
char *scratch_new(struct diag *diag);
/* Removes the folder with all that it holds, and frees the name. */
void scratch_remove(char *folder);

/* Waits for a child that leads a process group, and kills the group at the deadline.
 * True if the child ended with status 0. */
bool child_wait(int child, double deadline);
/* Runs a command that ends with NULL. What it prints is added to `output`. */
bool child_run(const char *const *command, const char *folder, const char *scratch, double deadline,
               GString *output);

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
/* Makes the program "tests" in the scratch folder, with sanitizers and cmocka. */
bool toolchain_link(const struct build *build, LLVMModuleRef module, GString *messages);
