/* console.h: standard output and standard error. Only one rank's console is open; on the others
 * these calls do nothing. */
#pragma once

#include "parallel/search.h"

#include <glib.h>

struct diag;

struct console {
    bool is_open;
    bool shows_live_line;
    atomic_bool has_printed; /* on standard output */
};

void console_print(struct console *console, const char *text);
/* Prints a report and frees it. */
void console_report(struct console *console, char *report);
/* To standard error. `text` may be NULL. */
void console_complain(struct console *console, const char *text);
/* Prints them to standard error, and clears `diag`. */
void console_take_messages(struct console *console, struct diag *diag);
/* `context` is a console that is open. */
void console_show_progress(void *context, const char *line);
double console_progress_interval(void);
/* Makes searches with these settings show their progress. */
void console_follow(struct console *console, struct search_settings *settings);
/* False, after saying so, if some output was lost. */
bool console_finish(struct console *console);
