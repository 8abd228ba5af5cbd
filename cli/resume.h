/* resume.h: --checkpoint. Both calls are collective, and do nothing without that option. */
#pragma once

#include "cli/session.h"

/* Puts the checkpoint in the session's settings. False after reporting why it cannot be used. */
bool resume_open(struct session *session, const struct command *command);
void resume_close(struct session *session, enum status status);
