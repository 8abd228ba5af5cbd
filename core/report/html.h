/* html.h: the report as one page that needs no other file. */
#pragma once

#include "core/report/report.h"

/* To release with g_free. `diag` may get a warning. */
char *report_check_html(const struct run_facts *run, const struct network *network,
                        const struct query_list *list, const struct answer *answers,
                        struct diag *diag);
