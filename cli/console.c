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
    console->has_printed = true;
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

void console_take_messages(struct console *console, struct diag *diag)
{
    console_complain(console, diag->text ? diag->text->str : NULL);
    diag_clear(diag);
}

static bool is_live(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void console_show_progress(void *context, const char *line)
{
    struct console *console = context;
    console->shows_live_line = is_live();
    fprintf(stderr, console->shows_live_line ? ERASE_LINE "%s" : "foliot: %s\n", line);
}

double console_progress_interval(void)
{
    return is_live() ? live_seconds : plain_seconds;
}

static void show_statistics(void *context, const struct search_statistics *statistics)
{
    g_autofree char *line = report_progress_text(statistics);
    console_show_progress(context, line);
}

void console_follow(struct console *console, struct search_settings *settings)
{
    settings->progress = show_statistics;
    settings->progress_interval = console_progress_interval();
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
