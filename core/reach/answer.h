/* answer.h: the answers that give no verdict. */
#pragma once

#include "core/reach/verdict.h"
#include "core/semantics/expander.h"

struct answer answer_with_reason(enum verdict verdict, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For a search that ended on a limit or a signal. */
struct answer answer_of_limit(enum search_end end, const struct search_settings *settings);

/* For a run-time error that arose in `state`; `query` is where to point if it is the formula's. */
struct answer answer_of_failure(const struct system *system, const struct failure *failure,
                                const uint64_t *state, struct span query);

/* Takes the time that an answer took off the limit, for a further search. */
void spend_time(struct search_settings *settings, const struct answer *answer);
/* For a query that ran out of time: its last search knew only of the time that was left to it. */
void name_whole_time_limit(struct answer *answer, const struct search_settings *settings);

/* Exchanges satisfied and violated. */
struct answer answer_negated(struct answer answer);

/* Those of a query's last search, with the work and time of the earlier ones added. */
struct search_statistics statistics_after(struct search_statistics last,
                                          struct search_statistics earlier);
