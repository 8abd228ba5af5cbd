/* report.h: the verdicts as JSON, as a summary, and as a listing of the source. */
#pragma once

#include "core/cover/suite.h"

#include <jansson.h>

json_t *cover_report(struct suite *suite);
/* These two are made from the report, so that all say the same. */
char *cover_summary(const json_t *report);
char *cover_listing(const json_t *report, const struct unit *unit);
