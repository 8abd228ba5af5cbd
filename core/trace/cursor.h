/* cursor.h: walks through the states of a trace that is known to replay. */
#pragma once

#include "core/trace/trace.h"

struct trace_cursor {
    size_t steps_taken;
    mpq_srcptr time;
    uint32_t *locations; /* by process */
    int32_t *values;     /* by cell; only CELL_STATE and CELL_META ones mean anything */
    mpq_t *clocks;       /* by clock */

    /* About the last step. */
    const char *label;     /* the name of its channel or event, or NULL */
    GArray *changed_cells; /* uint32_t */
    GArray *set_clocks;    /* uint32_t */
};

/* Stands in the initial state. */
struct trace_cursor *trace_cursor_new(const struct trace *trace);
void trace_cursor_free(struct trace_cursor *cursor);

/* Takes the next step, delay and action. If none is left, lets the final delay pass instead and
 * gives false; it must not be called again. */
bool trace_cursor_advance(struct trace_cursor *cursor);

/* Why nothing can happen where the cursor stands: a line on time, one for each process, and below
 * it an indented one for each edge. Release it with g_free. */
char *trace_cursor_explain(struct trace_cursor *cursor);
