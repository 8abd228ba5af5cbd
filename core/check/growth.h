/* growth.h: what must be proved to show that a clock grows beyond every limit. */
#pragma once

#include "core/ctl/growth_claim.h"

struct growth;

/* `trees` are the specialised formulas and terms that will be asked about. Those without an effect
 * need not be among them. */
struct growth *growth_new(struct network *network, const struct expr *const *trees, size_t count);
/* Each user releases it. */
struct growth *growth_share(struct growth *growth);
void growth_release(struct growth *growth);

bool growth_has_stopwatches(const struct growth *growth);
/* Of those that the model or the predicate is sure to compare a clock with, or that may be assigned
 * to one. */
int64_t growth_largest_constant(const struct growth *growth, const struct expr *predicate);

/* For a term that gives a clock: that time takes it beyond every bound where the predicate holds.
 */
struct growth_claim growth_claim_of(const struct growth *growth, const struct expr *predicate,
                                    const struct expr *term);

/* Whether copies can add to a reading again and again. Unless they can, only time makes it
 * grow without bound. */
bool growth_may_accumulate(const struct growth *growth, const struct growth_claim *claim);
