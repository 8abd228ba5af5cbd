/* audit.h: checks a saved scan table against a program, scan by scan. */
#pragma once

#include "core/model/scan/program.h"
#include "core/reach/pace.h"

#include <jansson.h>

/* NULL if the program can run like this. Otherwise where and why not, to release with g_free. The
 * result means nothing if the pace stops. */
char *scan_table_audit(const struct scan_program *program, const json_t *table, struct pace *pace);
