/* trace_output.h: what the commands do with the traces that they get. */
#pragma once

#include "cli/session.h"
#include "core/trace/trace_file.h"

/* Gives the report with the trace, if any, below it. Traces that nobody asked for are abridged. */
char *append_trace_text(const struct session *session, char *report, const struct trace *trace);

/* Writes --trace-file, if it was given, with the answers' traces. `queries` may be NULL. Gives an
 * error status if that fails. Collective. */
enum status save_traces(struct session *session, const struct answer *answers, size_t count,
                        const struct query_list *queries);

/* An empty trace file for this session's model. */
json_t *session_trace_file(const struct session *session);

/* Collective. Prints and clears the messages about writing a file; false if one is an error. */
bool output_is_saved(struct session *session, struct diag *diag);
