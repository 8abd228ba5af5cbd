/* json_file.h: the user's JSON files. */
#pragma once

#include "core/model/diag.h"

#include <jansson.h>

/* NULL after reporting to `diag`. */
json_t *json_file_read(const char *path, struct diag *diag);
