/* queries.h: the queries that the arguments ask for. */
#pragma once

#include "cli/options.h"
#include "core/report/report.h"

/* The list lives as long as the model. A query that is wrong is listed with the kind QUERY_ERROR;
 * any other fault goes to `diag` and gives false. */
bool queries_gather(struct model *model, const struct options *options, struct query_list *list,
                    struct diag *diag);
