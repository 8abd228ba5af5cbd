/* certificate.h: a trace as the DOT graph that TChecker calls a concrete certificate, without the
 * attributes that hold zones or constraints. */
#pragma once

#include "core/trace/trace.h"

/* Release it with g_free. */
char *report_certificate(const struct trace *trace);
