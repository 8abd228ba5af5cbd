/* check.h: the work of `foliot check`, for commands that print its answers in their own way. */
#pragma once

#include "cli/session.h"

typedef void (*answer_printer)(struct session *session, size_t query, const struct answer *answer);

/* Answers the session's queries and prints them in order. Collective. */
enum status check_and_print(struct session *session, answer_printer print);
