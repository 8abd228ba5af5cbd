/* child.h: the scratch folder, and the child processes that run there. */
#pragma once

#include "core/model/diag.h"

#include <glib.h>

/* NULL after reporting to `diag`. */
char *scratch_new(struct diag *diag);
/* Writes a file that may be run, without waiting for the disk. */
bool scratch_put(const char *path, const char *bytes, size_t size);
/* Removes the folder with all that it holds, and frees the name. */
void scratch_remove(char *folder);

/* Waits for a child that leads a process group, and kills the group at the deadline.
 * True if the child ended with status 0. */
bool child_wait(int child, double deadline);

struct child {
    int id; /* 0 if there is none, and -1 if it could not start */
    int input, log;
};

/* Starts a command that ends with NULL. If it reads its input, it waits for `child_finish`. */
struct child child_start(const char *const *command, const char *folder, const char *scratch);
/* Ends its input, and waits as `child_wait` does. What it has printed is added to `output`. */
bool child_finish(struct child *child, double deadline, GString *output);
/* Both, in the scratch folder. */
bool child_run(const char *const *command, const char *scratch, double deadline, GString *output);
/* The same for a function, in a copy of this process. */
bool child_call(bool (*work)(void *), void *data, const char *scratch, double deadline,
                GString *output);

/* Whether the hard limits leave AddressSanitizer its address space. False after reporting. */
bool child_may_be_sanitized(struct diag *diag);
/* Like `child_run`, for a program that has it: the soft limits on address space are lifted. */
bool child_run_sanitized(const char *program, const char *scratch, double deadline,
                         GString *output);
