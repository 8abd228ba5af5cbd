/* report.h: the outcome as JSON. */
#pragma once

#include "core/cover/suite.h"

#include <jansson.h>

json_t *cover_report(struct suite *suite);
