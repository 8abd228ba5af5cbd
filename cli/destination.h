/* destination.h: a file that a command will write after work that may be long. */
#pragma once

#include "cli/session.h"

/* Whether session_write is likely to succeed. False after reporting to `diag`. */
bool destination_is_usable(const struct session *session, const char *path, struct diag *diag);
