#include "cli/memory_guard.h"

#include "core/reach/answer.h"
#include "core/report/report.h"
#include "parallel/machine.h"

#include <gmp.h>
#include <stdio.h>
#include <stdnoreturn.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10 * 1000 };

/* All is worded beforehand, since at the end there may be no memory for that. */
static struct {
    struct memory_guard guard;
    char *message, *document;
} ending;

static noreturn void give_up(void)
{
    flockfile(stdout); /* so that no line is cut, and no other thread ends the run too */
    fputs(ending.message, stderr);
    if (ending.guard.prints_json && !ending.guard.console->has_printed) {
        fputs(ending.document, stdout);
    }
    fflush(stdout);
    _exit(ending.guard.status);
}

static void *watch(void *unused)
{
    do {
        g_usleep(POLL_MICROSECONDS);
    } while (machine_resident_bytes() <= ending.guard.most_bytes);
    give_up();
    return unused;
}

static void heed_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                             void *context)
{
    if (strstr(message, "failed to allocate")) {
        give_up();
    }
    g_log_default_handler(domain, level, message, context);
}

static void *reallocate(void *block, size_t old_bytes G_GNUC_UNUSED, size_t bytes)
{
    return g_realloc(block, bytes);
}

void memory_guard_start(struct memory_guard guard)
{
    g_autofree char *reason =
        answer_of_limit(SEARCH_MEMORY_LIMIT, &(struct search_settings){0}).reason;
    ending.guard = guard;
    ending.message = g_strdup_printf("%s: error: %s\n", guard.file ? guard.file : "foliot", reason);
    ending.document = report_failure_json(guard.file, VERDICT_UNKNOWN, reason);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, heed_fatal_error, NULL);
    mp_set_memory_functions(g_malloc, reallocate, NULL);
    json_set_alloc_funcs(g_malloc, g_free);
    GThread *thread = g_thread_try_new("memory", watch, NULL, NULL);
    if (thread) {
        g_thread_unref(thread);
    }
}
