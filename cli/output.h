/* output.h: a network in the format that a file's name asks for. */
#pragma once

#include "cli/session.h"
#include "core/write/write.h"

/* Whether -o was given a name that has a format. False after reporting to `diag`. */
bool output_is_named(const struct session *session, const struct command *command,
                     struct diag *diag);
bool output_is_for_uppaal(const struct session *session);
/* With the session's queries. False after reporting to `diag`. */
bool output_translate(const struct session *session, const struct network *network,
                      struct written_model *written, struct diag *diag);
