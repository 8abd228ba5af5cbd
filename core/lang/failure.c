#include "core/lang/failure.h"

/* Of errors, and of warnings. Nobody reads more. */
enum { MAX_MESSAGES = 20 };

bool attempt(struct reporter *reporter, void (*step)(void *context, void *subject), void *context,
             void *subject)
{
    if (reporter->has_given_up || reporter->diag->errors >= MAX_MESSAGES) {
        return false;
    }
    jmp_buf exit;
    jmp_buf *outer = reporter->exit;
    reporter->exit = &exit;
    if (setjmp(exit)) {
        reporter->exit = outer;
        return false;
    }
    step(context, subject);
    reporter->exit = outer;
    return true;
}

void fail_with(struct reporter *reporter, struct span where, const char *format, va_list arguments)
{
    char *cause = g_strdup_vprintf(format, arguments);
    diag_error(reporter->diag, where, "%s", cause);
    g_free(cause);
    abandon(reporter);
}

void abandon(struct reporter *reporter)
{
    longjmp(*reporter->exit, 1);
}

void report_warning(struct reporter *reporter, struct span where, const char *message)
{
    if (reporter->diag->warnings < MAX_MESSAGES) {
        diag_warning(reporter->diag, where, "%s", message);
    }
}
