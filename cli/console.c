#include "cli/console.h"

#include "core/report/report.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double live_seconds = 0.25, plain_seconds = 10;

static void erase_live_line(struct console *console)
{
    if (console->shows_live_line) {
        fputs(ERASE_LINE, stderr);
        console->shows_live_line = false;
    }
}

static void put(struct console *console, const char *text, FILE *stream)
{
    if (console->is_open && text) {
        erase_live_line(console);
        fputs(text, stream);
        fflush(stream);
    }
}

void console_print(struct console *console, const char *text)
{
    put(console, text, stdout);
}

void console_report(struct console *console, char *report)
{
    console_print(console, report);
    g_free(report);
}

void console_complain(struct console *console, const char *text)
{
    put(console, text, stderr);
}

static void show_live_progress(void *context, const struct search_statistics *statistics)
{
    struct console *console = context;
    g_autofree char *line = report_progress_text(statistics);
    fprintf(stderr, ERASE_LINE "%s", line);
    console->shows_live_line = true;
}

static void show_plain_progress(void *context G_GNUC_UNUSED,
                                const struct search_statistics *statistics)
{
    g_autofree char *line = report_progress_text(statistics);
    fprintf(stderr, "foliot: %s\n", line);
}

void console_follow(struct console *console, struct search_settings *settings)
{
    bool is_live = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    settings->progress = is_live ? show_live_progress : show_plain_progress;
    settings->progress_interval = is_live ? live_seconds : plain_seconds;
    settings->progress_context = console;
}

bool console_finish(struct console *console)
{
    erase_live_line(console);
    bool is_complete = fflush(stdout) == 0 && !ferror(stdout);
    if (!is_complete) {
        console_complain(console, "foliot: error: cannot write to standard output\n");
    }
    return is_complete;
}
