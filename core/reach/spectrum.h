/* spectrum.h: a set of whole numbers, as intervals. A clock's value counts in halves: 2c stands for
 * c, and 2c + 1 for all that lies between c and c + 1. */
#pragma once

#include "core/eval/interval.h"
#include "core/model/query.h"

struct transport;

struct spectrum {
    GArray *intervals;
    size_t tidy_count; /* how many there were after the last tidying */
};

struct spectrum spectrum_new(void);
void spectrum_free(struct spectrum *spectrum);

void spectrum_add(struct spectrum *spectrum, struct interval interval);
void spectrum_unite(struct spectrum *spectrum, const struct spectrum *other);
/* Gives every rank the union, as rising maximal intervals. `transport` may be NULL. */
void spectrum_complete(struct spectrum *spectrum, struct transport *transport);

/* These need a complete spectrum that is not empty. */
struct interval spectrum_hull(const struct spectrum *spectrum);
void spectrum_describe_integer(const struct spectrum *spectrum, enum query_kind kind, GString *out);
/* `endless` stands for all values from there on. */
void spectrum_describe_clock(const struct spectrum *spectrum, enum query_kind kind, int64_t endless,
                             GString *out);
