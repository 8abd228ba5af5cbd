/* listing.h: a report as text. */
#pragma once

#include "core/cover/unit.h"

#include <jansson.h>

/* These two are made from the report, so that all say the same. */
char *cover_summary(const json_t *report);
char *cover_listing(const json_t *report, const struct unit *unit);
