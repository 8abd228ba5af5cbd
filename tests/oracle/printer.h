/* printer.h: toys and questions as the text that a user would write. Free each with g_free. */
#pragma once

#include "tests/oracle/toy.h"

enum dialect { DIALECT_UPPAAL, DIALECT_TCHECKER, DIALECT_QUERY };

struct printer {
    const struct toy *toy;
    enum dialect dialect;
    GString *out;
};

/* Copies `format`, with the next argument for each of: %s a string, %d an int, %t a term. */
void toy_print(const struct printer *printer, const char *format, ...);
/* Such as "a0,a2". */
void toy_print_labels(const struct printer *printer, unsigned labels);

char *toy_as_xta(const struct toy *toy);
char *toy_as_tchecker(const struct toy *toy);
/* For ASK_LABELS and ASK_BUCHI, the list of labels. */
char *question_as_text(const struct toy *toy, const struct question *question);
