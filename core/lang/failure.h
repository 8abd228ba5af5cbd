/* failure.h: how a reader leaves a faulty piece of a model.
 *
 * An error is reported, and control returns to the innermost `attempt`, so that the next label or
 * template is still checked. Code under an attempt therefore keeps its memory in pools, or in
 * buffers that outlive the attempt. */
#pragma once

#include "core/model/diag.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdnoreturn.h>

struct reporter {
    struct diag *diag;
    jmp_buf *exit;
    bool has_given_up; /* every further attempt fails at once */
};

/* Returns false if `step` failed. */
bool attempt(struct reporter *reporter, void (*step)(void *context, void *subject), void *context,
             void *subject);

noreturn void fail_with(struct reporter *reporter, struct span where, const char *format,
                        va_list arguments) G_GNUC_PRINTF(3, 0);
/* Fails without a message. */
noreturn void abandon(struct reporter *reporter);
void report_warning(struct reporter *reporter, struct span where, const char *message);
