/* trace_text.h: traces as text for people. Each function gives lines to release with g_free. */
#pragma once

#include "core/trace/outlook.h"

/* Indented to stand below a query's verdict. */
char *report_trace_text(const struct trace *trace, bool is_abridged);
/* The locations, variables and clocks of its last state. */
char *report_state_text(const struct trace *trace);
/* Its steps from `first` on. */
char *report_steps_text(const struct trace *trace, size_t first);
/* The legal delays, and the options numbered from 1. */
char *report_outlook_text(const struct network *network, const struct outlook *outlook);
