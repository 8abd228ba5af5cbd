/* ruling.h: an answer as text, the one form that the oracle and the product have in common. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum { RULING_BYTES = 256 };

/* "satisfied", "violated", or the value of sup, inf or bounds. Empty if the oracle cannot tell. */
struct ruling {
    char text[RULING_BYTES];
};

static inline bool ruling_is_satisfied(const struct ruling *ruling)
{
    return ruling->text[0] && strcmp(ruling->text, "violated") != 0;
}
