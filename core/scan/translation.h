/* translation.h: the terms of a cone as the code of a network, whose integers have 32 bits. What
 * would wrap at 32 bits or more is a run-time error there. */
#pragma once

#include "core/model/network.h"
#include "core/scan/cone.h"

struct translation {
    struct network *network;
    const struct cone *cone;
    const struct expr **given; /* by term: for each cell, and each term that is worked out apart */
    const char *refusal;       /* why a network cannot say it; or NULL */
};

/* Appends statements that work the terms out, and writes their values. Those are constants or
 * locals, so they stay as they are when variables are written. */
void translate_terms(struct translation *translation, const uint32_t *terms, size_t count,
                     GPtrArray *statements, const struct expr **values);

const struct expr *load_of(struct network *network, uint32_t cell);
const struct expr *store_to(struct network *network, uint32_t cell, const struct expr *value);
