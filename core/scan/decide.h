/* decide.h: answers questions about scan programs. With a transport the calls are collective. */
#pragma once

#include "core/reach/verdict.h"
#include "core/scan/monitor.h"

#include <jansson.h>

/* One reading of a file, and a query on it. */
struct scan_task {
    const struct scan_program *program;
    const struct scan_question *question;
};

struct scan_answer {
    struct answer answer;
    json_t *table;   /* its trace, which has been replayed; or NULL */
    bool is_partial; /* run-time errors in code that cannot affect the query were not sought */
};

struct scan_answer scan_decide(struct scan_task task, const struct check_settings *settings);
/* Checks the network that the plant and the program make together. A trace stays the network's if
 * it is no finite row of scans at whole ticks. */
void scan_decide_with_plant(struct monitor_request request, struct network *plant,
                            const struct check_settings *settings, struct scan_answer *answers);
void scan_answer_clear(struct scan_answer *answer);

/* Whether the two compute the same, as far as their query can see. */
bool scan_tasks_agree(struct scan_task first, struct scan_task second,
                      const struct check_settings *settings);
/* Whether a short search proves that every run ends because of the assumptions. */
bool scan_assumes_too_much(const struct scan_program *program,
                           const struct check_settings *settings);
