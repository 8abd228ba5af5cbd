/* verify.h: answers the queries that a PLC program was compiled with. */
#pragma once

#include "core/check/check.h"
#include "core/lang/plc/plc.h"

#include <jansson.h>

/* Fills one answer for each query, and one object with the further members of its JSON, such as
 * "scan_table". `listener` may be NULL. With a transport it is collective. */
void plc_verify(struct plc *plc, const struct query *queries, size_t count,
                const struct check_settings *settings, const struct answer_listener *listener,
                struct answer *answers, json_t **details);

/* If a short search shows that they cut every run. */
void plc_warn_of_assumptions(const struct plc *plc, const struct check_settings *settings,
                             struct diag *diag);
