/* destination.h: a file that a command will write after work that may be long. */
#pragma once

#include "cli/session.h"

/* A pipe, a device such as /dev/null, or a standard stream. It is written to, never replaced. */
bool destination_is_stream(const char *path);
/* False after reporting to `diag`. */
bool destination_write_stream(const char *path, const char *text, struct diag *diag);

/* Whether two paths, which need not exist yet, lead to one file. Streams may be shared. */
bool destination_is_same(const char *one, const char *other);
/* Whether no output would replace another. False after reporting to `diag`. */
bool destinations_are_distinct(const struct options *options, struct diag *diag);

/* Whether session_write is likely to succeed. False after reporting to `diag`. */
bool destination_is_usable(const struct session *session, const char *path, struct diag *diag);
