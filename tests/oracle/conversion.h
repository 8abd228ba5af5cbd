/* conversion.h: has foliot, through its library, convert a model given as text. */
#pragma once

#include "tests/oracle/product.h"

/* Both are NULL after a refusal. Free them with g_free. */
struct conversion {
    char *model, *queries;
};

struct conversion convert_text(const char *text, const struct product_query *queries, size_t count,
                               bool to_tchecker);
